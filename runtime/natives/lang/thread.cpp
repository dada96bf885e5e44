#include <sched.h>

#include "core/base/clock.h"
#include "core/base/flags.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/sleep.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/demands.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/mount.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

BareRef currentThread(JavaThread& thread) { return thread.currentThread; }
BareRef currentCarrier(JavaThread& thread) { return thread.threadObject; }
void setCurrentThread(JavaThread& thread, BareRef /*carrier*/, BareRef mounted) {
  thread.currentThread = mounted;
}

BareRef scopedValueCache(JavaThread& thread) { return thread.scopedValueCache; }
void setScopedValueCache(JavaThread& thread, BareRef cache) { thread.scopedValueCache = cache; }

int64_t nextThreadIdAddress(JavaThread& thread) {
  return std::bit_cast<int64_t>(thread.vm.threadProtocol().nextThreadId());
}

void yieldProcessor(JavaThread& thread) {
  const BlockingScope blocking(thread);
  sched_yield();
}

template <int64_t (*kDeadlineAfter)(int64_t)>
void sleepFor(JavaThread& thread, int64_t time) {
  if (time < 0) throwNew(thread, errors::kIllegalArgument, "timeout value is negative");
  if (time == 0) yieldProcessor(thread);
  sleepUntil(thread, kDeadlineAfter(time));
}

void startThread(JavaThread& thread, const Handle& self) { thread.vm.threadProtocol().start(thread, self); }
void interruptThread(JavaThread& thread, const Handle& self) { thread.vm.threadProtocol().interrupt(self); }

// Only the first updates of 17 ask the VM.
bool isThreadAlive(JavaThread& /*thread*/, const Handle& self) {
  return getField(self, jdk::kThreadEetop) != 0;
}

bool currentThreadHoldsLock(JavaThread& thread, BareRef object) {
  if (object == Ref::Null) throwNullPointer(thread);
  return holdsLock(thread, object);
}

Handle getThreads(JavaThread& thread) {
  return newObjectArray(thread, thread.vm.jdk()[jdk::kThread],
                        thread.vm.threadProtocol().liveThreadObjects(thread));
}

// Nothing for a thread that is not alive. One thread alone need not stop the others.
std::optional<Backtrace> traceOf(JavaThread& thread, const Handle& threadObject) {
  std::optional<Backtrace> trace;
  const auto record = [&](const JavaThread& target) { trace = Backtrace::ofThread(thread, target); };
  if (const auto id = thread.vm.threadProtocol().idOf(requireNonNull(thread, threadObject)))
    thread.vm.safepoints().request(&thread, *id, record);
  return trace;
}

// Null for a thread that is not alive, and for a virtual thread that turns out not to be mounted.
Handle stackTraceOf(JavaThread& thread, const Handle& self) {
  const bool isVirtual = isInstanceOf(self, jdk::kVirtualThread);
  const Handle carrier = isVirtual ? getField(self, jdk::kVirtualThreadCarrier) : self;
  const std::optional<ThreadId> id = carrier ? thread.vm.threadProtocol().idOf(carrier) : std::nullopt;
  if (!id) return {};
  std::optional<Backtrace> trace;
  thread.vm.safepoints().request(&thread, *id, [&](const JavaThread& target) {
    if (isVirtual && (target.currentThread != self.ref() || virtualThreadOn(target.stack) == nullptr)) return;
    const auto walk = [&](FrameVisitor visit) {
      isVirtual ? walkStack(thread.vm, target.stack, visit)
                : walkPlatformStack(thread.vm, target.stack, visit);
    };
    trace = Backtrace::ofFrames(thread, walk, thread.vm.flags().ShowHiddenFrames, maxStackTraceDepth(thread));
  });
  return trace ? trace->toStackTraceElements(thread) : Handle();
}

// The same for several threads, whose traces are all of one moment.
std::vector<std::optional<Backtrace>> tracesOf(JavaThread& thread, const Handle& threads) {
  std::vector<std::optional<Backtrace>> traces(threads.length());
  if (traces.size() == 1) {
    traces[0] = traceOf(thread, threads.element(0));
    return traces;
  }
  Safepoints& safepoints = thread.vm.safepoints();
  safepoints.stopTheWorld(&thread, "ThreadDump", [&] {
    for (JavaThread* target : safepoints.pausedThreads()) {
      for (size_t i = 0; i < traces.size(); ++i) {
        if (target->threadObject == threads.element(i).ref())
          traces[i] = Backtrace::ofThread(thread, *target);
      }
    }
  });
  return traces;
}

Handle dumpThreads(JavaThread& thread, const Handle& threads) {
  const std::vector traces = tracesOf(thread, requireNonNull(thread, threads));
  const Handle result =
      newObjectArray(thread, arrayClassOf(thread, loadBootClass(thread, jdk::kStackTraceElement)),
                     static_cast<int32_t>(traces.size()));
  for (size_t i = 0; i < traces.size(); ++i) {
    if (const auto& trace = traces[i]) result.setElement(i, trace->toStackTraceElements(thread));
  }
  return result;
}

void stopThread(JavaThread& thread, const Handle& self, const Handle& throwable) {
  requireNonNull(thread, throwable);
  if (self.ref() == thread.threadObject) throwObject(thread, throwable);
  if (const auto id = thread.vm.threadProtocol().idOf(self)) return demandStop(thread, *id, throwable);
  // If it is started later, it ends at once.
  setField(self, jdk::kThreadStillborn, true);
}

void suspendThread(JavaThread& thread, const Handle& self) {
  if (const auto id = thread.vm.threadProtocol().idOf(self)) demandSuspension(thread, *id);
}

void resumeThread(JavaThread& thread, const Handle& self) {
  if (const auto id = thread.vm.threadProtocol().idOf(self)) endSuspension(thread, *id);
}

}  // namespace

DEMI_NATIVES(Thread, "java/lang/Thread") = {
    {"registerNatives", "()V", kDoNothing},
    {"currentThread", "()Ljava/lang/Thread;", kNative<currentThread>},
    {"currentCarrierThread", "()Ljava/lang/Thread;", kNative<currentCarrier>, jdk::kSince21},
    {"setCurrentThread", "(Ljava/lang/Thread;)V", kNative<setCurrentThread>, jdk::kSince21},
    {"scopedValueCache", "()[Ljava/lang/Object;", kNative<scopedValueCache>, jdk::kSince21},
    {"setScopedValueCache", "([Ljava/lang/Object;)V", kNative<setScopedValueCache>, jdk::kSince21},
    {"ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", kDoNothing, jdk::kSince21},
    {"getNextThreadIdOffset", "()J", kNative<nextThreadIdAddress>, jdk::kSince21},
    {"getStackTrace0", "()Ljava/lang/Object;", kNative<stackTraceOf>, jdk::kSince21},
    {"yield", "()V", kNative<yieldProcessor>, jdk::k17},
    {"yield0", "()V", kNative<yieldProcessor>, jdk::kSince21},
    {"sleep", "(J)V", kNative<sleepFor<deadlineAfterMillis>>, jdk::k17},
    {"sleep0", "(J)V", kNative<sleepFor<deadlineAfter>>, jdk::k21},
    {"sleepNanos0", "(J)V", kNative<sleepFor<deadlineAfter>>, jdk::k25},
    {"start0", "()V", kNative<startThread>},
    {"isAlive", "()Z", kNative<isThreadAlive>, jdk::k17 | jdk::kOptional},
    {"interrupt0", "()V", kNative<interruptThread>},
    {"clearInterruptEvent", "()V", kDoNothing},
    {"holdsLock", "(Ljava/lang/Object;)Z", kNative<currentThreadHoldsLock>},
    {"getThreads", "()[Ljava/lang/Thread;", kNative<getThreads>},
    {"dumpThreads", "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;", kNative<dumpThreads>},
    {"stop0", "(Ljava/lang/Object;)V", kNative<stopThread>, jdk::k17},
    {"suspend0", "()V", kNative<suspendThread>, jdk::k17},
    {"resume0", "()V", kNative<resumeThread>, jdk::k17},
    // The OS thread may be the host's, so its priority and name are left alone.
    {"setPriority0", "(I)V", kDoNothing},
    {"setNativeName", "(Ljava/lang/String;)V", kDoNothing},
};

}  // namespace demi
