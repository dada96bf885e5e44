#pragma once

#include <vector>

#include "codecache/code_heap.h"

namespace demi {

struct Flags;

// In the order of their addresses.
enum class CodeHeapKind : unsigned char { NonNMethods, NonProfiled, Profiled };

// The heaps that the flags ask for: one of each kind, or a single one without SegmentedCodeCache.
// Throws std::invalid_argument if their sizes do not add up.
std::vector<CodeHeap> makeCodeHeaps(const Flags& flags);

}  // namespace demi
