#pragma once

#include <string_view>

// These are the platform loader's, and so have no rows. Whoever uses one tests that it is there.
namespace demi::jdk {

inline constexpr std::string_view kDriverManager = "java/sql/DriverManager";
inline constexpr std::string_view kHasLookedForDrivers = "driversInitialized";
inline constexpr std::string_view kRegisteredDrivers = "registeredDrivers";
inline constexpr std::string_view kDriverOfEntry = "driver";

}  // namespace demi::jdk
