#pragma once

#include <memory>

#include "core/model/published.h"
#include "runtime/launcher/command_line.h"

namespace demi {

class JavaThread;
class LogOutputs;
class Vm;

// Carries out one command line, and reports to the user on the standard streams. What belongs to the whole
// process, its signals and its end, is for main.cpp.
class Launcher : Pinned {
 public:
  // `onExit` is given the status of System.exit.
  Launcher(std::span<const std::string> arguments, void (*onExit)(int));
  ~Launcher();

  const Flags& flags() const { return command_.vm.config.flags; }

  // Makes the calling thread Java's main thread, and returns the exit status once the program has ended. The
  // VM stays, so that a process which is about to end need not take it apart.
  int run();
  // From another thread. False if the program has no handler for the signal. SIGQUIT prints the stacks.
  bool deliverSignal(int number);

 private:
  int runVm();
  int perform(JavaThread& thread);
  void printIntroduction(JavaThread& thread) const;
  void runProgram(JavaThread& thread) const;

  Command command_;
  std::string refusal_;  // why the command line cannot be run
  std::unique_ptr<LogOutputs> log_;
  std::unique_ptr<Vm> vm_;
  Published<bool> isBooted_;
};

}  // namespace demi
