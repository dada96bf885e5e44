#pragma once

#include <string>

namespace demi {

// The real path of a JDK 17, or of an image that jlink made from one: `requested` unless that is empty, else
// JAVA_HOME if that is a 17, else the one that the build found. Throws VmError, which says what to install.
std::string findJavaHome(const std::string& requested);

}  // namespace demi
