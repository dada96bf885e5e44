#include "runtime/loader/class_registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "core/base/log.h"
#include "gc/heap.h"
#include "runtime/loader/hierarchy.h"
#include "runtime/support/fields.h"
#include "runtime/threads/java_thread.h"
#include "runtime/tiering/tiering.h"
#include "runtime/vm.h"
#include "runtime/vm_config.h"

namespace demi {

Class* LoaderState::find(std::string_view name) {
  const Lock lock(mutex);
  const auto found = dictionary.find(name);
  return found == dictionary.end() ? nullptr : found->second;
}

void LoaderState::dependOn(const Class& type) {
  if (type.loader == this || type.loader->isPermanent) return;
  const Lock lock(mutex);
  if (dependencies.insert(type.loader).second) roots.add(type.mirror);
}

void LoaderState::rememberError(Site site, const Handle& error) {
  const Lock lock(mutex);
  if (!errors.contains(site)) errors.emplace(site, roots.add(error.ref()));
  hasErrors.set(true);
}

Handle LoaderState::errorAt(JavaThread& thread, Site site) {
  if (!hasErrors.get()) return {};
  const Lock lock(mutex);
  const auto found = errors.find(site);
  return found == errors.end() ? Handle{} : Handle(thread, *found->second);
}

ClassRegistry::ClassRegistry(const std::string& javaHome) try
    : imageFile_(javaHome + "/lib/modules"), image_(imageFile_.bytes()) {
  boot_.isPermanent = true;
} catch (const std::system_error& error) {
  throw VmError(fmt::format("Cannot read the JDK's classes: {}", error.what()));
} catch (const BadImage& error) {
  throw VmError(fmt::format("Cannot read the JDK's classes: {}/lib/modules: {}", javaHome, error.what()));
}

// Linux maps 64 KB of a file around each page that is read, and most of a class is read only to parse it. So
// most of what is resident is never read again.
void ClassRegistry::noteDefinition() {
  constexpr uint32_t kDefinitionsPerRelease = 256;
  if (definitions_.increment() % kDefinitionsPerRelease == 0) imageFile_.releasePages();
}

LoaderState& ClassRegistry::stateOf(const Handle& classLoader) {
  if (!classLoader) return boot_;
  const auto existing = [&] { return classLoader.get<Loader*>(Object::kVmPointerOffset); };
  if (Loader* loader = existing()) return LoaderState::of(*loader);

  const Lock lock(mutex_);
  if (Loader* loader = existing()) return LoaderState::of(*loader);
  LoaderState& state = *loaders_.emplace_back(std::make_unique<LoaderState>());
  const Class& type = classLoader.type();
  const std::string_view name = type.loader->isBoot() ? type.name : "";
  state.object = state.roots.add(classLoader.ref());
  state.isPermanent = name == "jdk/internal/loader/ClassLoaders$AppClassLoader" ||
                      name == "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
  state.isReflective = name == "jdk/internal/reflect/DelegatingClassLoader";
  state.isParallel = state.isPermanent || static_cast<bool>(getField<Handle>(classLoader, "parallelLockMap"));
  classLoader.set<Loader*>(Object::kVmPointerOffset, &state);
  return state;
}

uint32_t ClassRegistry::allocateInterfaceId() {
  const Lock lock(mutex_);
  if (freeInterfaceIds_.empty()) return interfaceIds_++;
  const uint32_t id = freeInterfaceIds_.back();
  freeInterfaceIds_.pop_back();
  return id;
}

uint64_t ClassRegistry::nextHiddenSuffix() {
  const Lock lock(mutex_);
  return ++hiddenClasses_;
}

size_t ClassRegistry::countMetadata(LoaderState& loader) {
  const Lock lock(mutex_);
  const Lock loaderLock(loader.mutex);
  metadataBytes_ +=
      loader.arena.reservedBytes() - std::exchange(loader.countedBytes, loader.arena.reservedBytes());
  return metadataBytes_;
}

void ClassRegistry::visitLoaders(FunctionRef<void(Loader&)> visit) {
  visit(boot_);
  for (const auto& loader : loaders_) visit(*loader);
}

void ClassRegistry::unload(Vm& vm, std::span<Loader* const> dead) {
  const std::unordered_set<const Loader*> deadSet(dead.begin(), dead.end());
  const auto isDead = [&](const Loader* loader) { return deadSet.contains(loader); };
  constraints.forget(isDead);
  for (Loader* loader : dead) metadataBytes_ -= LoaderState::of(*loader).countedBytes;
  for (auto& loader : loaders_) {
    // Tiering deletes it, below.
    if (isDead(loader.get())) std::ignore = loader.release();
  }
  std::erase(loaders_, nullptr);

  std::vector<Class*> classes;
  for (const Loader* loader : dead)
    classes.insert(classes.end(), loader->classes.begin(), loader->classes.end());
  for (const Class* type : classes) {
    if (!type->isArray()) {
      vm.log().info(LogTag::ClassUnload, "unloading class {}", type->javaName());
      unloadedCount.increment();
    }
    if (type->isInterface()) freeInterfaceIds_.push_back(type->interfaceId);
    vm.heap().releaseClassId(type->id);
  }
  vm.tiering().unload(dead, [&] { removeFromHierarchy(classes, isDead); });
}

}  // namespace demi
