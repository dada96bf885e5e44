#include "runtime/natives/files/waiting.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <optional>
#include <vector>

#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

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

int64_t deadlineOfWait(int64_t timeoutMillis) {
  return timeoutMillis < 0 ? kNoDeadline : deadlineAfterMillis(timeoutMillis);
}

// One call of poll. Nothing if the wait is to go on.
std::optional<CallResult> pollOnce(JavaThread& thread, std::span<pollfd> requests, int millis,
                                   int64_t deadline) {
  const CallResult result = systemCall(thread, [&] {
    if (thread.ioWaker.isWoken()) return 0;
    const int count = poll(requests.data(), requests.size(), millis);
    return count < 0 && errno == EINTR ? 0 : count;
  });
  thread.poll();
  thread.meetCancellation(CancellationPoint::Wait);
  if (thread.ioWaker.take()) return CallResult{.value = -1, .error = EINTR};
  return result.value != 0 || millisUntil(deadline) == 0 ? std::optional(result) : std::nullopt;
}

// Whoever closes the socket or ends the VM shuts the socket down, which ends this wait. So a server's many
// idle readers need no descriptors to be woken through. Only a call from the host may have to end by itself.
CallResult awaitPrivateSocket(JavaThread& thread, pollfd& request, int64_t timeoutMillis) {
  const int64_t deadline = deadlineOfWait(timeoutMillis);
  for (;;) {
    if (const auto result = pollOnce(thread, {&request, 1}, millisUntil(deadline), deadline)) return *result;
  }
}

}  // namespace

int millisUntil(int64_t deadline) {
  if (deadline == kNoDeadline) return -1;
  const int64_t nanos = std::clamp<int64_t>(deadline - monotonicNanos(), 0, INT_MAX * kNanosPerMilli);
  return static_cast<int>((nanos + kNanosPerMilli - 1) / kNanosPerMilli);
}

// Most waits are short, so the first round of each goes without a wake descriptor.
CallResult awaitAny(JavaThread& thread, std::span<pollfd> requests, int64_t timeoutMillis) {
  const int64_t deadline = deadlineOfWait(timeoutMillis);
  std::vector<pollfd> all(requests.size() + 1);
  std::ranges::copy(requests, all.begin());
  WakeDescriptor wake(thread);
  for (;; wake.tryToOpen()) {
    all.back() = {.fd = wake.number(), .events = POLLIN};
    int millis = millisUntil(deadline);
    if (wake.number() < 0 && (millis < 0 || millis > kWakeCheckMillis)) millis = kWakeCheckMillis;
    if (const auto result = pollOnce(thread, all, millis, deadline)) {
      if (!result->failed()) std::copy_n(all.begin(), requests.size(), requests.begin());
      return *result;
    }
  }
}

CallResult awaitEvents(JavaThread& thread, int descriptor, int16_t events, int64_t timeoutMillis) {
  const HostResources::User user(thread, descriptor);
  pollfd request{.fd = descriptor, .events = events};
  const CallResult result = events == POLLIN && thread.hostCall == nullptr &&
                                    thread.vm.hostResources().describe(descriptor).isPrivateSocket()
                                ? awaitPrivateSocket(thread, request, timeoutMillis)
                                : awaitAny(thread, {&request, 1}, timeoutMillis);
  return {.value = request.revents, .error = result.error};
}

}  // namespace demi
