#pragma once

#include <array>
#include <span>

#include "core/classfile/descriptor.h"
#include "core/model/slot.h"

// How compiled Java code calls and is called, as far as it is the same on every CPU.
//
// The caller puts the Method in a register and calls its entry cell. Arguments take the next free register
// of their bank, or else the next word of the stack, starting at the caller's stack pointer. They belong to
// the callee from then on. No register survives the call. A 32-bit value in a general register is always
// zero-extended.
//
// A frame has a fixed size, which includes its return address:
//
//   sp + frameSize       the caller's sp, and the arguments that came on the stack
//   sp + frameSize - 8   the return address
//   ...                  spilled values, a word each
//   sp                   arguments on their way out
namespace demi {

inline constexpr uint32_t kWordSize = 8;
inline constexpr uint32_t kStackAlignment = 16;

// Where the frame whose caller has the stack pointer `callerSp` keeps its return address.
inline const void** returnAddressBelow(std::byte* callerSp) {
  return reinterpret_cast<const void**>(callerSp - kWordSize);
}

// What ExecutionStack::exit.registers points to. Debug info and oop maps name a register by its index here:
// general registers have the CPU's own numbers, and floating-point ones follow from kFirstFloating.
struct SavedRegisters {
  static constexpr uint32_t kFirstFloating = 32;
  static constexpr uint32_t kCount = 64;

  std::array<Slot, kCount> values;
  Slot generalResult;
  Slot floatingResult;

  // What the call returned, when a frame is deoptimized on return from it.
  Slot result(JavaType type) const { return isFloating(type) ? floatingResult : generalResult; }
};

// Copies the arguments of a call from compiled code into `slots`, where a long or double takes two.
void readArguments(const SavedRegisters& registers, const std::byte* callerSp,
                   std::span<const JavaType> types, Slot* slots);

// `value` as compiled code wants it: with the undefined half of a 32-bit value cleared.
constexpr Slot zeroExtended(Slot value, JavaType type) {
  return isWide(type) ? value : Slot{static_cast<uint32_t>(value.bits)};
}

}  // namespace demi
