#include "compiler/vectorizer/wide_iteration.h"

#include "core/model/arithmetic.h"

namespace demi::ir {
namespace {

// If not, each lane may as well start with the reduction's own first value.
bool mindsRepeats(Op op) { return op == Op::Add || op == Op::Multiply || op == Op::Xor; }

int32_t powerOf(int32_t base, uint32_t exponent) {
  return exponent == 0 ? 1 : java::multiply(base, powerOf(base, exponent - 1));
}

}  // namespace

WideIteration::WideIteration(Compilation& compilation, const VectorLoop& loop, uint8_t count,
                             const Blocks& blocks, ScalarBuilder::Values starts)
    : graph_(compilation.graph),
      loop_(loop),
      count_(count),
      header_(blocks.header),
      ahead_(compilation, blocks.ahead),
      body_(compilation, blocks.body),
      after_(compilation, blocks.after),
      lanes_(compilation, loop, count, blocks.ahead, blocks.body),
      starts_(std::move(starts)) {
  ahead_.place(graph_.newNode(Op::BeginVectors, Type::Void));
  for (const Node* counter : loop.counters) addCounter(*counter);
  for (const Reduction& reduction : loop.reductions) beginReduction(reduction);
  for (const Node* access : loop.accesses) addAccess(*access);
  for (const Reduction& reduction : loop.reductions) endReduction(reduction);
  for (const auto& [phi, step] : counters_)
    phi->inputs.add(graph_.arena, body_.plus(phi, java::multiply(step, int64_t{count})));
  after_.place(graph_.newNode(Op::EndVectors, Type::Void));
}

Node* WideIteration::newPhi(Node* start) {
  Node* phi = graph_.newPhi(&header_, start->type);
  phi->inputs.add(graph_.arena, start);
  return phi;
}

Node* WideIteration::newCounter(Node* start, int64_t step) {
  return counters_.emplace_back(newPhi(start), step).first;
}

void WideIteration::addCounter(const Node& counter) {
  Node* phi = results_[&counter] = newCounter(starts_.at(&counter), loop_.stepOf(counter));
  phi->range = counter.range;
  lanes_.defineCounter(counter, phi);
}

// The counter from which an access is a constant distance. It is a Long if it might be negative.
Node* WideIteration::cursorFor(const Node& access) {
  const SplitIndex index(access.input(1));
  if (index.variable->op == Op::Phi && index.variable->range.min >= 0) return results_.at(index.variable);
  Node*& cursor = cursors_[index.variable];
  if (cursor == nullptr) {
    Node* first = ahead_.evaluate(access.input(1), loop_.entry.loop, starts_);
    cursor = newCounter(ahead_.plus(ahead_.add(Op::Convert, Type::Long, {first}), -index.constant),
                        loop_.direction);
  }
  return cursor;
}

void WideIteration::addAccess(const Node& access) {
  const JavaType type = access.access.type;
  Node* wide = graph_.copyOf(access);
  if (loop_.staysInPlace(access))
    return lanes_.define(access, type, lanes_.broadcast(ahead_.place(wide), type, ahead_));

  const int32_t lowestLane = SplitIndex(access.input(1)).constant - (loop_.direction < 0 ? count_ - 1 : 0);
  wide->inputs[1] = cursorFor(access);
  wide->access.offset += lowestLane * (1 << access.access.shift);
  wide->access.lanes = count_;
  if (access.op == Op::Store) {
    wide->op = Op::VectorStore;
    wide->inputs[2] = lanes_.vectorOf(access.input(2), sizeShiftOf(type));
  } else {
    wide->op = Op::VectorLoad;
    wide->type = Type::Vector;
    lanes_.define(access, type, wide);
  }
  body_.place(wide);
}

// Each lane gathers its own share. A hash code stays a scalar, and its lanes have only the new terms.
void WideIteration::beginReduction(const Reduction& reduction) {
  const Node& phi = *reduction.phi;
  const JavaType type = LaneBuilder::laneTypeOf(phi);
  Node* start = starts_.at(&phi);
  Node* identity = graph_.constant(phi.type, reduction.op == Op::Multiply ? 1 : 0);
  Node* first = lanes_.broadcast(mindsRepeats(reduction.op) ? identity : start, type, ahead_);
  const bool isHash = reduction.factor != 1;
  Node* gathered = results_[&phi] = newPhi(isHash ? start : first);
  lanes_.define(phi, type, isHash ? first : gathered);
}

void WideIteration::endReduction(const Reduction& reduction) {
  const Node& phi = *reduction.phi;
  Node*& result = results_.at(&phi);
  Node* next = lanes_.vectorOf(loop_.nextValue(phi));
  if (reduction.factor != 1) return result->inputs.add(graph_.arena, nextHash(reduction, result, next));
  result->inputs.add(graph_.arena, next);
  result = lanes_.reduce(reduction.op, phi, result, after_);
  if (mindsRepeats(reduction.op)) result = after_.binary(reduction.op, result, starts_.at(&phi));
}

// Each term is multiplied once for every iteration that follows its own.
Node* WideIteration::nextHash(const Reduction& reduction, Node* hash, Node* terms) {
  Node* weights = lanes_.series(
      JavaType::Int, [&](uint32_t i) { return int64_t{powerOf(reduction.factor, count_ - 1 - i)}; });
  Node* weighted = lanes_.lanewise({.type = JavaType::Int, .op = Op::Multiply}, {terms, weights});
  Node* sum = lanes_.reduce(Op::Add, *hash, weighted, body_);
  return body_.binary(
      Op::Add, body_.binary(Op::Multiply, hash, graph_.intConstant(powerOf(reduction.factor, count_))), sum);
}

}  // namespace demi::ir
