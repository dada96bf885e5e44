#pragma once

#include <span>

#include "core/base/flag_table.h"
#include "runtime/options/log_options.h"
#include "runtime/options/vm_config.h"

namespace demi {

struct VmOptions {
  VmConfig config;
  LogOptions logging;
  std::vector<std::string> warnings;  // a line each, about options that have no effect
  std::vector<std::string> newer;     // those that wait for settleJdk: see newer_options.h
  bool ignoresUnknown = false;
};

// Reads the options that configure a VM, one to a string, as JNI_CreateJavaVM takes them: -D, -ea, -X, -XX,
// -verbose and --add-opens=... with its relatives. Reads the files of options that they name, and changes
// nothing. Throws BadOption.
VmOptions parseVmOptions(std::span<const std::string> options);

// Chooses the JDK, and applies the options that only some JDKs have. Throws VmError and BadOption.
void settleJdk(VmOptions& options);

// What a user types to give a property that value, such as --add-modules=java.sql.
std::string optionThatSets(std::string_view property, std::string_view value);

}  // namespace demi
