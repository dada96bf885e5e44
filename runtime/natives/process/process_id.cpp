#include "runtime/natives/process/process_id.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <utility>

namespace demi {
namespace {

constexpr int kKilledBySignal = 128;

// Linux 6.15's struct pidfd_info and PIDFD_GET_INFO, which older headers lack.
struct PidfdInfo {
  static constexpr uint64_t kExit = 1 << 3;

  uint64_t mask = kExit;
  uint64_t cgroup = 0;
  std::array<uint32_t, 11> ids{};
  int32_t waitStatus = 0;
};
constexpr unsigned kGetPidfdInfo = _IOWR(0xff, 11, PidfdInfo);

}  // namespace

ProcessId::ProcessId(pid_t pid, int pidfd) : pid_(pid), pidfd_(pidfd) {
  // Linux 5.2 and 5.3 make pidfds that cannot be waited for.
  siginfo_t info{};
  if (pidfd_ >= 0 && wait(info, WNOHANG | WNOWAIT) != 0 && errno != ECHILD) close(std::exchange(pidfd_, -1));
}

ProcessId::~ProcessId() {
  if (pidfd_ >= 0) close(pidfd_);
}

int ProcessId::wait(siginfo_t& info, int options) const {
  return pidfd_ >= 0 ? waitid(P_PIDFD, pidfd_, &info, WEXITED | options)
                     : waitid(P_PID, pid_, &info, WEXITED | options);
}

bool ProcessId::signal(int number) const {
  if (pidfd_ >= 0 && syscall(SYS_pidfd_send_signal, pidfd_, number, nullptr, 0) == 0) return true;
  // The id is good for as long as the child has not been reaped.
  siginfo_t info{};
  return wait(info, WNOHANG | WNOWAIT) == 0 && kill(pid_, number) == 0;
}

std::optional<int> ProcessId::tryToReap() const {
  siginfo_t info{};
  if (wait(info, WNOHANG) != 0) return recordedStatus();
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? info.si_status : kKilledBySignal + info.si_status;
}

void ProcessId::awaitAndReap() const {
  siginfo_t info{};
  TEMP_FAILURE_RETRY(wait(info, 0));
}

// The system makes the record a moment after the child has stopped being one. Until then it may answer
// without the status, or once that there is no such process.
int ProcessId::recordedStatus() const {
  constexpr int kMostMillis = 2000;
  for (int millis = 0, refusals = 0; millis < kMostMillis; ++millis) {
    PidfdInfo info;
    if (ioctl(pidfd_, kGetPidfdInfo, &info) != 0) {
      if (errno != ESRCH || ++refusals > 1) break;
    } else if ((info.mask & PidfdInfo::kExit) != 0) {
      const int status = info.waitStatus;
      return WIFEXITED(status) ? WEXITSTATUS(status) : kKilledBySignal + WTERMSIG(status);
    }
    poll(nullptr, 0, 1);
  }
  return kLostStatus;
}

}  // namespace demi
