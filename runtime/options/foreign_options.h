#pragma once

#include <string_view>
#include <vector>

// The options of HotSpot's that Demi does not implement.
namespace demi {

// What Demi lacks for an option without which a program would do something else than it was asked to. Empty
// for any other option.
std::string_view missingFeatureFor(std::string_view option);

// Whether it asks for what Demi does anyway.
bool isFulfilledOption(std::string_view option);

// Whether it tunes or reports on something which Demi does not have, and therefore cannot change what a
// program computes. A pasted command line runs with a warning for each.
bool isForeignTuningOption(std::string_view option);

// What HotSpot has a flag for and Demi always does in one way, as it would follow "-XX:". Each is fulfilled.
std::vector<std::string_view> fixedSettings();

}  // namespace demi
