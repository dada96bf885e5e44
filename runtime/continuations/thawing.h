#pragma once

#include "core/model/handle.h"

namespace demi {

class JavaThread;

// Runs the frozen frames of a mounted continuation until it yields or none is left. Each step puts the newest
// on the thread's stack, or a few compiled ones, and runs them as though C++ had called the oldest. Its
// result, or the pending exception, goes to the next. So no C++ frame is ever kept, and frames that are not
// returned to before the next yield are not copied again.
void thawAndRun(JavaThread& thread, const Handle& continuation) noexcept;

}  // namespace demi
