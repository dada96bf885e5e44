#include "runtime/tiering/recompilation_policy.h"

#include <algorithm>

#include "codecache/nmethod.h"
#include "core/base/flags.h"
#include "runtime/tiering/thresholds.h"

namespace demi {
namespace {

// A check that fails this often was no accident, and is worth a compiled path that throws.
constexpr uint32_t kThrowsBeforeRecompiling = 8;
constexpr uint32_t kMaxDoublings = 20;

}  // namespace

RecompilationPolicy::RecompilationPolicy(const Flags& flags)
    : cutoff_(flags.PerMethodRecompilationCutoff),
      backEdgesAfterInstalling_(
          static_cast<uint32_t>(std::min(Thresholds::hot(flags).backEdges / 4, 65536.0))) {}

bool RecompilationPolicy::maySpeculate(const JitLock& lock, Method& method) const {
  return TieringState::of(lock, method).recompilations < cutoff_;
}

void RecompilationPolicy::onInstalled(const JitLock& lock, const CompileId& id) const {
  TieringState& state = TieringState::of(lock, *id.method);
  MethodBody& body = id.method->body();
  if (id.level == CompLevel::FullProfile && state.profile == TieringState::Profile::Wanted) {
    state.profile = TieringState::Profile::Running;
    state.profilingSince = EventCounts::of(body);
  }
  if (id.isOsr()) {
    body.backEdges.notifyAt.set(0);
  } else {
    // Frames that are still running the old way get a while to end, before their loops are compiled too.
    body.backEdges.notifyAt.set(body.backEdges.count.get() + backEdgesAfterInstalling_);
  }
}

void RecompilationPolicy::onBailout(const JitLock& lock, const CompileId& id) {
  TieringState::Refusals& refused = TieringState::of(lock, *id.method).refusalsFor(id.isOsr());
  (id.level == CompLevel::FullOptimization ? refused.optimizing : refused.quick) = true;
}

bool RecompilationPolicy::onTrap(const JitLock& lock, Method& method, Trap trap) const {
  if (trap.reason == DeoptReason::Linkage && trap.action == DeoptAction::Interpret) return false;
  TieringState& state = TieringState::of(lock, method);
  // Past the cutoff the compiler no longer guesses. Should the method trap even so, each recompilation takes
  // twice as many traps as the last, so that they die out.
  const int64_t excess = state.recompilations - cutoff_;
  const uint32_t tolerated = trap.action == DeoptAction::Invalidate ? 1 : kThrowsBeforeRecompiling;
  if (++state.traps < tolerated << std::clamp<int64_t>(excess, 0, kMaxDoublings)) return false;
  state.traps = 0;
  ++state.recompilations;
  state.profile = TieringState::Profile::Wanted;
  return true;
}

void RecompilationPolicy::onEvicted(const JitLock& lock, Method& method) {
  TieringState& state = TieringState::of(lock, method);
  state.warmingSince = state.profilingSince = EventCounts::of(method.body());
  if (state.evictions < kMaxDoublings) ++state.evictions;
}

}  // namespace demi
