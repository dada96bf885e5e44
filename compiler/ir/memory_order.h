#pragma once

#include <cstdint>

namespace demi::ir {

// Acquire is for loads and Release for stores. Every atomic update is Volatile. A Fence may have any order
// from StoreStore on, where Volatile is the full fence.
enum class MemoryOrder : uint8_t { Plain, Opaque, StoreStore, Acquire, Release, Volatile };

}  // namespace demi::ir
