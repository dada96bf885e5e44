#pragma once

#include <cstdint>
#include <string>

#include "core/base/bits.h"
#include "core/base/check.h"
#include "core/base/flag_list.h"

namespace demi {

inline constexpr int64_t kNoFlagLimit = INT64_MAX;

// The values of one VM's -XX flags, under the names that users type.
struct Flags {
  using Bool = bool;
  using Int = int64_t;
  using Size = size_t;
  using Double = double;
  using Text = std::string;
  using Lines = std::string;  // each use of the flag adds one

#define DEMI_DECLARE_FLAG(type, name, initial, ...) type name{initial};
  DEMI_FLAGS(DEMI_DECLARE_FLAG)
#undef DEMI_DECLARE_FLAG
};

}  // namespace demi
