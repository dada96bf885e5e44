#include "core/classfile/work_budget.h"

namespace demi {

void WorkBudget::throwExhausted() { throw LimitExceeded("Too complex to verify within the limit on work"); }

}  // namespace demi
