#pragma once

#include <atomic>
#include <memory>

#include "core/model/handle.h"
#include "core/model/slot.h"
#include "runtime/os/io_waker.h"
#include "runtime/os/parker.h"
#include "runtime/threads/pending_exception.h"
#include "runtime/threads/safepoint_state.h"
#include "runtime/threads/stalls.h"
#include "runtime/threads/thread_host.h"

namespace demi {

class Vm;
struct Flags;
struct PendingClass;

// The values of java.lang.Thread.threadStatus.
enum class ThreadStatus : int32_t {
  New = 0,
  Terminated = 0x002,
  Runnable = 0x005,
  Sleeping = 0x0e1,
  Waiting = 0x191,
  TimedWaiting = 0x1a1,
  Parked = 0x291,
  TimedParked = 0x2a1,
  Blocked = 0x401,
};

class JavaThread;

// How a thread goes on whose frames have come from a snapshot.
class Resumption : Pinned {
 public:
  virtual ~Resumption() = default;
  // Until its oldest frame returns, or leaves an exception pending.
  virtual void run(JavaThread& thread) noexcept = 0;
};

// One OS thread's part in one VM. It is either *running*, and often *polls* to see whether another thread
// wants it to stand still, or *blocked*, and touches no object. A thread of the host's is *idle* between its
// calls into the VM, which is one way of being blocked.
//
// Unless a member says otherwise, only the thread itself uses it.
class JavaThread : public Thread {
 public:
  // With a stack of the size that -Xss asks for. Throws std::bad_alloc.
  explicit JavaThread(Vm& owner);
  ~JavaThread();
  // For a thread that the VM starts, whose stack is in the hands of Java code: `requestedBytes` is the hint
  // that it gave, or 0. Throws std::bad_alloc well before the process runs out of address space.
  static std::unique_ptr<JavaThread> withStackOf(Vm& vm, int64_t requestedBytes);

  // What it has for compiled frames, by -Xss.
  static size_t usualStackSize(const Flags& flags);

  Vm& vm;
  SafepointState safepoint;

  // Any thread may use these.
  Published<int> osThreadId;  // 0 until it has an OS thread
  Parker permit;              // LockSupport's
  Parker event;               // for sleeping and for monitors
  IoWaker ioWaker;
  Racy<bool> takesHostCalls;                 // or has taken some
  std::atomic<int64_t> alarm = kNoDeadline;  // when it is to be alerted: see host_call.h

  HostCall* hostCall = nullptr;  // the innermost
  AlarmKeeper* alarmKeeper = nullptr;
  std::string traceAtDeadline;  // where it was when a missed deadline ended the VM
  bool isOfFibers = false;      // it has a stack of its own, and so may change its OS thread

  Stalls lockStalls;  // for a monitor that was taken
  Stalls waitStalls;  // asleep, parked, or in Object.wait until it is notified

  // What higher floors keep for each thread.
  void (*ownWork)(JavaThread&) = nullptr;        // in place of Thread.run, for one of the VM's own
  std::unique_ptr<Resumption> resumption;        // in place of Thread.run, for one from a snapshot
  bool hasBegun = false;                         // to run any of those
  bool isCounted = false;                        // towards -XX:MaxJavaThreads
  bool isMakingError = false;                    // a second failure meanwhile takes a ready-made one
  const PendingClass* pendingClasses = nullptr;  // those whose supertypes it is loading
  std::shared_ptr<void> jniState;                // destroyed with the thread
  uintptr_t jniGate = 0;                         // its JNIEnv, if compiled code may call JNI with that now

  // Any thread may ask these four.
  ThreadId id() const { return safepoint.id; }
  bool isBlocked() const { return __atomic_load_n(&safepoint.isBlocked, __ATOMIC_RELAXED); }
  // Whether the host is somewhere inside a call into the VM on this thread, or the VM started it.
  bool isInUse() const { return hostCalls_.get() != 0; }
  // From then on, no Java exception handler may run.
  bool isTerminating() const;

  // Waits for any pause, answers requests, and throws PendingException if the VM is terminating.
  void poll() {
    notePossibleSafepoint();
    if (isPollArmed()) [[unlikely]]
      answerPoll();
  }
  // Throws InternalError if the thread has touched a part of a mapped file that is gone, and does what
  // Thread.stop and suspend have asked of it: see demands.h. Until then its poll stays armed. This is not
  // part of poll(), many of whose callers can cope with termination only.
  void meetDemands() {
    if (isPollArmed()) [[unlikely]]
      meetDemandsSlowly();
  }
  bool hasDemands() const {
    return safepoint.owesMappingError.get() || safepoint.isSuspended.get() ||
           safepoint.stopWith.get() != nullptr;
  }
  // Where Java code may be ended by a cancellation, after poll(). Throws PendingException.
  void meetCancellation(CancellationPoint point) {
    if (isAlerted()) [[unlikely]]
      meetCancellationSlowly(point);
  }
  bool isAlerted() const { return safepoint.alert.get() != Alert::None; }
  // Throws StackOverflowError if the native stack is used up. For C++ that recurses as deep as Java asks.
  void checkNativeStack();
  // Throws PendingException.
  [[noreturn]] void throwError(ThreadError error);

  // The two halves of a BlockingScope. Each may be repeated.
  void enterBlocked() {
    notePossibleSafepoint();
    if (setBlockedAndPoll(true)) [[unlikely]]
      reportBlocked();
  }
  void leaveBlocked() {
    noteResuming();
    notePossibleSafepoint();
    if (setBlockedAndPoll(false)) [[unlikely]]
      reportRunning();
  }
  // The two halves of a HostCallScope.
  void enterFromHost() {
    hostCalls_.set(hostCalls_.get() + 1);
    leaveBlocked();
    if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < lowestUsualCaller_) [[unlikely]]
      followHostDownStack();
  }
  void returnToHost() {
    enterBlocked();
    // The VM may be destroyed from here on.
    hostCalls_.set(hostCalls_.get() - 1);
  }
  // Makes the calling OS thread this one's, and the thread in use. It is still blocked.
  void adoptOsThread();
  // Its next call from the host will come on another stack.
  void forgetNativeLimit() { lowestUsualCaller_ = UINTPTR_MAX; }

  // Its java.lang.Thread, or null while it has none.
  Handle object() { return {*this, threadObject}; }
  void setObject(BareRef object) { currentThread = threadObject = object; }
  // Any running thread may call this.
  void setStatus(ThreadStatus status);
  // The two halves of a StatusScope. Whoever notifies a waiting thread begins its next stall for it.
  void beginStall(ThreadStatus status);
  void endStall();
  bool isInterrupted(bool clear);
  // While it stands still: does what Thread.interrupt would, for a sleep or a wait.
  void interrupt();
  // From any thread: ends its wait for I/O, or else its next one.
  void wakeFromIo() { ioWaker.wake(); }

  // Each thread has a sequence of identity hashes of its own, which is the same in every run.
  void seedIdentityHashes(uint64_t threadNumber) { hashSeed_ = threadNumber << 40; }
  uint32_t nextIdentityHash();
  uint64_t& identityHashSeed() { return hashSeed_; }

  // The interpreter leaves its next so many calls out of the methods' counts.
  void overlookCalls(uint32_t count) { callsToOverlook_ = count; }
  bool countsCall() {
    if (callsToOverlook_ == 0) [[likely]]
      return true;
    --callsToOverlook_;
    return false;
  }

 private:
  JavaThread(Vm& owner, size_t stackSize);

  // Stores the new state, and only then reads the poll word: so whoever arms that either sees the state, or
  // is seen. Returns whether the poll is armed. Stubs::callForeign repeats this in machine code.
  bool setBlockedAndPoll(bool isBlocked) {
    if (safepoint.needsFence) [[unlikely]]
      return setBlockedWithFence(isBlocked);
    __atomic_store_n(&safepoint.isBlocked, isBlocked, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return isPollArmed();
  }
  bool setBlockedWithFence(bool isBlocked);
  void reportBlocked();
  void reportRunning();
  void answerPoll();
  void meetDemandsSlowly();
  void meetCancellationSlowly(CancellationPoint point);
  void placeNativeLimit();
  void followHostDownStack();

  Published<uint32_t> hostCalls_;
  uint32_t fences_ = 0;
  // A host that calls from below this address would leave Java code noticeably less stack than its due.
  uintptr_t lowestUsualCaller_ = 0;
  size_t chargedStackBytes_ = 0;  // to Vm::nativeMemory()
  uint64_t hashSeed_ = 0;
  uint32_t callsToOverlook_ = 0;
};

// The object that has a platform thread's task, priority and status, and says whether it is a daemon. In 17
// that is its Thread object. Later it is another, which is null for a virtual thread, and until Thread's
// constructor has made it.
Handle platformFieldsOf(const Handle& threadObject);

// While one lives, pauses go on without this thread, which touches no object and no handle. Leaving it waits
// for a pause to end but never throws, so a caller that may have waited long polls next.
class BlockingScope : Pinned {
 public:
  explicit BlockingScope(JavaThread& thread) : thread_(thread) {
    thread_.enterBlocked();
    noteBlocking();
  }
  ~BlockingScope() { thread_.leaveBlocked(); }

 private:
  JavaThread& thread_;
};

// The reverse: lets a thread that is blocked in the host's code run in the VM for a while.
class HostCallScope : Pinned {
 public:
  explicit HostCallScope(JavaThread& thread) : thread_(thread) { thread_.enterFromHost(); }
  ~HostCallScope() { thread_.returnToHost(); }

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

// Shows a status to Thread.getState() for a while, and counts that as a stall.
class StatusScope : Pinned {
 public:
  StatusScope(JavaThread& thread, ThreadStatus status) : thread_(thread) { thread_.beginStall(status); }
  ~StatusScope() { thread_.endStall(); }

 private:
  JavaThread& thread_;
};

}  // namespace demi
