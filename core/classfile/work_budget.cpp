#include "core/classfile/work_budget.h"

#include <algorithm>

#include "core/classfile/verifier.h"

namespace demi {

void WorkBudget::spendFromReserve(uint64_t steps) {
  constexpr uint64_t kStepsPerReport = uint64_t{1} << 16;
  reserve_ += left_;
  if (steps > reserve_) throw LimitExceeded("Too complex to verify within the limit on work");
  left_ = std::min(reserve_ - steps, kStepsPerReport);
  reserve_ -= steps + left_;
  report();
}

void WorkBudget::report() {
  constexpr size_t kBytesPerReport = 128 * kKB;
  nextReportAt_ = heldBytes_ + kBytesPerReport;
  if (supervisor_ != nullptr) supervisor_->noteProgress(heldBytes_);
}

}  // namespace demi
