// What the cache does in pauses: its part in a collection, and freeing dead code.

#include <algorithm>

#include "codecache/code_cache_state.h"
#include "core/base/log.h"

namespace demi {
std::vector<NMethod*> CodeCache::markActive(bool includesHeld) {
  std::vector<NMethod*> active;
  if (state_->users == nullptr) return active;
  const auto mark = [&](NMethod& code) {
    if (!std::exchange(code.isActive_, true)) active.push_back(&code);
  };
  state_->users->forEachActive(mark);
  if (includesHeld) state_->users->forEachHeld(mark);
  return active;
}

void CodeCache::visitYoungOops(FunctionRef<bool(Ref&)> visit) {
  std::erase_if(state_->holdingYoung, [&](NMethod* code) {
    bool holdsYoung = false;
    for (Ref& oop : code->oops()) holdsYoung |= visit(oop);
    return !holdsYoung;
  });
}

void CodeCache::listHoldersOf(FunctionRef<bool(Ref)> isWanted) {
  state_->holdingYoung = nmethods();
  std::erase_if(state_->holdingYoung,
                [&](NMethod* code) { return std::ranges::none_of(code->oops(), isWanted); });
}

void CodeCache::visitActiveOops(RootVisitor visit) {
  for (NMethod* code : markActive(false)) {
    code->isActive_ = false;
    code->visitOops(visit);
  }
}

void CodeCache::unload(NMethod& code) {
  if (state_->users != nullptr) state_->users->unlinkUnloaded(code);
  retire(code, NMethod::State::Invalidated);
}

void CodeCache::unloadDead(FunctionRef<bool(Ref)> isLive) {
  if (state_->users != nullptr) state_->users->dropDeadHolders(isLive);
  for (NMethod* code : nmethods()) {
    if (std::ranges::all_of(code->oops(), [&](Ref oop) { return oop == Ref::Null || isLive(oop); })) continue;
    unload(*code);
  }
  reclaim();
}

void CodeCache::visitAllOops(RootVisitor visit) {
  const Lock lock(state_->mutex);
  state_->forEachBlob([&](CodeBlob& blob) {
    if (blob.isNMethod()) static_cast<NMethod&>(blob).visitOops(visit);
  });
}

void CodeCache::reclaim() {
  const std::vector active = markActive(true);
  freeInactiveRetired();
  for (NMethod* code : active) {
    code->isActive_ = false;
    code->noteUse(epoch());
  }
}

void CodeCache::freeInactiveRetired() {
  State& state = *state_;
  const Lock lock(state.mutex);
  const auto isDead = [](const NMethod* code) { return !code->isInUse() && !code->isActive_; };
  std::erase_if(state.holdingYoung, isDead);
  const size_t bytesBefore = state.retiredBytes;
  const size_t count = std::erase_if(state.retired, [&](NMethod* code) {
    if (!isDead(code)) return false;
    if (code->state() != NMethod::State::Invalidated) state.dependencies.remove(*code);
    const CodeRange block = state.blockOf(*code);
    state.retiredBytes -= block.size;
    state.starts.remove(block.start);
    const CodeRange merged = State::heapAt(state.heaps, block.start).release(block);
    // Only the pages that this block touches can have become free just now.
    const size_t first = std::max(merged.start, alignDown(block.start, pageSize()));
    state.memory.discard(first, std::min(merged.end(), alignUp(block.end(), pageSize())) - first);
    return true;
  });
  if (count > 0) {
    state.log.info(LogTag::CodeCache, "Reclaimed {} nmethods, {} bytes", count,
                   bytesBefore - state.retiredBytes);
  }
}

}  // namespace demi
