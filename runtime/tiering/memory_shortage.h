#pragma once

#include "core/base/if_memory_allows.h"

// What tiering does when the system has no memory left for it.
namespace demi {

class JavaThread;

// For a frame that must be deoptimized and cannot be. Nothing could run its handlers or release its locks, so
// this terminates the VM, and leaves that pending on the thread.
void terminateForLackOfMemory(JavaThread& thread) noexcept;

}  // namespace demi
