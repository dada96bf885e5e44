#include "runtime/tiering/code_pressure.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "core/base/clock.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/jit.h"

namespace demi {
namespace {

constexpr int64_t kEpochNanos = 100 * kNanosPerMilli;
// As fractions of the cache: the free space below which it counts as nearly full, and what one eviction
// tries to free, so that the next compilations need no pause.
constexpr size_t kNearlyFullShare = 3;
constexpr size_t kEvictionShare = 16;
constexpr size_t kMostRetiredBytes = 1 * kMB;
constexpr int kDecisiveComebacks = 2;

int comebacksOf(Method& method) { return TieringState::of(method).evictions; }

size_t freeBytesOf(const CodeCache::Usage& usage) { return usage.capacity - usage.used; }

}  // namespace

void CodePressure::inPause(FunctionRef<void()> action) const {
  jit_.vm.threads().stopTheWorld(nullptr, "Code cache", [&] {
    action();
    if (jit_.flags.VerifyCodeCache || jit_.flags.StressCodeCache) jit_.cache.verify();
    const Lock lock(jit_.mutex);
    jit_.events.sweptCache();
  });
}

void CodePressure::compact() const {
  jit_.cache.compact();
  const Lock lock(jit_.mutex);
  jit_.events.movedCode();
}

bool CodePressure::makeRoom(size_t size, const CompileId& newcomer) {
  CodeCache& cache = jit_.cache;
  if (size > cache.usage().capacity / 2) return false;
  inPause([&] {
    cache.reclaim();
    evict(size, newcomer);
    cache.reclaim();
    if (const CodeCache::Usage usage = cache.usage();
        usage.largestFreeBlock < size && freeBytesOf(usage) >= size) {
      compact();
    }
  });
  return cache.usage().largestFreeBlock >= size;
}

void CodePressure::evict(size_t size, const CompileId& newcomer) const {
  const Lock lock(jit_.mutex);
  const CodeCache::Usage usage = jit_.cache.usage();
  const uint32_t epoch = jit_.cache.epoch();
  // The current epoch may have only just begun.
  const auto isCold = [epoch](const NMethod* code) { return code->lastUse() + 1 < epoch; };

  std::unordered_set<const NMethod*> active;
  jit_.installed.forEachActive([&](const NMethod& code) { active.insert(&code); });
  std::vector candidates = jit_.cache.nmethods();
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
    jit_.installed.retire(*code, NMethod::State::NotEntrant, "evicted");
    CompilePolicy::onEvicted(code->method());
  }
}

void CodePressure::afterCompilation() {
  if (jit_.flags.StressCodeCache) inPause([this] { stress(); });
  const CodeCache::Usage usage = jit_.cache.usage();
  if (usage.retired > std::min(kMostRetiredBytes, usage.capacity / kEvictionShare)) {
    inPause([this] { jit_.cache.reclaim(); });
  }
  if (freeBytesOf(usage) < usage.capacity / kNearlyFullShare &&
      monotonicNanos() - epochStart_.get() >= kEpochNanos) {
    jit_.vm.threads().withoutPauses([this] { startEpoch(); });
  }
}

void CodePressure::startEpoch() {
  const Lock lock(jit_.mutex);
  epochStart_.set(monotonicNanos());
  jit_.cache.advanceEpoch();
  for (NMethod* code : jit_.cache.nmethods()) jit_.installed.watchForUse(*code);
}

// Every compilation is an epoch. Use then reorders the heaps, and whatever rests for a few of them goes.
void CodePressure::stress() {
  constexpr uint32_t kRestingEpochs = 8;
  startEpoch();
  {
    const Lock lock(jit_.mutex);
    for (NMethod* code : jit_.cache.nmethods()) {
      if (code->isInUse() && code->lastUse() + kRestingEpochs < jit_.cache.epoch()) {
        jit_.installed.retire(*code, NMethod::State::NotEntrant, "evicted");
        CompilePolicy::onEvicted(code->method());
      }
    }
  }
  jit_.cache.reclaim();
  compact();
}

}  // namespace demi
