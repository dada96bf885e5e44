// The boot loader's packages, and its image.
#include <algorithm>

#include "core/base/flags.h"
#include "core/classfile/jimage.h"
#include "runtime/loader/boot_loading.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/modules.h"
#include "runtime/natives/internal/direct_buffer.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

Handle getSystemPackageLocation(JavaThread& thread, const Handle& name) {
  const std::optional location = locateBootPackage(thread, toModifiedUtf8(thread, name));
  return location ? newStringFromUtf8(thread, *location) : Handle();
}

Handle getSystemPackageNames(JavaThread& thread) {
  std::vector<std::string> packages;
  forEachClass(bootLoader(thread.vm), [&](Class& type) {
    const std::string_view package = packageOf(type.name);
    if (!type.isArray() && std::ranges::count(packages, package) == 0) packages.emplace_back(package);
  });
  std::erase_if(packages, [&](const std::string& package) { return !locateBootPackage(thread, package); });
  return newStringArray(thread, packages);
}

// Shares the VM's mapping with Java's reader. That maps any other image itself.
Handle getNativeMap(JavaThread& thread, const Handle& path) {
  const Bytes image = bootImage(thread.vm).bytes();
  if (toSystemName(thread, path) != thread.vm.flags().JavaHome + "/lib/modules" || image.size() > INT32_MAX)
    return {};
  return newDirectBuffer(thread, image.data(), static_cast<int32_t>(image.size()));
}

}  // namespace

DEMI_NATIVES(BootLoader, "jdk/internal/loader/BootLoader") = {
    {"setBootLoaderUnnamedModule0", "(Ljava/lang/Module;)V", kNative<setBootUnnamedModule>},
    {"getSystemPackageLocation", "(Ljava/lang/String;)Ljava/lang/String;", kNative<getSystemPackageLocation>},
    {"getSystemPackageNames", "()[Ljava/lang/String;", kNative<getSystemPackageNames>},
};

DEMI_NATIVES(ImageBuffer, "jdk/internal/jimage/NativeImageBuffer") = {
    {"getNativeMap", "(Ljava/lang/String;)Ljava/nio/ByteBuffer;", kNative<getNativeMap>},
};

}  // namespace demi
