#pragma once

#include <vector>

#include "runtime/snapshot/origin.h"

namespace demi {

class JavaThread;

// In a pause: the class files and jars that the program's classes name as their code sources. Throws
// SnapshotError if a class file has changed since its class was loaded.
std::vector<StampedFile> stampClassSources(JavaThread& thread);

}  // namespace demi
