#pragma once

#include "compiler/ir/lanes.h"
#include "compiler/regalloc/place.h"

// What the assembler's operations work on.
namespace demi::codegen {

using ir::ConditionCode;
using ir::Lanes;
using ir::Op;
using lir::MachineType;
using lir::Place;
using lir::Reg;
using lir::RegisterSet;

// A position in the machine code, which may be jumped to before it is known.
enum class CodeLabel : uint32_t {};

// base + (index << shift) + offset, in 64 bits.
struct Address {
  Reg base = Reg::None;
  int32_t offset = 0;
  Reg index = Reg::None;
  uint8_t shift = 0;

  static constexpr Address of(Reg base, size_t offset) {
    return {.base = base, .offset = static_cast<int32_t>(offset)};
  }
  constexpr Address operator+(size_t bytes) const {
    return {.base = base, .offset = offset + static_cast<int32_t>(bytes), .index = index, .shift = shift};
  }
};

// An operation's last input, which need not be a plain register.
struct Source {
  enum class Kind : uint8_t { Register, Immediate, Memory };

  // NOLINTBEGIN(google-explicit-constructor): each of the three simply is a source
  constexpr Source(Reg value) : kind(Kind::Register), reg(value) {}
  constexpr Source(int64_t value) : kind(Kind::Immediate), bits(value) {}
  constexpr Source(Address value) : kind(Kind::Memory), address(value) {}
  // NOLINTEND(google-explicit-constructor)

  Kind kind;
  Reg reg = Reg::None;
  // What is done to the register on the way: nothing (Op::Constant), a shift by `bits`, or widening an Int
  // (Op::Convert).
  Op modifier = Op::Constant;
  bool isPointer = false;  // an immediate that needs a relocation, which only a runtime call takes
  int64_t bits = 0;        // as in an ir::Op::Constant
  Address address;

  constexpr bool isRegister() const { return kind == Kind::Register; }
  constexpr bool isImmediate() const { return kind == Kind::Immediate; }
  constexpr bool isMemory() const { return kind == Kind::Memory; }
  constexpr bool isModified() const { return modifier != Op::Constant; }
  constexpr bool uses(Reg other) const {
    return reg == other || address.base == other || address.index == other;
  }
};

// `left` is a register, or memory if `right` is an integer and not in memory too.
struct Comparison {
  ConditionCode condition;
  MachineType type;
  Source left;
  Source right;
  bool isMask = false;  // compares left & right with zero, for equality

  constexpr Comparison operator!() const {
    Comparison opposite = *this;
    opposite.condition = ir::negated(condition, lir::isFloating(type) ? ir::Type::Double : ir::Type::Long);
    return opposite;
  }
};

// As many as the operation has. Only a shift count is ever not a register.
struct VectorOperands {
  Reg first;
  Source second = Reg::None;
  Reg third = Reg::None;
};

// How a whole value of `type` lies in memory.
constexpr JavaType storageOf(MachineType type) {
  if (lir::isFloating(type)) return lir::is64Bit(type) ? JavaType::Double : JavaType::Float;
  return lir::is64Bit(type) ? JavaType::Long : JavaType::Int;
}

constexpr MachineType machineTypeOf(ir::Type type) {
  switch (type) {
    case ir::Type::Int: return MachineType::Int32;
    case ir::Type::Float: return MachineType::Float32;
    case ir::Type::Double: return MachineType::Float64;
    case ir::Type::Vector: return MachineType::Vector;
    case ir::Type::Reference: return MachineType::Reference;
    default: return MachineType::Int64;
  }
}
constexpr MachineType machineTypeOf(JavaType type) { return machineTypeOf(ir::typeOf(type)); }

}  // namespace demi::codegen
