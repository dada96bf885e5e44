#include "runtime/tiering/policy.h"

#include <algorithm>
#include <cmath>

#include "compiler/compiler.h"
#include "core/base/flags.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"
#include "runtime/tiering/compile_commands.h"
#include "runtime/tiering/compile_queue.h"
#include "runtime/tiering/installed_code.h"
#include "runtime/tiering/saved_code.h"

namespace demi {
namespace {

using enum CompLevel;

// A long queue raises the thresholds: they are multiplied by 1 + its length / this figure.
constexpr size_t kQuickLoadFeedback = 5;
constexpr size_t kOptimizingLoadFeedback = 3;
// All of a method's loops share one counter. When one loop has compiled code and another is found running,
// this many back edges may pass in the hope of meeting the first, before the other is compiled too.
constexpr uint16_t kOsrPatience = 200;
// The most calls and loop iterations that a method carries over from the boot.
constexpr uint32_t kCallsKeptFromBoot = 32;
constexpr uint32_t kBackEdgesKeptFromBoot = 256;

CompLevel highestLevelFor(const Flags& flags) {
  if (!flags.UseCompiler || flags.CompileThresholdScaling == 0) return None;
  return flags.TieredCompilation || flags.TieredStopAtLevel == 0
             ? static_cast<CompLevel>(flags.TieredStopAtLevel)
             : FullOptimization;
}

// Asks to hear from the counter a few times on its way to the threshold, so that this is not overshot by
// much.
void scheduleNotification(EventCounter& counter, double threshold) {
  const auto step = static_cast<uint32_t>(std::clamp(threshold / 4, 1.0, 4096.0));
  counter.notifyAt.set((counter.count.get() / step + 1) * step);
}

void restartCount(EventCounter& counter, uint32_t notifyAt) {
  counter.count.set(1);
  counter.notifyAt.set(notifyAt);
}

void notifyAtOnce(EventCounter& counter) { counter.notifyAt.set(0); }

CompLevel levelOfCode(const NMethod* code) { return code != nullptr ? code->level() : None; }

// Level 1 is where a method ends up, so it ranks with level 4.
int rankOf(CompLevel level) { return std::to_underlying(level == Simple ? FullOptimization : level); }

}  // namespace

CompilePolicy::CompilePolicy(const Vm& vm, JitMutex& mutex, const CompileCommands& commands,
                             InstalledCode& installed, SavedCode& saved, CompileQueues& queues)
    : vm_(vm),
      flags_(vm.flags()),
      mutex_(mutex),
      commands_(commands),
      installed_(installed),
      saved_(saved),
      queues_(queues),
      highestLevel_(highestLevelFor(flags_)),
      warm_(Thresholds::warm(flags_)),
      hot_(Thresholds::hot(flags_)) {}

void CompilePolicy::onInvocations(JavaThread& thread, Method& method, CompLevel running) {
  notePossibleSafepoint();
  MethodBody& body = method.body();
  if (!mayCompile(method)) return body.invocations.notifyAt.set(UINT32_MAX);
  if (isTooEarly()) return restartCount(body.invocations, kCallsKeptFromBoot);
  scheduleNotification(body.invocations, (running == None ? warm_ : hot_).invocations);
  if (!isWorthConsidering(body)) return;
  {
    const JitLock lock(mutex_);
    if (!considerMethod(lock, method)) return;
  }
  awaitIfBatch(thread, method);
}

NMethod* CompilePolicy::onBackEdges(JavaThread& thread, Method& method, uint32_t bci, CompLevel running) {
  notePossibleSafepoint();
  MethodBody& body = method.body();
  if (!mayCompile(method)) {
    body.backEdges.notifyAt.set(UINT32_MAX);
    return nullptr;
  }
  if (isTooEarly()) {
    restartCount(body.backEdges, kBackEdgesKeptFromBoot);
    return nullptr;
  }
  const Thresholds& next = running == None ? warm_ : hot_;
  scheduleNotification(body.backEdges, std::min(next.events, next.backEdges));
  if (!isWorthConsidering(body)) return nullptr;

  bool isQueued = false;
  {
    const JitLock lock(mutex_);
    isQueued = considerMethod(lock, method) || considerLoop(lock, method, bci, running);
  }
  if (isQueued) awaitIfBatch(thread, method);

  const JitLock lock(mutex_);
  NMethod* code = installed_.osrCodeAt(lock, method, bci);
  if (rankOf(levelOfCode(code)) <= rankOf(running)) return nullptr;
  TieringState::of(lock, method).osrMisses = 0;
  // A compiled frame cannot jump to the new code. It is deoptimized, and the interpreter is to enter the code
  // at its very next back edge.
  if (running != None) notifyAtOnce(body.backEdges);
  installed_.noteUse(*code);
  return code;
}

bool CompilePolicy::mayCompile(const Method& method) const {
  return isEnabled() && commands_.mayCompile(method);
}

// The boot is over before the compiler could repay the cost of starting it, and says little of what the
// program will do.
bool CompilePolicy::isTooEarly() const { return !vm_.isBooted() && flags_.BackgroundCompilation; }

// Most methods never get warm, and cost neither the lock nor a TieringState.
bool CompilePolicy::isWorthConsidering(const MethodBody& body) const {
  const EventCounts counts = EventCounts::of(body);
  return body.tiering.get() != nullptr || warm_.areReached(counts, false, 1) ||
         warm_.areReached(counts, true, 1);
}

bool CompilePolicy::considerMethod(const JitLock& lock, Method& method) {
  saved_.install(lock, method);
  const TieringState& state = TieringState::of(lock, method);
  const NMethod* code = method.compiled.get();
  if (state.isQueued) return false;
  if (method.hasBytecode()) {
    // The VM runs it in its own way, so its bytecode is not what counts.
    if (method.body().nativeFunction.get() != nullptr) return false;
    const std::optional level = nextLevel(lock, method, false, levelOfCode(code));
    return level && queues_.add(lock, {.method = &method, .level = *level});
  }
  const bool wantsWrapper = method.access.isNative() && code == nullptr && !state.methodRefusals.quick &&
                            warm_.areReached(EventCounts::of(method.body()) - state.warmingSince, false,
                                             scaleFor(lock, state, None));
  return wantsWrapper && queues_.add(lock, {.method = &method, .level = None});
}

bool CompilePolicy::considerLoop(const JitLock& lock, Method& method, uint32_t bci, CompLevel running) {
  TieringState& state = TieringState::of(lock, method);
  if (!flags_.UseOnStackReplacement || state.isQueued) return false;
  if (rankOf(levelOfCode(installed_.osrCodeAt(lock, method, bci))) > rankOf(running)) return false;
  const std::optional level = nextLevel(lock, method, true, running);
  if (!level) return false;
  // All of a method's loops share one counter, so this may well be a neighbour of the loop that has code.
  if (installed_.hasOsrCode(lock, method, level) && ++state.osrMisses < kOsrPatience) {
    notifyAtOnce(method.body().backEdges);
    return false;
  }
  state.osrMisses = 0;
  return queues_.add(lock, {.method = &method, .osrBci = static_cast<int32_t>(bci), .level = *level});
}

std::optional<CompLevel> CompilePolicy::nextLevel(const JitLock& lock, Method& method, bool isOsr,
                                                  CompLevel current) const {
  TieringState& state = TieringState::of(lock, method);
  const TieringState::Refusals refused = state.refusalsFor(isOsr);
  const EventCounts counts = EventCounts::of(method.body());
  if (current == None &&
      !warm_.areReached(counts - state.warmingSince, isOsr, scaleFor(lock, state, FullProfile))) {
    // A method whose loops have been compiled is warm, however seldom it is called.
    const bool isCalledAgain =
        !isOsr && counts.invocations > 1 && installed_.hasOsrCode(lock, method, std::nullopt);
    if (!isCalledAgain) return std::nullopt;
  }

  const bool isHot =
      hot_.areReached(counts - state.profilingSince, isOsr, scaleFor(lock, state, FullOptimization));
  if (state.profile == TieringState::Profile::Running && isHot) state.profile = TieringState::Profile::Mature;
  const bool canOptimize = highestLevel_ == FullOptimization && !refused.optimizing;
  const bool isReady = state.profile == TieringState::Profile::Mature || !flags_.TieredCompilation;
  // A mature profile does not yet make this loop worth code of its own.
  const bool optimizes = canOptimize && isReady && (!isOsr || isHot || current == None);

  const CompLevel level = optimizes ? FullOptimization : levelForWarm(lock, method, canOptimize, current);
  if (rankOf(level) <= rankOf(current) || (refused.quick && !optimizes)) return std::nullopt;
  return level;
}

CompLevel CompilePolicy::levelForWarm(const JitLock& lock, Method& method, bool canOptimize,
                                      CompLevel current) const {
  if (isTrivial(method)) return Simple;
  if (highestLevel_ != FullOptimization) return highestLevel_;
  if (!canOptimize) return Simple;
  const int64_t longQueue = current == None ? flags_.Tier3DelayOn : flags_.Tier3DelayOff;
  return std::cmp_greater(queues_.length(lock, FullOptimization), longQueue) ? LimitedProfile : FullProfile;
}

double CompilePolicy::scaleFor(const JitLock& lock, const TieringState& state, CompLevel level) const {
  const size_t feedback = level == FullOptimization ? kOptimizingLoadFeedback : kQuickLoadFeedback;
  return std::ldexp(1 + (static_cast<double>(queues_.length(lock, level)) / static_cast<double>(feedback)),
                    state.evictions);
}

void CompilePolicy::awaitIfBatch(JavaThread& thread, Method& method) {
  if (flags_.BackgroundCompilation) return;
  const BlockingScope blocking(thread);
  JitLock lock(mutex_);
  queues_.awaitTaskOf(lock, method);
}

}  // namespace demi
