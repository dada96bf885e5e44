// Moves the constant in an index such as i + 1 into the access's offset. It comes last, because the passes
// that compare places go by the index alone.

#include "compiler/compilation.h"
#include "compiler/passes/memory_effects.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

// An address outside the heap is most often a sum, which the access can work out itself.
void splitAddress(Node& access) {
  const Node& address = *access.input(0);
  if (address.op != Op::Add || !access.input(1)->isConstant(0)) return;
  access.inputs[0] = address.input(0);
  access.inputs[1] = address.input(1);
  access.access.shift = 0;
}

}  // namespace

void foldOffsets(Compilation& compilation) {
  constexpr int32_t kLargestDisplacement = 1 << 16;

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
      if (!constant->isConstant() || constant->bits < -kLargestDisplacement ||
          constant->bits > kLargestDisplacement || (variable->type == Type::Int && variable->range.min < 0))
        continue;
      node->access.offset += static_cast<int32_t>(constant->bits * (1 << node->access.shift));
      node->inputs[1] = variable;
    }
  }
}

}  // namespace demi::ir
