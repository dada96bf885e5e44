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

std::optional<ClassPath::Found> readFromPath(JavaThread& thread, const ClassPath& path,
                                             std::string_view name) {
  try {
    const BlockingScope blocking(thread);
    return path.find(name);
  } catch (const UnreadableFile& error) {
    throwNew(thread, errors::kClassFormat, "{}", toModifiedUtf8(std::string_view(error.what())));
  }
}

Class* findOnPath(JavaThread& thread, const ClassPath& path, std::string_view name) {
  const std::optional found = readFromPath(thread, path, name);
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
  const Class* first = nullptr;
  forEachClass(bootLoader(thread.vm), [&](Class& type) {
    if (first == nullptr && !type.file.empty() && packageOf(type.name) == package) first = &type;
  });
  if (first == nullptr || package.empty()) return std::nullopt;
  const BootPaths& paths = thread.vm.classes().bootPaths;
  if (const std::string module = bootModuleOf(thread, package); !module.empty()) {
    // The modules that are made for proxies are in no place.
    if (!bootImage(thread.vm).find(module, "module-info.class")) return std::nullopt;
    return "jrt:/" + module;
  }
  // This is asked once for a package, so looking again is better than remembering.
  const std::optional found =
      paths.appended() != nullptr ? readFromPath(thread, *paths.appended(), first->name) : std::nullopt;
  return found ? std::optional<std::string>(found->location) : std::nullopt;
}

}  // namespace demi
