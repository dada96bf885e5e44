// Within a block, drops a store that is overwritten before anything can see it, and a store of zero to an
// object that is still as it was allocated.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/passes/memory_effects.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

constexpr size_t kMostStoresTracked = 32;

void removeOverwrittenStores(Block& block) {
  std::vector<Node*> unseen;
  for (Node* node : block.nodes()) {
    if (node->op == Op::Store && isPlainAccess(*node)) {
      std::erase_if(unseen, [&](Node* earlier) {
        if (isSamePlace(*earlier, *node)) block.remove(earlier);
        return earlier->block == nullptr;
      });
      if (unseen.size() < kMostStoresTracked) unseen.push_back(node);
    } else if (node->op == Op::Load && !clobbersMemory(*node)) {
      std::erase_if(unseen, [&](const Node* earlier) { return mayOverlap(*earlier, *node); });
    } else if (node->has(kDeoptimizes | kReads | kWrites)) {
      unseen.clear();
    }
  }
}

void removeZeroStores(Block& block) {
  const Node* object = nullptr;
  std::vector<const Node*> stores;  // since it was allocated
  for (Node* node : block.nodes()) {
    if (node->info().payload == Payload::Class) {
      object = node;
      stores.clear();
    } else if (clobbersMemory(*node) || stores.size() == kMostStoresTracked) {
      object = nullptr;
    } else if (object != nullptr && node->op == Op::Store) {
      const bool isNeedless =
          node->input(0) == object && node->input(2)->isConstant(0) &&
          std::ranges::none_of(stores, [&](const Node* earlier) { return mayOverlap(*earlier, *node); });
      if (isNeedless) {
        block.remove(node);
      } else {
        stores.push_back(node);
      }
    }
  }
}

}  // namespace

void eliminateStores(Compilation& compilation) {
  for (Block* block : compilation.graph.blocks) {
    removeOverwrittenStores(*block);
    removeZeroStores(*block);
  }
}

}  // namespace demi::ir
