#pragma once

#include <demi/demi.hpp>

namespace demi {

struct Command;

// Why a program cannot be started, worded for its user.
class LaunchError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string systemProperty(const Vm& vm, const char* name);
// 17, 21 or 25.
int javaReleaseOf(const Vm& vm);

// The JDK's own half of `java`, which knows manifests and modules and words every error about a main class.
Class launcherHelper(const Vm& vm);

// Loads what `command` names and runs its main method. False if that threw. If it cannot start, this throws
// LaunchError or Error; or else the helper prints the reason and calls System.exit.
bool runProgram(const Vm& vm, const Command& command);

}  // namespace demi
