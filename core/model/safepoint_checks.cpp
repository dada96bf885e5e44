#include "core/model/safepoint_checks.h"

#if DEMI_ASSERTIONS

#include <fmt/core.h>

#include <utility>

namespace demi {
namespace {

// A *period* is the time from one possible safepoint of a thread to its next. Each has a number of its own.
struct SafepointChecks {
  uint64_t period = 0;
  uint64_t periodCount = 0;
  const char* periodBegunBy = "";  // the function that was the last possible safepoint
  const char* scope = nullptr;     // the function that opened the innermost NoSafepointScope
  bool isBlocking = false;
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): it belongs to the OS thread
[[gnu::tls_model("initial-exec")]] constinit thread_local SafepointChecks safepointChecks;

// These are apart, so that the checks themselves take next to no stack.
[[noreturn, gnu::noinline]] void reportSafepointInScope(const char* function) {
  DEMI_UNREACHABLE(fmt::format("{} is a possible safepoint, and {} has a NoSafepointScope open", function,
                               safepointChecks.scope)
                       .c_str());
}

[[noreturn, gnu::noinline]] void reportWorkWhileBlocking(const char* function) {
  DEMI_UNREACHABLE(fmt::format("{} is called in a BlockingScope: do it after the scope", function).c_str());
}

[[noreturn, gnu::noinline]] void reportStaleUse() {
  DEMI_UNREACHABLE(fmt::format("a bare reference is used after a possible safepoint, the last of which was "
                               "{}: keep the object in a Handle, and ask that again",
                               safepointChecks.periodBegunBy)
                       .c_str());
}

}  // namespace

void notePossibleSafepoint(const char* function) {
  if (safepointChecks.isBlocking) reportWorkWhileBlocking(function);
  notePossibleWait(function);
}

void notePossibleWait(const char* function) {
  if (safepointChecks.scope != nullptr) reportSafepointInScope(function);
  safepointChecks.period = ++safepointChecks.periodCount;
  safepointChecks.periodBegunBy = function;
}

void noteBlocking() { safepointChecks.isBlocking = true; }

void noteResuming() { safepointChecks.isBlocking = false; }

void assertNotBlocking() {
  if (safepointChecks.isBlocking) DEMI_UNREACHABLE("a handle is used in a BlockingScope");
}

NoSafepointScope::NoSafepointScope(const char* function)
    : outer_(std::exchange(safepointChecks.scope, function)) {}

NoSafepointScope::~NoSafepointScope() { safepointChecks.scope = outer_; }

SafepointStamp::SafepointStamp() : period_(safepointChecks.period) {}

void SafepointStamp::check() const {
  if (period_ != safepointChecks.period) reportStaleUse();
}

HostCodeScope::HostCodeScope()
    : scope_(std::exchange(safepointChecks.scope, nullptr)),
      period_(safepointChecks.period),
      wasBlocking_(std::exchange(safepointChecks.isBlocking, false)) {}

HostCodeScope::~HostCodeScope() {
  safepointChecks.scope = scope_;
  safepointChecks.period = period_;
  safepointChecks.isBlocking = wasBlocking_;
}

}  // namespace demi

#endif
