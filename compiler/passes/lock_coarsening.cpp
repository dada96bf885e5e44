// Keeps a lock that would be released only to be taken again a moment later. Nothing in between may leave for
// the interpreter, which would not know that the lock is still held.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

bool lockSameObject(const Node& a, const Node& b) { return unrefined(a.input(0)) == unrefined(b.input(0)); }

bool keepsItsLocks(const Graph& graph, const Loop& loop) {
  for (uint32_t index = loop.header->index; index < loop.end; ++index) {
    for (const Node* node : graph.blocks[index]->nodes()) {
      if (node->op == Op::MonitorExit) return false;
    }
  }
  return !loop.isIrreducible;
}

// By node id: the exits whose lock is held on every path. Any other may have to throw.
std::vector<bool> findSafeExits(const Graph& graph) {
  std::vector<bool> isSafe(graph.nodeCount());
  // The locks that are surely held form a stack, which is known by its newest MonitorEnter.
  std::vector<const Node*> enclosing(graph.nodeCount());
  std::vector<const Node*> newestAtEnd(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const Node* newest = block->dominator != nullptr ? newestAtEnd[block->dominator->index] : nullptr;
    const bool isKeptByLoop =
        newest != nullptr && block->isLoopHeader() && keepsItsLocks(graph, *block->loop);
    const auto agrees = [&](const Block* predecessor) {
      return predecessor->index < block->index ? newestAtEnd[predecessor->index] == newest : isKeptByLoop;
    };
    if (!std::ranges::all_of(block->predecessors, agrees)) newest = nullptr;
    for (const Node* node : block->nodes()) {
      if (node->op == Op::MonitorEnter) {
        enclosing[node->id] = std::exchange(newest, node);
      } else if (node->op == Op::MonitorExit) {
        isSafe[node->id] = newest != nullptr && lockSameObject(*newest, *node);
        newest = isSafe[node->id] ? enclosing[newest->id] : nullptr;
      }
    }
    newestAtEnd[block->index] = newest;
  }
  return isSafe;
}

bool mayRunWithLockKept(const Node& node) {
  return !node.has(kDeoptimizes | kWrites) ||
         (node.op == Op::Store && node.access.order == MemoryOrder::Plain);
}

}  // namespace

void coarsenLocks(Compilation& compilation) {
  const std::vector<bool> isSafeExit = findSafeExits(compilation.graph);
  for (Block* block : compilation.graph.blocks) {
    Node* exit = nullptr;
    for (Node* node : block->nodes()) {
      if (mayRunWithLockKept(*node)) continue;
      if (node->op == Op::MonitorEnter && exit != nullptr && lockSameObject(*node, *exit)) {
        block->remove(exit);
        block->remove(node);
      }
      exit = isSafeExit[node->id] ? node : nullptr;
    }
  }
}

}  // namespace demi::ir
