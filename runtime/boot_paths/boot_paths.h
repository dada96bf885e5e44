#pragma once

#include <map>

#include "runtime/boot_paths/class_path.h"

namespace demi {

class JImage;
struct VmConfig;

// Where the options have the JDK's loaders look besides the image. Most VMs have nothing here.
class BootPaths : Pinned {
 public:
  // Call it before the first class is loaded. Nothing changes afterwards.
  void open(const VmConfig& config, const JImage& image, Log& log);

  // -Xbootclasspath/a, or nullptr.
  const ClassPath* appended() const { return appended_ ? &*appended_ : nullptr; }
  // --patch-module for a module of the image, or nullptr. Patching any other is left to the class library.
  const ClassPath* patchOf(std::string_view module) const;
  bool hasPatches() const { return !patches_.empty(); }
  // Whether a class of the image may meet other classes than those that it was compiled with.
  bool altersJdk() const { return hasPatches() || hasUpgrades_; }

 private:
  std::optional<ClassPath> appended_;
  std::map<std::string, ClassPath, std::less<>> patches_;
  bool hasUpgrades_ = false;
};

}  // namespace demi
