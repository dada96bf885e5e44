#pragma once

#include <string_view>

// The options that `java` has gained since 17. One of them may come before -XX:JavaHome, so it is checked
// when it is read, and applied once the JDK has been chosen.
namespace demi {

struct VmConfig;

// Throws BadOption if it is one, but has a wrong value.
bool isNewerOption(std::string_view option);

// Throws BadOption if the JDK is too old for it, unless `isOptional`.
void applyNewerOption(std::string_view option, bool isOptional, VmConfig& config);

}  // namespace demi
