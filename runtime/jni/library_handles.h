#pragma once

#include <cstdint>

// What Java holds for one of the JDK's libraries, in place of the dynamic linker's handle. It takes 0 for
// "not loaded".
namespace demi {

inline constexpr int64_t kBuiltInHandle = 1;  // the VM has its natives, and nothing is loaded
inline constexpr int64_t kPlainLibraryHandle = 2;
inline constexpr int64_t kDefaultLookupHandle = 3;

}  // namespace demi
