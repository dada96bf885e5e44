#pragma once

#include "compiler/ir/operation.h"

namespace demi::ir {

// The widest vector of any CPU, in bytes.
inline constexpr uint32_t kLargestVector = 32;

// A vector is only bits. Each operation says how it divides them into lanes, which may fill just the start of
// the register, and what it does to each.
//
// `op` has its scalar meaning, in the lanes' own width, but:
//   - Minimum, Maximum and Abs take integers too, and Divide takes none.
//   - A shift count is less than the width. It is a constant Int, or of Int and Long lanes, a vector.
//   - Compare gives a lane of ones where its condition holds, which is Equal, Greater or, of floating point,
//     GreaterEqual.
//   - Select takes (such a mask, if true, if false).
struct Lanes {
  JavaType type;  // Boolean and Char are bytes and shorts without sign
  uint8_t count;
  Op op = Op::Constant;
  JavaType from = JavaType::Void;  // the input's type, of a Convert
  ConditionCode condition = ConditionCode::Equal;
  const uint8_t* bytes = nullptr;  // of a VectorConstant

  constexpr uint32_t size() const { return uint32_t{count} << sizeShiftOf(type); }
  constexpr uint32_t inputSize() const {
    return uint32_t{count} << sizeShiftOf(op == Op::Convert ? from : type);
  }
};

constexpr bool isShift(Op op) { return op >= Op::ShiftLeft && op <= Op::RotateRight; }
constexpr bool isUnsigned(JavaType type) { return type == JavaType::Boolean || type == JavaType::Char; }

// The signed integer of 1 << sizeShift bytes.
constexpr JavaType integerOfSize(uint32_t sizeShift) {
  return static_cast<JavaType>(std::to_underlying(JavaType::Byte) + sizeShift);
}

}  // namespace demi::ir
