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
  if (!code.handlers.empty()) addCatchers();
}

uint32_t ControlFlow::blockAt(uint32_t bci) const {
  return static_cast<uint32_t>(std::ranges::upper_bound(blocks_, bci, {}, &BytecodeBlock::end) -
                               blocks_.begin());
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
    const Instruction last(code_.bytecode, blocks_[index].last);
    // Unreachable code may run off the end.
    if (last.info().fallsThrough() && index + 1 < blocks_.size()) add(index + 1);
    last.forEachTarget([&](uint32_t target) { add(blockAt(target)); });
    finishNode();
  }
}

// The catchers are the occupied places of a segment tree, in which place p has the parent p / 2 and block b
// is the leaf blocks + b. A range of blocks is the leaves below a logarithmic number of places.
void ControlFlow::addCatchers() {
  const auto leaves = static_cast<uint32_t>(blocks_.size());
  std::vector<std::pair<uint32_t, uint32_t>> handlersByPlace;
  for (const ExceptionHandler& range : code_.handlers) {
    const uint32_t handler = blockAt(range.handler);
    for (uint32_t first = leaves + blockAt(range.start), end = leaves + blockAt(range.end); first < end;
         first /= 2, end /= 2) {
      if (first % 2 != 0) handlersByPlace.emplace_back(first++, handler);
      if (end % 2 != 0) handlersByPlace.emplace_back(--end, handler);
    }
  }
  std::ranges::sort(handlersByPlace);
  handlersByPlace.erase(std::ranges::unique(handlersByPlace).begin(), handlersByPlace.end());

  // For each place, the nearest catcher at or above it.
  catchers_.resize(size_t{2} * leaves);
  auto next = handlersByPlace.begin();
  for (uint32_t place = 1; place < catchers_.size(); ++place) {
    const std::optional outer = catchers_[place] = catchers_[place / 2];
    if (next == handlersByPlace.end() || next->first != place) continue;
    for (; next != handlersByPlace.end() && next->first == place; ++next) edges_.push_back(next->second);
    if (outer) edges_.push_back(*outer);
    catchers_[place] = nodeCount();
    finishNode();
  }
  catchers_.erase(catchers_.begin(), catchers_.begin() + leaves);
}

std::vector<uint32_t> ControlFlow::handlersOf(uint32_t block) const {
  std::vector<uint32_t> nodes;
  if (const std::optional catcher = catcherOf(block)) nodes.push_back(*catcher);
  // A catcher's last successor is the only one that may be another.
  while (!nodes.empty() && isCatcher(nodes.back())) {
    const std::span successors = successorsOf(nodes.back());
    nodes.pop_back();
    nodes.insert(nodes.end(), successors.begin(), successors.end());
  }
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  return nodes;
}

}  // namespace demi
