#include "core/classfile/work_budget.h"

#include "core/classfile/class_file.h"

namespace demi {

void WorkBudget::throwExhausted() {
  throw BadClassFile("java/lang/VerifyError", "Too complex to verify within the limit on work");
}

}  // namespace demi
