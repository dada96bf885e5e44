#pragma once

#include <string_view>

namespace demi {

// Whether this is one of HotSpot's options that tune something which Demi does not have, and which therefore
// cannot change what a program computes. A pasted command line runs with a warning for each.
bool isForeignTuningOption(std::string_view option);

}  // namespace demi
