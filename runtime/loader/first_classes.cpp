#include "runtime/loader/first_classes.h"

#include "gc/heap.h"
#include "runtime/loader/class_definition.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {

void describeReferences(Vm& vm) {
  const LoadedJdk& known = vm.jdk();
  vm.heap().setReferenceLayout({.referent = known[jdk::kReferenceReferent],
                                .next = known[jdk::kReferenceNext],
                                .discovered = known[jdk::kReferenceDiscovered],
                                .softReference = &known[jdk::kSoftReference],
                                .softClock = known[jdk::kSoftReferenceClock],
                                .softTimestamp = known[jdk::kSoftReferenceTimestamp]});
}

void loadFirstClasses(JavaThread& thread) {
  defineBasicTypes(thread);
  for (const jdk::ClassRow type : {jdk::kString, jdk::kReference, jdk::kThread, jdk::kModule})
    loadBootClass(thread, type);
  loadBootClass(thread, jdk::kSoftReference);
  describeReferences(thread.vm);
  prepareErrors(thread);
}

}  // namespace demi
