#pragma once

#include <span>

#include "runtime/natives/files/system_calls.h"

struct pollfd;

// Waiting for descriptors. Signals belong to the host, so none ends a wait or makes it longer. What ends one
// early is the thread's IoWaker, and that shows as EINTR, which the class library takes for its own signal.
namespace demi {

// How long a thread may stay in one system call if nothing can wake it there.
inline constexpr int kWakeCheckMillis = 10;

// As poll takes it: rounded up, and -1 for no deadline.
int millisUntil(int64_t deadline);

// Like poll. A negative timeout is none.
CallResult awaitAny(JavaThread& thread, std::span<pollfd> requests, int64_t timeoutMillis);
// The events that came, or 0 when the time ran out. Closing the descriptor wakes the thread.
CallResult awaitEvents(JavaThread& thread, int descriptor, int16_t events, int64_t timeoutMillis);

// For what the kernel can only wait for in a way that nothing but a signal ends, such as a file lock: the
// caller tries without waiting, and sleeps this long between tries.
inline constexpr int kRetryMillis = 5;
inline void sleepBeforeRetry(JavaThread& thread) { awaitAny(thread, {}, kRetryMillis); }

}  // namespace demi
