#pragma once

#include "core/classfile/verification/method_context.h"

namespace demi::verification {

// Checks the static constraints of JVMS 4.9.1 on every instruction, reachable or not. Afterwards Instruction
// may decode the code, and each operand is in range and of the right kind. Returns, for each bci and for the
// end of the code, whether an instruction starts there.
std::vector<uint8_t> checkStructure(MethodContext& context);

}  // namespace demi::verification
