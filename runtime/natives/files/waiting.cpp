#include "runtime/natives/files/waiting.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// How often a thread that has no wake descriptor looks whether it has been woken.
constexpr int kWakeCheckMillis = 10;

// The eventfd of one long wait. Waiting works without it, so it leaves Java half of its descriptors.
class WakeDescriptor : Pinned {
 public:
  explicit WakeDescriptor(JavaThread& thread)
      : waker_(thread.ioWaker), quota_(thread.vm.hostResources().descriptorQuota()) {}
  ~WakeDescriptor() {
    if (number_ < 0) return;
    waker_.detach();
    close(number_);
    quota_.refund(1);
  }

  // Negative if there is none, which poll passes over.
  int number() const { return number_; }

  void tryToOpen() {
    if (number_ >= 0 || quota_.used() >= quota_.limit() / 2 || !quota_.tryCharge(1)) return;
    const StandardNumbersGuard guard;
    number_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (number_ >= 0) {
      waker_.attach(number_);
    } else {
      quota_.refund(1);
    }
  }

 private:
  IoWaker& waker_;
  Quota& quota_;
  int number_ = -1;
};

// As poll takes it: rounded up, and -1 for no deadline.
int millisUntil(int64_t deadline) {
  if (deadline == kNoDeadline) return -1;
  return static_cast<int>((std::max<int64_t>(deadline - monotonicNanos(), 0) + kNanosPerMilli - 1) /
                          kNanosPerMilli);
}

}  // namespace

// Most waits are short, so the first round of each goes without a wake descriptor.
CallResult awaitAny(JavaThread& thread, std::span<pollfd> requests, int timeoutMillis) {
  const int64_t deadline = timeoutMillis < 0 ? kNoDeadline : deadlineAfterMillis(timeoutMillis);
  std::vector<pollfd> all(requests.size() + 1);
  std::ranges::copy(requests, all.begin());
  WakeDescriptor wake(thread);
  for (;; wake.tryToOpen()) {
    all.back() = {.fd = wake.number(), .events = POLLIN};
    const CallResult result = systemCall(thread, [&] {
      if (thread.ioWaker.isWoken()) return 0;
      int millis = millisUntil(deadline);
      if (wake.number() < 0 && (millis < 0 || millis > kWakeCheckMillis)) millis = kWakeCheckMillis;
      const int count = poll(all.data(), all.size(), millis);
      return count < 0 && errno == EINTR ? 0 : count;
    });
    thread.poll();
    if (thread.ioWaker.take()) return {.value = -1, .error = EINTR};
    if (result.value != 0 || millisUntil(deadline) == 0) {
      std::copy_n(all.begin(), requests.size(), requests.begin());
      return result;
    }
  }
}

CallResult awaitEvents(JavaThread& thread, int descriptor, int16_t events, int timeoutMillis) {
  const HostResources::User user(thread, descriptor);
  pollfd request{.fd = descriptor, .events = events};
  const CallResult result = awaitAny(thread, {&request, 1}, timeoutMillis);
  return {.value = request.revents, .error = result.error};
}

}  // namespace demi
