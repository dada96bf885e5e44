#pragma once

#include <array>
#include <memory>

#include "runtime/natives/lang/process_table.h"
#include "runtime/natives/process/spawn.h"

namespace demi {

class JavaThread;
class Vm;

// A child of the VM's, from its start until it is reaped. If one is destroyed sooner, its VM has ended. The
// child then lives on if the VM has exited or been shut down, and is killed otherwise. Neither leaves a
// zombie.
class Child final : public ChildProcess {
 public:
  // It refunds one descriptor to the VM's quota when it is destroyed.
  Child(Vm& vm, const Spawned& spawned);
  ~Child() override;

  pid_t pid() const;
  bool signal(int number) const override;
  // Has what comes out of `pipe` written to the VM's own standard output or error, and the pipe closed.
  void relay(int pipe, int stream) { relayed_.at(stream) = pipe; }
  // Returns the exit status. Throws PendingException if the VM ends first.
  int await(JavaThread& thread);

 private:
  struct Process;

  void relayOutput(JavaThread& thread, bool hasEnded);

  Vm& vm_;
  std::unique_ptr<Process> process_;
  Published<bool> isReaped_;
  std::array<int, 3> relayed_{-1, -1, -1};
};

}  // namespace demi
