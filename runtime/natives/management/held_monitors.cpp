// The lock stack does not say which frame took a lock, so that locking stays cheap. But the bytecode says
// which locals hold the objects that a method has locked, and the frame has their values. An object counts
// only if it is on the lock stack too, which leaves out the one that the newest frame is waiting for.
#include "runtime/natives/management/held_monitors.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "core/classfile/lock_balance.h"
#include "core/model/class.h"
#include "runtime/jdk/traits.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/interpreter_frame.h"
#include "runtime/threads/mount.h"

namespace demi {
namespace {

class MonitorSearch : Pinned {
 public:
  MonitorSearch(JavaThread& current, const ThreadFrames& frames, const Handle& awaited)
      : current_(current), frames_(frames), awaited_(awaited) {}

  std::vector<HeldMonitor> run(bool countsHiddenFrames, size_t maxDepth) {
    for (const Ref object : frames_.locks) timesFound_[object] = 0;
    frames_.walk([&](const FrameWithLocals& frame) {
      // This counts frames as Backtrace does.
      if (frame.method->access.isAbstract() || (!countsHiddenFrames && isHiddenFrame(*frame.method)))
        return true;
      if (std::cmp_greater_equal(++depth_, maxDepth) || current_.isTerminating()) return false;
      addLocksOf(frame);
      return true;
    });
    depth_ = HeldMonitor::kNoFrame;
    for (const Ref object : frames_.locks | std::views::reverse) {
      if (timesFound_[object] == 0) addIfHeld(object);
    }
    return std::move(found_);
  }

 private:
  void addLocksOf(const FrameWithLocals& frame) {
    if (frame.isNative) return addLockOfNative(*frame.method);
    if (frame.method->body().hasUnbalancedLocks) {
      // Such a frame is never compiled, and holds no lock if it is frozen.
      if (frame.interpreted != nullptr) addCheckedLocks(*frame.interpreted);
      return;
    }
    for (const uint32_t index : lockedLocals(*frame.method, frame.bci)) {
      const LocalReference local = frame.local(index);
      if (local.eliminated == nullptr) {
        addIfHeld(local.object);
      } else {
        found_.push_back(
            {.object = mirrorOf(current_, *local.eliminated), .isElided = true, .depth = depth_});
      }
    }
  }

  void addCheckedLocks(InterpreterFrame& frame) {
    const auto place = static_cast<uint32_t>(frame.operands() - frames_.stack->interpreterBase);
    const auto locks = std::ranges::equal_range(frames_.stack->checkedLocks, place, {}, &CheckedLock::frame);
    for (const CheckedLock& lock : locks | std::views::reverse) addIfHeld(lock.object);
  }

  // Such a frame does not keep its receiver, so this takes the newest lock that could be that and is no newer
  // frame's.
  void addLockOfNative(const Method& method) {
    if (!method.access.isSynchronized()) return;
    if (method.isStatic()) return addIfHeld(method.holder->mirror);
    const auto fits = [&](const Handle& object) {
      return object && object.type().isSubtypeOf(*method.holder);
    };
    // It may be waiting for its lock still.
    if (depth_ == 0 && fits(awaited_)) return;
    std::unordered_map<Ref, size_t> timesPassed;
    for (const Ref object : frames_.locks | std::views::reverse) {
      if (++timesPassed[object] > timesFound_[object] && fits(Handle(current_, object)))
        return addIfHeld(object);
    }
  }

  const std::vector<uint32_t>& lockedLocals(Method& method, uint32_t bci) {
    const auto [entry, isNew] = lockedLocals_.try_emplace({&method, bci});
    if (isNew) {
      const MethodBody& body = method.body();
      entry->second = lockedLocalsAt(body.code, method.holder->pool, bci);
      if (method.access.isSynchronized()) entry->second.push_back(body.localCount - 1);
    }
    return entry->second;
  }

  void addIfHeld(BareRef object) {
    const auto entry = timesFound_.find(object);
    if (entry == timesFound_.end()) return;
    ++entry->second;
    if (object != awaited_.ref()) found_.push_back({.object = Handle(current_, object), .depth = depth_});
  }

  NoSafepointScope noSafepoint_;
  JavaThread& current_;
  const ThreadFrames& frames_;
  const Handle& awaited_;
  int32_t depth_ = HeldMonitor::kNoFrame;
  std::unordered_map<Ref, size_t> timesFound_;  // for each object on the lock stack
  std::map<std::pair<const Method*, uint32_t>, std::vector<uint32_t>> lockedLocals_;
  std::vector<HeldMonitor> found_;
};

}  // namespace

ThreadFrames::ThreadFrames(JavaThread& current, ExecutionStack& on, const StackTop& newest,
                           const Mount* mount, std::span<const LockStack::Entry> held)
    : stack(&on), current_(current), newest_(newest), mount_(mount) {
  for (const LockStack::Entry& entry : held) locks.emplace_back(entry.object);
}

ThreadFrames ThreadFrames::ofPlatformThread(JavaThread& current, JavaThread& target) {
  ExecutionStack& stack = target.stack;
  const Mount* carried = virtualThreadOn(stack);
  if (carried == nullptr) return {current, stack, stack.top(), stack.mount, stack.heldLocks()};
  return {current, stack, carried->carrierTop, carried->outer,
          stack.heldLocks().first(carried->carrierLocks)};
}

ThreadFrames ThreadFrames::ofMountedThread(JavaThread& current, JavaThread& carrier) {
  ExecutionStack& stack = carrier.stack;
  return {current, stack, stack.top(), stack.mount,
          stack.heldLocks().subspan(virtualThreadOn(stack)->carrierLocks)};
}

ThreadFrames ThreadFrames::ofUnmountedThread(JavaThread& current, const Handle& continuation) {
  ThreadFrames frames(current, continuation);
  const FrozenStack frozen(current, continuation);
  if (!frozen.isEmpty() && frozen.newest().tag->kind() == RecordTag::Kind::Locks) {
    const std::span held = frozen.newest().references;
    frames.locks.assign(held.begin(), held.end());
  }
  return frames;
}

void ThreadFrames::walk(LocalsVisitor visit) const {
  if (stack != nullptr) return walkWithLocals(current_, newest_, mount_, visit);
  walkWithLocals(FrozenStack(current_, continuation_), visit);
}

std::vector<HeldMonitor> findHeldMonitors(JavaThread& current, const ThreadFrames& frames,
                                          bool countsHiddenFrames, size_t maxDepth, const Handle& awaited) {
  return MonitorSearch(current, frames, awaited).run(countsHiddenFrames, maxDepth);
}

}  // namespace demi
