#include "runtime/boot_paths/boot_paths.h"

#include "core/base/split.h"
#include "core/classfile/jimage.h"
#include "runtime/options/path_properties.h"
#include "runtime/options/vm_config.h"

namespace demi {

void BootPaths::open(const VmConfig& config, const JImage& image, Log& log) {
  for (const auto& [name, value] : config.properties) {
    if (name == kBootClassPathProperty) appended_.emplace(value, log);
    if (name == kUpgradePathProperty) hasUpgrades_ = true;
    if (!name.starts_with(kPatchPropertyPrefix)) continue;
    const auto [module, entries] = splitOnce(value, '=');
    if (image.find(module, "module-info.class")) patches_.try_emplace(std::string(module), entries, log);
  }
}

const ClassPath* BootPaths::patchOf(std::string_view module) const {
  const auto found = patches_.find(module);
  return found != patches_.end() ? &found->second : nullptr;
}

}  // namespace demi
