#pragma once

#include <memory>

#include "runtime/parts/vm.h"

namespace demi {

// A Vm with all of its parts, which it makes, owns, boots and ends.
class WholeVm final : public Vm {
 public:
  // Runs no Java code yet. Throws VmError.
  explicit WholeVm(VmConfig config);
  // Terminates the threads that are left, and waits for them. The caller is idle, or not attached.
  ~WholeVm();

  // Attaches the calling thread as "main", and runs the class library's three boot phases. Throws VmError.
  JavaThread& boot();
  bool shutDown() override;
  void actOnOutOfMemory(JavaThread& thread, std::string_view what) override;

 private:
  struct OwnedParts;

  void makeParts(VmConfig config);
  void exitAndUnwind(JavaThread& thread, int status) override;
  void unwindThreads() override;
  void connectParts();
  // Prints what flags ask for at a VM's end, such as the code cache's report. Only one thread gets to do so,
  // and that one goes on to end the VM. False for any other.
  bool printReports(JavaThread& thread);
  [[noreturn]] void awaitEnding(JavaThread& thread) const;

  std::unique_ptr<OwnedParts> owned_;
  Published<int> reporter_;  // the OS thread that prints the reports, or 0
};

}  // namespace demi
