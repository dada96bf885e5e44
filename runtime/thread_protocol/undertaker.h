#pragma once

#include <deque>

#include "core/base/function_ref.h"
#include "runtime/threads/java_thread.h"

namespace demi {

// Ends the Thread objects of host's threads whose OS threads have ended.
//
// Ending a java.lang.Thread runs Java code, which locks the thread's group and then the Thread itself. A
// guest can hold either lock for ever, and no deadline covers a thread that is no longer in a call. So the
// host's thread leaves its Thread object to another, the undertaker, which exists only while there are such
// objects. It takes each as its own in turn, and ends it in the usual way.
class Undertaker : Pinned {
 public:
  explicit Undertaker(Vm& vm) : vm_(vm) {}

  // On the departing thread, which then waits a moment for its object to be ended. That is a safepoint.
  void handOver(JavaThread& departing, BareRef threadObject);
  // On the undertaker's thread, which must end once this has returned null.
  BareRef takeNext();

 private:
  Vm& vm_;
  Mutex mutex_;  // taken before that of ThreadRegistry
  Condition finished_;
  std::deque<const Ref*> waiting_;  // global roots
  bool hasThread_ = false;
};

}  // namespace demi
