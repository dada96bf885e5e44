#include "runtime/loader/class_loading.h"

#include <optional>

#include "runtime/jdk/spellings.h"
#include "runtime/loader/boot_loading.h"
#include "runtime/loader/class_definition.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/name_strings.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

constexpr size_t kMaxDimensions = 255;

Class* findArrayClass(JavaThread& thread, Loader& loader, std::string_view name) {
  const size_t dimensions = name.find_first_not_of('[');
  if (dimensions > kMaxDimensions) return nullptr;
  const std::string_view element = name.substr(dimensions);
  const JavaType elementType = typeOfDescriptor(element);

  Class* type = nullptr;
  if (elementType != JavaType::Reference) {
    if (element.size() == 1 && elementType != JavaType::Void) type = &thread.vm.jdk().primitive(elementType);
  } else if (element.size() > 2 && element.starts_with('L') && element.ends_with(';') && element[1] != '[') {
    type = findClass(thread, loader, classNameOf(element));
  }
  for (size_t i = 0; type != nullptr && i < dimensions; ++i) type = &arrayClassOf(thread, *type);
  return type;
}

Class* askJavaLoader(JavaThread& thread, LoaderState& loader, std::string_view name) {
  const Handle object = javaLoaderOf(thread, loader);
  std::optional<MonitorScope> lock;
  if (!loader.isParallel) {
    lock.emplace(thread, object);
    if (Class* loaded = loader.find(name)) return loaded;
  }
  const Handle mirror = call(thread, jdk::kClassLoaderLoadClass, object, newString(thread, withDots(name)));
  if (!mirror || classOfMirror(mirror).name != name || classOfMirror(mirror).isPrimitive()) return nullptr;
  return &recordInitiatingLoader(thread, loader, classOfMirror(mirror));
}

}  // namespace

Loader& bootLoader(Vm& vm) { return vm.classes().boot(); }

Loader& loaderOf(JavaThread& thread, const Handle& classLoader) {
  notePossibleSafepoint();
  return thread.vm.classes().stateOf(thread, classLoader);
}

const JImage& bootImage(Vm& vm) { return vm.classes().image(); }

Class* findLoadedClass(Loader& loader, std::string_view name) { return LoaderState::of(loader).find(name); }

Class* findClass(JavaThread& thread, Loader& loader, std::string_view name) {
  notePossibleSafepoint();
  if (name.starts_with('[')) return findArrayClass(thread, loader, name);
  LoaderState& state = LoaderState::of(loader);
  if (Class* loaded = state.find(name)) return loaded;
  if (name.empty() || name.size() > kMaxNameLength || name.find_first_of(".;[") != std::string_view::npos)
    return nullptr;
  if (loader.isBoot()) {
    Class* type = findInBootModules(thread, name);
    return type != nullptr ? type : findOnBootClassPath(thread, name);
  }

  // An accessor that reflection has generated sees what its target sees. Java's delegation would ask that
  // loader again for classes that it has, which it may refuse.
  if (state.isReflective) {
    Loader& parent = loaderOf(thread, getField(javaLoaderOf(thread, state), jdk::kClassLoaderParent));
    Class* type = findClass(thread, parent, name);
    return type != nullptr ? &recordInitiatingLoader(thread, loader, *type) : nullptr;
  }

  // The JDK's own loaders would only come back to the boot loader for these, by a long way round.
  if (state.isPermanent && name.starts_with(jdk::kReservedPrefix)) {
    Class* type = findLoadedClass(bootLoader(thread.vm), name);
    if (type == nullptr) type = findInBootModules(thread, name);
    if (type != nullptr && type->isInBootModule) return &recordInitiatingLoader(thread, loader, *type);
  }
  return askJavaLoader(thread, state, name);
}

Class& loadClass(JavaThread& thread, Loader& loader, std::string_view name) {
  Handle cause;
  try {
    if (Class* type = findClass(thread, loader, name)) return *type;
  } catch (const PendingException&) {
    cause = takePendingException(thread);
    if (!isInstanceOf(cause, errors::kClassNotFound)) throwObject(thread, cause);
  }
  throwObject(thread, newThrowable(thread, errors::kNoClassDefFound, name, cause));
}

Class& loadDescriptor(JavaThread& thread, Loader& loader, std::string_view descriptor) {
  notePossibleSafepoint();
  const JavaType type = typeOfDescriptor(descriptor);
  if (type != JavaType::Reference) return thread.vm.jdk().primitive(type);
  return loadClass(thread, loader, classNameOf(descriptor));
}

void forEachClass(Loader& loader, FunctionRef<void(Class&)> visit) {
  const NoSafepointScope noSafepoint;
  std::vector<Class*> classes;
  {
    const NoSafepointLock lock(loader.group->mutex);
    classes = loader.group->classes;
  }
  for (Class* type : classes) visit(*type);
}

}  // namespace demi
