// Segments and buffers move a floating-point number as an integer with the same bits. This has the load or
// the store take the number itself, which saves the way through a general register.

#include "compiler/compilation.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

bool isRawWord(const Node& node, Op op) {
  return node.op == op && node.access.alias == Alias::RawData &&
         (node.access.type == JavaType::Int || node.access.type == JavaType::Long);
}

JavaType floatingTypeLike(const Access& access) {
  return access.type == JavaType::Int ? JavaType::Float : JavaType::Double;
}

// Whatever else uses the integer gets it from the number.
void loadAsFloating(Graph& graph, Node& load, Type type) {
  Node* floating = graph.copyOf(load);
  floating->type = type;
  floating->access.type = floatingTypeLike(load.access);
  load.block->insertBefore(&load, floating);
  Node* bits = graph.newNode(Op::Reinterpret, load.type, {floating});
  load.block->insertBefore(&load, bits);
  graph.replace(&load, bits);
}

}  // namespace

void retypeRawFloats(Compilation& compilation) {
  Graph& graph = compilation.graph;
  bool hasChanged = false;
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->op == Op::Reinterpret && isFloating(node->type) &&
          isRawWord(*current(node->input(0)), Op::Load)) {
        loadAsFloating(graph, *current(node->input(0)), node->type);
        hasChanged = true;
      } else if (isRawWord(*node, Op::Store) && node->input(2)->op == Op::Reinterpret &&
                 isFloating(node->input(2)->input(0)->type)) {
        node->inputs[2] = node->input(2)->input(0);
        node->access.type = floatingTypeLike(node->access);
      }
    }
  }
  if (!hasChanged) return;
  graph.applyReplacements();
  simplify(compilation);
}

}  // namespace demi::ir
