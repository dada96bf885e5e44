#include "runtime/loader/boot_loading.h"

#include "core/classfile/modified_utf8.h"
#include "runtime/loader/class_definition.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/modules.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

Class* findOnPath(JavaThread& thread, const ClassPath& path, std::string_view name) {
  std::optional<ClassPath::Found> found;
  try {
    const BlockingScope blocking(thread);
    found = path.find(name);
  } catch (const UnreadableFile& error) {
    throwNew(thread, errors::kClassFormat, "{}", toModifiedUtf8(std::string_view(error.what())));
  }
  return found ? &defineBootClass(thread, name, found->file, found->location) : nullptr;
}

Class* findInPatch(JavaThread& thread, std::string_view name) {
  const std::string module = bootModuleOf(thread, packageOf(name));
  const ClassPath* patch = thread.vm.classes().bootPaths.patchOf(module);
  return patch != nullptr && isBootModule(thread, module) ? findOnPath(thread, *patch, name) : nullptr;
}

Class* findInImage(JavaThread& thread, std::string_view name) {
  std::optional<JImage::Resource> resource;
  try {
    resource = bootImage(thread.vm).findClass(name);
  } catch (const BadImage& error) {
    throwNew(thread, errors::kInternal, "{}: {}", name, error.what());
  }
  if (!resource || !isBootModule(thread, resource->module)) return nullptr;
  return &defineBootClass(thread, name, *resource);
}

}  // namespace

Class* findInBootModules(JavaThread& thread, std::string_view name) {
  Class* patched = thread.vm.classes().bootPaths.hasPatches() ? findInPatch(thread, name) : nullptr;
  return patched != nullptr ? patched : findInImage(thread, name);
}

Class* findOnBootClassPath(JavaThread& thread, std::string_view name) {
  const ClassPath* path = thread.vm.classes().bootPaths.appended();
  if (path == nullptr || !bootModuleOf(thread, packageOf(name)).empty()) return nullptr;
  return findOnPath(thread, *path, name);
}

std::optional<std::string> locateBootPackage(JavaThread& thread, std::string_view package) {
  bool isLoaded = false;
  forEachClass(bootLoader(thread.vm), [&](Class& type) {
    isLoaded = isLoaded || (!type.file.empty() && packageOf(type.name) == package);
  });
  if (!isLoaded || package.empty()) return std::nullopt;
  if (const std::string module = bootModuleOf(thread, package); !module.empty()) {
    // The modules that are made for proxies are in no place.
    if (!bootImage(thread.vm).find(module, "module-info.class")) return std::nullopt;
    return "jrt:/" + module;
  }
  const ClassPath* path = thread.vm.classes().bootPaths.appended();
  return path != nullptr ? path->locationOf(package) : std::nullopt;
}

}  // namespace demi
