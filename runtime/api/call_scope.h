#pragma once

#include "core/model/class.h"
#include "core/model/class_group.h"
#include "core/model/loader.h"
#include "runtime/api/watchdog.h"
#include "runtime/cancellation/cancellation.h"
#include "runtime/objects/fields.h"

namespace demi {

// Keeps a call on its running thread's chain, where a cancellation finds it.
class CallScope : Pinned {
 public:
  [[gnu::always_inline]] CallScope(JavaThread& thread, const void* identity)
      : thread_(thread), call_{.outer = thread.hostCall, .identity = identity, .budgetEnd = kNoDeadline} {
    thread.hostCall = &call_;
  }
  [[gnu::always_inline]] ~CallScope() {
    thread_.hostCall = call_.outer;
    const bool hasBudget = call_.budgetEnd != kNoDeadline;
    if (hasBudget) thread_.alarm.store(kNoDeadline, std::memory_order_relaxed);
    if (thread_.isAlerted() || call_.cancellation || (hasBudget && call_.outer != nullptr)) [[unlikely]]
      settleAfter(thread_, call_);
  }

  // Gives the thread's innermost call a budget. False if nothing could keep the time.
  [[nodiscard, gnu::always_inline]] static bool limitNewest(JavaThread& thread, Watchdog& watchdog,
                                                            int64_t nanos) noexcept {
    const int64_t end = thread.hostCall->budgetEnd = monotonicNanos() + nanos;
    if (end >= thread.alarm.load(std::memory_order_relaxed)) return true;
    thread.alarm = end;
    return watchdog.expect(end);
  }

 private:
  JavaThread& thread_;
  HostCall call_;
};

// While one lives, a plugin's loader is the thread's context class loader, by which libraries find their
// providers.
class ContextLoaderScope : Pinned {
 public:
  static bool isNeededFor(const Class& called) { return !called.loader->group->isPermanent; }

  ContextLoaderScope(JavaThread& thread, const Class& called)
      : object_(thread.object()), outer_(getField(object_, jdk::kThreadContextClassLoader)) {
    setField(object_, jdk::kThreadContextClassLoader, Handle(thread, *called.loader->object));
  }
  ~ContextLoaderScope() { setField(object_, jdk::kThreadContextClassLoader, outer_); }

 private:
  Handle object_;
  Handle outer_;
};

}  // namespace demi
