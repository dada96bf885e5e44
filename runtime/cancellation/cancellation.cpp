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
  if (!state) state = std::make_unique<Cancellation>(now);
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
Grace graceOfLibrary(const Method& method, CancellationPoint point, bool hasCalledComputation) {
  const Class& type = *method.holder;
  if (type.isHidden || point == CancellationPoint::Wait) return Grace::None;
  if (point == CancellationPoint::Park)
    return jdk::onlyAwaits(type.name) || jdk::onlyComputes(type.name) ? Grace::None : Grace::Endless;
  if (jdk::onlyComputes(type.name) || jdk::onlyReads(type.name, method.name())) return Grace::Short;
  return jdk::keepsStructures(type.name) && !hasCalledComputation ? Grace::Endless : Grace::Patience;
}

// What a thread's frames say of throwing now.
struct Survey {
  Survey(JavaThread& thread, Cancellation& state, CancellationPoint point) {
    bool isNewest = true;
    walkStack(thread, [&](const JavaFrame& frame) {
      const bool isGuest = isGuests(*frame.method);
      // A class whose initializer has failed is lost for good.
      if (frame.method->name() == "<clinit>") need(isGuest ? Grace::Patience : Grace::Endless);
      isGuest ? addGuest(state, frame, isNewest) : addLibrary(*frame.method, point, isNewest);
      isNewest = false;
      return true;
    });
  }

  void need(Grace least) {
    grace = std::max(grace, least);
    needsPatience |= least == Grace::Patience;
  }

  void addGuest(Cancellation& state, const JavaFrame& frame, bool isNewest) {
    hasSeenGuest = true;
    if (isCleaningUp(state, frame)) need(Grace::Patience);
    // Compiled code may also poll on its way out, where nothing is thrown by rights.
    const Bytes code = frame.method->body().code.bytecode;
    if (isNewest && frame.bci != 0 && Instruction(code, frame.bci).info().role == BytecodeRole::Returns)
      need(Grace::Short);
  }

  void addLibrary(const Method& method, CancellationPoint point, bool isNewest) {
    const std::string_view name = method.holder->name;
    if (jdk::needsCallsToReturn(name)) need(Grace::Patience);
    if (hasSeenGuest) return;
    if (isNewest && point == CancellationPoint::Poll) need(Grace::Short);
    need(graceOfLibrary(method, point, hasSeenComputation));
    hasSeenComputation |= jdk::mayComputeForEver(name) || jdk::searches(name, method.name());
    ignoresInterrupts |= jdk::ignoresInterrupts(method.name());
  }

  Grace grace = Grace::None;
  bool needsPatience = false;
  bool ignoresInterrupts = false;
  bool hasSeenGuest = false;
  bool hasSeenComputation = false;
};

// Only the time in such places counts, so a long stay anywhere else takes none from a `finally` that follows.
void countPatience(Cancellation& state, bool isNeeded) {
  const Cancellation::Times now{.wall = monotonicNanos(),
                                .cpu = isNeeded ? clockNanos(CLOCK_THREAD_CPUTIME_ID) : 0};
  if (isNeeded && state.patientSince) {
    state.patienceUsed.wall += now.wall - state.patientSince->wall;
    state.patienceUsed.cpu += now.cpu - state.patientSince->cpu;
  }
  state.patientSince = isNeeded ? std::optional(now) : std::nullopt;
}

bool isOver(Grace grace, const Cancellation& state) {
  if (grace == Grace::None || grace == Grace::Endless) return grace == Grace::None;
  if (grace == Grace::Short) return monotonicNanos() - state.since >= kShortGraceNanos;
  const auto reaches = [&](int64_t used, int64_t whole) {
    return used >= whole / Cancellation::kWhole * state.patienceShare;
  };
  return reaches(state.patienceUsed.wall, kPatienceNanos) ||
         reaches(state.patienceUsed.cpu, kPatienceCpuNanos);
}

// If the wait has not taken it, the interrupt would close the next channel that is used.
void withdrawInterrupt(JavaThread& thread, Cancellation& state) {
  if (std::exchange(state.hasInterrupted, false)) thread.isInterrupted(true);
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
  withdrawInterrupt(thread, state);
  // Cleaning up gets all the patience, however long it has taken to get here. After one that was cut short
  // the next gets half as much, so that all together are bounded.
  if (state.error && isOver(Grace::Patience, state)) state.patienceShare /= 2;
  if (!state.error || isOver(Grace::Patience, state)) {
    state.patienceUsed = {};
    state.patientSince.reset();
  }
  if (!state.error) state.error = newErrorWithoutJava(thread, message);
  // The last handler that has caught anything has let the call go on.
  if (const ExceptionHandler* swallower = std::exchange(state.lastCatcher, nullptr))
    state.swallowers.push_back(swallower);
  // With no patience left, compiled code gets no time either: each `finally` might start as much work again.
  if (state.patienceShare == 0) thread.vm.safepoints().setAlert(thread, Alert::Due);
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
  if (state == nullptr) return;
  const bool isPollOfGuest = point == CancellationPoint::Poll && isInGuestCode(thread);
  if (!isDue && point == CancellationPoint::Poll && !isPollOfGuest) return;
  const Survey survey(thread, *state, point);
  if (isDue) countPatience(*state, survey.needsPatience);
  if (isOver(survey.grace, *state)) throwCancellation(thread, *state, "The call was cancelled");
  if (isPollOfGuest) withdrawInterrupt(thread, *state);
  // A lock or a queue leaves its line of waiters in good order if it is interrupted.
  if (point == CancellationPoint::Park && (isDue || !state->isDisturbed) && !survey.ignoresInterrupts &&
      isOver(Survey(thread, *state, CancellationPoint::Wait).grace, *state)) {
    disturb(thread, *state);
    state->hasInterrupted = true;
    thread.interrupt();
  }
  if (isDue) deoptimizeFrames(thread, [](Method& method) { return isGuests(method); });
}

bool mayCatchCancellation(JavaThread& thread, Method& method, const ExceptionHandler& handler) {
  Cancellation* state = thread.hostCall != nullptr ? thread.hostCall->cancellation.get() : nullptr;
  if (state == nullptr || !state->error || onlyPassesOn(method.body().code, handler)) return true;
  if (std::ranges::count(state->swallowers, &handler) != 0) return false;
  state->lastCatcher = isGuests(method) ? &handler : nullptr;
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
  const bool isDue = end != kNoDeadline && end <= monotonicNanos();
  if (isDue || thread.isAlerted()) thread.vm.safepoints().setAlert(thread, isDue ? Alert::Due : Alert::None);
  setAlarm(thread, isDue ? kNoDeadline : end);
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
