#include "compiler/regalloc/parallel_move.h"

#include "core/base/check.h"

namespace demi::lir {

ParallelMove::Usage& ParallelMove::usageOf(Place place) {
  // Nothing writes a constant, so they can all count as one place.
  const uint32_t key = place.is(Place::Kind::Constant) ? Place{}.key() : place.key();
  if (key >= usage_.size()) usage_.resize((2 * size_t{key}) + 1);
  return usage_[key];
}

void ParallelMove::finish(std::vector<Move>& sequence) {
  if (pending_.size() <= 1) {
    if (!pending_.empty()) sequence.push_back(pending_.front());
    pending_.clear();
    return;
  }
  for (uint32_t index = 0; index < pending_.size(); ++index) {
    ++usageOf(pending_[index].from).readers;
    DEMI_ASSERT(usageOf(pending_[index].to).writer == kNobody);
    usageOf(pending_[index].to).writer = index;
  }
  for (const Move& move : pending_) {
    const Usage target = usageOf(move.to);
    if (target.readers == 0) emitChain(target.writer, sequence);
  }
  // What is left are cycles. Setting one source aside makes a chain of each.
  for (Move& move : pending_) {
    if (usageOf(move.to).writer == kNobody) continue;
    const Place aside = move.type == MachineType::Vector ? wideScratch_ : scratch_;
    const Place source = std::exchange(move.from, aside);
    sequence.push_back({source, aside, move.type});
    ++usageOf(aside).readers;
    --usageOf(source).readers;
    emitChain(usageOf(source).writer, sequence);
  }
  pending_.clear();
}

// Emits a move whose target nobody reads, and then those that were waiting for it.
void ParallelMove::emitChain(uint32_t index, std::vector<Move>& sequence) {
  while (index != kNobody) {
    const Move& move = pending_[index];
    sequence.push_back(move);
    usageOf(move.to).writer = kNobody;
    Usage& source = usageOf(move.from);
    index = --source.readers == 0 ? source.writer : kNobody;
  }
}

}  // namespace demi::lir
