#include "runtime/loader/first_classes.h"

#include "gc/heap.h"
#include "runtime/loader/class_definition.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {

void loadFirstClasses(JavaThread& thread) {
  defineBasicTypes(thread);
  const LoadedJdk& known = thread.vm.jdk();
  for (const jdk::ClassRow type : {jdk::kString, jdk::kReference, jdk::kThread, jdk::kModule})
    loadBootClass(thread, type);
  const Class& soft = loadBootClass(thread, jdk::kSoftReference);
  thread.vm.heap().setReferenceLayout({.referent = known[jdk::kReferenceReferent],
                                       .next = known[jdk::kReferenceNext],
                                       .discovered = known[jdk::kReferenceDiscovered],
                                       .softReference = &soft,
                                       .softClock = known[jdk::kSoftReferenceClock],
                                       .softTimestamp = known[jdk::kSoftReferenceTimestamp]});
  prepareErrors(thread);
}

}  // namespace demi
