#include "compiler/passes/linear_values.h"

namespace demi::ir {
namespace {

constexpr int kDeepestIntSum = 4;
constexpr int kDeepestLongSum = 6;
constexpr int64_t kLargestScale = 1 << 16;
constexpr int64_t kLargestSlope = 1 << 28;

bool isSmallScale(int64_t scale) { return scale >= -kLargestScale && scale <= kLargestScale; }

bool isWidenedInt(const Node& value) {
  return value.op == Op::Convert && value.type == Type::Long && value.input(0)->type == Type::Int;
}

// The small constant by which the node multiplies its first input.
std::optional<int64_t> scaleOf(const Node& node) {
  if ((node.op != Op::Multiply && node.op != Op::ShiftLeft) || !node.input(1)->isConstant())
    return std::nullopt;
  const int64_t operand = node.input(1)->bits;
  if (node.op == Op::ShiftLeft && (operand < 0 || operand >= 31)) return std::nullopt;
  const int64_t scale = node.op == Op::Multiply ? operand : int64_t{1} << operand;
  return isSmallScale(scale) ? std::optional(scale) : std::nullopt;
}

}  // namespace

// A *companion* is another variable that every iteration changes by a constant.
std::optional<int64_t> LinearValues::slopeOfCompanion(const Node& phi) const {
  const Node* step = phi.block == entry_.loop.header && hasUnitStep() ? entry_.stepOf(phi) : nullptr;
  if (step == nullptr || !step->isConstant() || !isSmallScale(step->bits)) return std::nullopt;
  return step->bits * counted_.step->bits;
}

std::optional<int64_t> LinearValues::slopeOf(Node* value, int depth) const {
  value = unrefined(value);
  if (value == counted_.phi) return 1;
  if (entry_.isInvariant(value)) return 0;
  if (value->op == Op::Phi) return slopeOfCompanion(*value);
  if (isWidenedInt(*value)) return slopeOf(value->input(0));
  const bool isLong = value->type == Type::Long;
  const std::optional scale = scaleOf(*value);
  if (scale && !isLong) return unrefined(value->input(0)) == counted_.phi ? scale : std::nullopt;
  const bool isSum = value->op == Op::Add || value->op == Op::Subtract;
  if ((!isSum && !scale) || depth == (isLong ? kDeepestLongSum : kDeepestIntSum)) return std::nullopt;
  const std::optional a = slopeOf(value->input(0), depth + 1);
  const std::optional b = scale ? scale : slopeOf(value->input(1), depth + 1);
  if (!a || !b) return std::nullopt;
  const int64_t sum = value->op == Op::Add ? *a + *b : *a - *b;
  const int64_t slope = isSum ? sum : *a * *b;
  return std::abs(slope) < kLargestSlope ? std::optional(slope) : std::nullopt;
}

Node* LinearValues::valueWhen(Node* value, Node* counter) const {
  value = unrefined(value);
  Graph& graph = entry_.graph;
  if (value == counted_.phi) return entry_.binary(Op::Subtract, counter, graph.longConstant(counted_.offset));
  if (entry_.isInvariant(value)) return asLong(value);
  if (value->op == Op::Convert) return valueWhen(value->input(0), counter);
  if (value->op == Op::Phi) {
    Node* progress = entry_.binary(Op::Subtract, counter, counted_.first(entry_));
    return entry_.binary(
        Op::Add, asLong(entry_.initialValue(*value)),
        entry_.binary(Op::Multiply, progress, graph.longConstant(*slopeOfCompanion(*value))));
  }
  Node* operand = value->op == Op::ShiftLeft ? value->input(1) : valueWhen(value->input(1), counter);
  return entry_.binary(value->op, valueWhen(value->input(0), counter), operand);
}

bool LinearValues::ensureWidenedIntsFit(Node* value, Node* first, Node* last, DeoptReason reason) const {
  value = unrefined(value);
  if (entry_.isInvariant(value) || value->op == Op::Phi) return true;
  if (value->op != Op::Convert) {
    return ensureWidenedIntsFit(value->input(0), first, last, reason) &&
           ensureWidenedIntsFit(value->input(1), first, last, reason);
  }
  if (unrefined(value->input(0)) == counted_.phi && counted_.offset == 0) return true;
  const auto fits = [&](Node* counter) {
    return entry_.ensureWithin(valueWhen(value, counter), INT32_MIN, INT32_MAX, reason);
  };
  return fits(first) && fits(last);
}

}  // namespace demi::ir
