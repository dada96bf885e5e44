#include "runtime/natives/files/readable_paths.h"

#include <cerrno>

#include "core/base/split.h"
#include "runtime/options/path_properties.h"
#include "runtime/options/vm_config.h"
#include "runtime/os/canonical_path.h"

namespace demi {

void ReadablePaths::add(std::string_view classPathOrEntry) {
  for (const std::string_view entry : splitAll(classPathOrEntry, ':')) {
    if (!entry.empty()) addResolved(canonicalPathOf(std::string(entry)).text);
  }
}

void ReadablePaths::addForPlugin(std::string_view classPath) {
  add(classPath);
  for (const std::string_view entry : splitAll(classPath, ':')) {
    if (entry.empty()) continue;
    std::string resolved = canonicalPathOf(std::string(entry)).text;
    const Lock lock(mutex_);
    ofPlugins_.insert(std::move(resolved));
  }
}

std::set<std::string> ReadablePaths::ofPlugins() {
  const Lock lock(mutex_);
  return ofPlugins_;
}

void ReadablePaths::addResolved(std::string path) {
  const Lock lock(mutex_);
  roots_.insert(std::move(path));
}

void ReadablePaths::addConfigured(const VmConfig& config) {
  addResolved(config.flags.JavaHome);
  add("/dev/random:/dev/urandom");
  if (config.grants.nativeLibraries) add("/usr/share/fonts:/usr/local/share/fonts");
  for (const auto& [name, value] : config.properties) {
    if (name == kClassPathProperty || name == kBootClassPathProperty || name == kModulePathProperty ||
        name == kUpgradePathProperty) {
      add(value);
    } else if (name.starts_with(kPatchPropertyPrefix)) {
      add(splitOnce(value, '=').second);
    }
  }
}

bool ReadablePaths::isBelowRoot(std::string_view resolved) {
  const Lock lock(mutex_);
  for (; !resolved.empty(); resolved = resolved.substr(0, resolved.rfind('/'))) {
    if (roots_.contains(resolved)) return true;
  }
  return roots_.contains("/");
}

bool ReadablePaths::allows(const VmConfig& config, const std::string& path) {
  if (!hasConfigured_.get()) {
    addConfigured(config);
    hasConfigured_.set(true);
  }
  CanonicalPath resolved = canonicalPathOf(path);
  // After any other failure, the system might find a way that was not followed here.
  if (resolved.error != 0 && resolved.error != ENOENT && resolved.error != ENOTDIR) return false;
  if (isBelowRoot(resolved.text)) return true;

  // Distributions link the JDK's configuration to /etc. Such a file may then be read under its real name too.
  if (!path.starts_with(config.flags.JavaHome + '/') || (path + '/').contains("/../")) return false;
  if (resolved.error == 0) addResolved(std::move(resolved.text));
  return true;
}

}  // namespace demi
