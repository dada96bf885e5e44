#pragma once

#include <demi/demi.hpp>
#include <optional>

#include "core/model/published.h"
#include "runtime/launcher/command_line.h"

namespace demi {

// Carries out one command line as an ordinary host of the embedding API, and reports to the user on the
// standard streams. What belongs to the whole process, its signals and its end, is for main.cpp.
class Launcher : Pinned {
 public:
  Launcher(std::span<const std::string> arguments, demi_exit_callback onExit);

  const Flags& flags() const { return command_.vm.config.flags; }

  // Makes the calling thread Java's main thread, and returns the exit status once the program has ended. The
  // VM stays, so that a process which is about to end need not take it apart.
  int run();
  // From another thread. False if the program has no handler for the signal. SIGQUIT prints the stacks.
  bool deliverSignal(int number);

 private:
  void createVm();
  void printIntroduction() const;
  int perform() const;

  Command command_;
  demi_exit_callback onExit_;
  std::string refusal_;  // why the command line cannot be run
  std::optional<Vm> vm_;
  Published<const Vm*> booted_;  // for other threads
};

}  // namespace demi
