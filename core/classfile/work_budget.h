#pragma once

#include "core/classfile/class_file.h"

namespace demi {

class ClassHierarchy;

// A VerifyError from code that does not know which method it is working on.
class LimitExceeded : public BadClassFile {
 public:
  explicit LimitExceeded(const std::string& message)
      : BadClassFile(BadClassFile::Kind::Verification, message) {}
};

// Bounds an analysis whose worst case is far from linear, in steps of about one slot compared or copied. It
// also adds up the analysis's memory, and now and then reports that to a supervisor, who may throw.
class WorkBudget {
 public:
  explicit WorkBudget(uint64_t steps = UINT64_MAX, ClassHierarchy* supervisor = nullptr)
      : reserve_(steps), supervisor_(supervisor) {}

  void spend(uint64_t steps) {
    if (steps > left_) [[unlikely]] {
      spendFromReserve(steps);
    } else {
      left_ -= steps;
    }
  }

  void hold(size_t bytes) {
    heldBytes_ += bytes;
    if (heldBytes_ > nextReportAt_) [[unlikely]]
      report();
  }
  void release(size_t bytes) { heldBytes_ -= bytes; }

 private:
  void spendFromReserve(uint64_t steps);
  void report();

  uint64_t left_ = 0;  // until the next report
  uint64_t reserve_;
  size_t heldBytes_ = 0;
  size_t nextReportAt_ = 0;
  ClassHierarchy* supervisor_;
};

}  // namespace demi
