#include "compiler/codegen/block_layout.h"

#include <algorithm>
#include <numeric>

namespace demi::codegen {
namespace {

using lir::BlockId;

enum class Likelihood : uint8_t { Likely, Unlikely, Cold };

// Moving one side of a branch out of line costs it two jumps, and saves the other side one.
bool isUnlikelySide(const ir::Block& block) {
  constexpr float kWorthMoving = 0.3F;
  const ir::Block& fork = *block.predecessors[0];
  const auto staysInLoop = [&](const ir::Block* side) { return side->loop == fork.loop; };
  return fork.last->op == Op::Branch && block.frequency < kWorthMoving * fork.frequency &&
         std::ranges::all_of(fork.successors, staysInLoop);
}

std::vector<Likelihood> findSections(const LoweredMethod& method) {
  std::vector<Likelihood> sections(method.blocks.size(), Likelihood::Cold);
  sections[0] = Likelihood::Likely;
  for (BlockId block = 1; block < sections.size() && !method.program.blocks[block].isCold; ++block) {
    for (const BlockId from : method.program.predecessorsOf(block))
      sections[block] = std::min(sections[block], sections[from]);
    if (isUnlikelySide(*method.blocks[block])) sections[block] = Likelihood::Unlikely;
  }
  return sections;
}

bool onlyJumps(const LoweredMethod& method, BlockId id) {
  const lir::IndexRange instructions = method.program.blocks[id].instructions;
  return method.blocks[id]->last->op == Op::Jump && instructions.size() == 1 &&
         method.program.instructions[instructions.begin].movesBefore.empty();
}

// For each block, where a jump to it can go instead: past any blocks that do nothing but jump.
std::vector<BlockId> findDestinations(const LoweredMethod& method) {
  std::vector<BlockId> destination(method.blocks.size());
  std::iota(destination.begin(), destination.end(), 0);
  const auto follow = [&](BlockId block) {
    while (destination[block] != block) block = destination[block] = destination[destination[block]];
    return block;
  };
  // Where such blocks form a loop, the last to be looked at becomes its own destination, so the loop is kept.
  for (auto block = static_cast<BlockId>(destination.size()); block-- > 0;) {
    if (onlyJumps(method, block)) destination[block] = follow(method.program.successorsOf(block)[0]);
  }
  for (BlockId block = 0; block < destination.size(); ++block) destination[block] = follow(block);
  return destination;
}

// A loop that ends by jumping to its start is turned round until it ends with a test that leaves it. Each
// turn then takes one branch instead of two.
void rotate(const LoweredMethod& method, const std::vector<BlockId>& destination, std::span<BlockId> blocks,
            const ir::Loop& loop) {
  const auto& program = method.program;
  const BlockId last = blocks.back();
  if (method.blocks[last]->last->op != Op::Jump ||
      destination[program.successorsOf(last)[0]] != blocks.front())
    return;
  for (size_t i = blocks.size() - 1; i-- > 0;) {
    const ir::Block& block = *method.blocks[blocks[i]];
    if (block.loop != &loop || block.last->op != Op::Branch || 2 * block.frequency < loop.header->frequency)
      continue;
    const auto leaves = [&](BlockId next) { return !loop.contains(*method.blocks[next]); };
    if (std::ranges::none_of(program.successorsOf(blocks[i]), leaves)) continue;
    std::ranges::rotate(blocks, blocks.begin() + static_cast<ptrdiff_t>(i) + 1);
    return;
  }
}

}  // namespace

BlockLayout::BlockLayout(const LoweredMethod& method)
    : destination(findDestinations(method)), startsHotLoop(method.blocks.size()) {
  const std::vector<Likelihood> sections = findSections(method);
  for (const Likelihood section : {Likelihood::Likely, Likelihood::Unlikely, Likelihood::Cold}) {
    for (BlockId block = 0; block < destination.size(); ++block) {
      if (destination[block] == block && sections[block] == section) order.push_back(block);
    }
  }
  // Backwards, so that inner loops come before the loops around them.
  for (size_t start = order.size(); start-- > 0;) {
    const ir::Block& header = *method.blocks[order[start]];
    const Likelihood section = sections[order[start]];
    if (!header.isLoopHeader() || section == Likelihood::Cold) continue;
    const auto isInside = [&](BlockId block) {
      return header.loop->contains(*method.blocks[block]) && sections[block] == section;
    };
    const auto first = order.begin() + static_cast<ptrdiff_t>(start);
    const std::span blocks(first, std::find_if_not(first, order.end(), isInside));
    rotate(method, destination, blocks, *header.loop);
    startsHotLoop[blocks.front()] = header.loop->isInnermost;
  }
}

}  // namespace demi::codegen
