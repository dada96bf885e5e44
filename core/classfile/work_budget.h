#pragma once

#include <cstdint>

namespace demi {

// Bounds an analysis whose worst case is far from linear, in steps of about one slot compared or copied.
class WorkBudget {
 public:
  explicit WorkBudget(uint64_t steps = UINT64_MAX) : left_(steps) {}

  // Throws BadClassFile, as a VerifyError, when the steps run out.
  void spend(uint64_t steps) {
    if (steps > left_) [[unlikely]]
      throwExhausted();
    left_ -= steps;
  }

 private:
  [[noreturn]] static void throwExhausted();

  uint64_t left_;
};

}  // namespace demi
