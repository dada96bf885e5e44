#pragma once

#include <cstdint>

#include "core/base/check.h"
#include "core/base/mutex.h"

// A *safepoint* is a place where a thread lets the collector run, and so where objects may move. A *possible
// safepoint* is a call that is one now and then, such as an allocation or a poll. Code that is wrong about
// these fails only when a collection happens to strike, so a build with assertions treats every possible
// safepoint as if all objects had moved. In any other build, what is here is empty and does nothing.
//
// The checks keep their state in the OS thread, so they also serve the threads that run no Java. One OS
// thread can run several VMs, but it enters another only from the host's code: see HostCodeScope.
namespace demi {

#if DEMI_ASSERTIONS

// Each function that is a possible safepoint calls this, on its fast path too, unless it always calls another
// such function. It asserts that neither a NoSafepointScope nor a BlockingScope is open, and makes every
// SafepointStamp stale.
void notePossibleSafepoint(const char* function = __builtin_FUNCTION());
// The same for a function that only waits for other threads, which a blocked thread may do too.
void notePossibleWait(const char* function = __builtin_FUNCTION());

// Between these two the thread is in a BlockingScope, so that objects may move at any moment. Handles assert
// that they are not used meanwhile.
void noteBlocking();
void noteResuming();
void assertNotBlocking();

// While one lives, its thread must not come to a possible safepoint, so raw references and pointers into the
// heap stay right. A function that relies on its caller for that takes one as a parameter.
class NoSafepointScope : Pinned {
 public:
  explicit NoSafepointScope(const char* function = __builtin_FUNCTION());
  ~NoSafepointScope();

 private:
  const char* outer_;
};

// Goes with a value that is right only until the next safepoint, as in the types of bare.h.
class SafepointStamp {
 public:
  SafepointStamp();

  // Asserts that there has been no possible safepoint since the stamp was made.
  void check() const;

 private:
  uint64_t period_;
};

// Goes around a call to the host that the VM makes without blocking, as it does to write a log. The host may
// use another VM meanwhile, whose safepoints mean nothing to this one's scopes and stamps.
class HostCodeScope : Pinned {
 public:
  HostCodeScope();
  ~HostCodeScope();

 private:
  const char* scope_;
  uint64_t period_;
  bool wasBlocking_;
};

#else

inline void notePossibleSafepoint() {}
inline void notePossibleWait() {}
inline void noteBlocking() {}
inline void noteResuming() {}
inline void assertNotBlocking() {}

class NoSafepointScope : Pinned {
 public:
  explicit NoSafepointScope(const char* /*function*/ = nullptr) {}
};

class SafepointStamp {
 public:
  void check() const {}
};

class [[maybe_unused]] HostCodeScope : Pinned {};

#endif

// A mutex whose holder reaches no safepoint. So a running thread may wait for it without holding up a pause
// for long, and a pause may take it too.
class NoSafepointMutex : Mutex {
  friend class NoSafepointLock;
};

class NoSafepointLock : public NoSafepointScope, public Lock {
 public:
  explicit NoSafepointLock(NoSafepointMutex& mutex, const char* function = __builtin_FUNCTION())
      : NoSafepointScope(function), Lock(mutex) {}
};

}  // namespace demi
