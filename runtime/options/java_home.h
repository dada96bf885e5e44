#pragma once

#include <cstdint>
#include <string>

namespace demi {

struct VmConfig;

// A JDK, or an image that jlink made from one, on whose class library Demi can run.
struct InstalledJdk {
  std::string home;  // a real path
  uint16_t release;  // one of kSupportedReleases
  // One line for the user, if JAVA_HOME names a folder that could not be used. Otherwise empty.
  std::string warning;
};

// `requested` unless that is empty, else JAVA_HOME, else the one that the build found, else the newest in
// /usr/lib/jvm. Throws VmError, which says what to install.
InstalledJdk findJdk(const std::string& requested = {});

// Settles -XX:JavaHome and `javaRelease` by findJdk, and returns its warning.
std::string chooseJdk(VmConfig& config);

}  // namespace demi
