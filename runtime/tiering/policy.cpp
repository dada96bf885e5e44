#include "runtime/tiering/policy.h"

#include <algorithm>
#include <cmath>

#include "compiler/compiler.h"
#include "runtime/tiering/jit.h"

namespace demi {
namespace {

using enum CompLevel;

// Each this many waiting tasks add another multiple of the thresholds, as HotSpot's load feedback does.
constexpr size_t kQuickLoadFeedback = 5;
constexpr size_t kOptimizingLoadFeedback = 3;
// How many back edges may pass in search of a loop that has code already, before another gets its own.
constexpr uint16_t kOsrPatience = 200;
// A check that fails this often was no accident, and is worth a compiled path that throws.
constexpr uint32_t kThrowsBeforeRecompiling = 8;
constexpr uint32_t kMaxDoublings = 20;
// The most calls and loop iterations that a method carries over from the boot.
constexpr uint32_t kCallsKeptFromBoot = 32;
constexpr uint32_t kBackEdgesKeptFromBoot = 256;

CompLevel highestLevelFor(const Flags& flags) {
  if (!flags.UseCompiler || flags.CompileThresholdScaling == 0) return None;
  return flags.TieredCompilation || flags.TieredStopAtLevel == 0
             ? static_cast<CompLevel>(flags.TieredStopAtLevel)
             : FullOptimization;
}

// A few times on the way to a threshold, so that none is overshot by much.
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

bool CompilePolicy::Thresholds::areReached(EventCounts counts, bool isOsr, double scale) const {
  if (isOsr) return counts.backEdges >= backEdges * scale;
  return counts.invocations >= invocations * scale || (counts.invocations >= minInvocations * scale &&
                                                       static_cast<double>(counts.total()) >= events * scale);
}

CompilePolicy::CompilePolicy(Jit& jit) : jit_(jit), highestLevel_(highestLevelFor(jit.flags)) {
  const Flags& flags = jit.flags;
  const auto scaled = [&](int64_t threshold) {
    return std::floor(static_cast<double>(threshold) * flags.CompileThresholdScaling);
  };
  hot_ = {.invocations = scaled(flags.Tier4InvocationThreshold),
          .minInvocations = scaled(flags.Tier4MinInvocationThreshold),
          .events = scaled(flags.Tier4CompileThreshold),
          .backEdges = scaled(flags.Tier4BackEdgeThreshold)};
  warm_ = {.invocations = scaled(flags.Tier3InvocationThreshold),
           .minInvocations = scaled(flags.Tier3MinInvocationThreshold),
           .events = scaled(flags.Tier3CompileThreshold),
           .backEdges = scaled(flags.Tier3BackEdgeThreshold)};
  if (!flags.TieredCompilation) warm_ = hot_;
}

void CompilePolicy::onInvocations(JavaThread& thread, Method& method, CompLevel running) {
  MethodBody& body = method.body();
  if (!mayCompile(method)) return body.invocations.notifyAt.set(UINT32_MAX);
  if (isTooEarly()) return restartCount(body.invocations, kCallsKeptFromBoot);
  scheduleNotification(body.invocations, (running == None ? warm_ : hot_).invocations);
  if (!isWorthConsidering(body)) return;
  {
    const Lock lock(jit_.mutex);
    if (!considerMethod(method)) return;
  }
  awaitIfBatch(thread, method);
}

NMethod* CompilePolicy::onBackEdges(JavaThread& thread, Method& method, uint32_t bci, CompLevel running) {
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
    const Lock lock(jit_.mutex);
    isQueued = considerMethod(method) || considerLoop(method, bci, running);
  }
  if (isQueued) awaitIfBatch(thread, method);

  const Lock lock(jit_.mutex);
  NMethod* code = jit_.installed.osrCodeAt(method, bci);
  if (rankOf(levelOfCode(code)) <= rankOf(running)) return nullptr;
  TieringState::of(method).osrMisses = 0;
  // A compiled frame gets there by way of the interpreter.
  if (running != None) notifyAtOnce(body.backEdges);
  code->noteUse(jit_.cache.epoch());
  return code;
}

bool CompilePolicy::mayCompile(const Method& method) const {
  return isEnabled() && jit_.commands.mayCompile(method);
}

// The boot is over before the compiler could repay the cost of starting it, and says little of what the
// program will do.
bool CompilePolicy::isTooEarly() const { return !jit_.vm.isBooted() && jit_.flags.BackgroundCompilation; }

// Most methods never get warm, and cost neither the lock nor a TieringState.
bool CompilePolicy::isWorthConsidering(const MethodBody& body) const {
  const EventCounts counts = EventCounts::of(body);
  return body.tiering.get() != nullptr || warm_.areReached(counts, false, 1) ||
         warm_.areReached(counts, true, 1);
}

bool CompilePolicy::considerMethod(Method& method) {
  const TieringState& state = TieringState::of(method);
  const NMethod* code = method.compiled.get();
  if (state.isQueued) return false;
  if (method.hasBytecode()) {
    // The VM runs it in its own way, so its bytecode is not what counts.
    if (method.body().nativeFunction.get() != nullptr) return false;
    const std::optional level = nextLevel(method, false, levelOfCode(code));
    return level && jit_.queueFor(*level).add({.method = &method, .level = *level});
  }
  const bool wantsWrapper =
      method.access.isNative() && code == nullptr && !state.methodRefusals.quick &&
      warm_.areReached(EventCounts::of(method.body()) - state.warmingSince, false, scaleFor(state, None));
  return wantsWrapper && jit_.quickQueue.add({.method = &method, .level = None});
}

bool CompilePolicy::considerLoop(Method& method, uint32_t bci, CompLevel running) {
  TieringState& state = TieringState::of(method);
  if (!jit_.flags.UseOnStackReplacement || state.isQueued) return false;
  if (rankOf(levelOfCode(jit_.installed.osrCodeAt(method, bci))) > rankOf(running)) return false;
  const std::optional level = nextLevel(method, true, running);
  if (!level) return false;
  // All of a method's loops share one counter, so this may well be a neighbour of the loop that has code.
  if (jit_.installed.hasOsrCode(method, level) && ++state.osrMisses < kOsrPatience) {
    notifyAtOnce(method.body().backEdges);
    return false;
  }
  state.osrMisses = 0;
  return jit_.queueFor(*level).add({.method = &method, .osrBci = static_cast<int32_t>(bci), .level = *level});
}

std::optional<CompLevel> CompilePolicy::nextLevel(Method& method, bool isOsr, CompLevel current) const {
  TieringState& state = TieringState::of(method);
  const TieringState::Refusals refused = state.refusalsFor(isOsr);
  const EventCounts counts = EventCounts::of(method.body());
  if (current == None &&
      !warm_.areReached(counts - state.warmingSince, isOsr, scaleFor(state, FullProfile))) {
    // A method whose loops have been compiled is warm, however seldom it is called.
    const bool isCalledAgain =
        !isOsr && counts.invocations > 1 && jit_.installed.hasOsrCode(method, std::nullopt);
    if (!isCalledAgain) return std::nullopt;
  }

  const bool isHot = hot_.areReached(counts - state.profilingSince, isOsr, scaleFor(state, FullOptimization));
  if (state.profile == TieringState::Profile::Running && isHot) state.profile = TieringState::Profile::Mature;
  const bool canOptimize = highestLevel_ == FullOptimization && !refused.optimizing;
  const bool isReady = state.profile == TieringState::Profile::Mature || !jit_.flags.TieredCompilation;
  // A mature profile does not yet make this loop worth code of its own.
  const bool optimizes = canOptimize && isReady && (!isOsr || isHot || current == None);

  const CompLevel level = optimizes ? FullOptimization : levelForWarm(method, canOptimize, current);
  if (rankOf(level) <= rankOf(current) || (refused.quick && !optimizes)) return std::nullopt;
  return level;
}

CompLevel CompilePolicy::levelForWarm(Method& method, bool canOptimize, CompLevel current) const {
  if (isTrivial(method)) return Simple;
  if (highestLevel_ != FullOptimization) return highestLevel_;
  if (!canOptimize) return Simple;
  const int64_t longQueue = current == None ? jit_.flags.Tier3DelayOn : jit_.flags.Tier3DelayOff;
  return std::cmp_greater(jit_.optimizingQueue.length(), longQueue) ? LimitedProfile : FullProfile;
}

double CompilePolicy::scaleFor(const TieringState& state, CompLevel level) const {
  const size_t feedback = level == FullOptimization ? kOptimizingLoadFeedback : kQuickLoadFeedback;
  return std::ldexp(1 + (static_cast<double>(jit_.queueFor(level).length()) / static_cast<double>(feedback)),
                    state.evictions);
}

void CompilePolicy::awaitIfBatch(JavaThread& thread, Method& method) {
  if (jit_.flags.BackgroundCompilation) return;
  const BlockingScope blocking(thread);
  Lock lock(jit_.mutex);
  jit_.quickQueue.awaitTaskOf(method, lock);
  jit_.optimizingQueue.awaitTaskOf(method, lock);
}

bool CompilePolicy::maySpeculate(Method& method) const {
  return TieringState::of(method).recompilations < jit_.flags.PerMethodRecompilationCutoff;
}

void CompilePolicy::onInstalled(const CompileId& id) const {
  TieringState& state = TieringState::of(*id.method);
  MethodBody& body = id.method->body();
  if (id.level == FullProfile && state.profile == TieringState::Profile::Wanted) {
    state.profile = TieringState::Profile::Running;
    state.profilingSince = EventCounts::of(body);
  }
  if (id.isOsr()) {
    notifyAtOnce(body.backEdges);
  } else {
    // Frames that are still running the old way get a while to end, before their loops are compiled too.
    body.backEdges.notifyAt.set(body.backEdges.count.get() +
                                static_cast<uint32_t>(std::min(hot_.backEdges / 4, 65536.0)));
  }
}

void CompilePolicy::onBailout(const CompileId& id) {
  TieringState::Refusals& refused = TieringState::of(*id.method).refusalsFor(id.isOsr());
  (id.level == FullOptimization ? refused.optimizing : refused.quick) = true;
}

bool CompilePolicy::onTrap(Method& method, Trap trap) const {
  if (trap.reason == DeoptReason::Linkage && trap.action == DeoptAction::Interpret) return false;
  TieringState& state = TieringState::of(method);
  // Past the cutoff the compiler no longer guesses. Should the method trap even so, each recompilation takes
  // twice as many traps as the last, so that they die out.
  const int64_t excess = state.recompilations - jit_.flags.PerMethodRecompilationCutoff;
  const uint32_t tolerated = trap.action == DeoptAction::Invalidate ? 1 : kThrowsBeforeRecompiling;
  if (++state.traps < tolerated << std::clamp<int64_t>(excess, 0, kMaxDoublings)) return false;
  state.traps = 0;
  ++state.recompilations;
  state.profile = TieringState::Profile::Wanted;
  return true;
}

void CompilePolicy::onEvicted(Method& method) {
  TieringState& state = TieringState::of(method);
  state.warmingSince = state.profilingSince = EventCounts::of(method.body());
  if (state.evictions < kMaxDoublings) ++state.evictions;
}

}  // namespace demi
