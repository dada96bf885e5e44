#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/base/function_ref.h"
#include "runtime/threads/java_thread.h"

namespace demi {

// Makes a VM's threads stand still: all of them, or just one.
//
// A thread is either *running*, and may touch objects, or *blocked*, and touches neither them nor its Java
// frames. A running thread often *polls*: it tests whether its poll word is *armed*, and comes here if it is.
// A thread also polls whenever it blocks or resumes. So once its poll is armed, a blocked thread stays so.
//
// The *handshake*: a thread first stores its new state and then reads its poll word, while whoever wants it
// still first arms the word and then reads the state. So at least one of the two sees the other. That takes a
// fence on each side. A thread that blocks very often, as a host's does around each call, leaves out its own,
// and the other side then has the system run one on every CPU.
//
// A poll is armed for any of seven reasons.
//
// - A *pause* stops all threads but one. Whoever has waited for one pause goes before the next, so pauses
//   without a gap starve nobody.
// - A *request* is an action that needs only its target to stand still. A running target does it at its next
//   poll. For a blocked one, the requester does it, and has *borrowed* the target, which cannot resume
//   meanwhile. Either way no pause can take place during the action.
// - A *mapping fault*. When a thread touches a mapped file that has shrunk, zeros stand in for the missing
//   pages until that thread next polls or blocks: see mapping_faults.h. Any other thread would read those
//   zeros, or write there in vain, without ever knowing. So the others stand still, unless they fault too.
// - A *demand* of Thread.stop or Thread.suspend, until it is met: see demands.h.
// - An *alert*, to look whether the call from the host that it is in is being cancelled: see host_call.h.
// - The *hold*. When the process exits, C destroys the static objects of JNI libraries, and Java must not
//   call into them any more. Unwinding the threads would hand errors to C code that expects none, so they
//   stay where they are instead.
// - Termination, which makes every poll throw.
//
// A parameter `current` is the calling thread, which is running, or null if the caller is no JavaThread.
class Safepoints : Pinned {
 public:
  using RequestAction = FunctionRef<void(JavaThread& target)>;

  struct PauseTotals {
    int64_t count = 0;
    int64_t nanos = 0;
    int64_t reachingNanos = 0;  // the part of that which it took the threads to stop
  };

  // `vmSerial` is that of the VM's mapped files.
  Safepoints(Vm& vm, uint64_t vmSerial) : vm_(vm), vmSerial_(vmSerial) {}

  // These two add a new thread and give it its id, or throw std::bad_alloc.
  //
  // `thread` is the caller's own. It waits for any pause, and is then running.
  void enrollCaller(JavaThread& thread);
  // `thread` has no OS thread yet, and stays blocked. The caller is running.
  void enrollOther(JavaThread& thread);
  // Removes the calling thread, which is running, or one that has never run. Requests to it go unanswered.
  void withdraw(JavaThread& thread);
  // Of all threads, oldest first.
  std::vector<ThreadId> threadIds();

  // Runs `action` in a pause. Waiting for its turn is a safepoint; inside another pause, it just runs.
  void stopTheWorld(JavaThread* current, std::string_view reason, FunctionRef<void()> action);
  // In a pause: all threads, the one that made the pause included.
  std::span<JavaThread* const> pausedThreads() const;
  // For a running thread.
  const PauseTotals& pauseTotals() const { return pauseTotals_; }
  // Lets a caller that is no JavaThread read the heap: no pause begins while `action` runs.
  void withoutPauses(FunctionRef<void()> action);

  // Has `action` done once for each target, and waits for that, which is a safepoint. Returns for how many it
  // was done: a thread that ends first is left out. The caller may be a target, and may be in its own pause.
  //
  // The action runs for one target at a time, on that thread or the caller's, in a NoSafepointScope. It may
  // use the heap, the target's frames and locks, and the caller's handles, but must not wait for anything. If
  // it throws, it is not run again, and this throws the same.
  size_t request(JavaThread* current, std::span<const ThreadId> targets, RequestAction action);
  bool request(JavaThread* current, ThreadId target, RequestAction action) {
    return request(current, std::span(&target, 1), action) != 0;
  }

  // Neither waits for the thread. The first is for itself, and the second also ends any wait that it is in.
  void setAlert(JavaThread& thread, Alert alert);
  void alertAndWake(JavaThread& thread);

  // From the handler of SIGBUS: returns once zeros may stand in for a file's pages.
  void beginMappingFault(JavaThread& thread);
  // The thread is about to throw the InternalError that tells Java of its fault.
  void settleMappingFault(JavaThread& thread);

  // Holds the other threads until the VM is terminated. Those in C code get a moment to return first. The
  // caller is blocked, or not attached.
  void holdForExit();
  // For a thread that belongs to C code, which may want to join it at exit.
  void exemptFromHold(JavaThread& thread);

  // Once Vm::isTerminating(): arms every poll for good, and ends the hold.
  void armForTermination();
  // After that: waits until the VM's own threads have ended, and the host's have returned from their calls.
  // False if one stays in C code.
  bool awaitLastUser();

  // The slow paths of JavaThread, which calls them on its own thread.
  //
  // It has polled or resumed, and found its poll armed. It returns running.
  void answerPoll(JavaThread& thread);
  // It has blocked, and found its poll armed.
  void noteBlocked(JavaThread& thread);
  // It has met a demand, which may have been the last reason for its poll to be armed.
  void disarmIfIdle(JavaThread& thread);
  // Lets it leave out its fence from now on, if the system can stand in.
  void takeOverFence(JavaThread& thread);
  // The limit is also what the poll word holds while it is not armed.
  void setNativeLimit(JavaThread& thread, uintptr_t limit);

 private:
  struct Request;

  // All of these need the mutex.
  void add(JavaThread& thread);
  JavaThread* find(ThreadId id) const;
  void resetPollWord(JavaThread& thread) const;
  void resetPollWords() const;
  void armPolls(std::span<JavaThread* const> threads, const JavaThread* current) const;
  void announceBlocked(JavaThread& thread);
  void block(JavaThread* thread);
  void waitBlocked(JavaThread* thread, Lock& lock, FunctionRef<bool()> isOver);
  void resume(JavaThread* thread, Lock& lock);
  void admitNextPause();
  bool isPausedBy(const JavaThread* current) const;
  void post(Request& request, std::span<const ThreadId> targets, const JavaThread* current);
  void awaitAnswers(Request& request, JavaThread* current, Lock& lock);
  void answer(Request& request, size_t place);
  void answerOwnRequests(JavaThread& thread);
  void endMappingFault(JavaThread& thread);
  bool mayBeInForeignCode(JavaThread& thread) const;

  // False if the caller has stopped the world already.
  bool beginPause(JavaThread* current);
  void endPause();

  Vm& vm_;
  const uint64_t vmSerial_;
  // Its holder takes no other lock of a thread's, and touches no mapped file, since SIGBUS leads here.
  Mutex mutex_;
  Condition blocked_;                 // for the pauser: a thread has blocked or ended
  Condition changed_;                 // for everybody else
  std::vector<JavaThread*> threads_;  // in the order of their ids
  uint64_t lastId_ = 0;
  PauseTotals pauseTotals_;
  int pauser_ = 0;                  // the OS thread that wants a pause or is in one, or 0
  size_t aheadOfNextPause_ = 0;     // threads that wait to resume, or read the heap without being JavaThreads
  std::vector<Request*> requests_;  // oldest first
  size_t stoppingFaults_ = 0;       // threads for whose mapping fault the others stand still
};

}  // namespace demi
