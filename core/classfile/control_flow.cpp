#include "core/classfile/control_flow.h"

#include <algorithm>

#include "core/classfile/instruction.h"

namespace demi {
namespace {

constexpr uint32_t kNoBlockYet = UINT32_MAX;

}  // namespace

ControlFlow::ControlFlow(const Code& code) : code_(code) {
  findBlocks();
  findSuccessors();
  if (!code.handlers.empty()) findHandlers();
}

uint32_t ControlFlow::blockAt(uint32_t bci) const {
  return static_cast<uint32_t>(std::ranges::upper_bound(blocks_, bci, {}, &Block::end) - blocks_.begin());
}

void ControlFlow::findBlocks() {
  const auto size = static_cast<uint32_t>(code_.bytecode.size());
  std::vector<uint8_t> isBoundary(size + 1);
  isBoundary[size] = 1;
  for (const ExceptionHandler& handler : code_.handlers) {
    isBoundary[handler.start] = isBoundary[handler.end] = isBoundary[handler.handler] = 1;
  }
  for (uint32_t bci = 0; bci < size;) {
    const Instruction instruction(code_.bytecode, bci);
    bci = instruction.next();
    instruction.forEachTarget([&](uint32_t target) { isBoundary[target] = isBoundary[bci] = 1; });
    if (!instruction.info().fallsThrough()) isBoundary[bci] = 1;
  }
  for (uint32_t bci = 0, start = 0; bci < size;) {
    const uint32_t last = std::exchange(bci, Instruction(code_.bytecode, bci).next());
    if (isBoundary[bci] != 0)
      blocks_.push_back({.start = std::exchange(start, bci), .end = bci, .last = last});
  }
}

void ControlFlow::findSuccessors() {
  std::vector<uint32_t> latestSource(blocks_.size(), kNoBlockYet);
  for (uint32_t index = 0; index < blocks_.size(); ++index) {
    const auto add = [&](uint32_t successor) {
      if (std::exchange(latestSource[successor], index) != index) edges_.push_back(successor);
    };
    Block& block = blocks_[index];
    const Instruction last(code_.bytecode, block.last);
    block.firstSuccessor = static_cast<uint32_t>(edges_.size());
    // Unreachable code may run off the end.
    if (last.info().fallsThrough() && index + 1 < blocks_.size()) add(index + 1);
    last.forEachTarget([&](uint32_t target) { add(blockAt(target)); });
    block.successorsEnd = static_cast<uint32_t>(edges_.size());
  }
}

// One sweep over the starts and ends of the ranges. Blocks between two of those share their list.
void ControlFlow::findHandlers() {
  struct Change {
    uint32_t bci;
    uint32_t handler;
    int32_t ranges;
  };
  std::vector<Change> changes;
  for (const ExceptionHandler& handler : code_.handlers) {
    changes.push_back({.bci = handler.start, .handler = blockAt(handler.handler), .ranges = 1});
    changes.push_back({.bci = handler.end, .handler = blockAt(handler.handler), .ranges = -1});
  }
  std::ranges::sort(changes, {}, &Change::bci);

  std::vector<int32_t> openRanges(blocks_.size());
  std::vector<uint32_t> open;
  auto change = changes.begin();
  uint32_t first = 0;
  for (Block& block : blocks_) {
    if (change != changes.end() && change->bci == block.start) {
      for (; change != changes.end() && change->bci == block.start; ++change) {
        if (openRanges[change->handler] == 0) open.push_back(change->handler);
        openRanges[change->handler] += change->ranges;
        if (openRanges[change->handler] == 0) std::erase(open, change->handler);
      }
      first = static_cast<uint32_t>(edges_.size());
      edges_.insert(edges_.end(), open.begin(), open.end());
    }
    block.firstHandler = first;
    block.handlersEnd = first + static_cast<uint32_t>(open.size());
  }
}

}  // namespace demi
