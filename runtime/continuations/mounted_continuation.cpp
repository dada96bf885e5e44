#include "runtime/continuations/mounted_continuation.h"

#include <algorithm>

#include "runtime/continuations/thawing.h"
#include "runtime/jdk/layouts.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/executor.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/monitors.h"
#include "runtime/tiering/memory_shortage.h"

namespace demi {
namespace {

using jdk::VirtualThreadState;

void setState(JavaThread& thread, VirtualThreadState state) {
  setField(Handle(thread, thread.currentThread), jdk::kVirtualThreadState, state);
}

// What is left of Object.wait once the lock has been taken again. A notification must not be lost to an
// interrupt, which can wait.
void finishWait(JavaThread& thread) {
  const Handle current(thread, thread.currentThread);
  const bool isNotified = getField(current, jdk::kVirtualThreadIsNotified);
  setField(current, jdk::kVirtualThreadIsNotified, false);
  if (!isNotified && thread.isInterrupted(true)) thread.throwError(ThreadError::Interrupted);
}

}  // namespace

MountedContinuation::MountedContinuation(JavaThread& thread, const Handle& object, bool isVirtual)
    : Mount(thread.stack, object, isVirtual),
      thread_(thread),
      carrierPins_(thread.stack.pins),
      carrierCheckedLocks_(thread.stack.checkedLocks.size()),
      outerCriticalSections_(std::exchange(thread.stack.criticalSections, 0)) {
  thread.stack.mount = this;
}

MountedContinuation::~MountedContinuation() {
  thread_.stack.mount = outer;
  thread_.stack.criticalSections = outerCriticalSections_;
}

MountedContinuation* MountedContinuation::of(const JavaThread& thread) {
  return static_cast<MountedContinuation*>(thread.stack.mount);
}

void MountedContinuation::run(bool hasStarted) {
  ExecutionStack& stack = thread_.stack;
  if (!hasStarted) {
    Method& enter = jdkMethod(thread_, jdk::kContinuationEnter);
    const std::array arguments{toSlot(continuation), toSlot(false)};
    thread_.vm.executor().call(thread_, enter, arguments.data());
  } else if (!takeLocks()) {
    return;
  }
  if (!stack.isYielding) thawAndRun(thread_, continuation);
  if (std::exchange(stack.isYielding, false)) {
    thread_.pendingException = Ref::Null;
    return;
  }
  // JNI lets a thread end while it holds locks.
  while (isVirtualThread && stack.heldLocks().size() > carrierLocks)
    tryExitMonitor(thread_, stack.heldLocks().back().object);
}

bool MountedContinuation::takeLocks() try {
  bool wasWaiting = false;
  {
    FrozenStack frozen(thread_, continuation);
    if (frozen.newestTag()->kind() != RecordTag::Kind::Locks) return true;
    const FrozenRecord record = frozen.newest();
    thread_.stack.growLockStack(record.locks().count);
    Sleeper* sleeper = record.tag->sleeper();
    if (sleeper != nullptr && !thread_.vm.monitors().tryResume(thread_, *sleeper)) {
      setState(thread_, VirtualThreadState::Blocking);
      return false;
    }
    for (size_t i = 0; i < record.references.size(); ++i)
      *thread_.stack.locks.next++ = {.object = record.references[i],
                                     .isReentry = record.locks().reentries()[i].as<uint32_t>()};
    frozen.pop(record);
    const FrozenRecord frame = frozen.newest();
    wasWaiting = frame.tag->kind() == RecordTag::Kind::Interpreted &&
                 frame.interpreted().resume == InterpretedRecord::ResumePoint::Native;
  }
  if (wasWaiting) completes(thread_, [&] { finishWait(thread_); });
  return true;
} catch (const std::bad_alloc&) {
  // Its locks could never be released.
  terminateForLackOfMemory(thread_);
  return false;
}

// Only since 25 can locks go with a continuation. One that the carrier holds too never can, nor can those
// that the interpreter has to check.
bool MountedContinuation::mayKeepLocks() const {
  ExecutionStack& stack = thread_.stack;
  const auto isCarriers = [&](const LockStack::Entry& entry) {
    return std::ranges::count(stack.heldLocks().first(carrierLocks), entry.object,
                              &LockStack::Entry::object) != 0;
  };
  return thread_.vm.jdk().isAtLeast(jdk::Version::Jdk25) &&
         stack.checkedLocks.size() == carrierCheckedLocks_ &&
         std::ranges::none_of(stack.heldLocks().subspan(carrierLocks), isCarriers);
}

PinReason MountedContinuation::pinReasonOfState() const {
  ExecutionStack& stack = thread_.stack;
  if (stack.criticalSections != 0) return PinReason::CriticalSection;
  if (stack.heldLocks().size() != carrierLocks && !mayKeepLocks()) return PinReason::Monitor;
  return stack.pins != carrierPins_ ? PinReason::Native : PinReason::None;
}

PinReason MountedContinuation::pinReason() {
  if (const PinReason reason = pinReasonOfState(); reason != PinReason::None) return reason;
  return Freezer(thread_, *this, YieldCause::Yield).prepare() ? PinReason::None : PinReason::Native;
}

PinReason MountedContinuation::yield() {
  // An error that it is owed would stay with the carrier.
  thread_.meetDemands();
  if (const PinReason reason = pinReasonOfState(); reason != PinReason::None) return reason;
  if (thread_.stack.heldLocks().size() != carrierLocks || !tryToFreezeQuickly(thread_, *this)) {
    Freezer freezer(thread_, *this, YieldCause::Yield);
    if (!freezer.prepare()) return PinReason::Native;
    freezer.commit();
  }
  beginUnwinding();
  return PinReason::None;
}

void MountedContinuation::beginUnwinding() {
  thread_.stack.isYielding = true;
  thread_.pendingException = continuation.ref();
}

bool MountedContinuation::prepareToSleep(Freezer& freezer) {
  if (!isVirtualThread || !thread_.vm.jdk().isAtLeast(jdk::Version::Jdk25) || carrierLocks != 0 ||
      thread_.hasDemands() || pinReasonOfState() != PinReason::None) {
    return false;
  }
  // In any other state, Java is in the middle of yielding itself.
  if (getField<VirtualThreadState>(Handle(thread_, thread_.currentThread), jdk::kVirtualThreadState) !=
      VirtualThreadState::Running)
    return false;
  bool isPrepared = false;
  if (!completes(thread_, [&] { isPrepared = freezer.prepare(); })) takePendingException(thread_);
  return isPrepared;
}

void MountedContinuation::unmountToEnter(const Handle& object) {
  Freezer freezer(thread_, *this, YieldCause::Enter);
  if (!prepareToSleep(freezer)) return;
  Sleeper& entrant = thread_.vm.monitors().enterUnmounted(thread_, object.ref());
  freezer.commit(&entrant, object.ref());
  setState(thread_, VirtualThreadState::Blocking);
  beginUnwinding();
  throw PendingException{};
}

bool MountedContinuation::unmountToWait(const Handle& object, int64_t millis) {
  Freezer freezer(thread_, *this, YieldCause::Wait);
  if (!prepareToSleep(freezer)) return false;
  Sleeper& waiter = thread_.vm.monitors().waitUnmounted(thread_, object.ref());
  freezer.commit(&waiter, object.ref());
  setField(Handle(thread_, thread_.currentThread), jdk::kVirtualThreadTimeout, millis);
  setState(thread_, millis == 0 ? VirtualThreadState::Waiting : VirtualThreadState::TimedWaiting);
  beginUnwinding();
  return true;
}

bool MountedContinuation::walkFrozenFrames(FrameVisitor visit) const {
  return FrozenStack(thread_, continuation).walk(visit);
}

}  // namespace demi
