#pragma once

#include <pthread.h>

#include <deque>
#include <string_view>
#include <vector>

#include "core/base/function_ref.h"
#include "runtime/threads/java_thread.h"

namespace demi {

// A VM's threads, and the safepoints that stop them.
//
// A pause arms every thread's poll word and waits until each is blocked. A thread that leaves a BlockingScope
// first says that it runs and then reads its poll word, while the pause first arms and then reads the states;
// so one of the two always sees the other.
//
// That takes a fence on each side. A thread that blocks very often, as a host's does around each call, leaves
// out its own, and pauses then have the system run one on every CPU.
//
// Whoever has waited for one pause goes before the next, so pauses without a gap starve nobody.
class ThreadRegistry : Pinned {
 public:
  explicit ThreadRegistry(Vm& vm);
  ~ThreadRegistry();

  // Makes the calling OS thread a running JavaThread, as yet without a Java object.
  JavaThread& attach(bool isDaemon);
  // Gives an attached thread its java.lang.Thread, with `group` as its group.
  void createThreadObject(JavaThread& thread, std::string_view name, const Handle& group);
  // Ends the calling thread: reports its pending exception, if any, wakes its joiners and deletes it.
  void detach(JavaThread& thread);

  // For hosts, whose threads are blocked between their calls. See HostCallScope.
  //
  // The calling OS thread's JavaThread, or nullptr.
  JavaThread* current() const;
  // Leaves an attached thread idle. Unless `isAwaited`, shutting down does not wait for it to detach, which
  // it does at the latest when its OS thread ends.
  void makeIdle(JavaThread& thread, bool isAwaited);
  void detachIdle(JavaThread& thread);
  // The same for an OS thread that is ending, which Java code must not be able to hold up. See
  // departures.cpp.
  void abandonIdle(JavaThread& thread);
  // Tells this VM from every other that the process has had.
  uint64_t serial() const { return serial_; }

  // Thread.start0. The JDK's threads that only serve references get no OS thread until they have work.
  void start(JavaThread& current, const Handle& threadObject);
  // For the Reference Handler thread; and, in a pause, for the collector that gave it work.
  void awaitPendingReferences(JavaThread& current);
  void wakeServiceThreads();

  // Runs `action` unless the thread has not started or has ended, and keeps it from ending meanwhile. The
  // action is short, and runs in a NoSafepointScope.
  void ifAlive(const Handle& threadObject, FunctionRef<void(JavaThread&)> action);
  // Wakes a thread from sleep, wait and park. Java has set its flag already.
  void interrupt(const Handle& threadObject);
  // The java.lang.Thread of every live thread.
  std::vector<Handle> liveThreadObjects(JavaThread& current);
  uint64_t totalStarted();
  // The most that were alive at once. With `reset`, counting starts again from those alive now.
  size_t peakCount(bool reset);

  // Runs `action` while every other thread is stopped. `current` is running, or null if the caller is no
  // JavaThread. Waiting for its turn is a safepoint; nested in an action, it just runs.
  void stopTheWorld(JavaThread* current, std::string_view reason, FunctionRef<void()> action);
  // Lets a caller that is no JavaThread read the heap: no pause begins while `action` runs.
  void withoutPauses(FunctionRef<void()> action);
  // In a pause only.
  std::span<JavaThread* const> all() const { return threads_; }

  void awaitOtherNonDaemons(JavaThread& current);
  // Makes every thread's next poll throw, and wakes those that wait.
  void terminateAll();
  // Until every thread that the VM started has ended, and every host's is idle for good.
  void awaitTermination();

  // standstill.cpp explains the rest.
  //
  // From the handler of SIGBUS: returns once zeros may stand in for a file's pages.
  void beginMappingFault(JavaThread& thread);
  // The other threads stand still until the VM is terminated, and those in C code get a moment to return. The
  // caller is blocked, or not attached.
  void holdForExit();
  // Such a thread is not held, since it belongs to C code that may want to join it at exit.
  void noteAttachedByJni(JavaThread& thread);
  // After terminateAll: waits until no thread is inside the VM. False if one stays in C code.
  bool awaitLastUser();
  bool hasUsers();
  bool hasAttachedThreads();

 private:
  friend class JavaThread;

  static void* threadMain(void* argument);
  void makeRoomForThread();
  void add(JavaThread& thread);
  void remove(JavaThread& thread);
  void placeStackLimit(JavaThread& thread);
  std::unique_ptr<JavaThread> newThreadWithStack(int64_t requestedBytes);
  void endThreadObject(JavaThread& thread);
  void startUndertaker();
  void endDeparted(JavaThread& undertaker);
  void run(JavaThread& thread);
  bool createOsThread(JavaThread& thread);
  void joinFinished(JavaThread* current);
  void resetPollWord(JavaThread& thread) const;
  bool isPausedByCaller() const;
  bool beginPause(JavaThread* current);
  void endPause();
  void admitNextPause();
  // Waits, as a blocked thread, until there is no pause, and `isOver` or the deadline has come.
  void waitBlocked(JavaThread* thread, Lock& lock, FunctionRef<bool()> isOver,
                   int64_t deadline = kNoDeadline);
  void shiftFenceToPauses(JavaThread& thread);
  void noteBlocked(JavaThread& thread);
  // Also makes sure that each thread either sees its poll armed, or is seen to be running.
  void armPolls(const JavaThread* current);
  void endMappingFault(JavaThread& thread);
  void settleMappingFault(JavaThread& thread);
  // Also true if that cannot be told at the moment.
  bool isInForeignCode(JavaThread& thread) const;
  void awaitPauseEnd(JavaThread& thread);

  Vm& vm_;
  const uint64_t serial_;
  Mutex mutex_;
  Condition changed_;  // a pause ended, or a thread did
  Condition blocked_;  // for the thread that wants a pause
  std::vector<JavaThread*> threads_;
  std::vector<JavaThread*> dormant_;        // started in Java's eyes, but without an OS thread
  std::vector<pthread_t> finished_;         // to be joined
  JavaThread* referenceHandler_ = nullptr;  // while it waits
  std::deque<const Ref*> departed_;         // global roots, of the Thread objects that abandonIdle() has left
  JavaThread* undertaker_ = nullptr;        // the thread that ends those, while there are any
  size_t osThreads_ = 0;
  size_t serviceThreads_ = 0;
  int64_t countedThreads_ = 0;
  size_t aheadOfNextPause_ = 0;  // threads that wait to resume, or are in withoutPauses()
  size_t peakCount_ = 0;
  uint64_t threadsEver_ = 0;
  bool areServicesNeeded_ = false;
  bool isPauseWanted_ = false;
  pthread_t pauseOwner_{};
  const JavaThread* pauser_ = nullptr;  // the same, if it is attached
  size_t stoppingFaults_ = 0;           // threads for whose mapping fault the others stand still
};

}  // namespace demi
