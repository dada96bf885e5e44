#pragma once

#include <cstdint>

#include "core/base/bits.h"

namespace demi {

// The pointers in a snapshot lead into three stretches of memory: its own contents, the JDK's image, and the
// stubs at the start of the code cache. They are saved as though the contents lay at some address, and the
// other two at fixed distances below. This says how far from there each has turned out to be in one VM.
struct AddressShift {
  static constexpr size_t kImageDistance = 2 * kGB;
  static constexpr size_t kCodeDistance = 4 * kGB;

  uintptr_t address = 0;
  // These wrap around.
  uintptr_t ofContents = 0;
  uintptr_t ofImage = 0;
  uintptr_t ofStubs = 0;

  bool isZero() const { return (ofContents | ofImage | ofStubs) == 0; }
  uintptr_t operator()(uintptr_t saved) const {
    if (saved >= address) return saved + ofContents;
    return saved + (saved >= address - kImageDistance ? ofImage : ofStubs);
  }
};

}  // namespace demi
