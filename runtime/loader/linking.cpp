#include "runtime/loader/linking.h"

#include "core/base/flags.h"
#include "core/classfile/format.h"
#include "core/classfile/subroutines.h"
#include "core/classfile/verifier.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/spellings.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/metadata_limit.h"
#include "runtime/loader/native_binder.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/exceptions.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// Answers the verifier's questions by loading classes.
class LoadedHierarchy final : public ClassHierarchy {
 public:
  LoadedHierarchy(JavaThread& thread, Class& type)
      : thread_(thread), type_(type), workingMemory_(&thread.vm.classes().metadata) {}

  std::string_view hiddenName() override { return type_.isHidden ? type_.name : std::string_view(); }

  uint16_t javaRelease() override { return std::to_underlying(thread_.vm.jdk().version()); }

  bool isInterface(std::string_view name) override { return load(name).isInterface(); }

  bool isSubclass(std::string_view name, std::string_view ancestor) override {
    const Class& ancestorType = load(ancestor);
    return !ancestorType.isInterface() && load(name).isSubtypeOf(ancestorType);
  }

  bool hasSuperclassNamed(std::string_view name) override {
    for (const Class* super = type_.super; super != nullptr; super = super->super) {
      if (super->name == name) return true;
    }
    return false;
  }

  bool isProtectedInOtherPackage(MemberKind kind, std::string_view owner, std::string_view name,
                                 std::string_view descriptor) override {
    const auto check = [this](const auto* member) {
      return member != nullptr && member->access.isProtected() && !member->holder->isInSamePackage(type_);
    };
    return kind == MemberKind::Field ? check(lookUpField(load(owner), name, descriptor))
                                     : check(lookUpMethod(load(owner), name, descriptor));
  }

  void noteProgress(size_t workingBytes) override {
    thread_.poll();
    workingMemory_.set(workingBytes);
    requireRoomToRun(thread_, type_);
  }

 private:
  Class& load(std::string_view name) {
    return name == type_.name ? type_ : loadClass(thread_, *type_.loader, name);
  }

  JavaThread& thread_;
  Class& type_;
  MemoryCharge workingMemory_;
};

bool needsVerification(Vm& vm, const Class& type) {
  const Flags& flags = vm.flags();
  if (!type.isTrusted) return flags.BytecodeVerificationRemote;
  // Generated classes break the rules on purpose, and have no stack maps.
  if (type.isHidden || LoaderState::of(*type.loader).isReflective) return false;
  // The JDK's code is sound only with the hierarchy that it was compiled for.
  return flags.BytecodeVerificationLocal ||
         (flags.BytecodeVerificationRemote && vm.classes().bootPaths.altersJdk());
}

void verify(JavaThread& thread, Class& type) {
  try {
    Arena scratch(&thread.vm.classes().metadata, {});
    LoadedHierarchy hierarchy(thread, type);
    verifyClass(
        parseClassFile(type.file, type.name, FormatChecks::Bounds, scratch, thread.vm.config().javaRelease),
        hierarchy);
  } catch (const BadClassFile& error) {
    throwNew(thread, errorFor(error), "{}", error.what());
  }
}

// Inlining its subroutines can make a method a thousand times as large, which is too much to find out when it
// first runs.
void decodeOldMethods(JavaThread& thread, Class& type) {
  if (type.majorVersion >= versionOfJava(7)) return;
  for (Method& method : type.methods) {
    const auto code = method.attributes.find(type.pool, "Code");
    if (!code) continue;
    AttributeReader reader(*code);
    reader.take(4);
    if (!hasSubroutines(reader.take(reader.u4()))) continue;
    thread.poll();
    requireRoomToRun(thread, type);
    method.body();
  }
}

void constrainOverride(JavaThread& thread, const Class& type, const Method& selected,
                       const Method& inherited) {
  const Class& own = *selected.holder;
  const Class& other = *inherited.holder;
  if (own.loader == other.loader) return;
  thread.poll();
  const auto broken = constrainLoaders(thread, own, other, selected.descriptor());
  if (!broken) return;
  const std::string disagreement =
      fmt::format("have different Class objects for the type {} used in the signature", withDots(*broken));
  if (other.isInterface()) {
    throwNew(thread, errors::kLinkage,
             "loader constraint violation in interface itable initialization for class {}: when selecting "
             "method '{}' "
             "the class loader {} for super interface {}, and the class loader {} of the selected method's "
             "{}, {} {} ({}; {})",
             type.javaName(), inherited.sourceName(), describeLoader(thread, *other.loader), other.javaName(),
             describeLoader(thread, *own.loader), own.isInterface() ? "interface" : "class", own.javaName(),
             disagreement, describeLineage(thread, other), describeLineage(thread, own));
  }
  throwNew(
      thread, errors::kLinkage,
      "loader constraint violation for class {}: when selecting overriding method '{}' the class loader {} "
      "of the selected method's type {}, and the class loader {} for its super type {} {} ({}; {})",
      type.javaName(), selected.sourceName(), describeLoader(thread, *own.loader), own.javaName(),
      describeLoader(thread, *other.loader), other.javaName(), disagreement, describeLineage(thread, own),
      describeLineage(thread, other));
}

void constrainOverrides(JavaThread& thread, Class& type) {
  if (type.isInterface() || type.loader->isBoot()) return;
  for (uint32_t index = 0; index < type.super->vtableSize; ++index) {
    constrainOverride(thread, type, *type.vtable()[index], *type.super->vtable()[index]);
  }
  for (const InterfaceTable* table : type.interfaces) {
    for (Method& method : table->interface->methods)
      constrainOverride(thread, type, type.select(method), method);
  }
}

}  // namespace

std::optional<std::string_view> constrainLoaders(JavaThread& thread, const Class& user, const Class& provider,
                                                 std::string_view descriptor) {
  notePossibleSafepoint();
  Loader& a = *user.loader;
  Loader& b = *provider.loader;
  if (&a == &b) return std::nullopt;
  ClassRegistry& classes = thread.vm.classes();
  for (size_t start = descriptor.find('L'); start != std::string_view::npos;
       start = descriptor.find('L', start)) {
    const std::string_view name = descriptor.substr(start + 1, descriptor.find(';', start) - start - 1);
    start += name.size() + 2;
    // Only the JDK can define these, so there is one of each, unless the boot class path has another.
    if (name.starts_with(jdk::kReservedPrefix) && classes.bootPaths.appended() == nullptr) continue;
    requireRoomToRun(thread, user);
    const BlockingLock lock(thread, classes.definitionMutex);
    if (!classes.constraints.impose(name, {.loader = &a, .type = LoaderState::of(a).find(name)},
                                    {.loader = &b, .type = LoaderState::of(b).find(name)})) {
      return name;
    }
  }
  return std::nullopt;
}

// Threads may do this for one class at once, since no step minds being repeated.
void linkClass(JavaThread& thread, Class& type) {
  notePossibleSafepoint();
  if (type.isLinked()) return;
  thread.checkNativeStack();
  if (type.super != nullptr) linkClass(thread, *type.super);
  for (Class* interface : type.directInterfaces) linkClass(thread, *interface);

  if (needsVerification(thread.vm, type)) {
    verify(thread, type);
    decodeOldMethods(thread, type);
  }
  constrainOverrides(thread, type);
  if (type.isInBootModule) thread.vm.nativeBinder().replaceMethodsOf(type);

  const Lock lock(thread.vm.classes().stateMutex);
  if (!type.isLinked()) type.state.set(ClassState::Linked);
}

}  // namespace demi
