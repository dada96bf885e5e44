// Instructions never change once published, and refer to the rest of the cache only through relocations. So
// an nmethod moves by being copied and relocated, once its users have updated their pointers.

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "codecache/code_cache_state.h"
#include "core/base/check.h"
#include "core/base/log.h"

namespace demi {
namespace {

// Level-4 code first, the most recently used in front. Of the rest the largest go first, so that the small
// ones fill the heaps' ends.
auto placementOrderOf(const NMethod* code) {
  const bool isOptimized = code->isInUse() && code->level() == CompLevel::FullOptimization;
  return std::tuple(!isOptimized, isProfiled(code->level()), isOptimized ? ~code->lastUse() : ~code->size(),
                    code->id().number);
}

}  // namespace

std::optional<std::vector<CodeCache::State::Placement>> CodeCache::State::planCompaction(
    std::span<CodeHeap> copies, std::vector<NMethod*> residents) const {
  for (const NMethod* code : residents) heapAt(copies, blockOf(*code).start).release(blockOf(*code));
  std::ranges::sort(residents, {}, placementOrderOf);

  std::vector<Placement> placements;
  for (NMethod* code : residents) {
    const CodeRange from = blockOf(*code);
    const std::optional to = allocateIn(copies, heapKindFor(code->level()), from.size);
    if (!to) return std::nullopt;
    if (*to != from.start) placements.push_back({.code = code, .block = {.start = *to, .size = from.size}});
  }
  return placements;
}

void CodeCache::compact() {
  State& state = *state_;
  std::vector<CodeHeap> heaps = state.heaps;
  const std::optional plan = state.planCompaction(heaps, nmethods());
  if (!plan) return state.log.info(LogTag::CodeCache, "Not compacted: too full to be rearranged");
  const std::vector<State::Placement>& placements = *plan;
  std::unordered_map<const NMethod*, CodeMove> moves;
  for (const auto [code, block] : placements) {
    moves[code] = {.to = reinterpret_cast<NMethod*>(state.memory.writable() + block.start),
                   .distance = static_cast<ptrdiff_t>(block.start - state.memory.offsetOf(code))};
  }
  const auto moveOf = [&](NMethod& code) {
    const auto found = moves.find(&code);
    return found != moves.end() ? found->second : CodeMove{.to = &code, .distance = 0};
  };
  if (state.users != nullptr) state.users->redirect(moveOf);

  const Lock lock(state.mutex);
  state.heaps = std::move(heaps);
  for (NMethod*& code : state.holdingYoung) code = moveOf(*code).to;
  for (NMethod*& code : state.retired) code = moveOf(*code).to;

  // Blocks change their order, so they wait outside while their old places are written over.
  std::vector<uint8_t> copies;
  for (const auto [code, block] : placements) {
    if (code->state() != NMethod::State::Invalidated) state.dependencies.remove(*code);
    state.starts.remove(state.memory.offsetOf(code));
    const auto* bytes = reinterpret_cast<const uint8_t*>(code);
    copies.insert(copies.end(), bytes, bytes + block.size);
  }
  const uint8_t* copy = copies.data();
  for (const State::Placement& placement : placements) {
    const auto [start, size] = placement.block;
    std::memcpy(state.memory.writable() + start, std::exchange(copy, copy + size), size);
    auto& code = static_cast<NMethod&>(state.blobAt(start));
    code.relocate(state.memory);
    state.starts.add(start);
    if (code.state() != NMethod::State::Invalidated) state.dependencies.add(code);
  }
  for (const CodeHeap& heap : state.heaps) {
    for (const auto& [start, size] : heap.freeBlocks()) state.memory.discard(start, size);
  }
  state.log.info(LogTag::CodeCache, "Compacted: moved {} nmethods, {} bytes", placements.size(),
                 copies.size());
}

}  // namespace demi
