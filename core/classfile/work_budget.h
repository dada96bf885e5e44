#pragma once

#include "core/classfile/class_file.h"

namespace demi {

// A VerifyError from code that does not know which method it is working on.
class LimitExceeded : public BadClassFile {
 public:
  explicit LimitExceeded(const std::string& message) : BadClassFile("java/lang/VerifyError", message) {}
};

// Bounds an analysis whose worst case is far from linear, in steps of about one slot compared or copied.
class WorkBudget {
 public:
  explicit WorkBudget(uint64_t steps = UINT64_MAX) : left_(steps) {}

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
