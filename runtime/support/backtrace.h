#pragma once

#include "core/model/handle.h"

namespace demi {

class JavaThread;

// Records the current stack in a Throwable. Runs no Java code, and leaves the trace empty if the heap is
// full.
void fillInStackTrace(JavaThread& thread, const Handle& throwable);

}  // namespace demi
