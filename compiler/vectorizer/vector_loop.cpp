#include "compiler/vectorizer/vector_loop.h"

#include <algorithm>

#include "compiler/passes/memory_effects.h"
#include "compiler/vectorizer/flat_iteration.h"
#include "core/model/arithmetic.h"

namespace demi::ir {
namespace {

constexpr int64_t kSmallConstant = 1 << 16;

using Slope = std::optional<int64_t>;

Slope lookUp(const std::unordered_map<const Node*, int64_t>& slopes, const Node* value) {
  const auto found = slopes.find(value);
  return found != slopes.end() ? Slope(found->second) : std::nullopt;
}

// An integer's *slope* is how much it grows in each iteration, if that is a constant. This finds a node's
// from those of its inputs. It wraps round as the value does.
Slope slopeOf(const Node& node, FunctionRef<Slope(const Node*)> slopeOfInput) {
  if (!isInteger(node.type) || node.inputs.size() != 2) return std::nullopt;
  const Slope a = slopeOfInput(node.input(0));
  const Slope b = slopeOfInput(node.input(1));
  if (!a || !b) return std::nullopt;
  const Node& right = *node.input(1);
  Slope slope;
  if (node.op == Op::Add) slope = java::add(*a, *b);
  if (node.op == Op::Subtract) slope = java::subtract(*a, *b);
  if (node.op == Op::Multiply && right.isConstant()) slope = java::multiply(*a, right.bits);
  if (node.op == Op::ShiftLeft && right.isConstant())
    slope = java::shiftLeft(*a, static_cast<int32_t>(node.type == Type::Int ? right.bits & 31 : right.bits));
  return slope && node.type == Type::Int ? static_cast<int32_t>(*slope) : slope;
}

// The operation by which a node combines its last two inputs, if neither order nor grouping matters to it.
// Sums are found by their slopes instead.
std::optional<Op> combiningOperationOf(const Node& node) {
  if (node.op == Op::Select) return extremumOf(node);
  const bool combines = isFloating(node.type)
                            ? node.op == Op::Minimum || node.op == Op::Maximum
                            : node.op == Op::Multiply || (node.op >= Op::And && node.op <= Op::Xor);
  return combines ? std::optional(node.op) : std::nullopt;
}

}  // namespace

bool isOutsideHeap(const Node& node) {
  return (node.op == Op::Load || node.op == Op::Store) && node.access.alias == Alias::RawData &&
         node.input(0)->type == Type::Long;
}

std::optional<Op> extremumOf(const Node& select) {
  if (!isInteger(select.type) || select.condition < ConditionCode::Less ||
      select.condition >= ConditionCode::Below)
    return std::nullopt;
  const Test test = select.input(0) == select.input(2) ? Test::of(select) : Test::of(select).reversed();
  if (test.a != select.input(2) || test.b != select.input(3)) return std::nullopt;
  return test.condition == ConditionCode::Less || test.condition == ConditionCode::LessEqual ? Op::Minimum
                                                                                             : Op::Maximum;
}

SplitIndex::SplitIndex(Node* index) : variable(index) {
  if (index->op != Op::Add || !index->input(1)->isConstant() ||
      std::abs(index->input(1)->bits) > kSmallConstant)
    return;
  variable = index->input(0);
  constant = static_cast<int32_t>(index->input(1)->bits);
}

std::optional<VectorLoop> VectorLoop::of(const LoopEntry& entry, const CountedLoop& counted) {
  if (!counted.step->isConstant() || std::abs(counted.step->bits) > kSmallConstant / kLargestVector)
    return std::nullopt;
  const std::optional flat = FlatIteration::of(entry, counted);
  if (!flat) return std::nullopt;
  VectorLoop loop(entry, counted);
  loop.latch = flat->latch;
  const uint32_t backEdge = loop.header().predecessors.indexOf(loop.latch);
  for (Node* phi : loop.header().phis) loop.classify(phi, flat->copyOf(phi->input(backEdge)));
  if (!std::ranges::all_of(flat->nodes, [&](Node* node) { return loop.admit(node); })) return std::nullopt;
  for (Node* phi : loop.header().phis) {
    if (loop.carriedBy(phi) != nullptr && !loop.admitReduction(phi)) return std::nullopt;
  }
  const bool hasWork =
      !loop.reductions.empty() || std::ranges::count(loop.accesses, Op::Store, &Node::op) > 0;
  if (!hasWork || !loop.strides_.contains(counted.phi)) return std::nullopt;
  if (loop.direction == 0) loop.direction = 1;
  return loop;
}

void VectorLoop::classify(Node* phi, Node* nextValue) {
  const Node& next = *(nextValues_[phi] = nextValue);
  if (isInteger(phi->type) && next.op == Op::Add && next.input(0) == phi && next.input(1)->isConstant()) {
    counters.push_back(phi);
    strides_[phi] = next.input(1)->bits;
  } else {
    carried_[phi] = phi;
    factors_[phi] = 1;
  }
}

Node* VectorLoop::carriedBy(const Node* value) const {
  const auto found = carried_.find(value);
  return found != carried_.end() ? found->second : nullptr;
}

bool VectorLoop::admit(Node* node) {
  polls |= node->op == Op::Poll;
  if (node->op == Op::Poll) return true;
  // The old loop comes afterwards, and keeps the object for the vector loop too.
  if (node->op == Op::KeepAlive) return entry.isInvariant(node->input(0));
  Node* phi = nullptr;
  for (const Node* input : node->inputs) {
    if (carriedBy(input) == nullptr) continue;
    if (phi != nullptr && phi != carriedBy(input)) return false;
    phi = carriedBy(input);
  }
  if (!node->has(kPure)) return phi == nullptr && admitAccess(node);

  if (phi != nullptr) {
    carried_[node] = phi;
    noteFactor(*node);
  } else {
    noteStride(*node);
  }
  return true;
}

void VectorLoop::noteStride(const Node& node) {
  const auto strideOf = [&](const Node* input) {
    return entry.isInvariant(input) ? 0 : lookUp(strides_, input);
  };
  if (const Slope stride = slopeOf(node, strideOf)) strides_[&node] = *stride;
}

void VectorLoop::noteFactor(const Node& node) {
  const auto factorOf = [&](const Node* input) {
    return carriedBy(input) == nullptr ? 0 : lookUp(factors_, input);
  };
  // As in `if (x > 0) sum += x`, which chooses only what is added.
  const bool choosesTerm = node.op == Op::Select && carriedBy(node.input(0)) == nullptr &&
                           carriedBy(node.input(1)) == nullptr &&
                           factorOf(node.input(2)) == factorOf(node.input(3));
  if (const Slope factor = choosesTerm ? factorOf(node.input(2)) : slopeOf(node, factorOf))
    factors_[&node] = *factor;
}

bool VectorLoop::admitAccess(Node* access) {
  const bool isOutside = isOutsideHeap(*access);
  if ((!isPlainAccess(*access) && !isOutside) || access->access.field != nullptr ||
      access->access.type == JavaType::Reference ||
      access->access.shift != sizeShiftOf(access->access.type) || access->input(1)->type != Type::Int ||
      !entry.isInvariant(access->input(0))) {
    return false;
  }
  accesses.push_back(access);
  if (staysInPlace(*access)) return access->op == Op::Load && !isOutside;
  const int64_t stride = lookUp(strides_, access->input(1)).value_or(0);
  return std::abs(stride) == 1 && std::exchange(direction, static_cast<int32_t>(stride)) != -stride;
}

bool VectorLoop::admitReduction(Node* phi) {
  const Node* next = nextValue(*phi);
  if (carriedBy(next) != phi) return false;
  if (const Slope factor = lookUp(factors_, next)) {
    reductions.push_back({.phi = phi, .op = Op::Add, .factor = static_cast<int32_t>(*factor)});
    return isInteger(phi->type) && (*factor == 1 || phi->type == Type::Int);
  }
  const std::optional op = combiningOperationOf(*next);
  if (!op) return false;
  while (next != phi) {
    if (combiningOperationOf(*next) != op) return false;
    const std::span operands = std::span(next->inputs).last<2>();
    if (carriedBy(operands[0]) == carriedBy(operands[1])) return false;
    next = operands[carriedBy(operands[0]) != nullptr ? 0 : 1];
  }
  reductions.push_back({.phi = phi, .op = *op});
  return true;
}

}  // namespace demi::ir
