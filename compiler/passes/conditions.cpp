#include "compiler/passes/conditions.h"

#include <algorithm>

#include "compiler/ir/graph.h"
#include "core/model/arithmetic.h"

namespace demi::ir {
namespace {

constexpr Orderings kSame = 1;
constexpr Orderings kLessBelow = 2;
constexpr Orderings kLessAbove = 4;  // a negative integer against one that is not
constexpr Orderings kGreaterBelow = 8;
constexpr Orderings kGreaterAbove = 16;
constexpr Orderings kUnordered = 32;

constexpr Orderings kAnyLess = kLessBelow | kLessAbove;
constexpr Orderings kAnyGreater = kGreaterBelow | kGreaterAbove;
constexpr Orderings kAnyBelow = kLessBelow | kGreaterBelow;
constexpr Orderings kAnyAbove = kLessAbove | kGreaterAbove;
constexpr Orderings kDifferent = kAnyLess | kAnyGreater;

struct Bounds {
  int64_t min;
  int64_t max;
};

Bounds boundsOf(const Node& node) {
  if (node.isConstant()) return {.min = node.bits, .max = node.bits};
  // An index that has been scaled to an offset.
  if (node.type == Type::Long && node.op == Op::ShiftLeft && node.input(0)->op == Op::Convert &&
      node.input(0)->input(0)->type == Type::Int && node.input(1)->isConstant() &&
      node.input(1)->range.isWithin(0, 31)) {
    const Bounds index = boundsOf(*node.input(0));
    return {.min = index.min << node.input(1)->bits, .max = index.max << node.input(1)->bits};
  }
  const bool isWidened = node.op == Op::Convert && node.input(0)->type == Type::Int;
  if (node.type == Type::Long && !isWidened) return {.min = INT64_MIN, .max = INT64_MAX};
  const IntRange range = node.type == Type::Long ? node.input(0)->range : node.range;
  return {.min = range.min, .max = range.max};
}

bool mayBeLessWithSameSign(Bounds a, Bounds b) {
  return (a.max >= 0 && std::max<int64_t>(a.min, 0) < b.max) ||
         (b.min < 0 && a.min < std::min<int64_t>(b.max, -1));
}

Orderings integerOrderings(Bounds a, Bounds b) {
  return (a.min <= b.max && b.min <= a.max ? kSame : 0) | (mayBeLessWithSameSign(a, b) ? kLessBelow : 0) |
         (mayBeLessWithSameSign(b, a) ? kGreaterAbove : 0) | (a.min < 0 && b.max >= 0 ? kLessAbove : 0) |
         (b.min < 0 && a.max >= 0 ? kGreaterBelow : 0);
}

Orderings floatingOrderings(const Node& a, const Node& b) {
  if (!a.isConstant() || !b.isConstant()) return kSame | kLessBelow | kGreaterAbove | kUnordered;
  const auto valueOf = [](const Node& node) -> double {
    return node.type == Type::Float ? std::bit_cast<float>(static_cast<int32_t>(node.bits))
                                    : std::bit_cast<double>(node.bits);
  };
  constexpr std::array kByComparison{kLessBelow, kSame, kGreaterAbove, kUnordered};
  return kByComparison[1 + java::compare(valueOf(a), valueOf(b), 2)];
}

// Of two different nodes.
bool areDistinctObjects(Node* a, Node* b) {
  if (unrefined(b)->isConstant()) return a->facts.isNonNull;
  if (a->facts.isExact && b->facts.isExact && a->facts.type != b->facts.type) {
    return a->facts.isNonNull || b->facts.isNonNull;
  }
  const auto isOwnObject = [](const Node* node) {
    return node->op == Op::ObjectConstant || node->info().payload == Payload::Class;
  };
  return isOwnObject(unrefined(a)) && isOwnObject(unrefined(b));
}

Test testOfThreeWay(ConditionCode condition, const Node& comparison) {
  const Test direct{.condition = condition, .a = comparison.input(0), .b = comparison.input(1)};
  if (!isFloating(direct.a->type) || condition < ConditionCode::Less) return direct;
  const bool holdsIfUnordered =
      (orderingsWhere(direct) & (comparison.bits < 0 ? kAnyLess : kAnyGreater)) != 0;
  // Every ordered comparison with a NaN is false. So one that is to be true then is written with a negation,
  // as !(a >= b) for a < b.
  const Test opposite{.condition = negated(condition, Type::Int), .a = direct.a, .b = direct.b};
  return holdsIfUnordered ? !opposite : direct;
}

}  // namespace

Orderings orderingsWhere(const Test& test) {
  constexpr auto kByCondition = std::to_array<Orderings>(
      {kSame, kDifferent | kUnordered, kAnyLess, kAnyGreater | kSame, kAnyGreater, kAnyLess | kSame,
       kAnyBelow, kAnyAbove | kSame, kAnyAbove, kAnyBelow | kSame});
  const bool orUnordered = isFloating(test.a->type) && test.condition >= ConditionCode::Below;
  return kByCondition[std::to_underlying(test.condition)] | (orUnordered ? kUnordered : 0);
}

Orderings possibleOrderings(const Test& test) {
  const Node* a = unrefined(test.a);
  const Node* b = unrefined(test.b);
  if (isFloating(a->type)) return floatingOrderings(*a, *b);
  if (a == b) return kSame;
  if (a->type == Type::Reference) return areDistinctObjects(test.a, test.b) ? kDifferent : kDifferent | kSame;
  return integerOrderings(boundsOf(*a), boundsOf(*b));
}

std::optional<bool> outcomeOf(const Test& test, Orderings possible) {
  const Orderings holding = orderingsWhere(test) & possible;
  if (holding == 0) return false;
  return holding == possible ? std::optional(true) : std::nullopt;
}

Test canonical(Test test) {
  if (unrefined(test.a)->isConstant() && !test.b->isConstant()) test = test.reversed();
  if (!test.b->isConstant() || test.condition >= ConditionCode::Below) return test;
  const Node& left = *test.a;
  if (left.op == Op::CompareThreeWay && test.b->bits == 0)
    return canonical(testOfThreeWay(test.condition, left));
  if (left.op == Op::Compare && test.condition < ConditionCode::Less && test.b->range.isWithin(0, 1)) {
    const bool asksIfTrue = (test.condition == ConditionCode::Equal) == (test.b->bits == 1);
    return asksIfTrue ? Test::of(left) : !Test::of(left);
  }
  return test;
}

}  // namespace demi::ir
