#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "core/model/bare.h"

namespace demi {

// A local variable, an operand, an argument or a result. A 32-bit value is in the low half, and the high
// half is undefined. A long or double counts as two slots, as in bytecode, and lies wholly in the first.
//
// A reference in a slot is raw. Unless the slot is in a frame, it is right only until the next safepoint.
struct Slot {
  uint64_t bits;

  // boolean, byte, char and short widen to int.
  template <class T>
  static Slot of(T value) {
    if constexpr (sizeof(T) == 8) {
      return {std::bit_cast<uint64_t>(value)};
    } else if constexpr (sizeof(T) == 4) {
      return {std::bit_cast<uint32_t>(value)};
    } else {
      return of(static_cast<int32_t>(value));
    }
  }
  static Slot of(BareRef value) { return of<Ref>(value); }

  template <class T>
  T as() const {
    if constexpr (std::is_same_v<T, BareRef>) {
      return as<Ref>();
    } else if constexpr (sizeof(T) == 8) {
      return std::bit_cast<T>(bits);
    } else if constexpr (sizeof(T) == 4) {
      return std::bit_cast<T>(static_cast<uint32_t>(bits));
    } else {
      return static_cast<T>(as<int32_t>());
    }
  }

  // Where the collector updates a reference.
  Ref& reference() { return *reinterpret_cast<Ref*>(&bits); }
};

}  // namespace demi
