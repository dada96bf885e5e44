#pragma once

#include <new>

// What tiering does when the system has no memory left for it.
namespace demi {

class JavaThread;

// For work that can be left undone, such as asking for a compilation.
template <class Action>
void ifMemoryAllows(const Action& action) {
  try {
    action();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the code goes on as it is
  }
}

// For a frame that must be deoptimized and cannot be. Nothing could run its handlers or release its locks, so
// this terminates the VM, and leaves that pending on the thread.
void terminateForLackOfMemory(JavaThread& thread) noexcept;

}  // namespace demi
