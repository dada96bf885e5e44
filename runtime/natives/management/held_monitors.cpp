// The lock stack does not say which frame took a lock, so that locking stays cheap. But the bytecode says
// which locals hold the objects that a method has locked, and the frame has their values. An object counts
// only if it is on the lock stack too, which leaves out the one that the newest frame is waiting for.
#include "runtime/natives/management/held_monitors.h"

#include <map>
#include <ranges>
#include <unordered_map>

#include "core/classfile/lock_balance.h"
#include "core/model/class.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/interpreter_frame.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {
namespace {

class MonitorSearch : Pinned {
 public:
  MonitorSearch(JavaThread& current, ExecutionStack& stack, size_t maxDepth, const Handle& awaited)
      : current_(current), stack_(stack), maxDepth_(maxDepth), awaited_(awaited) {}

  std::vector<HeldMonitor> run() {
    for (const LockStack::Entry& entry : stack_.heldLocks()) timesFound_[entry.object] = 0;
    walkSegments(
        stack_, [this](InterpreterFrame& frame) { return visitInterpreted(frame); },
        [this](const CompiledExit& exit) {
          for (CompiledFrame frame(current_, exit); frame; frame.moveToCaller()) {
            if (!visitCompiled(frame)) return false;
          }
          return true;
        });
    depth_ = HeldMonitor::kNoFrame;
    for (const LockStack::Entry& entry : stack_.heldLocks() | std::views::reverse) {
      if (timesFound_[entry.object] == 0) addIfHeld(entry.object);
    }
    return std::move(found_);
  }

 private:
  // False if the walk is over. It counts frames as Backtrace::ofThread does.
  bool beginFrame(const Method& method) {
    if (!method.access.isAbstract()) ++depth_;
    return std::cmp_less(depth_, maxDepth_) && !current_.isTerminating();
  }

  bool visitInterpreted(InterpreterFrame& frame) {
    if (!beginFrame(*frame.method)) return false;
    if (frame.pc == nullptr) {
      addLockOfNative(*frame.method);
    } else if (frame.body->hasUnbalancedLocks) {
      const auto place = static_cast<uint32_t>(frame.operands() - stack_.interpreterBase);
      const auto locks = std::ranges::equal_range(stack_.checkedLocks, place, {}, &CheckedLock::frame);
      for (const CheckedLock& lock : locks | std::views::reverse) addIfHeld(lock.object);
    } else {
      for (const uint32_t local : lockedLocals(*frame.method, frame.bci()))
        addIfHeld(frame.locals[local].as<BareRef>());
    }
    return true;
  }

  bool visitCompiled(const CompiledFrame& frame) {
    size_t inlining = 0;  // how many scopes lie within this one
    return frame.walkScopes([&](const JavaFrame& scope) {
      if (!beginFrame(*scope.method)) return false;
      if (frame.code().level() == CompLevel::None || !scope.method->hasBytecode()) {
        addLockOfNative(*scope.method);
      } else {
        for (const uint32_t local : lockedLocals(*scope.method, scope.bci))
          addCompiledLocal(frame, inlining, local);
      }
      ++inlining;
      return true;
    });
  }

  void addCompiledLocal(const CompiledFrame& frame, size_t inlining, uint32_t local) {
    const DebugInfo info = frame.code().debugInfo();
    const std::vector scopes = info.values(frame.site());
    const std::vector<Location>& locals = scopes[scopes.size() - 1 - inlining].locals;
    if (local >= locals.size()) return;
    if (locals[local].kind != Location::Kind::Object)
      return addIfHeld(frame.valueAt(locals[local]).as<BareRef>());
    const Class& type = *info.objects(frame.site())[static_cast<size_t>(locals[local].value)].type;
    found_.push_back({.object = mirrorOf(current_, type), .isElided = true, .depth = depth_});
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
    for (const LockStack::Entry& entry : stack_.heldLocks() | std::views::reverse) {
      if (++timesPassed[entry.object] > timesFound_[entry.object] && fits(Handle(current_, entry.object)))
        return addIfHeld(entry.object);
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
  ExecutionStack& stack_;
  const size_t maxDepth_;
  const Handle& awaited_;
  int32_t depth_ = HeldMonitor::kNoFrame;
  std::unordered_map<Ref, size_t> timesFound_;  // for each object on the lock stack
  std::map<std::pair<const Method*, uint32_t>, std::vector<uint32_t>> lockedLocals_;
  std::vector<HeldMonitor> found_;
};

}  // namespace

std::vector<HeldMonitor> findHeldMonitors(JavaThread& current, JavaThread& target, size_t maxDepth,
                                          const Handle& awaited) {
  return MonitorSearch(current, target.stack, maxDepth, awaited).run();
}

}  // namespace demi
