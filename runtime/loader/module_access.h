#pragma once

#include <optional>
#include <string>

#include "core/model/handle.h"

// What modules add to access control, and to its messages. Classes come as mirrors, so that these serve one
// that is still being defined.
namespace demi {

class JavaThread;

Handle moduleOfMirror(JavaThread& thread, const Handle& mirror);

// Why the module of `from` may not use the public class `target`, if it may not. Runs Java code.
std::optional<std::string> moduleRefusal(JavaThread& thread, const Handle& from, const Class& target);

std::string describeOrigins(JavaThread& thread, const Handle& a, const Handle& b);

}  // namespace demi
