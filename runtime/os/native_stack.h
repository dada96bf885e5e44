#pragma once

#include <cstdint>

// The stack that the system gave the calling thread. It grows downward.
namespace demi {

// Its lowest address.
uintptr_t stackBottom();
// The stack of a process's first thread grows on demand, which a resource limit may later refuse with
// SIGSEGV. This claims its addresses now, but not its memory.
void growStackTo(uintptr_t address);

}  // namespace demi
