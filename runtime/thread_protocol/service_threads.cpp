#include "runtime/thread_protocol/service_threads.h"

#include "gc/heap.h"
#include "runtime/objects/boot_classes.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/thread_registry.h"

namespace demi {

bool ServiceThreads::includes(const Handle& threadObject) {
  if (isInstanceOf(threadObject, jdk::kReferenceHandler) || isInstanceOf(threadObject, jdk::kFinalizerThread))
    return true;
  return isInstanceOf(threadObject, jdk::kInnocuousThread) &&
         isInstanceOf(getField(platformFieldsOf(threadObject), jdk::kThreadTarget), jdk::kCleanerImpl);
}

void ServiceThreads::awaitPendingReferences(JavaThread& current) {
  while (!vm_.heap().hasPendingReferences()) {
    // No pause can come between the test above and this thread's blocking, so it misses no wake-up.
    referenceHandler_ = &current;
    {
      const BlockingScope blocking(current);
      current.event.park(kNoDeadline);
    }
    referenceHandler_ = nullptr;
    current.poll();
  }
}

void ServiceThreads::wake() {
  areNeeded_ = true;
  if (referenceHandler_ != nullptr) referenceHandler_->event.unpark();
  // One that the system refuses now is tried again after the next such pause.
  vm_.threads().wakeDormant();
}

}  // namespace demi
