// What HotSpotDiagnosticMXBean.dumpThreads asks about each thread since 25, be it a platform thread or a
// virtual one.
#include "runtime/jdk/layouts.h"
#include "runtime/natives/management/held_monitors.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/mount.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

// The ordinals of ThreadSnapshot.BlockerLockType.
enum class BlockerKind : int32_t { Park, Enter, Wait };

struct DumpedThread {
  ThreadStatus status = ThreadStatus::Terminated;
  Handle carrier;
  Handle parkBlocker;
  Handle awaited;
  Backtrace trace;
  std::vector<HeldMonitor> monitors;
};

ThreadStatus statusOfVirtualThread(const Handle& thread, ThreadStatus whileRunning) {
  using enum jdk::VirtualThreadState;
  const int32_t state = getField(thread, jdk::kVirtualThreadState) & ~jdk::kVirtualThreadSuspended;
  switch (static_cast<jdk::VirtualThreadState>(state)) {
    case New: return ThreadStatus::New;
    case Running: return whileRunning;
    case Parked:
    case ParkedOnCarrier: return ThreadStatus::Parked;
    case TimedParked:
    case TimedParkedOnCarrier: return ThreadStatus::TimedParked;
    case Blocking:
    case Blocked: return ThreadStatus::Blocked;
    case Wait: return ThreadStatus::Waiting;
    case TimedWait: return ThreadStatus::TimedWaiting;
    case Terminated: return ThreadStatus::Terminated;
    default: return ThreadStatus::Runnable;
  }
}

ThreadStatus statusOfPlatformThread(const Handle& thread) {
  return getField<ThreadStatus>(platformFieldsOf(thread), jdk::kThreadStatus);
}

Handle awaitedWhileUnmounted(JavaThread& current, const Handle& continuation) {
  const FrozenStack frozen(current, continuation);
  if (frozen.isEmpty()) return {};
  const FrozenRecord newest = frozen.newest();
  if (newest.tag->kind() != RecordTag::Kind::Locks || newest.tag->sleeper() == nullptr) return {};
  return {current, newest.references[newest.locks().awaited]};
}

// In a pause. Nothing for a platform thread that is not alive.
std::optional<ThreadFrames> examine(JavaThread& current, const Handle& thread, DumpedThread& dumped) {
  const bool isVirtual = isInstanceOf(thread, jdk::kVirtualThread);
  const Handle continuation = isVirtual ? getField(thread, jdk::kVirtualThreadContinuation) : Handle();
  for (JavaThread* target : current.vm.safepoints().pausedThreads()) {
    const Mount* carried = virtualThreadOn(target->stack);
    if (isVirtual ? carried == nullptr || carried->continuation != continuation
                  : target->threadObject != thread.ref())
      continue;
    if (isVirtual || carried == nullptr)
      dumped.awaited = Handle(current, current.vm.monitors().awaitedBy(*target));
    if (!isVirtual) {
      dumped.status = statusOfPlatformThread(thread);
      return ThreadFrames::ofPlatformThread(current, *target);
    }
    dumped.carrier = Handle(current, target->threadObject);
    dumped.status = statusOfVirtualThread(thread, statusOfPlatformThread(dumped.carrier));
    return ThreadFrames::ofMountedThread(current, *target);
  }
  if (!isVirtual) return std::nullopt;
  dumped.status = statusOfVirtualThread(thread, ThreadStatus::Runnable);
  dumped.awaited = awaitedWhileUnmounted(current, continuation);
  return ThreadFrames::ofUnmountedThread(current, continuation);
}

Handle newLocks(JavaThread& thread, std::span<const HeldMonitor> monitors) {
  Class& type = initializeBootClass(thread, jdk::kSnapshotLock);
  const Handle locks = newObjectArray(thread, type, static_cast<int32_t>(monitors.size()));
  for (size_t i = 0; i < monitors.size(); ++i) {
    const Handle lock = newInstance(thread, type);
    setField(lock, jdk::kSnapshotLockDepth, monitors[i].depth);
    setField(lock, jdk::kSnapshotLockKind, monitors[i].isElided ? 1 : 0);
    setField(lock, jdk::kSnapshotLockObject, monitors[i].object);
    locks.setElement(i, lock);
  }
  return locks;
}

// Null for a thread that has ended.
Handle createSnapshot(JavaThread& current, const Handle& thread) {
  DumpedThread dumped;
  current.vm.safepoints().stopTheWorld(&current, "ThreadDump", [&] {
    const std::optional<ThreadFrames> frames = examine(current, thread, dumped);
    if (!frames) return;
    dumped.parkBlocker = getField(thread, jdk::kThreadParkBlocker);
    const auto walk = [&](FrameVisitor visit) {
      frames->walk([&](const JavaFrame& frame) { return visit(frame); });
    };
    dumped.trace = Backtrace::ofFrames(current, walk, false);
    dumped.monitors = findHeldMonitors(current, *frames, false, SIZE_MAX, dumped.awaited);
  });
  if (dumped.status == ThreadStatus::Terminated) return {};

  const Handle snapshot = newInstance(current, initializeBootClass(current, jdk::kThreadSnapshot));
  setField(snapshot, jdk::kSnapshotName, getField(thread, jdk::kThreadName));
  setField(snapshot, jdk::kSnapshotStatus, dumped.status);
  setField(snapshot, jdk::kSnapshotCarrier, dumped.carrier);
  setField(snapshot, jdk::kSnapshotTrace,
           call(current, jdk::kFormatStackTrace, dumped.trace.toStackTraceElements(current)));
  setField(snapshot, jdk::kSnapshotLocks, newLocks(current, dumped.monitors));
  const BlockerKind onMonitor =
      dumped.status == ThreadStatus::Blocked ? BlockerKind::Enter : BlockerKind::Wait;
  setField(snapshot, jdk::kSnapshotBlockerKind, dumped.awaited ? onMonitor : BlockerKind::Park);
  setField(snapshot, jdk::kSnapshotBlocker, dumped.awaited ? dumped.awaited : dumped.parkBlocker);
  return snapshot;
}

}  // namespace

DEMI_NATIVES(ThreadSnapshot, "jdk/internal/vm/ThreadSnapshot") = {
    {"create", "(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;", kNative<createSnapshot>, jdk::k25},
};

}  // namespace demi
