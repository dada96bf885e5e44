#include "runtime/loader/class_registry.h"

#include <fmt/core.h>

#include <bit>
#include <system_error>

#include "core/base/flags.h"
#include "core/base/log.h"
#include "gc/heap.h"
#include "runtime/loader/dependent_code.h"
#include "runtime/loader/hierarchy.h"
#include "runtime/loader/metadata_limit.h"
#include "runtime/objects/fields.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {

Class* LoaderState::find(std::string_view name) {
  const NoSafepointLock lock(mutex);
  return dictionary.find(name);
}

void LoaderState::addToDictionary(Class& type) {
  const NoSafepointLock lock(mutex);
  dictionary.add(arena, type.name, &type);
}

ClassRegistry::ClassRegistry(const Flags& flags, uintptr_t imageAddress) try
    : metadata(flags.MaxMetaspaceSize != 0 ? flags.MaxMetaspaceSize : MemoryMeter::kUnlimited),
      imageFile_(flags.JavaHome + "/lib/modules", imageAddress),
      image_(imageFile_.bytes()) {
} catch (const std::system_error& error) {
  throw VmError(fmt::format("Cannot read the JDK's classes: {}", error.what()));
} catch (const BadImage& error) {
  throw VmError(
      fmt::format("Cannot read the JDK's classes: {}/lib/modules: {}", flags.JavaHome, error.what()));
}

ClassRegistry::~ClassRegistry() {
  while (newestGroup_ != nullptr) delete std::exchange(newestGroup_, newestGroup_->older);
}

// Linux maps 64 KB of a file around each page that is read, and most of a class is read only to parse it. So
// most of what is resident is never read again.
void ClassRegistry::noteDefinition() {
  constexpr uint32_t kDefinitionsPerRelease = 256;
  if (definitions_.increment() % kDefinitionsPerRelease == 0) releaseImagePages();
}

LoaderState& ClassRegistry::stateOf(JavaThread& thread, const Handle& classLoader) {
  if (!classLoader) return *boot_;
  const auto existing = [&] { return classLoader.get<Loader*>(Object::kVmPointerOffset); };
  if (Loader* loader = existing()) return LoaderState::of(*loader);

  requireMetadataRoom(thread);
  const Class& type = classLoader.type();
  const bool isPlatform = jdk::kPlatformClassLoader.matches(type);
  const bool isPermanent = isPlatform || jdk::kAppClassLoader.matches(type);
  const Lock lock(mutex_);
  if (Loader* loader = existing()) return LoaderState::of(*loader);
  auto* state = new LoaderState(*this, isPermanent);
  state->older = std::exchange(newestGroup_, state);
  state->object = state->addRoot(classLoader.ref());
  state->isPlatform = isPlatform;
  state->isReflective = jdk::kDelegatingClassLoader.matches(type);
  state->isParallel =
      isPermanent || static_cast<bool>(getField(classLoader, jdk::kClassLoaderParallelLockMap));
  classLoader.set<Loader*>(Object::kVmPointerOffset, state);
  return *state;
}

void ClassRegistry::addGroup(std::unique_ptr<GroupState> group) noexcept {
  const Lock lock(mutex_);
  group->older = newestGroup_;
  newestGroup_ = group.release();
}

uint32_t ClassRegistry::allocateInterfaceId() {
  const Lock lock(mutex_);
  if (freeInterfaceIds_.empty()) {
    // Releasing an id must not fail.
    freeInterfaceIds_.reserve(std::bit_ceil(interfaceIds_ + 1));
    return interfaceIds_++;
  }
  const uint32_t id = freeInterfaceIds_.back();
  freeInterfaceIds_.pop_back();
  return id;
}

void ClassRegistry::releaseInterfaceId(uint32_t id) {
  const Lock lock(mutex_);
  freeInterfaceIds_.push_back(id);
}

uint64_t ClassRegistry::nextHiddenSuffix() {
  const Lock lock(mutex_);
  return ++hiddenClasses_;
}

void ClassRegistry::visitGroups(FunctionRef<void(ClassGroup&)> visit) {
  visit(*boot_);
  for (GroupState* group = newestGroup_; group != nullptr; group = group->older) visit(*group);
}

void ClassRegistry::unload(Vm& vm, std::span<ClassGroup* const> dead) {
  for (ClassGroup* group : dead) static_cast<GroupState*>(group)->markUnloaded();
  constraints.forgetUnloaded();
  youngRootHolders.forgetUnloaded();
  // Tiering deletes them, below.
  for (GroupState** link = &newestGroup_; *link != nullptr;) {
    if ((*link)->isUnloaded) {
      *link = (*link)->older;
    } else {
      link = &(*link)->older;
    }
  }

  std::vector<Class*> classes;
  for (const ClassGroup* group : dead)
    classes.insert(classes.end(), group->classes.begin(), group->classes.end());
  for (const Class* type : classes) {
    if (!type->isArray()) {
      if (vm.log().isEnabled(LogTag::ClassUnload))
        vm.log().info(LogTag::ClassUnload, "unloading class {}", type->javaName());
      unloaded.add(*type);
    }
    if (type->isInterface()) releaseInterfaceId(type->interfaceId);
    vm.heap().releaseClassId(type->id);
  }
  vm.dependentCode().unload(dead, [&] { removeFromHierarchy(classes); });
}

}  // namespace demi
