#include "runtime/options/flag_reports.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/flag_table.h"
#include "core/base/split.h"
#include "runtime/options/vm_config.h"

namespace demi {
namespace {

std::vector<const FlagInfo*> flagsByName() {
  std::vector<const FlagInfo*> sorted;
  for (const FlagInfo& flag : allFlags()) sorted.push_back(&flag);
  std::ranges::sort(sorted, {}, &FlagInfo::name);
  return sorted;
}

std::string describeCommandLineFlags(const VmConfig& config) {
  std::string text;
  for (const FlagInfo* flag : flagsByName()) {
    if (flag->name != "MaxHeapSize" && std::ranges::count(config.givenFlags, flag) == 0) continue;
    const std::string value = flag->valueIn(config.flags);
    if (flag->type == FlagType::Bool) {
      text += fmt::format("-XX:{}{} ", value == "true" ? '+' : '-', flag->name);
    } else {
      for (const std::string_view line : splitAll(value, '\n'))
        text += fmt::format("-XX:{}={} ", flag->name, line);
    }
  }
  return text + '\n';
}

}  // namespace

std::string describeFlags(const VmConfig& config) {
  const Flags defaults;
  std::string text = "[Global flags]\n";
  for (const FlagInfo* flag : flagsByName()) {
    std::string value = flag->valueIn(config.flags);
    std::ranges::replace(value, '\n', ';');
    std::string_view origin = value == flag->valueIn(defaults) ? "default" : "ergonomic";
    if (std::ranges::count(config.givenFlags, flag) != 0) origin = "command line";
    text += fmt::format("{:>9} {:<40} = {:<30} {:>20} {{{}}}\n", flag->typeName(), flag->name, value,
                        flag->kind == FlagKind::Diagnostic ? "{diagnostic}" : "{product}", origin);
  }
  return text;
}

std::string announceFlags(const VmConfig& config) {
  std::string text;
  for (std::string_view option : config.options) {
    if (config.flags.PrintVMOptions && skipPrefix(option, "-XX:"))
      text += fmt::format("VM option '{}'\n", option);
  }
  if (config.flags.PrintCommandLineFlags) text += describeCommandLineFlags(config);
  if (config.flags.PrintFlagsFinal) text += describeFlags(config);
  return text;
}

}  // namespace demi
