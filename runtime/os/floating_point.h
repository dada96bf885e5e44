#pragma once

#include <cfenv>
#include <cstdint>

#include "core/base/pinned.h"

namespace demi {

// A host's thread may flush denormals, round in another direction or trap on division by zero. While one of
// these lives it does none of that, so Java's arithmetic is right, as it is on the threads that start
// meanwhile.
class JavaArithmeticScope : Pinned {
 public:
  JavaArithmeticScope() : isChanged_(!hasDefaultMode()) {
    if (!isChanged_) [[likely]]
      return;
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~JavaArithmeticScope() {
    if (isChanged_) [[unlikely]]
      std::fesetenv(&hosts_);
  }

 private:
  // The C library's way to ask would add a quarter to a call.
  static bool hasDefaultMode() {
#ifdef __aarch64__
    uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control == 0;
#else
    constexpr uint32_t kStatusBits = 0x3f;
    constexpr uint32_t kAllTrapsMasked = 0x1f80;
    return (__builtin_ia32_stmxcsr() & ~kStatusBits) == kAllTrapsMasked;
#endif
  }

  const bool isChanged_;
  std::fenv_t hosts_;
};

}  // namespace demi
