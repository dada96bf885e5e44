#pragma once

#include <optional>
#include <string>

#include "core/model/handle.h"

// What modules add to access control, and to its messages. These also serve a class that is still being
// defined, and has no mirror.
namespace demi {

class JavaThread;

Handle moduleOf(JavaThread& thread, const Class& type);

// Why the module of `from` may not use the public class `target`, if it may not. Runs Java code.
std::optional<std::string> moduleRefusal(JavaThread& thread, const Class& from, const Class& target);

}  // namespace demi
