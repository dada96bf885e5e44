#pragma once

#include "core/base/mutex.h"
#include "core/model/handle.h"
#include "core/model/root_table.h"

namespace demi {

class JavaThread;

// The references that collections have cleared, on their way to the JDK's Reference Handler thread.
class ReferenceQueue : Pinned {
 public:
  bool isEmpty();
  // The head of a list that is linked through Reference.discovered.
  Handle takeAll(JavaThread& thread);
  void awaitPending(JavaThread& thread);

  // In a pause.
  Ref& head() { return head_; }
  void wakeHandler();

 private:
  Mutex mutex_;
  Ref head_ = Ref::Null;
  JavaThread* handler_ = nullptr;  // while it waits
};

}  // namespace demi
