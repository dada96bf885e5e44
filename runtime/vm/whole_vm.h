#pragma once

#include <memory>
#include <string>

#include "runtime/parts/vm.h"

namespace demi {

// A Vm with all of its parts, which it makes, owns, boots and ends.
class WholeVm final : public Vm {
 public:
  // Runs no Java code yet, unless it is to make the boot snapshot. Throws VmError.
  explicit WholeVm(VmConfig config);
  // Terminates the threads that are left, and waits for them. The caller is idle, or not attached.
  ~WholeVm();

  // Attaches the calling thread as "main", and restores the snapshot, or else runs the class library's three
  // boot phases. Throws VmError.
  JavaThread& boot();
  bool shutDown() override;
  void actOnOutOfMemory(JavaThread& thread, std::string_view what) override;
  void noteEndOfMain(bool hasReturned) override;
  void saveSnapshotIfAsked(JavaThread& thread) override;

 private:
  struct OwnedParts;

  void chooseSnapshot(VmConfig& config);
  void makeParts(VmConfig config);
  void start(JavaThread& main);
  void exitAndUnwind(JavaThread& thread, int status) override;
  void unwindThreads() override;
  void connectParts();
  // Prints what flags ask for at a VM's end, such as the code cache's report. Only one thread gets to do so,
  // and that one goes on to end the VM. False for any other.
  bool printReports(JavaThread& thread);
  [[noreturn]] void awaitEnding(JavaThread& thread) const;

  std::unique_ptr<OwnedParts> owned_;
  std::string whyBootsPlainly_;
  Published<int> saver_;  // the OS thread that sees to -XX:SaveSnapshot, or 0
  Published<bool> hasFailedToSave_;
  Published<bool> hasMainEnded_;
  Published<bool> hasMainReturned_;
  Published<int> reporter_;  // the OS thread that prints the reports, or 0
};

}  // namespace demi
