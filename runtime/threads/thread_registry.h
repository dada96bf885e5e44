#pragma once

#include <atomic>
#include <list>
#include <memory>

#include "core/base/function_ref.h"
#include "core/base/os_thread.h"
#include "runtime/threads/java_thread.h"

namespace demi {

class SnapshotReader;
class SnapshotWriter;
struct Attachment;

// Owns a VM's JavaThreads, and the OS threads of those that the VM starts. The others are the host's, which
// have *attached* to the VM. It runs no Java code: what a java.lang.Thread needs is ThreadProtocol's job.
class ThreadRegistry : Pinned {
 public:
  struct StartOptions {
    bool isDaemon = false;   // nobody waits for it in awaitOtherNonDaemons()
    bool isDormant = false;  // it gets its OS thread only from wakeDormant()
    bool isHeld = false;     // it gets its OS thread only from wake()
    bool isHidden = false;   // Java does not know of it, so totalStarted() leaves it out
  };

  // `vmSerial` comes from newVmSerial().
  ThreadRegistry(Vm& vm, uint64_t vmSerial) : vm_(vm), serial_(vmSerial) {}
  ~ThreadRegistry();

  // Tells this VM from every other that the process has had.
  uint64_t serial() const { return serial_; }
  // The calling OS thread's JavaThread, or nullptr.
  JavaThread* current() const;

  // Makes the calling OS thread a running JavaThread, without a java.lang.Thread. Throws std::bad_alloc.
  JavaThread& attach(bool isDaemon);
  // Leaves such a thread idle, until a HostCallScope. Unless `isAwaited`, it becomes a daemon, so that
  // shutting down does not wait for it to detach.
  void makeIdle(JavaThread& thread, bool isAwaited);
  // Deletes the calling thread, which has attached and is running.
  void remove(JavaThread& thread);

  // From a running thread: gives `thread` an OS thread, which calls ThreadHost::run and then deletes it.
  // nullptr if the system refuses. Throws std::bad_alloc.
  JavaThread* start(std::unique_ptr<JavaThread> thread, const StartOptions& options);
  // One that the system refuses stays dormant.
  void wakeDormant();
  // The same for one thread, which is dormant or held. False if the system refuses.
  bool wake(const JavaThread& thread);
  // Waits for the OS threads whose JavaThreads are gone, and frees their stacks. `current` is the calling
  // thread, which blocks meanwhile, or null.
  void joinFinished(JavaThread* current);

  // Oldest first. No thread ends meanwhile, so `visit` is short.
  void forEach(FunctionRef<void(JavaThread&)> visit);
  bool isDaemon(const JavaThread& thread);
  bool isOfHost(const JavaThread& thread);
  bool isDormant(const JavaThread& thread);
  bool hasOtherNonDaemons(const JavaThread& thread);
  bool hasThreadsInUse();
  // Whether any OS thread could still call into the VM as its JavaThread.
  bool hasAttachments();
  uint64_t totalStarted();
  // The most that were alive at once. With `reset`, counting starts again from those alive now.
  size_t peakCount(bool reset);
  // In a pause: by all threads that the VM has had.
  uint64_t allocatedBytes();
  // For -XX:hashCode=3, where all threads take their identity hashes from one counter.
  uint32_t countIdentityHash() { return identityHashes_++; }

  void awaitOtherNonDaemons(JavaThread& current);
  // Once Vm::isTerminating(): makes every thread's next poll throw, and wakes those that wait.
  void terminateAll();
  // Until every thread that the VM started has ended, and every host's is idle for good.
  void awaitTermination();

  // Its counts, and not its threads.
  void save(SnapshotWriter& out) const;
  void restore(SnapshotReader& in);

  Racy<bool> timesStalls;   // besides counting them
  int64_t clockOffset = 0;  // each new thread's: see Thread::clockOffset

 private:
  struct Entry {
    std::unique_ptr<JavaThread> thread;
    bool isDaemon = false;
    bool isDormant = false;
    bool isOfHost = false;
    std::shared_ptr<Attachment> attachment;
    OsThread osThread;  // never started for a thread of the host's

    bool startOsThread();
    void run();
  };
  // An entry moves between lists without allocating, so a thread's ending cannot fail for lack of memory.
  using Entries = std::list<Entry>;

  void run(Entry& entry);
  // These two need the mutex.
  JavaThread& add(Entries& made, bool isHidden);
  Entries::iterator entryOf(const JavaThread& thread);

  Vm& vm_;
  const uint64_t serial_;
  NoSafepointMutex mutex_;  // taken before that of Safepoints
  Condition changed_;       // a thread has ended, or become a daemon
  Entries entries_;
  Entries finished_;  // of which only the OS thread is left, to be joined
  size_t peakCount_ = 0;
  uint64_t totalStarted_ = 0;
  uint64_t allocatedByEnded_ = 0;
  std::atomic<uint32_t> identityHashes_ = 0;
};

}  // namespace demi
