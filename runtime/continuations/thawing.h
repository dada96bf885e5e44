#pragma once

#include <optional>

#include "core/model/handle.h"
#include "core/model/slot.h"

namespace demi {

class JavaThread;

// Puts the newest frozen frame of a mounted continuation on the thread's stack, or a few compiled ones, and
// runs them as though C++ had called the oldest. So no C++ frame is ever kept, and frames that are not
// returned to before the next yield are not copied again.
//
// The newest goes on with `result`, or with the thread's pending exception. Returns the oldest one's result,
// or nothing if there are no frozen frames.
std::optional<Slot> thawAndRun(JavaThread& thread, const Handle& continuation, Slot result) noexcept;

}  // namespace demi
