#pragma once

#include "core/base/pinned.h"
#include "core/model/execution_stack.h"
#include "core/model/heap_access.h"
#include "core/model/published.h"

namespace demi {

// A thread's own stretch of eden, already zeroed: allocating is a bump and a header.
struct AllocationBuffer {
  std::byte* top = nullptr;
  std::byte* end = nullptr;

  size_t room() const { return static_cast<size_t>(end - top); }
  Object* tryAllocate(size_t size) {
    if (size > room()) return nullptr;
    top += size;
    return reinterpret_cast<Object*>(top - size);
  }
};

// The part of a thread that compiled code and the collector see.
class Thread : Pinned {
 public:
  static constexpr uintptr_t kPollArmed = UINTPTR_MAX;
  // Added to the stack's limit, it arms the poll for C++ and the interpreter, and not for compiled code.
  static constexpr uintptr_t kArmedInInterpreter = 1;

  explicit Thread(const HeapAccess& access) : heap(access), heapOfVm(&access) {}
  Thread(const HeapAccess& access, size_t stackSize) : heap(access), stack(stackSize), heapOfVm(&access) {}

  // The lowest stack pointer that Java code may use, or kPollArmed when the thread is wanted at a safepoint
  // or must terminate. So one unsigned comparison is both the stack check and the poll.
  Published<uintptr_t> pollWord;
  AllocationBuffer buffer;
  Ref pendingException = Ref::Null;
  Ref threadObject = Ref::Null;   // its java.lang.Thread
  Ref currentThread = Ref::Null;  // that, or the virtual thread that is mounted on it
  Ref scopedValueCache = Ref::Null;
  uint32_t criticalRegions = 0;  // while it is in one, C code has an array's address, and no object may move
  const HeapAccess heap;
  ExecutionStack stack;       // the one that it runs
  uint64_t grantedBytes = 0;  // all that the heap has handed to it and not taken back, its buffer included
  const HeapAccess* const heapOfVm;  // the same as `heap`, for a virtual thread that outlives its carrier
  // What System.nanoTime adds to the system's clock, which may be behind that of the VM that made a snapshot.
  int64_t clockOffset = 0;

  bool isPollArmed() const { return (pollWord.get() & kArmedInInterpreter) != 0; }
  // These two are for the thread itself, or while it stands still.
  uint64_t allocatedBytes() const { return grantedBytes - buffer.room(); }
  void dropBuffer() {
    grantedBytes = allocatedBytes();
    buffer = {};
  }
};

}  // namespace demi
