#include "runtime/tiering/code_pressure.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "core/base/clock.h"
#include "core/base/flags.h"
#include "runtime/threads/safepoints.h"
#include "runtime/tiering/compile_log.h"
#include "runtime/tiering/installed_code.h"
#include "runtime/tiering/recompilation_policy.h"
#include "runtime/tiering/tiering_state.h"

namespace demi {
namespace {

constexpr int64_t kEpochNanos = 100 * kNanosPerMilli;
// As fractions of the cache: the free space below which it counts as nearly full, and what one eviction
// tries to free, so that the next compilations need no pause.
constexpr size_t kNearlyFullShare = 3;
constexpr size_t kEvictionShare = 16;
constexpr size_t kMostRetiredBytes = 1 * kMB;
constexpr int kDecisiveComebacks = 2;

size_t freeBytesOf(const CodeCache::Usage& usage) { return usage.capacity - usage.used; }

}  // namespace

void CodePressure::inPause(FunctionRef<void()> action) const {
  safepoints_.stopTheWorld(nullptr, "Code cache", [&] {
    action();
    if (flags_.VerifyCodeCache || flags_.StressCodeCache) cache_.verify();
    const JitLock lock(mutex_);
    events_.sweptCache(lock);
  });
}

void CodePressure::compact() const {
  cache_.compact();
  const JitLock lock(mutex_);
  events_.movedCode(lock);
}

bool CodePressure::makeRoom(size_t size, const CompileId& newcomer) {
  if (size > cache_.usage().capacity / 2) return false;
  inPause([&] {
    cache_.reclaim();
    evict(size, newcomer);
    cache_.reclaim();
    if (const CodeCache::Usage usage = cache_.usage();
        usage.largestFreeBlock < size && freeBytesOf(usage) >= size) {
      compact();
    }
  });
  return cache_.usage().largestFreeBlock >= size;
}

void CodePressure::evict(size_t size, const CompileId& newcomer) const {
  const JitLock lock(mutex_);
  const CodeCache::Usage usage = cache_.usage();
  const uint32_t epoch = cache_.epoch();
  // The current epoch may have only just begun.
  const auto isCold = [epoch](const NMethod* code) { return code->lastUse() + 1 < epoch; };
  const auto comebacksOf = [&](Method& method) -> int { return TieringState::of(lock, method).evictions; };

  std::unordered_set<const NMethod*> active;
  const auto note = [&](const NMethod& code) { active.insert(&code); };
  installed_.forEachActive(note);
  installed_.forEachHeld(note);
  std::vector candidates = cache_.nmethods();
  std::erase_if(candidates, [&](const NMethod* code) {
    const bool yields = isCold(code) || (isProfiled(code->level()) && !isProfiled(newcomer.level)) ||
                        comebacksOf(code->method()) + kDecisiveComebacks <= comebacksOf(*newcomer.method);
    return !yields || !code->isInUse() || active.contains(code);
  });
  std::ranges::sort(candidates, {}, [&](const NMethod* code) {
    return std::tuple(!isCold(code), !isProfiled(code->level()), comebacksOf(code->method()), code->lastUse(),
                      code->id().number);
  });

  const size_t goal = size + (usage.capacity / kEvictionShare);
  size_t free = freeBytesOf(usage);
  for (NMethod* code : candidates) {
    if (free >= goal) break;
    free += code->size();
    installed_.retire(lock, *code, NMethod::State::NotEntrant, "evicted");
    RecompilationPolicy::onEvicted(lock, code->method());
  }
}

void CodePressure::afterCompilation() {
  if (flags_.StressCodeCache) inPause([this] { stress(); });
  const CodeCache::Usage usage = cache_.usage();
  if (usage.retired > std::min(kMostRetiredBytes, usage.capacity / kEvictionShare)) {
    inPause([this] { cache_.reclaim(); });
  }
  if (freeBytesOf(usage) < usage.capacity / kNearlyFullShare &&
      monotonicNanos() - epochStart_.get() >= kEpochNanos) {
    safepoints_.withoutPauses([this] { startEpoch(); });
  }
}

void CodePressure::startEpoch() {
  const JitLock lock(mutex_);
  epochStart_.set(monotonicNanos());
  cache_.advanceEpoch();
  for (NMethod* code : cache_.nmethods()) installed_.watchForUse(lock, *code);
}

// For -XX:+StressCodeCache. Each compilation begins an epoch, evicts the code that has not run for several,
// and compacts the cache.
void CodePressure::stress() {
  constexpr uint32_t kRestingEpochs = 8;
  startEpoch();
  {
    const JitLock lock(mutex_);
    for (NMethod* code : cache_.nmethods()) {
      if (code->isInUse() && code->lastUse() + kRestingEpochs < cache_.epoch()) {
        installed_.retire(lock, *code, NMethod::State::NotEntrant, "evicted");
        RecompilationPolicy::onEvicted(lock, code->method());
      }
    }
  }
  cache_.reclaim();
  compact();
}

}  // namespace demi
