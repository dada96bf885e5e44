#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace demi {

// A call of a C function whose signature is known only at run time, and has nothing but scalars.
//
// On Linux, x86-64 and AArch64 pass those alike: integers and floating-point numbers each fill registers of
// their own, and the rest take eight bytes of stack apiece, which the caller pops. So a call that fills every
// register and passes enough on the stack suits any such function, which ignores what it did not ask for.
class CCall {
 public:
#ifdef __aarch64__
  static constexpr size_t kIntegerRegisters = 8;
#else
  static constexpr size_t kIntegerRegisters = 6;
#endif
  static constexpr size_t kFloatingRegisters = 8;
  static constexpr size_t kMaxStackArguments = 256;

  // An integer is extended to 64 bits, and a float lies in the low half.
  void add(uint64_t bits, bool isFloating) {
    if (isFloating && floatingCount_ < kFloatingRegisters) {
      floating_[floatingCount_++] = bits;
    } else if (!isFloating && integerCount_ < kIntegerRegisters) {
      integers_[integerCount_++] = bits;
    } else {
      stack_[stackCount_++] = bits;
    }
  }

  // Returns the whole result register, of which the bits above a narrow type are undefined.
  uint64_t call(void* function, bool returnsFloating);

 private:
  template <size_t kStackArguments>
  uint64_t callWithStack(void* function, bool returnsFloating);

  std::array<uint64_t, kIntegerRegisters> integers_{};
  std::array<uint64_t, kFloatingRegisters> floating_{};
  std::array<uint64_t, kMaxStackArguments> stack_;
  size_t integerCount_ = 0;
  size_t floatingCount_ = 0;
  size_t stackCount_ = 0;
};

}  // namespace demi
