#include "runtime/options/newer_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/flag_table.h"
#include "core/base/split.h"
#include "runtime/options/vm_config.h"

namespace demi {
namespace {

struct NewerOption {
  std::string_view name;
  uint16_t release;         // the oldest that has it
  std::string_view values;  // empty if the class library checks the value
  const char* refusal;      // of any other value
  const char* property;     // from which the class library takes it; null if it is for the VM
};

constexpr auto kNewerOptions = std::to_array<NewerOption>({
    {.name = "--finalization",
     .release = 21,
     .values = "enabled disabled",
     .refusal = "Invalid finalization value '{}', must be 'disabled' or 'enabled'."},
    {.name = "--illegal-native-access", .release = 25, .property = "jdk.module.illegal.native.access"},
    {.name = "--sun-misc-unsafe-memory-access",
     .release = 25,
     .values = "allow warn debug deny",
     .refusal = "Value specified to --sun-misc-unsafe-memory-access not recognized: '{}'",
     .property = "sun.misc.unsafe.memory.access"},
});

const NewerOption* findNewerOption(std::string_view option) {
  const auto* found = std::ranges::find(kNewerOptions, splitOnce(option, '=').first, &NewerOption::name);
  return found != kNewerOptions.end() && option.contains('=') ? found : nullptr;
}

}  // namespace

bool isNewerOption(std::string_view option) {
  const NewerOption* row = findNewerOption(option);
  const std::string_view value = splitOnce(option, '=').second;
  if (row != nullptr && !row->values.empty() && !isOneOf(value, row->values))
    throw BadOption(fmt::format(fmt::runtime(row->refusal), value));
  return row != nullptr;
}

void applyNewerOption(std::string_view option, bool isOptional, VmConfig& config) {
  const NewerOption& row = *findNewerOption(option);
  const std::string_view value = splitOnce(option, '=').second;
  if (config.javaRelease < row.release) {
    if (isOptional) return;
    throw BadOption(fmt::format("Unrecognized option: {}\nIt needs JDK {}, and {} is a JDK {}", option,
                                row.release, config.flags.JavaHome, config.javaRelease));
  }
  if (row.property != nullptr) {
    config.properties[row.property] = value;
  } else {
    config.runsFinalizers = value == "enabled";
  }
}

}  // namespace demi
