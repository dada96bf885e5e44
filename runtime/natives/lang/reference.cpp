#include "gc/heap.h"
#include "runtime/natives/native.h"
#include "runtime/objects/fields.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/service_threads.h"

namespace demi {
namespace {

BareRef takePendingList(JavaThread& thread) { return thread.vm.heap().takePendingReferences(); }
bool hasPendingList(JavaThread& thread) { return thread.vm.heap().hasPendingReferences(); }
void awaitPendingList(JavaThread& thread) { thread.vm.serviceThreads().awaitPendingReferences(thread); }

BareRef referentOf(JavaThread& thread, const Handle& self) {
  return thread.heap.keepAlive(getField<BareRef>(self, jdk::kReferenceReferent));
}

bool refersTo(JavaThread& /*thread*/, const Handle& self, BareRef object) {
  return getField<BareRef>(self, jdk::kReferenceReferent) == object;
}

void clearReferent(JavaThread& /*thread*/, const Handle& self) {
  setField(self, jdk::kReferenceReferent, Handle());
}

bool runsFinalizers(JavaThread& thread) { return thread.vm.config().runsFinalizers; }

}  // namespace

DEMI_NATIVES(Reference, "java/lang/ref/Reference") = {
    {"getAndClearReferencePendingList", "()Ljava/lang/ref/Reference;", kNative<takePendingList>},
    {"hasReferencePendingList", "()Z", kNative<hasPendingList>},
    {"waitForReferencePendingList", "()V", kNative<awaitPendingList>},
    {"clear0", "()V", kNative<clearReferent>},
    {"get0", "()Ljava/lang/Object;", kNative<referentOf>, jdk::kAll | jdk::kOptional},
    {"refersTo0", "(Ljava/lang/Object;)Z", kNative<refersTo>},
};

DEMI_NATIVES(PhantomReference, "java/lang/ref/PhantomReference") = {
    {"refersTo0", "(Ljava/lang/Object;)Z", kNative<refersTo>},
    {"clear0", "()V", kNative<clearReferent>, jdk::k25},
};

DEMI_NATIVES(Finalizer, "java/lang/ref/Finalizer") = {
    {"isFinalizationEnabled", "()Z", kNative<runsFinalizers>, jdk::kSince21},
    {"reportComplete", "(Ljava/lang/Object;)V", kDoNothing, jdk::kSince21},
};

}  // namespace demi
