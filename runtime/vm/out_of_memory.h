#pragma once

#include <string_view>

namespace demi {

class JavaThread;

// Does what -XX:+ExitOnOutOfMemoryError and its relatives ask for, before an OutOfMemoryError with the
// message `what` is thrown. It may reach a safepoint, and does not return if the VM is to end.
void actOnOutOfMemory(JavaThread& thread, std::string_view what);

}  // namespace demi
