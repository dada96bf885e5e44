#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>

#include "core/base/pinned.h"

namespace demi {

// Names one child of this process. A plain id may go to another process as soon as the child is reaped, which
// the host can do at any time. So this uses a pidfd, wherever the system allows that.
class ProcessId : Pinned {
 public:
  // What Java gets when the host has reaped the child, and the system has kept no record.
  static constexpr int kLostStatus = -1;

  // Takes over `pidfd`, which may be -1.
  ProcessId(pid_t pid, int pidfd);
  ~ProcessId();

  pid_t pid() const { return pid_; }
  // Becomes readable when the child ends. -1 if there is none.
  int pidfd() const { return pidfd_; }
  bool signal(int number) const;
  // Reaps the child if it has ended, and returns its exit code, or 128 plus the signal that killed it.
  std::optional<int> tryToReap() const;
  // Nothing can end this wait early.
  void awaitAndReap() const;

 private:
  // As waitid.
  int wait(siginfo_t& info, int options) const;
  int recordedStatus() const;

  pid_t pid_;
  int pidfd_;
};

}  // namespace demi
