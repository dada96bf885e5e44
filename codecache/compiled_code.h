#pragma once

#include <vector>

#include "codecache/debug_info.h"
#include "core/model/object.h"

namespace demi {

// A pc-relative reference out of a blob's instructions, which the cache fills in whenever it places them.
// Everything else in them is position-independent or an absolute address outside the cache.
struct Relocation {
  enum class Target : uint8_t {
    Oop,         // entry `value` of the nmethod's oops, a 32-bit Ref
    Stub,        // the address `value`, in a blob that is no nmethod
    OopLiteral,  // as Oop, but the place is an AArch64 literal load, which counts words from its own start
  };

  uint32_t offset = 0;  // of a 32-bit displacement, which counts from its own end
  Target target = Target::Oop;
  uintptr_t value = 0;

  // The 32 bits that reach `distance` bytes from `offset`, in place of `current`.
  uint32_t applyTo(uint32_t current, ptrdiff_t distance) const;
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
