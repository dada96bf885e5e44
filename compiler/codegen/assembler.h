#pragma once

#include <memory>

#include "codecache/compiled_code.h"
#include "compiler/codegen/operands.h"
#include "compiler/ir/node.h"

namespace demi::codegen {

using ir::MemoryOrder;

// The machine that code generation is written for, which each CPU implements.
//
// It has three addresses and no flags. An operation takes any immediate and any address, and reads all its
// inputs before it writes its result, unless it says otherwise. A 32-bit result in a general register is
// zero-extended. TargetMachine::scratch is the caller's, except in the operations marked "takes scratch".
// Some destroy the registers of Cpu::destroyedBy.
class Assembler : Pinned {
 public:
  virtual ~Assembler() = default;

  virtual CodeLabel newLabel() = 0;
  virtual void bind(CodeLabel label) = 0;
  virtual uint32_t offset() = 0;
  virtual uint32_t offsetOf(CodeLabel label) = 0;
  virtual void alignLoop() = 0;
  // Appends what the instructions refer to, such as constants and jump tables.
  virtual void finish() = 0;
  // After finish: an assembler to which the very same operations should be given, now that their distances
  // are known. It is nullptr if this code will do, which is judged strictly if `shortest` is set.
  virtual std::unique_ptr<Assembler> secondPass(bool shortest) = 0;
  virtual MachineCode takeCode() = 0;

  // Moves. A value of any type may be in a register of either bank.
  virtual void move(MachineType type, Reg to, Reg from) = 0;
  virtual void loadConstant(MachineType type, Reg to, int64_t bits) = 0;
  // To metadata, a stub or a C function. It gets a relocation.
  virtual void loadPointer(Reg to, const void* pointer) = 0;
  virtual void loadOop(Reg to, uint32_t index) = 0;
  virtual void loadLabel(Reg to, CodeLabel label) = 0;
  virtual void loadAddress(Reg to, Address address) = 0;

  // Memory.
  virtual void load(JavaType type, Reg to, Address from, MemoryOrder order) = 0;
  // A 64-bit immediate may be stored in halves, unless TargetMachine::fitsImmediate.
  virtual void store(JavaType type, Address to, Source from, MemoryOrder order) = 0;
  // Writes a whole word, zero-extended.
  virtual void copy(MachineType type, Address to, Address from) = 0;
  // Adds one to a 32-bit counter, not atomically.
  virtual void increment(Address counter) = 0;
  virtual void branchIfByteIsZero(Address address, CodeLabel target) = 0;
  virtual void fence(MemoryOrder order) = 0;
  // Atomic and volatile, and these three take scratch. `result` gets the old value, and is no other operand.
  virtual void compareAndExchange(JavaType type, Reg result, Address address, Reg expected, Reg value) = 0;
  virtual void exchange(JavaType type, Reg result, Address address, Reg value) = 0;
  virtual void fetchAndAdd(JavaType type, Reg result, Address address, Reg value) = 0;
  // Of 32 bits. It destroys what Op::CompareAndExchange does.
  virtual void compareAndSwap(Address address, Reg expected, Reg value, MemoryOrder order,
                              CodeLabel failed) = 0;

  // Arithmetic, as in the IR. Division, MultiplyHigh, and shifts by a register take scratch.
  virtual void binary(Op op, MachineType type, Reg to, Reg left, Source right) = 0;
  // `type` is the input's.
  virtual void unary(Op op, MachineType type, Reg to, Reg from) = 0;
  // addend ± left * right, where `op` is Add or Subtract. Of integers only if TargetMachine::hasMultiplyAdd.
  virtual void multiplyAdd(Op op, MachineType type, Reg to, Reg left, Reg right, Reg addend) = 0;
  virtual void convert(MachineType toType, Reg to, MachineType fromType, Reg from) = 0;
  virtual void narrow(JavaType type, Reg to, Reg from) = 0;
  // These three take scratch.
  virtual void compareThreeWay(MachineType type, Reg to, Reg left, Reg right, int32_t ifUnordered) = 0;
  virtual void setIf(const Comparison& comparison, Reg to) = 0;
  virtual void select(const Comparison& comparison, MachineType type, Reg to, Reg ifTrue, Reg ifFalse) = 0;

  // Vectors, in floating-point registers, if Cpu::vectorSize allows. Sizes are in bytes, and at least an
  // eighth of that. Nothing may be called between the first of these and endVectors, which ends every vector.
  virtual void moveVector(Reg to, Reg from) = 0;
  virtual void loadVector(uint32_t size, Reg to, Address from) = 0;
  virtual void storeVector(uint32_t size, Address to, Reg from) = 0;
  virtual void loadVectorConstant(const Lanes& lanes, Reg to) = 0;
  virtual void broadcast(const Lanes& lanes, Reg to, Reg from) = 0;
  // It destroys `spare`, which is no other operand. A scalar is a vector of one lane, and needs no
  // endVectors.
  virtual void lanewise(const Lanes& lanes, Reg to, const VectorOperands& operands, Reg spare) = 0;
  virtual void upperHalf(uint32_t size, Reg to, Reg from) = 0;
  virtual void endVectors() = 0;

  // Control.
  virtual void jump(CodeLabel target) = 0;
  virtual void jump(Reg target) = 0;
  virtual void branch(const Comparison& comparison, CodeLabel target) = 0;
  // Takes scratch, and destroys `index`.
  virtual void jumpThroughTable(Reg index, std::span<const CodeLabel> targets) = 0;
  virtual void call(Source target) = 0;
  virtual void callStub(const void* stub) = 0;
  virtual void jumpToStub(const void* stub) = 0;
  // `size` includes the return address. Code that makes no calls needs no frame.
  virtual void enterFrame(uint32_t size) = 0;
  virtual void leaveFrame(uint32_t size) = 0;
  virtual void ret() = 0;
  // Leaves things as they are after a call that will return to `address`.
  virtual void setReturnAddress(Reg address) = 0;

  void loadWord(Reg to, Address from) { load(JavaType::Long, to, from, MemoryOrder::Plain); }
  void loadInt(Reg to, Address from) { load(JavaType::Int, to, from, MemoryOrder::Plain); }
  void storeWord(Address to, Source from) { store(JavaType::Long, to, from, MemoryOrder::Plain); }
  void storeInt(Address to, Source from) { store(JavaType::Int, to, from, MemoryOrder::Plain); }
  void moveWord(Reg to, Reg from) { move(MachineType::Int64, to, from); }
  void branchOnInts(ConditionCode condition, Source left, Source right, CodeLabel target) {
    branch({condition, MachineType::Int32, left, right}, target);
  }
  void branchOnWords(ConditionCode condition, Source left, Source right, CodeLabel target) {
    branch({condition, MachineType::Int64, left, right}, target);
  }
};

}  // namespace demi::codegen
