#pragma once

#include <cstddef>
#include <cstdint>

namespace demi::ir {

// Thrown when a method passes one of the compiler's limits.
struct CompilationTooLarge {
  const char* reason;
};

// Past these, a method stays in the interpreter. Inlining stops well short of them. Whatever the compiler
// keeps that could grow faster than the method does has one, and together they bound its working memory.
inline constexpr size_t kMaxBytecodeSize = 65535;
inline constexpr size_t kMaxFrameSlots = 2048;  // locals and operands
inline constexpr size_t kMaxHandlers = 2048;
inline constexpr size_t kMaxHandlerEdges = 500'000;  // pairs of a block and a handler that covers it

// Those of the limits that account for most of that memory.
struct Limits {
  size_t nodes = 200'000;
  size_t stateSlots = 1'000'000;  // over all frame states and merges, and again over all sites
  size_t roots = 500'000;         // over all oop maps
  size_t livePairs = 1'000'000;   // of a block and a value that is live on entry to it
  size_t graphBytes = size_t{32} << 20;
};

// For a host that limits the memory outside the heap.
inline constexpr Limits kFrugalLimits{.nodes = 50'000,
                                      .stateSlots = 250'000,
                                      .roots = 125'000,
                                      .livePairs = 250'000,
                                      .graphBytes = size_t{8} << 20};

// What a PollIfDue counts for a loop without polls, or a routine that goes over an array.
inline constexpr int64_t kWorkOfLongOperation = 1024;

}  // namespace demi::ir
