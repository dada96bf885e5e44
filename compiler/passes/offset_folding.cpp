// Moves the constant in an index such as i + 1 into the access's offset. It comes last, because the passes
// that compare places go by the index alone.

#include "compiler/compilation.h"
#include "compiler/passes/memory_effects.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

constexpr int32_t kLargestDisplacement = 1 << 16;

bool isDisplacement(const Node& node) {
  return node.isConstant() && node.bits >= -kLargestDisplacement && node.bits <= kLargestDisplacement;
}

// An address outside the heap is most often a sum, which the access can work out itself.
void splitAddress(Node& access) {
  while (access.input(0)->op == Op::Add && access.input(1)->isConstant(0)) {
    Node* addend = access.input(0)->input(1);
    access.inputs[0] = access.input(0)->input(0);
    if (isDisplacement(*addend) && std::abs(access.access.offset) <= kLargestDisplacement) {
      access.access.offset += static_cast<int32_t>(addend->bits);
    } else {
      access.inputs[1] = addend;
      access.access.shift = 0;
    }
  }
}

}  // namespace

void foldOffsets(Compilation& compilation) {
  for (const Block* block : compilation.graph.blocks) {
    for (Node* node : block->nodes()) {
      const bool isRaw =
          (node->op == Op::Load || node->op == Op::Store) && node->access.alias == Alias::RawData;
      if (isRaw) splitAddress(*node);
      const bool isAccess =
          isRaw || isPlainAccess(*node) || node->op == Op::VectorLoad || node->op == Op::VectorStore;
      if (!isAccess || node->input(1)->op != Op::Add) continue;
      Node* variable = node->input(1)->input(0);
      const Node* constant = node->input(1)->input(1);
      if (!isDisplacement(*constant) || (variable->type == Type::Int && variable->range.min < 0)) continue;
      node->access.offset += static_cast<int32_t>(constant->bits * (1 << node->access.shift));
      node->inputs[1] = variable;
    }
  }
}

}  // namespace demi::ir
