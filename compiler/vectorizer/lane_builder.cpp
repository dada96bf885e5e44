#include "compiler/vectorizer/lane_builder.h"

#include <algorithm>
#include <cstring>

#include "compiler/passes/ranges.h"
#include "core/model/arithmetic.h"

namespace demi::ir {
namespace {

using Width = LaneBuilder::Width;

Width widthOf(const Node& value) { return sizeShiftOf(LaneBuilder::laneTypeOf(value)); }

JavaType laneTypeIn(const Node& value, Width width) {
  return isFloating(value.type) ? LaneBuilder::laneTypeOf(value) : integerOfSize(width);
}

bool fitsIn(const Node& value, JavaType type) {
  if (sizeShiftOf(type) == widthOf(value)) return true;
  const IntRange range = rangeOf(type);
  return value.type == Type::Int && value.range.isWithin(range.min, range.max);
}

// A type of that width in which nothing of either value is lost.
std::optional<JavaType> exactType(const Node& a, const Node& b, Width width) {
  for (const JavaType type : {integerOfSize(width), JavaType::Boolean, JavaType::Char}) {
    if (sizeShiftOf(type) == width && fitsIn(a, type) && fitsIn(b, type)) return type;
  }
  return std::nullopt;
}

bool isAbsoluteValue(const Node& select) {
  const Node* value = select.input(0);
  const bool testsNegative =
      select.condition == ConditionCode::Less || select.condition == ConditionCode::LessEqual;
  const Node* ifNegative = select.input(testsNegative ? 2 : 3);
  return select.condition >= ConditionCode::Less && select.condition < ConditionCode::Below &&
         select.input(1)->isConstant(0) && select.input(testsNegative ? 3 : 2) == value &&
         ifNegative->op == Op::Negate && ifNegative->input(0) == value;
}

// The type that `b & 0xff` or `s & 0xffff` reads its element as.
std::optional<JavaType> unsignedTypeOf(const Node& mask) {
  const Node& load = *mask.input(0);
  if (load.op != Op::Load) return std::nullopt;
  if (load.access.type == JavaType::Byte && mask.input(1)->isConstant(UINT8_MAX)) return JavaType::Boolean;
  if (load.access.type == JavaType::Short && mask.input(1)->isConstant(UINT16_MAX)) return JavaType::Char;
  return std::nullopt;
}

}  // namespace

LaneBuilder::LaneBuilder(Compilation& compilation, const VectorLoop& loop, uint8_t count, Block& ahead,
                         Block& body)
    : graph_(compilation.graph),
      cpu_(compilation.cpu),
      loop_(loop),
      count_(count),
      ahead_(compilation, ahead),
      body_(compilation, body) {}

JavaType LaneBuilder::laneTypeOf(const Node& value) {
  switch (value.type) {
    case Type::Long: return JavaType::Long;
    case Type::Float: return JavaType::Float;
    case Type::Double: return JavaType::Double;
    default: return JavaType::Int;
  }
}

void LaneBuilder::define(const Node& value, JavaType type, Node* vector) {
  given_[&value] = {.type = type, .vector = vector};
  widest_ = std::max(widest_, sizeShiftOf(type));
}

Node* LaneBuilder::add(Op op, Lanes lanes, std::span<Node* const> inputs, const ScalarBuilder& block) {
  Node* node = graph_.newNode(op, Type::Vector, inputs);
  lanes.count = count_;
  node->lanes = lanes;
  widest_ = std::max(widest_, sizeShiftOf(lanes.type));
  return block.place(node);
}

Node* LaneBuilder::broadcast(Node* scalar, JavaType type, const ScalarBuilder& block) {
  hasSucceeded_ &= isInteger(scalar->type) || isFloating(scalar->type);
  return add(Op::Broadcast, {.type = type}, std::span(&scalar, 1), block);
}

Node* LaneBuilder::series(JavaType type, FunctionRef<int64_t(uint32_t)> valueIn) {
  const size_t size = size_t{1} << sizeShiftOf(type);
  const std::span bytes = graph_.arena.makeArray<uint8_t>(count_ * size);
  for (uint32_t lane = 0; lane < count_; ++lane) {
    const int64_t value = valueIn(loop_.direction > 0 ? lane : count_ - 1 - lane);
    std::memcpy(&bytes[lane * size], &value, size);
  }
  return add(Op::VectorConstant, {.type = type, .bytes = bytes.data()}, {}, ahead_);
}

Node* LaneBuilder::lanewise(Lanes lanes, std::initializer_list<Node*> inputs) {
  hasSucceeded_ &= cpu_.supports(lanes);
  const bool isInvariant = std::ranges::all_of(
      inputs, [&](const Node* input) { return input->isConstant() || input->block == &ahead_.block; });
  return add(Op::Lanewise, lanes, inputs, isInvariant ? ahead_ : body_);
}

Node* LaneBuilder::reduce(Op op, const Node& phi, Node* vector, const ScalarBuilder& block) {
  Node* node = add(Op::Reduce, {.type = laneTypeOf(phi), .op = op}, std::span(&vector, 1), block);
  node->type = phi.type;
  return node;
}

Node* LaneBuilder::vectorOf(Node* value, Width width) {
  Node*& vector = vectors_[value][width];
  if (vector != nullptr) return vector;
  if (loop_.entry.isInvariant(value)) {
    vector = broadcast(value, laneTypeIn(*value, width), ahead_);
  } else if (const auto given = given_.find(value); given != given_.end()) {
    vector = resize(given->second.vector, given->second.type, width);
  } else {
    vector = compute(*value, width);
  }
  if (vector != nullptr) return vector;
  if (width < widthOf(*value))
    return vector = resize(vectorOf(value, width + 1), integerOfSize(width + 1), width);
  hasSucceeded_ = false;
  return vector = vectorOf(graph_.intConstant(0));
}

// Of integers. Two steps the same way become one.
Node* LaneBuilder::resize(Node* vector, JavaType from, Width width) {
  if (sizeShiftOf(from) == width) return vector;
  const bool grows = sizeShiftOf(from) < width;
  if (vector->op == Op::Lanewise) {
    const Lanes& earlier = vector->lanes;
    if (earlier.op == Op::Convert && !isFloating(earlier.from) && !isFloating(earlier.type) &&
        (earlier.inputSize() < earlier.size()) == grows && !(grows && isUnsigned(from))) {
      return resize(vector->input(0), earlier.from, width);
    }
  }
  return lanewise({.type = integerOfSize(width), .op = Op::Convert, .from = from}, {vector});
}

Node* LaneBuilder::compute(Node& value, Width width) {
  const JavaType type = laneTypeIn(value, width);
  switch (value.op) {
    case Op::Phi: return spreadCounter(value, type);
    case Op::And:
      if (const std::optional element = unsignedTypeOf(value))
        return resize(vectorOf(value.input(0), sizeShiftOf(*element)), *element, width);
      return computeEach(value, type);
    case Op::Divide: return isFloating(type) ? computeEach(value, type) : nullptr;
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Or:
    case Op::Xor: return computeEach(value, type);
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::ShiftRightUnsigned: return shift(value.op, value.input(0), value.input(1), width);
    case Op::RotateRight: return rotate(value, width);
    case Op::Convert: return convert(value, width);
    case Op::Narrow: {
      const auto narrow = static_cast<JavaType>(value.bits);
      if (width <= sizeShiftOf(narrow)) return vectorOf(value.input(0), width);
      return resize(vectorOf(value.input(0), sizeShiftOf(narrow)), narrow, width);
    }
    case Op::Reinterpret: return width == widthOf(value) ? vectorOf(value.input(0)) : nullptr;
    case Op::Compare: return blend(Test::of(value), graph_.intConstant(1), graph_.intConstant(0), width);
    case Op::Select:
      return isInteger(value.type) ? choose(value, width)
                                   : blend(Test::of(value), value.input(2), value.input(3), width);
    default:
      return value.op >= Op::Negate && value.op <= Op::MultiplyAdd ? computeEach(value, type) : nullptr;
  }
}

Node* LaneBuilder::spreadCounter(const Node& counter, JavaType type) {
  Node* distances =
      series(type, [&](uint32_t i) { return java::multiply(loop_.stepOf(counter), int64_t{i}); });
  return lanewise({.type = type, .op = Op::Add}, {broadcast(counters_.at(&counter), type, body_), distances});
}

// An operation whose result's low bits depend on nothing but its inputs' low bits.
Node* LaneBuilder::computeEach(Node& value, JavaType type) {
  const Lanes lanes{.type = type, .op = value.op};
  if (!cpu_.supports(lanes)) return nullptr;
  const auto input = [&](size_t index) { return vectorOf(value.input(index), sizeShiftOf(type)); };
  if (value.inputs.size() == 1) return lanewise(lanes, {input(0)});
  return value.inputs.size() == 2 ? lanewise(lanes, {input(0), input(1)})
                                  : lanewise(lanes, {input(0), input(1), input(2)});
}

Node* LaneBuilder::shift(Op op, Node* value, Node* count, Width width) {
  const JavaType type = integerOfSize(width);
  const int32_t bits = 8 << width;
  if (count->isConstant()) count = graph_.constant(Type::Int, count->bits & ((8 << widthOf(*value)) - 1));
  if (count->isConstant(0)) return vectorOf(value, width);
  if (width < widthOf(*value)) {
    if (!count->isConstant() || count->bits >= bits) return nullptr;
    const std::optional exact = exactType(*value, *value, width);
    if (op != Op::ShiftLeft && exact && value->range.min >= 0) {
      op = Op::ShiftRightUnsigned;
    } else if (op != Op::ShiftLeft && (op == Op::ShiftRightUnsigned || !exact)) {
      return nullptr;
    }
  }
  if (!cpu_.supports({.type = type, .op = op})) return nullptr;
  if (!count->isConstant()) {
    count = lanewise({.type = type, .op = Op::And}, {resize(vectorOf(count), JavaType::Int, width),
                                                     vectorOf(graph_.constant(value->type, bits - 1))});
  }
  return lanewise({.type = type, .op = op}, {vectorOf(value, width), count});
}

Node* LaneBuilder::rotate(Node& value, Width width) {
  Node* count = value.input(1);
  if (width < widthOf(value) || !count->isConstant()) return nullptr;
  Node* rest = graph_.intConstant(static_cast<int32_t>((8 << width) - count->bits));
  return lanewise({.type = integerOfSize(width), .op = Op::Or},
                  {shift(Op::ShiftRightUnsigned, value.input(0), count, width),
                   shift(Op::ShiftLeft, value.input(0), rest, width)});
}

Node* LaneBuilder::convert(Node& value, Width width) {
  Node* input = value.input(0);
  if (isInteger(value.type) && isInteger(input->type))
    return width <= widthOf(*input) ? vectorOf(input, width) : resize(vectorOf(input), JavaType::Int, width);
  if (width < widthOf(value)) return nullptr;
  return lanewise({.type = laneTypeOf(value), .op = Op::Convert, .from = laneTypeOf(*input)},
                  {vectorOf(input)});
}

Node* LaneBuilder::choose(Node& value, Width width) {
  Node* a = value.input(2);
  Node* b = value.input(3);
  if (const std::optional op = extremumOf(value)) {
    const std::optional type = exactType(*a, *b, width);
    return type ? lanewise({.type = *type, .op = *op}, {vectorOf(a, width), vectorOf(b, width)}) : nullptr;
  }
  if (!isAbsoluteValue(value)) return blend(Test::of(value), a, b, width);
  const JavaType type = integerOfSize(width);
  return fitsIn(*value.input(0), type)
             ? lanewise({.type = type, .op = Op::Abs}, {vectorOf(value.input(0), width)})
             : nullptr;
}

Node* LaneBuilder::blend(Test test, Node* ifTrue, Node* ifFalse, Width width) {
  using enum ConditionCode;
  const bool isOfFloats = isFloating(test.a->type);
  if (!isOfFloats && test.condition >= Below) return nullptr;
  const bool isOpposite =
      isOfFloats ? test.condition >= Below : test.condition == GreaterEqual || test.condition == LessEqual;
  if (isOpposite || test.condition == NotEqual) {
    test = !test;
    std::swap(ifTrue, ifFalse);
  }
  if (test.condition == Less || test.condition == LessEqual) test = test.reversed();

  Width compared = isOfFloats ? widthOf(*test.a) : std::min(width, widthOf(*test.a));
  while (!fitsIn(*test.a, integerOfSize(compared)) || !fitsIn(*test.b, integerOfSize(compared))) ++compared;
  Node* mask =
      lanewise({.type = laneTypeIn(*test.a, compared), .op = Op::Compare, .condition = test.condition},
               {vectorOf(test.a, compared), vectorOf(test.b, compared)});
  return lanewise(
      {.type = integerOfSize(width), .op = Op::Select},
      {resize(mask, integerOfSize(compared), width), vectorOf(ifTrue, width), vectorOf(ifFalse, width)});
}

}  // namespace demi::ir
