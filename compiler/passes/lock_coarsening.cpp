// Keeps a lock that would be released only to be taken again a moment later. Nothing in between may leave for
// the interpreter, which would not know that the lock is still held.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/passes/passes.h"

namespace demi::ir {

void coarsenLocks(Compilation& compilation) {
  // Releasing a lock that this code did not take may be an error, which must be thrown.
  std::vector<const Node*> taken;
  const auto wasTaken = [&](const Node& exit) {
    constexpr size_t kLongestSearch = 16;
    return std::ranges::any_of(std::span(taken).last(std::min(taken.size(), kLongestSearch)),
                               [&](const Node* enter) {
                                 return unrefined(enter->input(0)) == unrefined(exit.input(0)) &&
                                        enter->block->dominates(*exit.block);
                               });
  };
  for (Block* block : compilation.graph.blocks) {
    Node* exit = nullptr;
    for (Node* node : block->nodes()) {
      if (!node->has(kDeoptimizes | kWrites) ||
          (node->op == Op::Store && node->access.order == MemoryOrder::Plain))
        continue;
      const bool isRetaken = node->op == Op::MonitorEnter && exit != nullptr &&
                             unrefined(node->input(0)) == unrefined(exit->input(0)) && wasTaken(*exit);
      if (isRetaken) {
        block->remove(exit);
        block->remove(node);
      } else if (node->op == Op::MonitorEnter) {
        taken.push_back(node);
      }
      exit = node->op == Op::MonitorExit ? node : nullptr;
    }
  }
}

}  // namespace demi::ir
