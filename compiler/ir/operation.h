#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "compiler/ir/operation_list.h"
#include "core/classfile/descriptor.h"

namespace demi::ir {

// Pointers to the VM's own data are Longs. An Address points into an object, and so is never live across a
// safepoint.
enum class Type : uint8_t { Void, Int, Long, Float, Double, Reference, Address, Vector };

constexpr bool isFloating(Type type) { return type == Type::Float || type == Type::Double; }
constexpr bool isInteger(Type type) { return type == Type::Int || type == Type::Long; }
constexpr uint32_t slotsOf(Type type) {
  return type == Type::Void ? 0 : 1 + uint32_t{type == Type::Long || type == Type::Double};
}

constexpr Type typeOf(JavaType type) {
  switch (type) {
    case JavaType::Long: return Type::Long;
    case JavaType::Float: return Type::Float;
    case JavaType::Double: return Type::Double;
    case JavaType::Reference: return Type::Reference;
    case JavaType::Void: return Type::Void;
    default: return Type::Int;
  }
}

// Below and Above compare integers without sign. Of floating-point values they mean "or unordered": they and
// NotEqual hold when there is a NaN, and the others do not.
enum class ConditionCode : uint8_t {
  Equal,
  NotEqual,
  Less,
  GreaterEqual,
  Greater,
  LessEqual,
  Below,
  AboveEqual,
  Above,
  BelowEqual,
};

// What holds of two values of `type` exactly when `condition` does not.
constexpr ConditionCode negated(ConditionCode condition, Type type) {
  const int opposite = std::to_underlying(condition) ^ 1;
  if (!isFloating(type) || condition < ConditionCode::Less) return static_cast<ConditionCode>(opposite);
  return static_cast<ConditionCode>(condition < ConditionCode::Below ? opposite + 4 : opposite - 4);
}

// The same test with its operands exchanged.
constexpr ConditionCode swapped(ConditionCode condition) {
  using enum ConditionCode;
  constexpr std::array kSwapped{Equal,        NotEqual, Greater,    LessEqual, Less,
                                GreaterEqual, Above,    BelowEqual, Below,     AboveEqual};
  return kSwapped[std::to_underlying(condition)];
}

using Effects = uint16_t;
inline constexpr Effects kPure = 1 << 0;         // a function of its inputs, computable wherever they are
inline constexpr Effects kFloats = 1 << 1;       // belongs to no block
inline constexpr Effects kPinned = 1 << 2;       // means something only where it stands
inline constexpr Effects kEffect = 1 << 3;       // stays even if nothing uses its value
inline constexpr Effects kReads = 1 << 4;        // the alias class of its Access
inline constexpr Effects kWrites = 1 << 5;       // likewise; without an Access, all memory
inline constexpr Effects kSafepoint = 1 << 6;    // objects may move
inline constexpr Effects kDeoptimizes = 1 << 7;  // has a frame state
inline constexpr Effects kCompares = 1 << 8;     // has a condition
inline constexpr Effects kCommutes = 1 << 9;
inline constexpr Effects kEnds = 1 << 10;  // always the last of its block

enum class Payload : uint8_t {
  None,
  Bits,
  Object,
  Layout,
  Trap,
  Access,
  Class,
  Counter,
  Types,
  Count,
  Entry,
  Function,
  Cases,
  Lanes,
};

#define DEMI_IR_ENUMERATOR(name, ...) name,
enum class Op : uint8_t { DEMI_IR_OPERATIONS(DEMI_IR_ENUMERATOR) };
#undef DEMI_IR_ENUMERATOR

struct OperationInfo {
  std::string_view name;
  Payload payload;
  Effects effects;
};

#define DEMI_IR_OPERATION_INFO(name, payload, effects) OperationInfo{#name, Payload::payload, effects},
inline constexpr auto kOperations =
    std::to_array<OperationInfo>({DEMI_IR_OPERATIONS(DEMI_IR_OPERATION_INFO)});
#undef DEMI_IR_OPERATION_INFO

constexpr bool isVector(Op op) { return op >= Op::BeginVectors && op <= Op::Reduce; }
constexpr const OperationInfo& infoOf(Op op) { return kOperations[std::to_underlying(op)]; }

}  // namespace demi::ir
