#pragma once

#include <memory>
#include <vector>

#include "core/base/os_memory.h"
#include "core/model/handle.h"
#include "core/model/slot.h"
#include "runtime/os/io_waker.h"
#include "runtime/os/parker.h"

namespace demi {

class Vm;
struct Attachment;
struct ForeignSupport;
struct PendingClass;
struct PrivilegedScope;

// The values of java.lang.Thread.threadStatus.
enum class ThreadStatus : int32_t {
  Terminated = 0x002,
  Runnable = 0x005,
  Sleeping = 0x0e1,
  Waiting = 0x191,
  TimedWaiting = 0x1a1,
  Parked = 0x291,
  TimedParked = 0x2a1,
  Blocked = 0x401,
};

// One OS thread's part in one VM. While it runs it polls; a pause waits for that, or for a BlockingScope.
class JavaThread : public Thread {
 public:
  // It gets `stackSize` bytes for compiled frames, and as many for interpreted ones.
  JavaThread(Vm& owner, size_t stackSize);
  ~JavaThread();

  Vm& vm;
  const PendingClass* pendingClasses = nullptr;  // those whose supertypes it is loading
  const PrivilegedScope* privileged = nullptr;   // the innermost AccessController.doPrivileged
  bool isMakingError = false;                    // a second failure meanwhile takes a ready-made one

  std::shared_ptr<void> jniState;  // destroyed with the thread
  uintptr_t jniGate = 0;           // see JniGate
  Published<int> osThreadId;       // 0 until it has an OS thread
  Racy<uint64_t> blockedCount;     // how often it found a lock taken
  Racy<uint64_t> waitedCount;      // how often it slept, waited or parked

  Parker permit;  // LockSupport's
  Parker event;   // for sleeping and for monitors
  IoWaker ioWaker;

  // Stops here if a pause is wanted, and throws PendingException if the VM is terminating.
  void poll() {
    notePossibleSafepoint();
    if (isPollArmed()) [[unlikely]]
      answerPoll();
  }
  // Throws InternalError if the thread has touched a mapped file in vain: see mapping_faults.h. Until then
  // its poll stays armed. This is not part of poll(), many of whose callers can cope with termination only.
  void checkMappedAccesses() {
    if (owesMappingError()) [[unlikely]]
      throwMappingError();
  }
  bool owesMappingError() const { return owesMappingError_.get(); }
  // Throws StackOverflowError if the native stack is used up. For C++ that recurses as deep as Java asks.
  void checkNativeStack();
  // From then on, no Java exception handler may run.
  bool isTerminating() const;

  Handle object() { return {*this, threadObject}; }
  void setStatus(ThreadStatus status);
  bool isInterrupted(bool clear);

  // From any thread: ends its wait for I/O, or else its next one.
  void wakeFromIo() { ioWaker.wake(); }

  // Whether the host is somewhere inside a call into the VM on this thread, or the VM started it.
  bool isInUse() const { return hostCalls_.get() != 0; }
  bool isBlocked() const { return __atomic_load_n(&isBlocked_, __ATOMIC_RELAXED); }

  uint32_t nextIdentityHash();

 private:
  friend class BlockingScope;
  friend class HostCallScope;
  friend class ThreadRegistry;
  friend ForeignSupport makeForeignSupport();

  // See standstill.cpp for these two.
  enum class MappingFault : uint8_t { None, Alone, StopsOthers };
  enum class Hold : uint8_t { None, Wanted, Reached };

  void answerPoll();
  [[noreturn]] void throwMappingError();
  void placeStackLimit();
  void followHostDownStack();
  void enterBlocked() {
    notePossibleSafepoint();
    if (setBlockedAndPoll(true)) [[unlikely]]
      reportBlocked();
  }
  void leaveBlocked() {
    notePossibleSafepoint();
    if (setBlockedAndPoll(false)) [[unlikely]]
      awaitPauseEnd();
  }
  // A pause must see the store, or the thread the armed poll. See ThreadRegistry.
  // Stubs::callForeign does the same in machine code.
  bool setBlockedAndPoll(bool isBlocked) {
    if (needsFence_) [[unlikely]]
      return setBlockedWithFence(isBlocked);
    __atomic_store_n(&isBlocked_, isBlocked, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return isPollArmed();
  }
  bool setBlockedWithFence(bool isBlocked);
  void reportBlocked();
  void awaitPauseEnd();

  size_t chargedStackBytes_ = 0;  // to Vm::nativeMemory()
  // A host that calls from below this address would leave Java code noticeably less stack than its due.
  uintptr_t lowestUsualCaller_ = 0;
  uint64_t hashSeed_ = 0;
  Published<uint32_t> hostCalls_;
  std::shared_ptr<Attachment> attachment_;
  uint32_t fences_ = 0;
  bool needsFence_ = true;
  bool isBlocked_ = true;
  Racy<bool> owesMappingError_;
  MappingFault mappingFault_ = MappingFault::None;
  Hold hold_ = Hold::None;
  bool isAttachedByJni_ = false;
  bool isDaemon_ = false;
  bool isCounted_ = false;  // towards MaxJavaThreads
};

// While one lives, pauses go on without this thread, which touches no object and no handle. Leaving it waits
// for a pause to end but never throws, so a caller that may have waited long polls next.
class BlockingScope : Pinned {
 public:
  explicit BlockingScope(JavaThread& thread) : thread_(thread) { thread_.enterBlocked(); }
  ~BlockingScope() { thread_.leaveBlocked(); }

 private:
  JavaThread& thread_;
};

// The reverse: lets a thread that is blocked in the host's code run in the VM for a while.
class HostCallScope : Pinned {
 public:
  explicit HostCallScope(JavaThread& thread) : thread_(thread) {
    thread_.hostCalls_.set(thread_.hostCalls_.get() + 1);
    thread_.leaveBlocked();
    if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < thread_.lowestUsualCaller_) [[unlikely]]
      thread_.followHostDownStack();
  }
  ~HostCallScope() {
    thread_.enterBlocked();
    // The VM may be destroyed from here on.
    thread_.hostCalls_.set(thread_.hostCalls_.get() - 1);
  }

 private:
  JavaThread& thread_;
};

// Holds a mutex that others hold across safepoints, and so waits for it as a blocked thread.
class BlockingLock : Pinned {
 public:
  BlockingLock(JavaThread& thread, Mutex& mutex);
  ~BlockingLock() { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

// Shows a status to Thread.getState() for a while.
class StatusScope : Pinned {
 public:
  StatusScope(JavaThread& thread, ThreadStatus status) : thread_(thread) {
    (status == ThreadStatus::Blocked ? thread_.blockedCount : thread_.waitedCount).increment();
    thread_.setStatus(status);
  }
  ~StatusScope() { thread_.setStatus(ThreadStatus::Runnable); }

 private:
  JavaThread& thread_;
};

}  // namespace demi
