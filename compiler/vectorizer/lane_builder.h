#pragma once

#include "compiler/vectorizer/scalar_builder.h"
#include "compiler/vectorizer/vector_loop.h"

namespace demi::ir {

// Makes the vectors that hold a loop's values for several iterations. What does not change goes ahead of the
// loop.
//
// Java computes bytes and shorts as Ints, but narrow lanes go further. So a value is asked for in a width,
// and comes with just that many of its low bits. A sum passes the request on to its operands. A shift to the
// right does so only if their ranges fit, and whatever cannot is computed wider and then cut down.
class LaneBuilder {
 public:
  using Width = uint32_t;  // the base-2 logarithm of a lane's size

  LaneBuilder(Compilation& compilation, const VectorLoop& loop, uint8_t count, Block& ahead, Block& body);

  // Whether the CPU could do all that was asked. If not, the results are worthless.
  bool hasSucceeded() const { return hasSucceeded_; }
  Width widest() const { return widest_; }

  // For phis and loads, which are the caller's to make. `type` is the lanes'.
  void define(const Node& value, JavaType type, Node* vector);
  // `first` is the counter's value in the first of the iterations.
  void defineCounter(const Node& counter, Node* first) { counters_[&counter] = first; }
  Node* vectorOf(Node* value, Width width);
  Node* vectorOf(Node* value) { return vectorOf(value, sizeShiftOf(laneTypeOf(*value))); }

  // A scalar in every lane, from the end of `block` on.
  Node* broadcast(Node* scalar, JavaType type, const ScalarBuilder& block);
  // Each lane has the value for its iteration. They count from 0.
  Node* series(JavaType type, FunctionRef<int64_t(uint32_t)> valueIn);
  Node* lanewise(Lanes lanes, std::initializer_list<Node*> inputs);
  Node* reduce(Op op, const Node& phi, Node* vector, const ScalarBuilder& block);

  static JavaType laneTypeOf(const Node& value);

 private:
  struct Given {
    JavaType type;
    Node* vector;
  };

  // These give nullptr if it cannot be done in that width.
  Node* compute(Node& value, Width width);
  Node* spreadCounter(const Node& counter, JavaType type);
  Node* computeEach(Node& value, JavaType type);
  Node* shift(Op op, Node* value, Node* count, Width width);
  Node* rotate(Node& value, Width width);
  Node* convert(Node& value, Width width);
  Node* choose(Node& value, Width width);
  Node* blend(Test test, Node* ifTrue, Node* ifFalse, Width width);

  Node* resize(Node* vector, JavaType from, Width width);
  Node* add(Op op, Lanes lanes, std::span<Node* const> inputs, const ScalarBuilder& block);

  Graph& graph_;
  const codegen::Cpu& cpu_;
  const VectorLoop& loop_;
  const uint8_t count_;
  const ScalarBuilder ahead_;
  const ScalarBuilder body_;
  std::unordered_map<const Node*, Given> given_;
  ScalarBuilder::Values counters_;
  std::unordered_map<const Node*, std::array<Node*, 4>> vectors_;  // by width
  Width widest_ = 0;
  bool hasSucceeded_ = true;
};

}  // namespace demi::ir
