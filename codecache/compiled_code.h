#pragma once

#include <vector>

#include "codecache/debug_info.h"
#include "core/model/object.h"

namespace demi {

// A reference out of a blob's instructions, in which all else is the same at any address and in any VM. The
// cache fills in those that are relative to the pc whenever it places the instructions. Absolute ones change
// only on their way into a snapshot and out of it.
struct Relocation {
  enum class Target : uint8_t {
    Oop,         // entry `value` of the nmethod's oops, a 32-bit Ref
    Stub,        // the address `value`, in a blob that is no nmethod
    OopLiteral,  // as Oop, but the place is an AArch64 literal load, which counts words from its own start
    Pointer,     // absolute: 64 bits that lead to metadata, a stub or a C function
    PointerInMoves,  // the same in AArch64's movz and two movk, which have 16 bits each
  };

  uint32_t offset = 0;  // of an absolute one, or of a 32-bit displacement, which counts from its own end
  Target target = Target::Oop;
  uintptr_t value = 0;

  // The 32 bits that reach `distance` bytes from `offset`, in place of `current`.
  uint32_t applyTo(uint32_t current, ptrdiff_t distance) const;

  bool isAbsolute() const { return target >= Target::Pointer; }
  // For an absolute one, which has no `value`.
  uintptr_t pointerIn(const uint8_t* instructions) const;
  void setPointerIn(uint8_t* instructions, uintptr_t pointer) const;
};

// Instructions that have no address yet. They will start on a 32-byte boundary.
struct MachineCode {
  std::vector<uint8_t> bytes;
  uint32_t stubSize = 0;  // how many of them, at the end, are slow paths and constants
  std::vector<Relocation> relocations;
};

// What the compiler hands over. It is entered at its first byte.
struct CompiledCode {
  MachineCode machineCode;
  // From the stack pointer at any site up to the caller's. The top word of that is the return address.
  uint32_t frameSize = 0;
  // Stable roots, read when the code is installed. The cache adds the mirrors that unloading goes by.
  std::vector<const Ref*> oops;
  EncodedDebugInfo debugInfo;
};

}  // namespace demi
