#pragma once

#include <unordered_map>

#include "compiler/compilation.h"
#include "compiler/passes/conditions.h"

namespace demi::ir {

// Adds nodes to a block, ahead of the one that ends it, and folds them.
class ScalarBuilder {
 public:
  using Values = std::unordered_map<const Node*, Node*>;

  ScalarBuilder(Compilation& compilation, Block& target) : block(target), compilation_(compilation) {}

  Block& block;

  // Without folding.
  Node* place(Node* node) const;
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) const;
  Node* binary(Op op, Node* a, Node* b) const { return add(op, a->type, {a, b}); }
  Node* plus(Node* value, int64_t constant) const;
  Node* select(const Test& test, Node* ifTrue, Node* ifFalse) const;
  // A pure value of `loop`, worked out from `known`, which has the phis' values and gains the others'.
  Node* evaluate(Node* value, const Loop& loop, Values& known) const;

 private:
  Node* addFolded(Node* node) const;

  Compilation& compilation_;
};

}  // namespace demi::ir
