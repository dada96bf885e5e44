#include "runtime/loader/modules.h"

#include <algorithm>

#include "core/classfile/specified_names.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/metadata_limit.h"
#include "runtime/loader/name_strings.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

Handle unnamedModuleOf(JavaThread& thread, const Loader& loader) {
  if (!loader.isBoot()) return getField(javaLoaderOf(thread, loader), jdk::kClassLoaderUnnamedModule);
  const Ref* root = thread.vm.classes().bootUnnamedModule.get();
  return root != nullptr ? Handle(thread, *root) : Handle();
}

std::string nameOfModule(JavaThread& thread, const Handle& module) {
  return toModifiedUtf8(thread, getField(module, jdk::kModuleName));
}

// Why the loader cannot take this module, or "". The caller holds its mutex.
std::string findModuleConflict(JavaThread& thread, const LoaderState& loader, std::string_view name,
                               std::span<const std::string> packages) {
  if (loader.modules.find(name) != nullptr) return fmt::format("Module {} is already defined", name);
  for (const std::string& package : packages) {
    if (const Ref* other = loader.packages.find(package)) {
      return fmt::format(
          "Package {} for module {} is already in another module, {}, defined to the class loader", package,
          name, nameOfModule(thread, Handle(thread, *other)));
    }
  }
  // The boot loader has classes before it has modules, and at first none outside them.
  if (loader.isBoot() && !thread.vm.classes().hasBootLayer.get()) return "";
  const std::unordered_set<std::string_view> wanted(packages.begin(), packages.end());
  for (const Class* type : loader.classes) {
    if (!wanted.contains(packageOf(type->name))) continue;
    return fmt::format(
        "Package {} for module {} is already in the unnamed module defined to the class loader",
        packageOf(type->name), name);
  }
  return "";
}

std::string checkedName(JavaThread& thread, const Handle& string, std::string_view role) {
  std::optional<std::string> name = toName(thread, string);
  if (!name)
    throwNew(thread, errors::kIllegalArgument, "{} name exceeds maximum length of {}", role, kMaxNameLength);
  return std::move(*name);
}

// `charge` takes what the names need now, and as much again for when the loader keeps them.
std::vector<std::string> checkedPackageNames(JavaThread& thread, const Handle& classLoader,
                                             const Handle& packages, MemoryCharge& charge) {
  const bool mayDefineJava = !classLoader || isInstanceOf(classLoader, jdk::kPlatformClassLoader);
  std::vector<std::string> names;
  for (int32_t i = 0; i < packages.length(); ++i) {
    thread.poll();
    names.push_back(withSlashes(checkedName(thread, packages.element(i), "Package")));
    if (!mayDefineJava &&
        (names.back() == jdk::kReservedPackage || names.back().starts_with(jdk::kReservedPrefix))) {
      throwNew(thread, errors::kIllegalArgument,
               "Class loader (instance of): {} tried to define prohibited package name: {}",
               describeLoader(thread, loaderOf(thread, classLoader)), withDots(names.back()));
    }
    charge.add(2 * (names.back().size() + (2 * kTableEntryBytes)));
    requireMetadataRoom(thread);
  }
  return names;
}

// Everything that was loaded before java.base was defined belongs to it.
void adoptEarlyClasses(JavaThread& thread, const Handle& javaBase) {
  forEachClass(bootLoader(thread.vm),
               [&](Class& type) { setField(mirrorOf(thread, type), jdk::kClassModule, javaBase); });
}

}  // namespace

Handle moduleOfPackage(JavaThread& thread, Loader& loader, std::string_view package) {
  LoaderState& state = LoaderState::of(loader);
  const NoSafepointLock lock(state.mutex);
  if (state.isBoot() && state.modules.isEmpty()) return {};
  const Ref* named = state.packages.find(package);
  return named != nullptr ? Handle(thread, *named) : unnamedModuleOf(thread, loader);
}

std::string bootModuleOf(JavaThread& thread, std::string_view package) {
  ClassRegistry& classes = thread.vm.classes();
  const NoSafepointLock lock(classes.boot().mutex);
  const Ref* named = classes.boot().packages.find(package);
  if (named == nullptr) return std::string(classes.hasBootLayer.get() ? "" : kBaseModule);
  return std::string(classes.boot().modules.nameOf(named));
}

bool isBootModule(JavaThread& thread, std::string_view moduleName) {
  if (moduleName == kBaseModule) return true;
  // Such a module is hidden whole, since it opens its packages, and any one class of it would lend out its
  // access to jdk.internal.misc.
  if (!thread.vm.config().grants.rawMemory && jdk::exposesRawMemory(moduleName)) {
    if (thread.hostCall != nullptr) thread.hostCall->hasMissedRawMemory = true;
    return false;
  }
  LoaderState& boot = thread.vm.classes().boot();
  const NoSafepointLock lock(boot.mutex);
  return boot.modules.find(moduleName) != nullptr;
}

void defineModule(JavaThread& thread, const Handle& module, const Handle& packages) {
  const Handle classLoader = getField(module, jdk::kModuleLoader);
  const std::string name = checkedName(thread, getField(module, jdk::kModuleName), "Module");
  requireMetadataRoom(thread, name.size());
  MemoryCharge charge(&thread.vm.classes().metadata);
  const std::vector<std::string> packageNames = checkedPackageNames(thread, classLoader, packages, charge);
  LoaderState& loader = LoaderState::of(loaderOf(thread, classLoader));
  std::string conflict;
  {
    const NoSafepointLock lock(loader.mutex);
    conflict = findModuleConflict(thread, loader, name, packageNames);
    if (conflict.empty()) {
      const Ref* root = loader.addRoot(module.ref());
      loader.modules.add(loader.arena, loader.arena.copyText(name), root);
      for (const std::string& package : packageNames)
        loader.packages.add(loader.arena, loader.arena.copyText(package), root);
    }
  }
  if (!conflict.empty()) throwNew(thread, errors::kIllegalState, "{}", conflict);
  if (loader.isBoot() && name == kBaseModule) adoptEarlyClasses(thread, module);
}

void setBootUnnamedModule(JavaThread& thread, const Handle& module) {
  thread.vm.classes().bootUnnamedModule.set(thread.vm.globalRoots().add(module.ref()));
}

}  // namespace demi
