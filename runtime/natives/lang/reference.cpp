#include "gc/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/natives/native.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

BareRef takePendingList(JavaThread& thread) { return thread.vm.heap().takePendingReferences(); }
bool hasPendingList(JavaThread& thread) { return thread.vm.heap().hasPendingReferences(); }
void awaitPendingList(JavaThread& thread) { thread.vm.threads().awaitPendingReferences(thread); }

bool refersTo(JavaThread& thread, const Handle& self, BareRef object) {
  return self.get<BareRef>(thread.vm.wellKnown()[KnownField::ReferenceReferent]) == object;
}

void clearReferent(JavaThread& thread, const Handle& self) {
  self.set(thread.vm.wellKnown()[KnownField::ReferenceReferent], Handle());
}

constexpr NativeMethod kRefersTo{"refersTo0", "(Ljava/lang/Object;)Z", kNative<refersTo>};

constexpr auto kReferenceMethods = std::to_array<NativeMethod>({
    {"getAndClearReferencePendingList", "()Ljava/lang/ref/Reference;", kNative<takePendingList>},
    {"hasReferencePendingList", "()Z", kNative<hasPendingList>},
    {"waitForReferencePendingList", "()V", kNative<awaitPendingList>},
    {"clear0", "()V", kNative<clearReferent>},
    kRefersTo,
});

}  // namespace

extern constinit const NativeClass kReferenceNatives{"java/lang/ref/Reference", kReferenceMethods};
extern constinit const NativeClass kPhantomReferenceNatives{"java/lang/ref/PhantomReference",
                                                            {&kRefersTo, 1}};

}  // namespace demi
