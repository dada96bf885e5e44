#pragma once

#include <optional>
#include <vector>

#include "core/classfile/code.h"

namespace demi {

// The basic blocks of well-formed bytecode that has no jsr or ret. The same handlers cover all of a block.
//
// An edge from each block to each of its handlers would be quadratic where ranges overlap. So exceptions flow
// through catchers instead: nodes without code, numbered after the blocks, each of which leads to some
// handlers and to at most one other catcher.
class ControlFlow {
 public:
  struct BytecodeBlock {
    uint32_t start = 0;
    uint32_t end = 0;
    uint32_t last = 0;  // the bci of its last instruction
  };

  explicit ControlFlow(const Code& code);

  const Code& code() const { return code_; }
  // In the order of their bcis, unreachable ones included. A block's number is its place here.
  std::span<const BytecodeBlock> blocks() const { return blocks_; }
  // The block that contains `bci`.
  uint32_t blockAt(uint32_t bci) const;

  // Blocks and catchers.
  uint32_t nodeCount() const { return static_cast<uint32_t>(firstEdge_.size() - 1); }
  bool isCatcher(uint32_t node) const { return node >= blocks_.size(); }
  // Of a block, where control goes when nothing is thrown. Each node comes once.
  std::span<const uint32_t> successorsOf(uint32_t node) const {
    return std::span(edges_).subspan(firstEdge_[node], firstEdge_[node + 1] - firstEdge_[node]);
  }
  // Where whatever is thrown in a block goes, if any handler covers it. A catcher has none.
  std::optional<uint32_t> catcherOf(uint32_t node) const {
    return node < catchers_.size() ? catchers_[node] : std::nullopt;
  }
  // The blocks that a block's catcher leads to, each once. It takes time in proportion to their number.
  std::vector<uint32_t> handlersOf(uint32_t block) const;

 private:
  void findBlocks();
  void findSuccessors();
  void addCatchers();
  void finishNode() { firstEdge_.push_back(static_cast<uint32_t>(edges_.size())); }

  const Code& code_;
  std::vector<BytecodeBlock> blocks_;
  std::vector<uint32_t> edges_;
  std::vector<uint32_t> firstEdge_{0};             // by node
  std::vector<std::optional<uint32_t>> catchers_;  // by block; empty without handlers
};

}  // namespace demi
