#include "runtime/snapshot/saved_threads.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "core/model/class.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/fresh.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/instances.h"
#include "runtime/snapshot/saved_frames.h"
#include "runtime/thread_protocol/service_threads.h"
#include "runtime/thread_protocol/sleep.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/interpreter_frame.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/mount.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/memory_shortage.h"

namespace demi {
namespace {

struct Rest {
  enum class Kind : uint8_t {
    NotBegun,
    Parked,
    Asleep,
    Waiting,
    ForWork,  // in a native method that may return without any, and is then called again
  };

  Kind kind = Kind::NotBegun;
  int64_t deadline = kNoDeadline;  // by System.nanoTime
  SavedRef lock = Ref::Null;       // on which it is waiting
};

// One that was at rest earlier in this pause may have woken since. It can have done nothing about it yet.
std::optional<Rest> restOf(JavaThread& saver, JavaThread& thread, bool wasAtRest) {
  using enum ThreadStatus;
  const Handle object(saver, thread.threadObject);
  // One that is not dormant is about to run, and may have a cleaner's work to do.
  if (!thread.hasBegun && !thread.resumption && thread.stack.topFrame == nullptr)
    return wasAtRest || thread.vm.threads().isDormant(thread) ? std::optional(Rest{}) : std::nullopt;
  const Handle fields = platformFieldsOf(object);
  const auto restFor = [&](Rest::Kind kind, const Parker& parker) -> std::optional<Rest> {
    if (!wasAtRest && !parker.isAwaited()) return std::nullopt;
    const int64_t deadline = parker.deadline();
    return Rest{
        .kind = kind,
        .deadline = deadline > kNoDeadline - thread.clockOffset ? kNoDeadline : deadline + thread.clockOffset,
        .lock = kind == Rest::Kind::Waiting ? SavedRef(thread.vm.monitors().awaitedBy(thread)) : Ref::Null};
  };
  switch (getField<ThreadStatus>(fields, jdk::kThreadStatus)) {
    case Parked:
    case TimedParked: return restFor(Rest::Kind::Parked, thread.permit);
    case Sleeping: return restFor(Rest::Kind::Asleep, thread.event);
    case Waiting:
    case TimedWaiting: return restFor(Rest::Kind::Waiting, thread.event);
    default: break;
  }
  bool awaitsWork = false;
  walkStack(thread.vm, thread.stack, [&](const JavaFrame& newest) {
    awaitsWork = jdk::kAwaitPendingReferences.matches(*newest.method) ||
                 jdk::kTakeWokenVirtualThreads.matches(*newest.method);
    return false;
  });
  return awaitsWork ? restFor(Rest::Kind::ForWork, thread.event) : std::nullopt;
}

std::string nameOfThread(JavaThread& saver, const JavaThread& thread) {
  const Handle name = thread.threadObject != Ref::Null
                          ? getField(Handle(saver, thread.threadObject), jdk::kThreadName)
                          : Handle();
  return name ? fmt::format("the thread \"{}\"", toUtf8(saver, name)) : "a thread";
}

// A thread whose frames are dropped would stay in such a queue, and take the wake-up of the next one. A
// Future wakes all.
Handle queueOf(JavaThread& saver, const JavaThread& thread) {
  const Handle blocker = getField(Handle(saver, thread.threadObject), jdk::kThreadParkBlocker);
  return isInstanceOf(blocker, jdk::kFuture) ? Handle() : blocker;
}

// The call of Thread.run is the one frame of C++ that a thread can do without.
bool hasOnlyJavaFrames(const JavaThread& thread) {
  return thread.stack.pins <= 1 && thread.stack.mount == nullptr && thread.stack.checkedLocks.empty();
}

// The native method in which it waits is left out. The frames will be pushed before any object has moved.
void saveFrames(JavaThread& saver, const JavaThread& thread, SnapshotWriter& out) {
  SavedFrames frames;
  walkSegments(
      thread.stack,
      [&](InterpreterFrame& frame) {
        if (frame.pc == nullptr) return true;
        std::vector slots(frame.locals, frame.locals + frame.body->localCount);
        slots.insert(slots.end(), frame.operands(), frame.sp);
        frames.add(*frame.method, frame.bci(), std::move(slots));
        return true;
      },
      [&](const CompiledExit& exit) {
        for (CompiledFrame frame(thread, exit); frame; frame.moveToCaller()) {
          if (frame.mayRedirect()) frames.add(saver, frame, [](Location /*place*/) { return false; });
        }
        return true;
      });
  frames.save(out);
}

void releaseSavedLocks(JavaThread& saver, JavaThread& thread, const SnapshotWriter& out) {
  for (const LockStack::Entry& entry : thread.stack.heldLocks()) {
    if (thread.vm.monitors().awaitedBy(thread) == entry.object) continue;
    *static_cast<uint32_t*>(copyOfField(out, Handle(saver, entry.object), Object::kClassWordOffset)) &=
        ~Object::kLockMask;
  }
}

class SavedWait final : public Resumption {
 public:
  // `current` is the thread that restores the snapshot.
  SavedWait(JavaThread& current, JavaThread& thread, const Rest& rest, SnapshotReader& in)
      : kind_(rest.kind),
        deadline_(rest.deadline == kNoDeadline ? kNoDeadline : rest.deadline - thread.clockOffset),
        lock_(thread, rest.lock),
        frames_(thread, in) {
    if (!frames_.tryToPush(thread))
      throw SnapshotError(
          fmt::format("the frames of {} do not fit in its stack", nameOfThread(current, thread)));
    // It must hear of a notification that comes before it has run.
    if (kind_ == Rest::Kind::Waiting) waiter_ = &thread.vm.monitors().resumeWaiting(thread, rest.lock);
  }

  void run(JavaThread& thread) noexcept override {
    const PinScope pin(thread.stack);
    if (!frames_.tryToMakeObjects(thread)) terminateForLackOfMemory(thread);
    if (thread.pendingException == Ref::Null && completes(thread, [&] { finishWait(thread); }))
      finishCall(*thread.stack.topFrame, Slot{});
    lock_ = {};
    resumeInterpreter(thread);
  }

 private:
  void finishWait(JavaThread& thread) const {
    // It has the status that it was saved with, or the one that a notification has given it.
    struct StatusReset : demi::Pinned {
      explicit StatusReset(JavaThread& owner) : thread(owner) {}
      ~StatusReset() { thread.endStall(); }
      JavaThread& thread;
    } const reset(thread);
    thread.poll();
    if (kind_ == Rest::Kind::Asleep) sleepUntil(thread, deadline_);
    if (kind_ == Rest::Kind::Waiting)
      waitWithoutLock(thread, lock_,
                      [&] { return thread.vm.monitors().finishWaiting(thread, *waiter_, deadline_); });
    if (kind_ == Rest::Kind::Parked) {
      const BlockingScope blocking(thread);
      thread.permit.park(deadline_);
    }
    thread.poll();
  }

  Rest::Kind kind_;
  int64_t deadline_;
  Handle lock_;
  SavedFrames frames_;
  Sleeper* waiter_ = nullptr;
};

}  // namespace

void requireDispensable(JavaThread& saver) {
  if (saver.vm.threads().isOfHost(saver)) return;
  bool runsTasks = saver.stack.mount != nullptr;
  walkStack(saver.vm, saver.stack, [&](const JavaFrame& frame) {
    runsTasks |= jdk::runsTasks(*frame.method->holder);
    return !runsTasks;
  });
  if (runsTasks) {
    throw SnapshotError(fmt::format("System.exit was called by {}, which its pool or timer would miss",
                                    nameOfThread(saver, saver)));
  }
}

std::optional<std::string> findRestlessThread(JavaThread& saver, bool isExiting) {
  for (JavaThread* thread : saver.vm.safepoints().pausedThreads()) {
    const bool isOfHost = saver.vm.threads().isOfHost(*thread);
    // The thread that waits to shut the VM down has no Thread object.
    const bool isClosing = isExiting && thread->threadObject == Ref::Null && !thread->stack.hasFrames();
    if (thread == &saver || (isOfHost && (!thread->isInUse() || isClosing))) continue;
    const bool isRunning = thread->threadObject == Ref::Null || thread->ownWork != nullptr ||
                           (isOfHost && !isExiting) || !restOf(saver, *thread, false);
    if (isRunning) return nameOfThread(saver, *thread) + " is running";
    if (const Handle blocker = isOfHost ? queueOf(saver, *thread) : Handle())
      return fmt::format("{} waits in the queue of a {}", nameOfThread(saver, *thread),
                         blocker.type().javaName());
    if (!isOfHost && !hasOnlyJavaFrames(*thread))
      return nameOfThread(saver, *thread) +
             " waits inside a class initializer, a native method or a virtual thread";
  }
  return std::nullopt;
}

void saveThreads(JavaThread& saver, SnapshotWriter& out) {
  ThreadRegistry& registry = saver.vm.threads();
  std::vector<std::pair<JavaThread*, Rest>> saved;
  std::vector<SavedRef> ended;
  JavaThread* main = registry.isOfHost(saver) ? &saver : nullptr;
  for (JavaThread* thread : saver.vm.safepoints().pausedThreads()) {
    if (thread->threadObject == Ref::Null) continue;
    const Handle object(saver, thread->threadObject);
    setSavedField(out, object, jdk::kThreadEetop, int64_t{0});
    if (thread != &saver && !registry.isOfHost(*thread)) {
      // The collection may have started a dormant one.
      const std::optional rest = restOf(saver, *thread, true);
      if (!rest) throw RestlessThread{nameOfThread(saver, *thread) + " is running"};
      saved.emplace_back(thread, *rest);
      continue;
    }
    if (main == nullptr && thread != &saver) main = thread;
    if (thread != main) ended.push_back(thread->threadObject);
    releaseSavedLocks(saver, *thread, out);
    const ThreadStatus status = thread == main ? ThreadStatus::Runnable : ThreadStatus::Terminated;
    setSavedField(out, platformFieldsOf(object), jdk::kThreadStatus, std::to_underlying(status));
  }

  out.put(monotonicNanos() + saver.clockOffset);
  out.put(main != nullptr ? main->threadObject : Ref::Null);
  out.put((main != nullptr ? *main : saver).identityHashSeed());
  out.put(saved.size());
  for (auto& [thread, rest] : saved) {
    // Thread.join waits on the Thread object, and looks again when the wait is over.
    if (std::ranges::count(ended, rest.lock) != 0) rest.deadline = 0;
    out.put(thread->threadObject);
    out.put(thread->identityHashSeed());
    out.put(thread->isCounted);
    out.put(thread->permit.hasPermit());
    out.put(thread->scopedValueCache);
    out.putArray(thread->stack.heldLocks());
    out.put(rest);
    if (rest.kind != Rest::Kind::NotBegun) saveFrames(saver, *thread, out);
  }
  registry.save(out);
}

RestoredThreads::RestoredThreads(JavaThread& main, SnapshotReader& in) : main_(main) {
  ThreadRegistry& registry = main.vm.threads();
  main.clockOffset = registry.clockOffset = std::max<int64_t>(0, in.take<int64_t>() - monotonicNanos());
  if (const Handle object(main, in.take<SavedRef>()); object)
    main.vm.threadProtocol().adoptSaved(main, object);
  in.take(main.identityHashSeed());
  for (auto left = in.take<size_t>(); left > 0; --left) restoreThread(in);
  registry.restore(in);
}

void RestoredThreads::restoreThread(SnapshotReader& in) {
  Vm& vm = main_.vm;
  const Handle object(main_, in.take<SavedRef>());
  const Handle fields = platformFieldsOf(object);
  const bool isService = ServiceThreads::includes(object);
  JavaThread& thread = *vm.threads().start(
      JavaThread::withStackOf(vm, getField(fields, jdk::kThreadStackSize)),
      {.isDaemon = getField(fields, jdk::kThreadDaemon), .isDormant = isService, .isHeld = !isService});
  in.take(thread.identityHashSeed());
  in.take(thread.isCounted);
  if (in.take<bool>()) thread.permit.unpark();
  in.take(thread.scopedValueCache);
  vm.threadProtocol().adoptSaved(thread, object);
  const std::span locks = in.takeArray<LockStack::Entry>();
  if (!locks.empty()) thread.stack.growLockStack(locks.size());
  thread.stack.locks.next = std::ranges::copy(locks, thread.stack.locks.next).out;
  if (const auto rest = in.take<Rest>(); rest.kind != Rest::Kind::NotBegun)
    thread.resumption = std::make_unique<SavedWait>(main_, thread, rest, in);
  if (!isService) held_.push_back(&thread);
}

void RestoredThreads::release() const {
  const auto counted =
      std::ranges::count_if(held_, [](const JavaThread* thread) { return thread->isCounted; });
  if (counted > main_.vm.flags().MaxJavaThreads)
    throw SnapshotError(fmt::format("its {} threads are more than this VM's limit", counted));
  for (const JavaThread* thread : held_) {
    if (!main_.vm.threads().wake(*thread)) throw SnapshotError("the system refuses to start its threads");
  }
}

}  // namespace demi
