#pragma once

#include <string>

namespace demi {

class JavaThread;

// Stops the world, and writes the classes, the threads' stacks and every object that can be reached, if only
// weakly, to a new HPROF file. Returns 0, or else an errno, and then leaves no file of its own behind.
int dumpHeap(JavaThread& thread, const std::string& path, int gzipLevel);

}  // namespace demi
