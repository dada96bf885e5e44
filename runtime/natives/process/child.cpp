#include "runtime/natives/process/child.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/base/mutex.h"
#include "core/base/os_thread.h"
#include "runtime/natives/files/transfers.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/process/process_id.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {

// The part of a Child that can outlast the VM.
struct Child::Process {
  explicit Process(const Spawned& spawned) : id(spawned.pid, spawned.pidfd) {}

  // Leaves it to a thread of its own, which waits for as long as that takes.
  static void reapLater(std::unique_ptr<Process> process) {
    const Lock lock(process->handOver);
    if (!process->reaper.start<&Process::reapAndVanish>(*process, {.name = "Demi reaper"})) return;
    process.release()->reaper.detach();
  }

  void reapAndVanish() {
    const std::unique_ptr<Process> self(this);
    const Lock lock(handOver);
    id.awaitAndReap();
  }

  ProcessId id;
  OsThread reaper;
  Mutex handOver;
};

Child::Child(Vm& vm, const Spawned& spawned) : vm_(vm), process_(std::make_unique<Process>(spawned)) {}

Child::~Child() {
  vm_.hostResources().descriptorQuota().refund(1);
  if (isReaped_.get()) return;
  // Dying takes a moment. It takes longer if the child is stuck in the kernel, or has become another user's.
  constexpr int kMostMillisToDie = 1000;
  int millisLeft = vm_.ending() != Vm::Ending::Exit && signal(SIGKILL) ? kMostMillisToDie : 0;
  for (; millisLeft > 0; --millisLeft) {
    if (process_->id.tryToReap()) return;
    poll(nullptr, 0, 1);
  }
  Process::reapLater(std::move(process_));
}

pid_t Child::pid() const { return process_->id.pid(); }

bool Child::signal(int number) const { return !isReaped_.get() && process_->id.signal(number); }

int Child::await(JavaThread& thread) {
  constexpr int kLongestNapMillis = 32;
  int pidfd = process_->id.pidfd();
  for (int napMillis = 1;; napMillis = std::min(2 * napMillis, kLongestNapMillis)) {
    const std::optional<int> status = [&] {
      const BlockingScope blocking(thread);
      return process_->id.tryToReap();
    }();
    isReaped_.set(status.has_value());
    relayOutput(thread, status.has_value());
    if (status) return *status;
    std::array<pollfd, 3> requests{{{.fd = pidfd, .events = POLLIN},
                                    {.fd = relayed_[STDOUT_FILENO], .events = POLLIN},
                                    {.fd = relayed_[STDERR_FILENO], .events = POLLIN}}};
    awaitAny(thread, requests, pidfd >= 0 ? -1 : napMillis);
    // It stays readable, while a debugger that is attached to the child can put off the reaping.
    if (requests[0].revents != 0) pidfd = -1;
  }
}

// It takes only what is there already, since the child's own children may go on writing for ever.
void Child::relayOutput(JavaThread& thread, bool hasEnded) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    int& pipe = relayed_.at(stream);
    if (pipe < 0) continue;
    std::array<uint8_t, 8 * kKB> buffer{};
    CallResult got{.value = -1};
    for (int64_t left = fcntl(pipe, F_GETPIPE_SZ); left > 0; left -= got.value) {
      got = systemCall(thread, [&] { return read(pipe, buffer.data(), buffer.size()); });
      if (got.value <= 0) break;
      writeSome(thread, stream, buffer.data(), got.value);
    }
    if (hasEnded || got.value == 0) closeFile(thread, std::exchange(pipe, -1));
  }
}

}  // namespace demi
