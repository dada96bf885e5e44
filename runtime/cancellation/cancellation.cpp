#include "runtime/cancellation/cancellation.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "core/classfile/instruction.h"
#include "core/model/class.h"
#include "runtime/cancellation/clean_up_code.h"
#include "runtime/jdk/cancelling.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/interpreter_frame.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/tiering.h"

namespace demi {
namespace {

constexpr int64_t kShortGraceNanos = 200'000;
constexpr int64_t kLongestNapNanos = 50 * kNanosPerMilli;
// A thread that is only held up by others has not used its patience, so that goes by its own clock too.
constexpr int64_t kPatienceCpuNanos = 100 * kNanosPerMilli;
constexpr int64_t kPatienceNanos = kNanosPerSecond;

// How long a place puts off the Error.
enum class Grace : uint8_t { None, Short, Patience, Endless };

int64_t threadCpuNanos() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (time.tv_sec * kNanosPerSecond) + time.tv_nsec;
}

bool isGuests(const Method& method) { return !method.holder->isPrivileged; }

int64_t earliestBudgetEnd(const HostCall* call) {
  int64_t earliest = kNoDeadline;
  for (; call != nullptr; call = call->outer) earliest = std::min(earliest, call->budgetEnd);
  return earliest;
}

void setAlarm(JavaThread& thread, int64_t time) {
  thread.alarm = time;
  // Without a keeper the thread has to look at every poll.
  if (time != kNoDeadline && !thread.alarmKeeper->expect(time))
    thread.vm.safepoints().setAlert(thread, Alert::Due);
}

// Returns nullptr if the alert was for a call that is over.
Cancellation* answerAlert(JavaThread& thread) {
  Safepoints& safepoints = thread.vm.safepoints();
  const int64_t now = monotonicNanos();
  if (const int64_t end = earliestBudgetEnd(thread.hostCall); end > now) {
    safepoints.setAlert(thread, Alert::None);
    setAlarm(thread, end);
    return nullptr;
  }
  std::unique_ptr<Cancellation>& state = thread.hostCall->cancellation;
  if (!state) state = std::make_unique<Cancellation>(now, threadCpuNanos());
  safepoints.setAlert(thread, Alert::Watching);
  setAlarm(thread, now + std::clamp((now - state->since) / 4, kShortGraceNanos, kLongestNapNanos));
  return state.get();
}

bool isCleaningUp(Cancellation& state, const JavaFrame& frame) {
  const Code& code = frame.method->body().code;
  if (code.handlers.empty()) return false;
  std::vector<bool>& isCleanUp = state.cleanUpCode[frame.method];
  if (isCleanUp.size() != code.bytecode.size()) isCleanUp = findCleanUpCode(*frame.method);
  return isCleanUp[frame.bci];
}

// For a frame that is newer than all of the guest's.
Grace graceOfLibrary(const Class& type, CancellationPoint point) {
  if (type.isHidden) return Grace::None;
  switch (point) {
    case CancellationPoint::Wait: return Grace::None;
    case CancellationPoint::Park: return jdk::onlyAwaits(type.name) ? Grace::None : Grace::Endless;
    default: break;
  }
  if (jdk::onlyComputes(type.name)) return Grace::Short;
  return jdk::keepsStructures(type.name) ? Grace::Endless : Grace::Patience;
}

Grace graceOfStack(JavaThread& thread, Cancellation& state, CancellationPoint point) {
  Grace grace = Grace::None;
  bool hasSeenGuest = false;
  bool isNewest = true;
  walkStack(thread, [&](const JavaFrame& frame) {
    const Method& method = *frame.method;
    const auto need = [&](Grace least) { grace = std::max(grace, least); };
    // A class whose initializer has failed is lost for good.
    if (method.name() == "<clinit>") need(isGuests(method) ? Grace::Patience : Grace::Endless);
    if (isGuests(method)) {
      hasSeenGuest = true;
      if (isCleaningUp(state, frame)) need(Grace::Patience);
      // Compiled code may also poll on its way out, where nothing is thrown by rights.
      const Bytes code = frame.method->body().code.bytecode;
      if (isNewest && frame.bci != 0 && Instruction(code, frame.bci).info().role == BytecodeRole::Returns)
        need(Grace::Short);
    } else if (!hasSeenGuest) {
      need(std::max(graceOfLibrary(*method.holder, point),
                    isNewest && point == CancellationPoint::Poll ? Grace::Short : Grace::None));
    }
    if (!isGuests(method) && jdk::needsCallsToReturn(method.holder->name)) need(Grace::Patience);
    isNewest = false;
    return grace != Grace::Endless;
  });
  return grace;
}

bool isOver(Grace grace, const Cancellation& state) {
  if (grace == Grace::None || grace == Grace::Endless) return grace == Grace::None;
  const int64_t elapsed = monotonicNanos() - state.since;
  if (grace == Grace::Short) return elapsed >= kShortGraceNanos;
  return elapsed >= kPatienceNanos ||
         (elapsed >= kPatienceCpuNanos && threadCpuNanos() - state.cpuSince >= kPatienceCpuNanos);
}

// Each goes on in the interpreter once it is returned to, or thrown at.
void deoptimizeFrames(JavaThread& thread, FunctionRef<bool(Method&)> isWanted) {
  forEachCompiledFrame(thread.vm.tiering().returnAddresses(), thread.stack, [&](CompiledFrame& frame) {
    if (!frame.walkScopes([&](const JavaFrame& scope) { return !isWanted(*scope.method); })) frame.redirect();
  });
}

void disturb(JavaThread& thread, Cancellation& state) {
  if (!std::exchange(state.isDisturbed, true)) state.trace = describeStack(thread);
}

[[noreturn]] void throwCancellation(JavaThread& thread, Cancellation& state, std::string_view message) {
  disturb(thread, state);
  if (!state.error) {
    state.error = newErrorWithoutJava(thread, message);
    // Cleaning up gets all the patience, however long it has taken to get here.
    state.since = monotonicNanos();
    state.cpuSince = threadCpuNanos();
  }
  // The last handler that caught it has not passed it on.
  if (const ExceptionHandler* swallower = std::exchange(state.lastCatcher, nullptr))
    state.swallowers.push_back(swallower);
  // Only the interpreter asks whether a handler may catch it.
  deoptimizeFrames(thread, [](Method& method) { return !method.body().code.handlers.empty(); });
  throwObject(thread, state.error);
}

bool isInGuestCode(JavaThread& thread) {
  bool isGuest = false;
  walkStack(thread, [&](const JavaFrame& newest) {
    isGuest = isGuests(*newest.method);
    return false;
  });
  return isGuest;
}

// The status is the last argument of the method that has called the native one.
int32_t statusOfExit(JavaThread& thread) {
  std::optional<Slot> status;
  walkSegments(
      thread.stack,
      [&](InterpreterFrame& frame) {
        if (frame.pc != nullptr) status = frame.locals[frame.method->argumentSlots - 1];
        return !status;
      },
      [&](const CompiledExit& exit) {
        CompiledFrame frame(thread, exit);
        if (frame && !frame.mayRedirect()) frame.moveToCaller();
        if (!frame) return true;
        const std::vector values = frame.code().debugInfo().values(frame.site());
        status = frame.valueAt(values.back().locals[frame.innermostScope().method->argumentSlots - 1]);
        return false;
      });
  return status.value_or(Slot{}).as<int32_t>();
}

}  // namespace

void meetCancellation(JavaThread& thread, CancellationPoint point) {
  if (thread.isMakingError || thread.pendingException != Ref::Null || thread.stack.isYielding) return;
  const bool isDue = thread.safepoint.alert.get() == Alert::Due || thread.hostCall == nullptr ||
                     !thread.hostCall->cancellation;
  Cancellation* state = isDue ? answerAlert(thread) : thread.hostCall->cancellation.get();
  if (state == nullptr || (!isDue && point == CancellationPoint::Poll && !isInGuestCode(thread))) return;
  if (isOver(graceOfStack(thread, *state, point), *state))
    throwCancellation(thread, *state, "The call was cancelled");
  if (!isDue && point != CancellationPoint::Park) return;
  // A lock or a queue leaves its line of waiters in good order if it is interrupted.
  if (point == CancellationPoint::Park &&
      isOver(graceOfStack(thread, *state, CancellationPoint::Wait), *state) &&
      (isDue || !state->isDisturbed)) {
    disturb(thread, *state);
    thread.interrupt();
  }
  deoptimizeFrames(thread, [](Method& method) { return isGuests(method); });
}

bool mayCatchCancellation(JavaThread& thread, const Method& method, const ExceptionHandler& handler) {
  Cancellation* state = thread.hostCall != nullptr ? thread.hostCall->cancellation.get() : nullptr;
  if (state == nullptr || !state->error || state->error.ref() != thread.pendingException) return true;
  if (isGuests(method) && std::ranges::count(state->swallowers, &handler) != 0) return false;
  state->lastCatcher = &handler;
  return true;
}

void endCallForExit(JavaThread& thread) {
  size_t depth = 0;
  bool isOfProgram = false;
  walkStack(thread, [&](const JavaFrame& frame) {
    isOfProgram = jdk::kRuntimeClass.matches(*frame.method->holder);
    return !isOfProgram && ++depth < 3;
  });
  if (!isOfProgram) return;
  const int32_t status = statusOfExit(thread);
  const std::string message = fmt::format("System.exit({}) was called", status);
  if (thread.hostCall == nullptr) throwObject(thread, newErrorWithoutJava(thread, message));
  thread.hostCall->budgetEnd = HostCall::kAsked;
  Cancellation& state = *answerAlert(thread);
  if (!state.isDisturbed) state.exitStatus = status;
  throwCancellation(thread, state, message);
}

void settleAfter(JavaThread& thread, HostCall& call) noexcept {
  if (call.isDisturbed()) thread.isInterrupted(true);
  call.cancellation.reset();
  const int64_t end = earliestBudgetEnd(thread.hostCall);
  thread.vm.safepoints().setAlert(thread, end != kNoDeadline ? Alert::Due : Alert::None);
  thread.alarm = kNoDeadline;
}

bool cancelCalls(Vm& vm, const void* identity) {
  std::vector<ThreadId> callers;
  vm.threads().forEach([&](const JavaThread& thread) {
    if (thread.isInUse() && thread.takesHostCalls.get()) callers.push_back(thread.id());
  });
  bool hasFound = false;
  vm.safepoints().request(nullptr, callers, [&](JavaThread& thread) {
    for (HostCall* call = thread.hostCall; call != nullptr; call = call->outer) {
      if (identity != nullptr && call->identity != identity) continue;
      call->budgetEnd = HostCall::kAsked;
      vm.safepoints().alertAndWake(thread);
      hasFound = true;
    }
  });
  return hasFound;
}

}  // namespace demi
