#pragma once

#include <string_view>

// The system properties in which options tell the class library where classes are. The VM reads them too.
namespace demi {

inline constexpr std::string_view kClassPathProperty = "java.class.path";
inline constexpr std::string_view kBootClassPathProperty = "jdk.boot.class.path.append";
inline constexpr std::string_view kModulePathProperty = "jdk.module.path";
inline constexpr std::string_view kUpgradePathProperty = "jdk.module.upgrade.path";
// A number follows. The value is MODULE=PATH.
inline constexpr std::string_view kPatchPropertyPrefix = "jdk.module.patch.";

}  // namespace demi
