#pragma once

#include <cstdint>

#include "core/base/bits.h"

// The interpreter's own instruction set.
//
// Quickened code has one 32-bit word for each byte of bytecode, so a word's index is its bci. An
// instruction's first word holds its operation and a 24-bit operand; the words of its other bytes hold
// whatever else it needs. Whatever depends on resolution starts as Slow, and is rewritten once it has run.
// That writes the first word last, in one store, so other threads may be running the same code.
//
// Operations do not tell types apart where slots need not: Load serves iload, fload and aload. A number after
// a name is the length of the instruction, unless it follows a field or an array.
// clang-format off
#define DEMI_INTERPRETER_OPERATIONS(OP) \
  OP(Slow) OP(Skip1) OP(Skip2) \
  OP(PushInt1) OP(PushInt2) OP(PushInt3) OP(PushLong) OP(PushFloat) OP(PushDouble) OP(PushWord) OP(PushWide) \
  OP(PushObject) OP(PushMirror) \
  OP(Load1) OP(Load2) OP(LoadWide1) OP(LoadWide2) OP(Store1) OP(Store2) OP(StoreWide1) OP(StoreWide2) \
  OP(Increment) OP(IncrementFar) \
  OP(LoadPair11) OP(LoadPair12) OP(LoadPair21) OP(LoadPair22) OP(LoadField32) \
  OP(LoadElement8) OP(LoadElementChar) OP(LoadElement16) OP(LoadElement32) OP(LoadElement64) \
  OP(StoreElement8) OP(StoreElement16) OP(StoreElement32) OP(StoreElement64) OP(StoreElementReference) \
  OP(Pop) OP(Pop2) OP(Dup) OP(DupX1) OP(DupX2) OP(Dup2) OP(Dup2X1) OP(Dup2X2) OP(Swap) \
  OP(Iadd) OP(Ladd) OP(Fadd) OP(Dadd) OP(Isub) OP(Lsub) OP(Fsub) OP(Dsub) OP(Imul) OP(Lmul) OP(Fmul) OP(Dmul) \
  OP(Idiv) OP(Ldiv) OP(Fdiv) OP(Ddiv) OP(Irem) OP(Lrem) OP(Frem) OP(Drem) OP(Ineg) OP(Lneg) OP(Fneg) OP(Dneg) \
  OP(Ishl) OP(Lshl) OP(Ishr) OP(Lshr) OP(Iushr) OP(Lushr) OP(Iand) OP(Land) OP(Ior) OP(Lor) OP(Ixor) OP(Lxor) \
  OP(I2l) OP(I2f) OP(I2d) OP(L2i) OP(L2f) OP(L2d) OP(F2i) OP(F2l) OP(F2d) OP(D2i) OP(D2l) OP(D2f) \
  OP(I2b) OP(I2c) OP(I2s) OP(Lcmp) OP(Fcmpl) OP(Fcmpg) OP(Dcmpl) OP(Dcmpg) \
  OP(Ifeq) OP(Ifne) OP(Iflt) OP(Ifge) OP(Ifgt) OP(Ifle) \
  OP(IfIcmpeq) OP(IfIcmpne) OP(IfIcmplt) OP(IfIcmpge) OP(IfIcmpgt) OP(IfIcmple) \
  OP(Goto) OP(TableSwitch) OP(LookupSwitch) \
  OP(Return) OP(ReturnWord) OP(ReturnWide) OP(ReturnBoolean) OP(ReturnByte) OP(ReturnChar) OP(ReturnShort) \
  OP(Unlock) OP(CheckLocks) \
  OP(GetField8) OP(GetFieldChar) OP(GetField16) OP(GetField32) OP(GetField64) \
  OP(PutFieldBoolean) OP(PutField8) OP(PutField16) OP(PutField32) OP(PutField64) OP(PutFieldReference) \
  OP(GetStatic32) OP(GetStatic64) OP(GetAny) OP(PutAny) \
  OP(InvokeStatic) OP(InvokeDirect) OP(InvokeVirtual) OP(InvokeInterface) OP(InvokeLinked) OP(ConstructObject) \
  OP(New) OP(NewPrimitiveArray) OP(NewReferenceArray) OP(ArrayLength) OP(Throw) OP(CheckCast) OP(InstanceOf) \
  OP(MonitorEnter) OP(MonitorExit)
// clang-format on

namespace demi {

#define DEMI_OPERATION_ENUMERATOR(name) name,
enum class Operation : uint8_t { DEMI_INTERPRETER_OPERATIONS(DEMI_OPERATION_ENUMERATOR) };
#undef DEMI_OPERATION_ENUMERATOR

inline constexpr uint32_t kOperandShift = 8;
inline constexpr uint32_t kMaxOperand = (1U << 23) - 1;
// The interpreter resumes this far past the start of any call. invokeinterface and invokedynamic are two
// bytes longer, and have a Skip2 operation there.
inline constexpr uint32_t kCallLength = 3;

constexpr uint32_t encodeOperation(Operation operation, int32_t operand = 0) {
  return static_cast<uint32_t>(operation) | (static_cast<uint32_t>(operand) << kOperandShift);
}
constexpr Operation operationOf(uint32_t word) { return static_cast<Operation>(word & 0xff); }
constexpr int32_t operandOf(uint32_t word) { return static_cast<int32_t>(word) >> kOperandShift; }

constexpr bool hasPointerOperand(Operation operation) {
  using enum Operation;
  return (operation >= GetStatic32 && operation <= New) || operation == NewReferenceArray ||
         operation == CheckCast || operation == InstanceOf;
}
// A pointer in an instruction's second and third words.
template <class T>
T* pointerOperand(const uint32_t* pc) {
  return loadUnaligned<T*>(pc + 1);
}

}  // namespace demi
