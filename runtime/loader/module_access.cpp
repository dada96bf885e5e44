#include "runtime/loader/module_access.h"

#include <fmt/core.h>

#include "core/model/loader.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/access.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/modules.h"
#include "runtime/loader/name_strings.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

std::string describeModule(JavaThread& thread, const Handle& module, bool withIdentity) {
  if (!module) return "module java.base";
  if (const Handle name = getField(module, jdk::kModuleName)) return "module " + abridged(thread, name);
  return withIdentity ? fmt::format("unnamed module @{:#x}", identityHash(thread, module.ref()))
                      : "unnamed module";
}

std::string describePlace(JavaThread& thread, const Class& type) {
  return fmt::format("{} of loader {}", describeModule(thread, moduleOf(thread, type), false),
                     describeLoader(thread, *type.loader));
}

}  // namespace

Handle moduleOf(JavaThread& thread, const Class& type) {
  if (const Handle mirror = mirrorOf(thread, type)) return getField(mirror, jdk::kClassModule);
  return moduleOfPackage(thread, *type.loader, packageOf(type.name));
}

std::optional<std::string> moduleRefusal(JavaThread& thread, const Class& from, const Class& target) {
  // Every module may use these. Asking would allocate, and `catch (OutOfMemoryError e)` must work in a full
  // heap.
  if (target.loader->isBoot() && packageOf(target.name) == jdk::kLangPackage) return std::nullopt;
  const Handle user = moduleOf(thread, from);
  const Handle provider = moduleOf(thread, target);
  if (user == provider || !user || !provider) return std::nullopt;

  const std::string package = withDots(packageOf(target.name));
  const bool reads = call(thread, jdk::kModuleCanRead, user, provider);
  if (reads && call(thread, jdk::kModuleIsExported, provider, newString(thread, package), user)) {
    return std::nullopt;
  }
  const std::string userText = describeModule(thread, user, true);
  const std::string providerText = describeModule(thread, provider, true);
  return fmt::format("class {} (in {}) cannot access class {} (in {}) because {}", from.javaName(), userText,
                     target.javaName(), providerText,
                     reads ? fmt::format("{} does not export {} to {}", providerText, package, userText)
                           : fmt::format("{} does not read {}", userText, providerText));
}

std::string describeLoader(JavaThread& thread, const Loader& loader) {
  if (loader.isBoot()) return "'bootstrap'";
  const Handle object = javaLoaderOf(thread, loader);
  const Handle name = getField(object, jdk::kClassLoaderNameAndId);
  return name ? abridged(thread, name) : object.type().javaName();
}

std::string describeOrigin(JavaThread& thread, const Class& type) {
  return fmt::format("{} is in {}", type.javaName(), describePlace(thread, type));
}

std::string describeLineage(JavaThread& thread, const Class& type) {
  if (type.loader->group->isPermanent) return describeOrigin(thread, type);
  const Loader& parent =
      loaderOf(thread, getField(javaLoaderOf(thread, *type.loader), jdk::kClassLoaderParent));
  return fmt::format("{}, parent loader {}", describeOrigin(thread, type), describeLoader(thread, parent));
}

std::string describeOrigins(JavaThread& thread, const Class& a, const Class& b) {
  const std::string first = a.javaName();
  const std::string second = b.javaName();
  if (moduleOf(thread, a) == moduleOf(thread, b)) {
    return fmt::format("{} and {} are in {}", first, second, describePlace(thread, a));
  }
  return fmt::format("{} is in {}; {} is in {}", first, describePlace(thread, a), second,
                     describePlace(thread, b));
}

}  // namespace demi
