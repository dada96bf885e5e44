#pragma once

#include <string>

namespace demi {

class JavaThread;

// The name, state and stack of every other thread. Each stack is from a moment of its own.
std::string describeThreads(JavaThread& thread);

}  // namespace demi
