#pragma once

#include "core/model/handle.h"

// The -ea and -da options, as Class and ClassLoader ask for them.
namespace demi {

class JavaThread;

bool desiredAssertionStatus(JavaThread& thread, const Handle& mirror);
// An AssertionStatusDirectives, for a loader that is about to change them.
Handle retrieveAssertionDirectives(JavaThread& thread);

}  // namespace demi
