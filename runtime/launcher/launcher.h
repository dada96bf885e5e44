#pragma once

#include <atomic>
#include <demi/demi.hpp>
#include <optional>

#include "runtime/launcher/command_line.h"

namespace demi {

// Carries out one command line as an ordinary host of the embedding API, and reports to the user on the
// standard streams. What belongs to the whole process, its limits, signals and end, is for main.cpp.
class Launcher {
 public:
  Launcher(std::span<const std::string> arguments, Config::Exit onExit, demi_signal_callback onSignalAction);

  // What -Xss says.
  int64_t stackBytes() const { return numberFlag("ThreadStackSize") * 1024; }
  bool isFlagOn(const char* name) const { return config_.flag(name) == "true"; }

  // Makes the calling thread Java's main thread, and returns the exit status once the program has ended. The
  // VM stays, so that a process which is about to end need not take it apart.
  int run();
  // From another thread. False if the program has no handler for the signal. SIGQUIT prints the stacks.
  bool deliverSignal(int number);

 private:
  int64_t numberFlag(const char* name) const { return std::stoll(config_.flag(name)); }
  void printIntroduction() const;
  void printVersion() const;
  int perform() const;

  Command command_;
  Config config_;        // has no options if the command line is refused
  std::string refusal_;  // why it cannot be run
  std::optional<Vm> vm_;
  std::atomic<const Vm*> booted_ = nullptr;  // for other threads
};

}  // namespace demi
