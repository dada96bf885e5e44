#include "compiler/passes/folding.h"

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/ir/facts.h"
#include "compiler/passes/conditions.h"
#include "compiler/passes/ranges.h"
#include "core/model/arithmetic.h"
#include "core/model/class.h"
#include "core/model/slot.h"

namespace demi::ir {
namespace {

template <class T>
T constantValue(const Node* node) {
  return Slot{static_cast<uint64_t>(node->bits)}.as<T>();
}

template <class T>
int64_t constantBits(T value) {
  return static_cast<int64_t>(Slot::of(value).bits);
}

using Folded = std::optional<int64_t>;

template <std::integral T>
Folded evaluateBitwise(const Node& node, T a, T b) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(a);
  const auto count = static_cast<int32_t>(b);
  switch (node.op) {
    case Op::Remainder: return b == 0 ? Folded() : java::remainder(a, b);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::ShiftLeft: return java::shiftLeft(a, count);
    case Op::ShiftRight: return java::shiftRight(a, count);
    case Op::ShiftRightUnsigned: return java::shiftRightUnsigned(a, count);
    case Op::RotateRight: return static_cast<T>(std::rotr(bits, java::shiftCount<T>(count)));
    case Op::BitCount: return std::popcount(bits);
    case Op::LeadingZeros: return std::countl_zero(bits);
    case Op::TrailingZeros: return std::countr_zero(bits);
    case Op::ReverseBytes: return std::byteswap(a);
    case Op::Narrow:
      if (node.bits == std::to_underlying(JavaType::Byte)) return static_cast<int8_t>(a);
      return node.bits == std::to_underlying(JavaType::Char) ? static_cast<uint16_t>(a)
                                                             : static_cast<int16_t>(a);
    default: return std::nullopt;
  }
}

template <class T>
int64_t convertedBits(T value, Type type) {
  switch (type) {
    case Type::Int: return java::convert<int32_t>(value);
    case Type::Long: return java::convert<int64_t>(value);
    case Type::Float: return constantBits(java::convert<float>(value));
    default: return constantBits(java::convert<double>(value));
  }
}

// Every input is a constant, and the first is a T.
template <class T>
Folded evaluate(const Node& node) {
  const T a = constantValue<T>(node.input(0));
  const T b = constantValue<T>(node.inputs.back());
  switch (node.op) {
    case Op::Add: return constantBits(java::add(a, b));
    case Op::Subtract: return constantBits(java::subtract(a, b));
    case Op::Multiply: return constantBits(java::multiply(a, b));
    case Op::Divide: return std::integral<T> && b == 0 ? Folded() : constantBits(java::divide(a, b));
    case Op::Negate: return constantBits(java::negate(a));
    case Op::Convert: return convertedBits(a, node.type);
    case Op::Reinterpret: return node.input(0)->bits;
    case Op::CompareThreeWay: return java::compare(a, b, static_cast<int32_t>(node.bits));
    default:
      if constexpr (std::integral<T>) return evaluateBitwise(node, a, b);
      return std::nullopt;
  }
}

class Folder {
 public:
  Folder(Compilation& compilation, Node* node)
      : compilation_(compilation), graph_(compilation.graph), node_(node) {}

  Node* run() {
    switch (node_->op) {
      case Op::Refine: return foldRefine();
      case Op::Load: return foldLoad();
      case Op::Store: return foldStore();
      case Op::Compare:
      case Op::Select: return foldComparison();
      case Op::ClassIdOf: return a()->facts.isExact ? compilation_.idOf(*a()->facts.type) : node_;
      case Op::ClassWithId: return foldClassWithId();
      case Op::IsSubtype: return foldIsSubtype();
      default: return node_->op >= Op::Add && node_->op <= Op::CompareThreeWay ? foldArithmetic() : node_;
    }
  }

 private:
  Node* a() const { return node_->input(0); }
  Node* b() const { return node_->input(1); }
  Node* constant(int64_t bits) const { return graph_.constant(node_->type, bits); }
  int64_t width() const { return node_->type == Type::Int ? 32 : 64; }

  Node* become(Op op, Node* left, Node* right) {
    node_->op = op;
    node_->inputs[0] = left;
    node_->inputs[1] = right;
    return run();
  }

  Node* foldRefine() {
    Node* value = a();
    if (node_->type == Type::Reference) {
      // One that was made without facts is there to hold the value's uses in place, and must stay.
      node_->isAnchor |= node_->facts == ReferenceFacts{};
      node_->facts = combined(value->facts, node_->facts);
      if (!node_->isAnchor && node_->facts == value->facts) return value;
    }
    node_->range = value->range;
    if (node_->inputs.size() == 2 && b()->isConstant()) {
      if (b()->bits == std::to_underlying(Proof::FromValues) && node_->type != Type::Reference) return value;
      node_->inputs.truncate(1);
    }
    return node_;
  }

  Node* foldLoad() {
    Node* base = unrefined(a());
    if (base->op == Op::NewArray && isArrayLength(*node_)) return base->input(0);
    if (base->op == Op::Box && node_->access.field == &boxedField(*base->facts.type)) return base->input(0);
    if (base->op != Op::ObjectConstant) return node_;
    Node* value = compilation_.constantLoad(*base, *unrefined(b()), node_->access);
    return value != nullptr ? value : node_;
  }

  Node* foldStore() {
    Node*& value = node_->inputs[2];
    if (value->type == Type::Reference && value->isConstant()) node_->access.skipsBarrier = true;
    if (value->op == Op::Narrow &&
        sizeShiftOf(static_cast<JavaType>(value->bits)) >= sizeShiftOf(node_->access.type)) {
      value = value->input(0);
    }
    return node_;
  }

  Node* foldComparison() {
    const Test test = canonical(Test::of(*node_));
    test.storeIn(*node_);
    const std::optional outcome = outcomeOf(test, possibleOrderings(test));
    if (node_->op == Op::Compare) return outcome ? constant(*outcome ? 1 : 0) : node_;
    Node* ifTrue = node_->input(2);
    Node* ifFalse = node_->input(3);
    if (outcome || ifTrue == ifFalse) return outcome == true ? ifTrue : ifFalse;
    if (node_->type == Type::Int && ifTrue->isConstant() && ifFalse->isConstant(1 - ifTrue->bits) &&
        ifTrue->range.isWithin(0, 1)) {
      (ifTrue->bits == 1 ? test : !test).storeIn(*node_);
      node_->op = Op::Compare;
      node_->inputs.truncate(2);
    }
    return node_;
  }

  Node* foldClassWithId() {
    Class* type =
        a()->isConstant() ? compilation_.host.classWithId(static_cast<ClassId>(a()->bits)) : nullptr;
    return type != nullptr ? compilation_.constantOf(*type) : node_;
  }

  Node* foldIsSubtype() {
    if (a() == b()) return constant(1);
    if (!b()->isConstant() || b()->bits == 0) return node_;
    ReferenceFacts facts;
    if (a()->isConstant() && a()->bits != 0) {
      return constant(constantValue<Class*>(a())->isSubtypeOf(*constantValue<Class*>(b())) ? 1 : 0);
    }
    if (a()->op != Op::ClassWithId) return node_;
    if (a()->input(0)->op == Op::ClassIdOf) facts = current(a()->input(0)->input(0))->facts;
    const std::optional outcome = isInstance(facts, *constantValue<Class*>(b()));
    return outcome ? constant(*outcome ? 1 : 0) : node_;
  }

  Node* foldArithmetic() {
    // What is computed from a pointer would have no relocation.
    if (std::ranges::any_of(node_->inputs, [](Node* input) { return unrefined(input)->isPointer; }))
      return node_;
    for (Node*& input : node_->inputs) {
      if (unrefined(input)->isConstant() && unrefined(input)->bits != 0) input = unrefined(input);
    }
    if (std::ranges::all_of(node_->inputs, [](const Node* input) { return input->isConstant(); })) {
      if (const Folded bits = evaluateConstants()) return constant(*bits);
    }
    if (node_->inputs.size() != 2) return foldUnary();
    if (node_->has(kCommutes) && a()->isConstant() && !b()->isConstant())
      std::swap(node_->inputs[0], node_->inputs[1]);
    if (node_->op == Op::CompareThreeWay) return node_;
    if (isFloating(node_->type)) return foldFloating();
    return b()->isConstant() ? foldWithConstant(b()->bits) : foldIntegers();
  }

  Folded evaluateConstants() const {
    switch (a()->type) {
      case Type::Int: return evaluate<int32_t>(*node_);
      case Type::Long: return evaluate<int64_t>(*node_);
      case Type::Float: return evaluate<float>(*node_);
      default: return evaluate<double>(*node_);
    }
  }

  Node* foldUnary() {
    Node* inner = a()->op == node_->op ? a()->input(0) : nullptr;
    switch (node_->op) {
      case Op::Negate:
      case Op::Reinterpret: return inner != nullptr ? inner : node_;
      case Op::Convert:
        return inner != nullptr && inner->type == Type::Int && node_->type == Type::Int &&
                       a()->type == Type::Long
                   ? inner
                   : node_;
      case Op::Narrow: {
        const IntRange range = rangeOf(static_cast<JavaType>(node_->bits));
        return a()->range.isWithin(range.min, range.max) ? a() : node_;
      }
      default: return node_;
    }
  }

  // Dividing by a power of two is exactly multiplying by its reciprocal.
  Node* foldFloating() {
    if (node_->op != Op::Divide || !b()->isConstant()) return node_;
    const bool isFloat = node_->type == Type::Float;
    const double divisor = isFloat ? constantValue<float>(b()) : constantValue<double>(b());
    int exponent = 0;
    if (std::frexp(divisor, &exponent) != 0.5 || std::abs(exponent) > 100) return node_;
    return become(Op::Multiply, a(), constant(convertedBits(1 / divisor, node_->type)));
  }

  Node* foldIntegers() {
    if (unrefined(a()) == unrefined(b())) {
      if (node_->op == Op::Subtract || node_->op == Op::Xor) return constant(0);
      if (node_->op == Op::And || node_->op == Op::Or) return a();
    }
    if (node_->op == Op::Subtract && a()->op == Op::Add) {
      if (a()->input(0) == b()) return a()->input(1);
      if (a()->input(1) == b()) return a()->input(0);
    }
    return node_->op == Op::Or || node_->op == Op::Xor ? foldRotation() : node_;
  }

  Node* foldRotation() {
    const Node* left = a();
    const Node* right = b();
    if (left->op != Op::ShiftLeft) std::swap(left, right);
    const bool isRotation = left->op == Op::ShiftLeft && right->op == Op::ShiftRightUnsigned &&
                            left->input(0) == right->input(0) && left->input(1)->isConstant() &&
                            right->input(1)->isConstant(width() - left->input(1)->bits);
    return isRotation ? become(Op::RotateRight, right->input(0), right->input(1)) : node_;
  }

  Node* foldWithConstant(int64_t value) {
    const bool isPowerOfTwo = value > 0 && std::has_single_bit(static_cast<uint64_t>(value));
    const bool isNatural = node_->type == Type::Int && a()->range.min >= 0;
    const auto exponent = [&] { return graph_.intConstant(std::countr_zero(static_cast<uint64_t>(value))); };
    switch (node_->op) {
      case Op::Subtract: return become(Op::Add, a(), constant(java::negate(value)));
      case Op::Add:
        if (a()->op == Op::Add && a()->input(1)->isConstant()) {
          return become(Op::Add, current(a()->input(0)), constant(java::add(value, a()->input(1)->bits)));
        }
        return value == 0 ? a() : node_;
      case Op::Multiply:
        if (value == 0) return b();
        return isPowerOfTwo ? become(Op::ShiftLeft, a(), exponent()) : node_;
      case Op::Divide:
        return isPowerOfTwo && (isNatural || value == 1) ? become(Op::ShiftRight, a(), exponent()) : node_;
      case Op::Remainder:
        return isPowerOfTwo && (isNatural || value == 1) ? become(Op::And, a(), constant(value - 1)) : node_;
      case Op::And: return foldMask(value);
      case Op::Or:
      case Op::Xor: return value == 0 ? a() : node_;
      case Op::ShiftLeft:
      case Op::ShiftRight:
      case Op::ShiftRightUnsigned:
      case Op::RotateRight:
        node_->inputs[1] = graph_.intConstant(static_cast<int32_t>(value & (width() - 1)));
        return b()->bits == 0 ? a() : node_;
      default: return node_;
    }
  }

  Node* foldMask(int64_t mask) {
    if (mask == 0) return b();
    if (a()->op == Op::And && a()->input(1)->isConstant()) {
      return become(Op::And, current(a()->input(0)), constant(mask & a()->input(1)->bits));
    }
    const bool keepsAll = node_->type == Type::Int && mask > 0 && (mask & (mask + 1)) == 0 &&
                          a()->range.isWithin(0, static_cast<int32_t>(mask));
    return mask == -1 || keepsAll ? a() : node_;
  }

  Compilation& compilation_;
  Graph& graph_;
  Node* node_;
};

}  // namespace

Node* fold(Compilation& compilation, Node* node) {
  Node* result = current(Folder(compilation, node).run());
  if (result == node && node->type == Type::Int && node->op != Op::Refine) narrowRange(*node);
  return result;
}

}  // namespace demi::ir
