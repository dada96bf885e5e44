#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace demi {

enum class CompLevel : uint8_t { None, Simple, LimitedProfile, FullProfile, FullOptimization };

inline constexpr std::array<std::string_view, 5> kCompLevelNames{
    "CompLevel_none", "CompLevel_simple", "CompLevel_limited_profile", "CompLevel_full_profile",
    "CompLevel_full_optimization"};

// Whether code of this level counts its calls and loop iterations.
constexpr bool isProfiled(CompLevel level) {
  return level == CompLevel::LimitedProfile || level == CompLevel::FullProfile;
}

}  // namespace demi
