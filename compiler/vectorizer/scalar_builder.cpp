#include "compiler/vectorizer/scalar_builder.h"

#include "compiler/passes/folding.h"

namespace demi::ir {

Node* ScalarBuilder::place(Node* node) const {
  block.insertBefore(block.last != nullptr && block.last->has(kEnds) ? block.last : nullptr, node);
  return node;
}

Node* ScalarBuilder::addFolded(Node* node) const {
  Node* value = fold(compilation_, node);
  return value == node ? place(node) : value;
}

Node* ScalarBuilder::add(Op op, Type type, std::initializer_list<Node*> inputs) const {
  return addFolded(compilation_.graph.newNode(op, type, inputs));
}

Node* ScalarBuilder::plus(Node* value, int64_t constant) const {
  return binary(Op::Add, value, compilation_.graph.constant(value->type, constant));
}

Node* ScalarBuilder::select(const Test& test, Node* ifTrue, Node* ifFalse) const {
  Node* node = compilation_.graph.newNode(Op::Select, ifTrue->type, {test.a, test.b, ifTrue, ifFalse});
  node->condition = test.condition;
  return addFolded(node);
}

Node* ScalarBuilder::evaluate(Node* value, const Loop& loop, Values& known) const {
  if (value->block == nullptr || !loop.contains(*value->block)) return value;
  if (const auto found = known.find(value); found != known.end()) return found->second;
  Node* copy = compilation_.graph.copyOf(*value);
  copy->range = {};
  for (Node*& input : copy->inputs) input = evaluate(input, loop, known);
  return known[value] = addFolded(copy);
}

}  // namespace demi::ir
