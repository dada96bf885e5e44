// Polls at entries and back edges leave two ways to run for long without one. Straight-line code may hold
// thousands of operations that each take a while, such as copying an array. And a deep recursion may do its
// work on the way back, after each call has returned. So there is a PollIfDue ahead of each such operation,
// and of each return. This pass keeps those at which too much may have been done since the last poll.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/limits.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

// How much may be done, in nodes. Every frame on the stack may use up the second without any poll between.
constexpr int64_t kWorkAfterPoll = 4 * kWorkOfLongOperation;
constexpr int64_t kWorkAfterCall = kWorkOfLongOperation / 2;
constexpr int64_t kWorkOfCFunction = 64;

// Returns how much may still be done after the node.
int64_t settlePollAt(Node* node, int64_t left) {
  switch (node->op) {
    case Op::Poll: return kWorkAfterPoll;
    case Op::Call: return std::min(left, kWorkAfterCall);
    case Op::CallPure:
    case Op::CallLeaf: return left - kWorkOfCFunction;
    case Op::PollIfDue: {
      const int64_t work = std::exchange(node->bits, 0);
      if (work <= left) {
        node->block->remove(node);
        return left - work;
      }
      node->op = Op::Poll;
      return kWorkAfterPoll - work;
    }
    default: return left - 1;
  }
}

}  // namespace

void settleDuePolls(Compilation& compilation) {
  const Graph& graph = compilation.graph;
  std::vector<int64_t> leftAtEnd(graph.blocks.size(), kWorkAfterPoll);
  for (const Block* block : graph.blocks) {
    int64_t left = block != graph.entry() || graph.pollsOnEntry() ? kWorkAfterPoll : kWorkAfterCall;
    // A back edge has a poll, or its loop has been counted as a long operation.
    for (const Block* predecessor : block->predecessors) left = std::min(left, leftAtEnd[predecessor->index]);
    for (Node* node : block->nodes()) left = settlePollAt(node, left);
    leftAtEnd[block->index] = left;
  }
}

}  // namespace demi::ir
