#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/base/bits.h"
#include "core/model/object.h"
#include "core/model/slot.h"

namespace demi {

class Handle;
class Mount;
class VirtualMemory;
struct InterpreterFrame;

// Every lock that a stack's frames hold, oldest first, once for each time that it was entered.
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

// A monitor that an interpreted frame has entered, in a method that may not exit each monitor that it enters.
struct CheckedLock {
  Ref object;
  uint32_t frame;  // its distance from ExecutionStack::interpreterBase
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

// A run of compiled frames, entered once from C++. It lives on the native stack of the call that entered it.
struct CompiledActivation {
  CompiledActivation* outer;
  CompiledExit outerExit;            // ExecutionStack::exit as it was, which describes `outer`
  InterpreterFrame* interpreterTop;  // the newest interpreter frame that is older than these
};

// The newest of a stack's frames at some moment, from which a walk can start, or at which it can end.
struct StackTop {
  InterpreterFrame* frame = nullptr;
  CompiledActivation* activation = nullptr;
  CompiledExit exit;
};

// A chain of unfinished Java calls, and all that they hold: frames, locks and handles. It says nothing of the
// thread that runs it, so it is all that a stack walk or the collector needs.
//
// Compiled frames lie on a native stack, between those of C++. Interpreted frames lie in memory of their own,
// which this object owns. A Thread holds its stack by value, so that compiled code reaches these fields at
// fixed offsets. Nothing points back to the object itself, so it can be moved out of a thread and in again.
class ExecutionStack {
 public:
  // Below `nativeLimit`: room for natives, the collector, and making and throwing an error.
  static constexpr size_t kNativeReserve = 96 * kKB;

  // One that can hold handles, but no frames or locks.
  ExecutionStack();
  // One with `size` bytes for interpreted frames, and as many for compiled ones. Throws std::bad_alloc.
  explicit ExecutionStack(size_t size);
  ExecutionStack(ExecutionStack&& other) noexcept;
  ExecutionStack& operator=(ExecutionStack&& other) noexcept;
  ~ExecutionStack();

  LockStack locks;
  CompiledExit exit;
  // The newest of each, or nullptr.
  Handle* handles = nullptr;
  InterpreterFrame* topFrame = nullptr;
  CompiledActivation* topActivation = nullptr;
  // Where interpreter frames start, and where a call counts as an overflow. There is room beyond the limit
  // for the frames of a deoptimization.
  Slot* interpreterBase = nullptr;
  Slot* interpreterLimit = nullptr;
  // The lowest native stack pointer that Java code may use.
  uintptr_t nativeLimit = 0;

  // The innermost continuation that runs on it, or nullptr.
  Mount* mount = nullptr;
  // How many times that has called Continuation.pin and not unpin.
  uint64_t criticalSections = 0;
  // How many of the C++ frames among Java's have work left to do: see PinScope.
  uint32_t pins = 0;
  // That continuation's frames have been frozen, and are being dropped as an exception would drop them. But
  // no handler runs, and no lock is released.
  bool isYielding = false;

  std::vector<CheckedLock> checkedLocks;  // oldest first
  // Which of the interpreter's slots hold references, as far as the present collection has had to work that
  // out. Empty between collections.
  std::vector<bool> mappedSlots;

  size_t size() const { return size_; }
  StackTop top() const { return {.frame = topFrame, .activation = topActivation, .exit = exit}; }
  bool hasFrames() const { return topFrame != nullptr || topActivation != nullptr; }

  // The limit for calls that begin at `top`, on a native stack that ends at `bottom`. They get size() bytes,
  // if that leaves the reserve.
  uintptr_t nativeLimitFor(uintptr_t top, uintptr_t bottom) const;

  std::span<LockStack::Entry> heldLocks() { return {lockEntries_.data() + 1, locks.next}; }
  // Holding more is a stack overflow. That many entries and CheckedLocks take as much memory as the frames.
  size_t mostLocks() const { return size_ / (sizeof(LockStack::Entry) + sizeof(CheckedLock)); }
  // Makes room for that many more entries. LockStack::limit never admits more than mostLocks().
  void growLockStack(size_t room);

 private:
  size_t size_ = 0;
  std::unique_ptr<VirtualMemory> interpreterMemory_;
  std::vector<LockStack::Entry> lockEntries_;
};

}  // namespace demi
