#pragma once

#include <string>

namespace demi {

struct VmConfig;

// What PrintFlagsFinal prints. A value that was neither given nor is the default counts as the VM's choice.
std::string describeFlags(const VmConfig& config);

// What PrintVMOptions, PrintCommandLineFlags and PrintFlagsFinal ask for when a VM starts. Usually nothing.
std::string announceFlags(const VmConfig& config);

}  // namespace demi
