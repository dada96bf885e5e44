#pragma once

#include <vector>

#include "core/classfile/code.h"

namespace demi {

// The basic blocks of well-formed bytecode that has no jsr or ret. The same handlers cover all of a block.
class ControlFlow {
 public:
  struct Block {
    uint32_t start = 0;
    uint32_t end = 0;
    uint32_t last = 0;  // the bci of its last instruction
    // Ranges of edges_: its successors, and then its handlers.
    uint32_t firstSuccessor = 0;
    uint32_t successorsEnd = 0;
    uint32_t firstHandler = 0;
    uint32_t handlersEnd = 0;
  };

  explicit ControlFlow(const Code& code);

  const Code& code() const { return code_; }
  // In the order of their bcis, unreachable ones included. A block's number is its place here.
  std::span<const Block> blocks() const { return blocks_; }
  // The block that contains `bci`.
  uint32_t blockAt(uint32_t bci) const;

  // Where control goes when nothing is thrown, each block once.
  std::span<const uint32_t> successorsOf(uint32_t block) const {
    return edges(blocks_[block].firstSuccessor, blocks_[block].successorsEnd);
  }
  // The blocks that may catch what is thrown at any instruction in `block`, each once.
  std::span<const uint32_t> handlersOf(uint32_t block) const {
    return edges(blocks_[block].firstHandler, blocks_[block].handlersEnd);
  }

 private:
  void findBlocks();
  void findSuccessors();
  void findHandlers();
  std::span<const uint32_t> edges(uint32_t begin, uint32_t end) const {
    return std::span(edges_).subspan(begin, end - begin);
  }

  const Code& code_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> edges_;
};

}  // namespace demi
