#pragma once

#include <cstddef>

// Past these, a method stays in the interpreter. Inlining stops well short of them.
namespace demi::ir {

inline constexpr size_t kMaxBytecodeSize = 65535;
inline constexpr size_t kMaxFrameSlots = 2048;  // locals and operands
inline constexpr size_t kMaxHandlers = 2048;
inline constexpr size_t kMaxNodes = 200'000;
inline constexpr size_t kMaxStateSlots = 4'000'000;  // over all frame states and merges

}  // namespace demi::ir
