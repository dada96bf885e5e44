#pragma once

#include <cstdint>

namespace demi {

// A hash of Demi's sources and of how they were compiled. The launcher and the library of one build have the
// same.
extern const uint64_t kBuildId;

}  // namespace demi
