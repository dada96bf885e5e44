#include "runtime/natives/lang/assertions.h"

#include "core/model/class.h"
#include "core/model/loader.h"
#include "runtime/natives/values.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

constexpr std::string_view kPackageSuffix = "...";

// The last rule with exactly this pattern.
std::optional<bool> ruleFor(const VmConfig& config, std::string_view pattern) {
  std::optional<bool> enabled;
  for (const AssertionRule& rule : config.assertions) {
    if (rule.pattern == pattern) enabled = rule.enabled;
  }
  return enabled;
}

void setDirectives(JavaThread& thread, const Handle& directives, jdk::ReferenceField namesField,
                   jdk::ReferenceField statusField, bool ofPackages) {
  std::vector<std::string> names;
  std::vector<uint8_t> statuses;
  for (const auto& [pattern, enabled] : thread.vm.config().assertions) {
    if (pattern.empty() || pattern.ends_with(kPackageSuffix) != ofPackages) continue;
    names.push_back(pattern.substr(0, pattern.size() - (ofPackages ? kPackageSuffix.size() : 0)));
    statuses.push_back(enabled ? 1 : 0);
  }
  setField(directives, namesField, newStringArray(thread, names));
  const Handle array = newPrimitiveArray(thread, JavaType::Boolean, static_cast<int32_t>(statuses.size()));
  for (size_t i = 0; i < statuses.size(); ++i) array.elements<uint8_t>().set(i, statuses[i]);
  setField(directives, statusField, array);
}

}  // namespace

bool desiredAssertionStatus(JavaThread& thread, const Handle& mirror) {
  const Class& type = classArgument(thread, mirror);
  if (type.isArray() || type.isPrimitive()) return false;
  const VmConfig& config = thread.vm.config();
  if (!config.assertions.empty()) {
    if (const auto enabled = ruleFor(config, type.javaName())) return *enabled;
    // The unnamed package is no parent of the others.
    std::string_view package = type.name;
    do {
      package = packageOf(package);
      if (const auto enabled = ruleFor(config, withDots(package).append(kPackageSuffix))) return *enabled;
    } while (package.contains('/'));
  }
  return type.loader->isBoot() ? config.systemAssertions : ruleFor(config, "").value_or(false);
}

Handle retrieveAssertionDirectives(JavaThread& thread) {
  const Handle directives = construct(thread, jdk::kNewAssertionDirectives);
  setDirectives(thread, directives, jdk::kAssertionDirectivesClasses, jdk::kAssertionDirectivesClassEnabled,
                false);
  setDirectives(thread, directives, jdk::kAssertionDirectivesPackages,
                jdk::kAssertionDirectivesPackageEnabled, true);
  setField(directives, jdk::kAssertionDirectivesDefault, ruleFor(thread.vm.config(), "").value_or(false));
  return directives;
}

}  // namespace demi
