#pragma once

#include "core/base/pinned.h"
#include "core/model/heap_access.h"
#include "core/model/published.h"

namespace demi {

class Handle;

// A thread's own stretch of eden, already zeroed: allocating is a bump and a header.
struct AllocationBuffer {
  std::byte* top = nullptr;
  std::byte* end = nullptr;

  Object* tryAllocate(size_t size) {
    if (size > static_cast<size_t>(end - top)) return nullptr;
    top += size;
    return reinterpret_cast<Object*>(top - size);
  }
};

// Every lock that a thread holds, oldest first, once for each time that it was entered.
//
// Entering: if the stack is not full, and the top entry is the same object, push a reentry; if instead the
// lock bits go from kUnlocked to kLocked by compare-and-swap, push a first entry. Exiting: if the top entry
// is the object, and either is a reentry or its lock bits go from kLocked to kUnlocked, pop. All else is for
// the runtime. A null entry lies below the first, so there is always a top.
struct LockStack {
  struct Entry {
    Ref object;
    uint32_t isReentry;
  };

  Entry* next = nullptr;  // one past the top entry
  Entry* limit = nullptr;
};

// Where compiled code last called out of itself. The stubs keep it, and stack walks start from it.
struct CompiledExit {
  // The caller's stack pointer, as it will be again once the call has returned.
  std::byte* sp = nullptr;
  // Where the address that the call returns to is kept.
  const void** returnAddress = nullptr;
  // The caller's registers as the stub saved them, or nullptr after a Java call, which preserves none.
  void* registers = nullptr;
};

// The part of a thread that compiled code and the collector see.
class Thread : Pinned {
 public:
  static constexpr uintptr_t kPollArmed = UINTPTR_MAX;

  explicit Thread(const HeapAccess& access) : heap(access) {}

  // The lowest stack pointer that Java code may use, or kPollArmed when the thread is wanted at a safepoint
  // or must terminate. So one unsigned comparison is both the stack check and the poll.
  Published<uintptr_t> pollWord;
  AllocationBuffer buffer;
  LockStack locks;
  CompiledExit exit;
  Ref pendingException = Ref::Null;
  Ref threadObject = Ref::Null;  // its java.lang.Thread
  const HeapAccess heap;
  Handle* handles = nullptr;  // the newest

  bool isPollArmed() const { return pollWord.get() == kPollArmed; }
};

}  // namespace demi
