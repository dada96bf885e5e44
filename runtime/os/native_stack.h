#pragma once

#include <cstdint>

// The stack that the system gave the calling thread. It grows downward.
namespace demi {

struct StackBounds {
  uintptr_t bottom = 0;
  uintptr_t size = 0;
};
// Empty until isOnOwnStack has been asked. Every call from a host reads it.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): it belongs to the OS thread
[[gnu::tls_model("initial-exec")]] inline constinit thread_local StackBounds ownStack;

[[gnu::always_inline]] inline bool isKnownToBeOnOwnStack() {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - ownStack.bottom < ownStack.size;
}
// False on the stack of a coroutine.
bool isOnOwnStack();
// Its lowest address, or that of the SideStack which the caller is on.
uintptr_t stackBottom();
// The stack of a process's first thread grows on demand, which a resource limit may later refuse with
// SIGSEGV. This claims its addresses now, but not its memory.
void growStackTo(uintptr_t address);

}  // namespace demi
