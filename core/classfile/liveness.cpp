#include "core/classfile/liveness.h"

#include <algorithm>

#include "core/classfile/stack_effect.h"

namespace demi {

Liveness::Liveness(const ControlFlow& flow, std::optional<JavaType> only, Window window) : flow_(flow) {
  findUses(only, window);
  liveIn_.resize(flow.nodeCount() * width_);
  if (width_ > 0) solve();
}

void Liveness::findUses(std::optional<JavaType> only, Window window) {
  for (const ControlFlow::BytecodeBlock& block : flow_.blocks()) {
    firstUse_.push_back(static_cast<uint32_t>(uses_.size()));
    for (uint32_t bci = block.start; bci < block.end;) {
      const Instruction instruction(flow_.code().bytecode, bci);
      const BytecodeRole role = instruction.info().role;
      const bool loads = (role == BytecodeRole::LoadsLocal || role == BytecodeRole::Increments) &&
                         (!only || only == localTypeOf(instruction));
      const bool stores = role == BytecodeRole::StoresLocal;
      const uint32_t place = loads || stores ? instruction.local() - window.first : UINT32_MAX;
      const auto local = static_cast<uint16_t>(place);
      if (stores && place < window.count) {
        const auto slots = static_cast<uint8_t>(slotsOf(localTypeOf(instruction)));
        uses_.push_back({.bci = bci, .local = local, .storedSlots = slots});
      } else if (place < window.count) {
        uses_.push_back({.bci = bci, .local = local, .storedSlots = 0});
        width_ = std::max(width_, (size_t{local} / 64) + 1);
      }
      bci = instruction.next();
    }
  }
  firstUse_.resize(flow_.nodeCount() + 1, static_cast<uint32_t>(uses_.size()));
}

// A catcher counts as an empty block. One is looked at again only when one that it leads to has changed.
void Liveness::solve() {
  const uint32_t count = flow_.nodeCount();
  std::vector<std::vector<uint32_t>> predecessors(count);
  std::vector<uint32_t> pending;
  for (uint32_t block = 0; block < count; ++block) {
    for (const uint32_t successor : flow_.successorsOf(block)) predecessors[successor].push_back(block);
    if (const std::optional catcher = flow_.catcherOf(block)) predecessors[*catcher].push_back(block);
    pending.push_back(count - 1 - block);
  }

  std::vector<uint8_t> isPending(count, 1);
  std::vector<uint64_t> live(width_);
  std::vector<uint64_t> caught(width_);
  while (!pending.empty()) {
    for (const uint32_t block : std::exchange(pending, {})) {
      isPending[block] = 0;
      startAtEnd(block, live, caught);
      const std::span uses = usesIn(block);
      for (size_t i = uses.size(); i-- > 0;) stepBack(uses[i], live, LocalSet(caught));
      if (std::ranges::equal(live, atStartOf(block).words())) continue;
      std::ranges::copy(live, &liveIn_[block * width_]);
      for (const uint32_t predecessor : predecessors[block]) {
        if (std::exchange(isPending[predecessor], 1) == 0) pending.push_back(predecessor);
      }
    }
  }
}

void Liveness::startAtEnd(uint32_t block, std::span<uint64_t> live, std::span<uint64_t> caught) const {
  std::ranges::fill(caught, 0);
  if (const std::optional catcher = flow_.catcherOf(block))
    std::ranges::copy(atStartOf(*catcher).words(), caught.begin());
  std::ranges::copy(caught, live.begin());
  for (const uint32_t successor : flow_.successorsOf(block)) {
    for (size_t i = 0; i < width_; ++i) live[i] |= liveIn_[(successor * width_) + i];
  }
}

void Liveness::stepBack(const Use& use, std::span<uint64_t> live, LocalSet caught) {
  if (use.storedSlots == 0) live[use.local / 64] |= uint64_t{1} << (use.local % 64);
  for (uint32_t local = use.local; local < uint32_t{use.local} + use.storedSlots; ++local) {
    if (local / 64 < live.size() && !caught.contains(local))
      live[local / 64] &= ~(uint64_t{1} << (local % 64));
  }
}

void Liveness::forEachInstruction(uint32_t block, FunctionRef<void(uint32_t, LocalSet)> visit) const {
  const ControlFlow::BytecodeBlock& range = flow_.blocks()[block];
  std::vector<uint32_t> bcis;
  for (uint32_t bci = range.start; bci < range.end; bci = Instruction(flow_.code().bytecode, bci).next()) {
    bcis.push_back(bci);
  }
  std::vector<uint64_t> sets(2 * width_);
  const std::span live = std::span(sets).first(width_);
  const std::span caught = std::span(sets).last(width_);
  startAtEnd(block, live, caught);
  const std::span uses = usesIn(block);
  auto use = uses.rbegin();
  for (size_t i = bcis.size(); i-- > 0;) {
    if (use != uses.rend() && use->bci == bcis[i]) stepBack(*use++, live, LocalSet(caught));
    visit(bcis[i], LocalSet(live));
  }
}

}  // namespace demi
