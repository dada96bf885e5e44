#pragma once

#include "core/classfile/verification/method_context.h"

namespace demi::verification {

// Verifies a method in one pass, against its stack maps (JVMS 4.10.1). `starts` is from checkStructure.
void checkTypes(MethodContext& context, Bytes starts);

}  // namespace demi::verification
