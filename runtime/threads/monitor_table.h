#pragma once

#include <list>
#include <unordered_map>

#include "core/base/mutex.h"
#include "core/model/handle.h"
#include "core/model/root_table.h"

namespace demi {

class JavaThread;
class RootScanner;
struct Sleeper;

// The threads that sleep on locks, found by the objects' identity hashes. An *entrant* wants to take a lock,
// and a *waiter* is in Object.wait.
//
// Whether a lock is held is always in its object's header, and by whom on the owner's lock stack. A thread
// that is about to sleep marks the header as contended, so that the owner's compare-and-swap fails on exit,
// and it comes here to wake the first entrant. That clears the mark: until the entrant has run and set it
// again, all threads take the lock and release it at full speed. They may overtake it.
//
// A virtual thread may sleep unmounted. It is woken by way of a list, which a thread of the JDK's takes and
// hands to the scheduler.
class MonitorTable : Pinned {
 public:
  // For a lock that the thread does not hold. Throws, without the lock, if the VM terminates.
  void acquire(JavaThread& thread, const Handle& object);
  // These three are for a lock that it holds.
  void release(JavaThread& thread, BareRef object);
  // Releases the lock until notified, interrupted or `deadline`, and takes it again. True if it was notified.
  bool wait(JavaThread& thread, const Handle& object, int64_t deadline);
  void notify(JavaThread& thread, BareRef object, bool all);

  // The two halves of wait(), for a thread from a snapshot, which has released the lock already. Any running
  // thread may call the first for it.
  Sleeper& resumeWaiting(JavaThread& thread, BareRef object);
  bool finishWaiting(JavaThread& thread, Sleeper& waiter, int64_t deadline);

  // These two queue the thread's virtual thread, which then unmounts. They reach no safepoint, and change
  // nothing if they throw std::bad_alloc. The second releases the lock.
  Sleeper& enterUnmounted(JavaThread& thread, BareRef object);
  Sleeper& waitUnmounted(JavaThread& thread, BareRef object);
  // Once it has been mounted again: takes the lock and deletes the sleeper, or else leaves it among the
  // entrants.
  bool tryResume(JavaThread& thread, Sleeper& sleeper);
  // Waits until some have been woken, and returns the first. The rest are linked to it.
  BareRef takeWokenVirtualThreads(JavaThread& thread);

  // In a pause: the lock that a thread is queued on, or null.
  BareRef awaitedBy(const JavaThread& thread) const;
  void scanRoots(const RootScanner& scan);

 private:
  friend Sleeper;
  // A sleeper moves between lists without allocating, so nothing can fail once it has given up its lock.
  using Queue = std::list<Sleeper>;
  struct Monitor {
    int32_t hash;
    const Ref* object;  // a root
    Queue waiters;
    // The first of each is woken. The virtual thread might wait for a carrier that is itself an entrant.
    Queue entrants;
    Queue unmountedEntrants;
  };

  // The rest need the mutex. The first gives nullptr if nobody sleeps on the object.
  Monitor* find(JavaThread& thread, BareRef object);
  Sleeper& join(JavaThread& thread, BareRef object, Queue Monitor::* queue, bool isUnmounted);
  Sleeper& beginWaiting(JavaThread& thread, BareRef object, bool isUnmounted);
  static void endWaiting(Sleeper& waiter);
  void leave(JavaThread& thread, Sleeper& entrant);
  // After any change: sees to it that the first entrant is woken, now or by the owner; or drops an empty
  // monitor.
  void settle(JavaThread& thread, Monitor* monitor);
  void wakeVirtualThread(JavaThread& thread, const Sleeper& entrant);

  // Without the mutex.
  void acquireAs(JavaThread& thread, Sleeper& entrant, bool mayBeCancelled);

  Mutex mutex_;
  std::unordered_multimap<int32_t, Monitor> monitors_;
  RootTable roots_;
  Ref wokenVirtualThreads_ = Ref::Null;  // a root
  JavaThread* unblocker_ = nullptr;      // while it waits for those
};

// A place in one of a monitor's queues.
struct Sleeper {
  // One of these two is nullptr.
  JavaThread* thread;
  const Ref* virtualThread;
  MonitorTable::Monitor* monitor;
  MonitorTable::Queue::iterator place;
  bool isWaiter;
};

// Changes an object's lock bits if they are `from`.
bool swapLockBits(BarePtr<Object> object, uint32_t from, uint32_t to);

}  // namespace demi
