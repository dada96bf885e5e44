#pragma once

#include <list>
#include <unordered_map>

#include "core/base/mutex.h"
#include "core/model/handle.h"
#include "core/model/root_table.h"

namespace demi {

class JavaThread;

// The threads that sleep on locks, found by the objects' identity hashes. An *entrant* wants to take a lock,
// and a *waiter* is in Object.wait.
//
// Whether a lock is held is always in its object's header, and by whom on the owner's lock stack. A thread
// that is about to sleep marks the header as contended, so that the owner's compare-and-swap fails on exit,
// and it comes here to wake the first entrant. That clears the mark: until the entrant has run and set it
// again, all threads take the lock and release it at full speed. They may overtake it.
class MonitorTable : Pinned {
 public:
  // For a lock that the thread does not hold. Throws, without the lock, if the VM terminates.
  void acquire(JavaThread& thread, const Handle& object);
  // The rest are for a lock that it holds.
  void release(JavaThread& thread, BareRef object);
  // Releases the lock until notified, interrupted or `deadline`, and takes it again. True if it was notified.
  bool wait(JavaThread& thread, const Handle& object, int64_t deadline);
  void notify(JavaThread& thread, BareRef object, bool all);

  // These two run in a pause. The first finds the lock that a thread is queued on, or null.
  BareRef awaitedBy(const JavaThread& thread) const;
  void visitRoots(RootVisitor visit);

 private:
  // A thread moves between lists without allocating, so nothing can fail once it has given up its lock.
  using Queue = std::list<JavaThread*>;
  struct Monitor {
    Ref object;  // a root
    Queue entrants;
    Queue waiters;
  };
  using Monitors = std::unordered_multimap<int32_t, Monitor>;

  // The table's end if nobody sleeps on the object.
  Monitors::iterator find(JavaThread& thread, BareRef object);
  // Adds the thread to that queue of the object's monitor, unless it is there already.
  Monitors::iterator join(JavaThread& thread, BareRef object, Queue Monitor::* queue);
  bool tryAcquire(JavaThread& thread, BareRef object);
  // After any change: sees to it that the first entrant is woken, now or by the owner; or drops an empty
  // monitor.
  void settle(JavaThread& thread, Monitors::iterator entry);
  void giveUp(JavaThread& thread, BareRef object);

  Mutex mutex_;
  Monitors monitors_;
};

// Changes an object's lock bits if they are `from`.
bool swapLockBits(BarePtr<Object> object, uint32_t from, uint32_t to);

}  // namespace demi
