#pragma once

#include "core/classfile/verification/method_context.h"

namespace demi::verification {

// Verifies a method that has no stack maps, by finding the types that hold on all paths (JVMS 4.10.2). It has
// passed checkStructure.
void inferTypes(MethodContext& context);

}  // namespace demi::verification
