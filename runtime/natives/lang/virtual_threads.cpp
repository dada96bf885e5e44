// VirtualThread, the Continuation that it runs in, and the search for a ScopedValue's bindings.
#include "core/model/class.h"
#include "runtime/continuations/frame_locals.h"
#include "runtime/continuations/mounted_continuation.h"
#include "runtime/natives/native.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/monitor_table.h"

namespace demi {
namespace {

void enterContinuation(JavaThread& thread, const Handle& continuation, bool hasStarted,
                       bool isVirtualThread) {
  // Thawing checks nothing, and the frames have fitted on a stack before.
  thread.checkNativeStack();
  MountedContinuation(thread, continuation, isVirtualThread).run(hasStarted);
}

// Java has made sure that there is one.
int32_t yieldContinuation(JavaThread& thread) {
  return std::to_underlying(MountedContinuation::of(thread)->yield());
}

int32_t reasonToBePinned(JavaThread& thread) {
  MountedContinuation* mounted = MountedContinuation::of(thread);
  return std::to_underlying(mounted != nullptr ? mounted->pinReason() : PinReason::None);
}

void pinContinuation(JavaThread& thread) { ++thread.stack.criticalSections; }

void unpinContinuation(JavaThread& thread) {
  if (thread.stack.criticalSections != 0) {
    --thread.stack.criticalSections;
  } else if (thread.stack.mount != nullptr) {
    throwNew(thread, errors::kIllegalState, "not pinned");
  }
}

BareRef takeThreadsToUnblock(JavaThread& thread) {
  return thread.vm.monitors().takeWokenVirtualThreads(thread);
}

// A thread's bindings are forgotten when its stack overflows, since the code that would have undone them may
// then fail too. The true ones are an argument of the innermost frame that has set any.
BareRef findScopedValueBindings(JavaThread& thread) {
  constexpr uint32_t kBindingsLocal = 1;
  BareRef bindings = Ref::Null;
  walkWithLocals(thread, thread.stack.top(), thread.stack.mount, [&](const FrameWithLocals& frame) {
    const Method& method = *frame.method;
    const std::string_view runWith = thread.vm.jdk().nameOf(jdk::kThreadRunWith).name;
    if (jdk::kThreadRunWith.matches(method) ||
        (method.name() == runWith && jdk::kScopedValueCarrier.matches(*method.holder)))
      bindings = frame.local(kBindingsLocal).object;
    return bindings == Ref::Null;
  });
  return bindings;
}

}  // namespace

DEMI_NATIVES(ScopedValues, "java/lang/Thread") = {
    {"findScopedValueBindings", "()Ljava/lang/Object;", kNative<findScopedValueBindings>, jdk::kSince21},
};

DEMI_NATIVES(ContinuationSupport, "jdk/internal/vm/ContinuationSupport") = {
    {"isSupported0", "()Z", kReturn<true>, jdk::kSince21},
};

DEMI_NATIVES(Continuation, "jdk/internal/vm/Continuation") = {
    {"registerNatives", "()V", kDoNothing, jdk::kSince21},
    {"enterSpecial", "(Ljdk/internal/vm/Continuation;ZZ)V", kNative<enterContinuation>, jdk::kSince21},
    {"doYield", "()I", kNative<yieldContinuation>, jdk::kSince21},
    {"isPinned0", "(Ljdk/internal/vm/ContinuationScope;)I", kNative<reasonToBePinned>, jdk::kSince21},
    {"pin", "()V", kNative<pinContinuation>, jdk::kSince21},
    {"unpin", "()V", kNative<unpinContinuation>, jdk::kSince21},
};

// A continuation has one chunk, whose field for a parent holds an array instead.
DEMI_REPLACEMENTS(StackChunk, "jdk/internal/vm/StackChunk") = {
    {"parent", "()Ljdk/internal/vm/StackChunk;", kReturnNull, jdk::kSince21},
};

// Most of these only tell a JVMTI agent or the flight recorder.
DEMI_NATIVES(VirtualThread, "java/lang/VirtualThread") = {
    {"registerNatives", "()V", kDoNothing, jdk::kSince21},
    {"notifyJvmtiStart", "()V", kDoNothing, jdk::kSince21},
    {"notifyJvmtiEnd", "()V", kDoNothing, jdk::kSince21},
    {"notifyJvmtiMount", "(Z)V", kDoNothing, jdk::kSince21},
    {"notifyJvmtiUnmount", "(Z)V", kDoNothing, jdk::kSince21},
    {"notifyJvmtiHideFrames", "(Z)V", kDoNothing, jdk::k21},
    {"notifyJvmtiDisableSuspend", "(Z)V", kDoNothing, jdk::k25},
    {"postPinnedEvent", "(Ljava/lang/String;)V", kDoNothing, jdk::k25},
    {"takeVirtualThreadListToUnblock", "()Ljava/lang/VirtualThread;", kNative<takeThreadsToUnblock>,
     jdk::k25},
};

}  // namespace demi
