#include "runtime/thread_protocol/sleep.h"

#include <optional>

#include "core/base/clock.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/java_thread.h"

namespace demi {

void sleepUntil(JavaThread& thread, int64_t deadline) {
  for (std::optional<StatusScope> sleeping; !thread.isInterrupted(true); thread.poll()) {
    if (!sleeping) sleeping.emplace(thread, ThreadStatus::Sleeping);
    if (monotonicNanos() >= deadline) return;
    thread.meetCancellation(CancellationPoint::Wait);
    const BlockingScope blocking(thread);
    thread.event.park(deadline);
  }
  throwNew(thread, errors::kInterrupted, "sleep interrupted");
}

}  // namespace demi
