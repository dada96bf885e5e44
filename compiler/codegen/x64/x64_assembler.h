#pragma once

#include <asmjit/x86.h>

#include "compiler/codegen/asmjit_assembler.h"
#include "compiler/codegen/x64/x64_target.h"

namespace demi::codegen::x64 {

namespace x86 = asmjit::x86;
using x86::Inst::Id;

class X64Assembler final : public AsmjitAssembler<x86::Assembler, asmjit::Arch::kX64> {
 public:
  // By their order in the code: the jumps that a first pass has shown to be short.
  explicit X64Assembler(Features features, std::vector<bool> shortJumps = {})
      : features_(features), isShortJump_(std::move(shortJumps)) {
    as.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  }

  void alignLoop() override;
  void finish() override;
  std::unique_ptr<Assembler> secondPass(bool shortest) override;
  void move(MachineType type, Reg to, Reg from) override;
  void loadConstant(MachineType type, Reg to, int64_t bits) override;
  void loadPointer(Reg to, const void* pointer) override;
  void loadOop(Reg to, uint32_t index) override;
  void loadLabel(Reg to, CodeLabel label) override;
  void loadAddress(Reg to, Address address) override;
  void load(JavaType type, Reg to, Address from, MemoryOrder order) override;
  void store(JavaType type, Address to, Source from, MemoryOrder order) override;
  void copy(MachineType type, Address to, Address from) override;
  void increment(Address counter) override;
  void branchIfByteIsZero(Address address, CodeLabel target) override;
  void fence(MemoryOrder order) override;
  void compareAndExchange(JavaType type, Reg result, Address address, Reg expected, Reg value) override;
  void exchange(JavaType type, Reg result, Address address, Reg value) override;
  void fetchAndAdd(JavaType type, Reg result, Address address, Reg value) override;
  void compareAndSwap(Address address, Reg expected, Reg value, MemoryOrder order, CodeLabel failed) override;
  void binary(Op op, MachineType type, Reg to, Reg left, Source right) override;
  void unary(Op op, MachineType type, Reg to, Reg from) override;
  void multiplyAdd(Op op, MachineType type, Reg to, Reg left, Reg right, Reg addend) override;
  void convert(MachineType toType, Reg to, MachineType fromType, Reg from) override;
  void narrow(JavaType type, Reg to, Reg from) override;
  void compareThreeWay(MachineType type, Reg to, Reg left, Reg right, int32_t ifUnordered) override;
  void setIf(const Comparison& comparison, Reg to) override;
  void select(const Comparison& comparison, MachineType type, Reg to, Reg ifTrue, Reg ifFalse) override;
  void moveVector(Reg to, Reg from) override;
  void loadVector(uint32_t size, Reg to, Address from) override;
  void storeVector(uint32_t size, Address to, Reg from) override;
  void loadVectorConstant(const Lanes& lanes, Reg to) override;
  void broadcast(const Lanes& lanes, Reg to, Reg from) override;
  void lanewise(const Lanes& lanes, Reg to, const VectorOperands& operands, Reg spare) override;
  void upperHalf(uint32_t size, Reg to, Reg from) override;
  void endVectors() override;
  void jump(CodeLabel target) override;
  void jump(Reg target) override;
  void branch(const Comparison& comparison, CodeLabel target) override;
  void jumpThroughTable(Reg index, std::span<const CodeLabel> targets) override;
  void call(Source target) override;
  void callStub(const void* stub) override;
  void jumpToStub(const void* stub) override;
  void enterFrame(uint32_t size) override;
  void leaveFrame(uint32_t size) override;
  void ret() override;
  void setReturnAddress(Reg address) override;

 private:
  struct Jump {
    uint32_t end;
    CodeLabel target;
  };
  // A conversion to an integer, whose result needs correcting if it is the smallest one.
  struct Saturation {
    asmjit::Label start;
    asmjit::Label done;
    x86::Gp result;
    x86::Xmm input;
    bool isDouble;
  };
  using VectorBytes = std::array<uint8_t, ir::kLargestVector>;
  struct VectorLiteral {
    VectorBytes bytes;
    asmjit::Label label;
  };
  struct VectorRegisters;

  static x86::Gp gp(Reg reg, uint32_t sizeShift);
  static x86::Gp gp(Reg reg, MachineType type) { return gp(reg, lir::is64Bit(type) ? 3 : 2); }
  static x86::Gp gp64(Reg reg) { return gp(reg, 3); }
  static x86::Xmm xmm(Reg reg);
  static x86::Mem mem(Address address, uint32_t sizeShift);
  static x86::RoundImm roundingOf(Op op);
  asmjit::Operand operand(MachineType type, const Source& source);
  Id floatingMove(bool isDouble) const;

  void emitJump(asmjit::InstId instruction, CodeLabel target);
  void emitStubReference(uint8_t opcode, const void* stub);
  void extend(JavaType type, Reg to, const asmjit::Operand& from);
  x86::CondCode compare(const Comparison& comparison);
  x86::CondCode compareFloating(const Comparison& comparison);

  void integerBinary(Op op, MachineType type, Reg to, Reg left, const Source& right);
  bool tryThreeAddress(Op op, MachineType type, Reg to, Reg left, const Source& right);
  void shift(Op op, MachineType type, Reg to, Reg left, const Source& right);
  void widening(Op op, MachineType type, Reg to, Reg left, Reg right);
  void floatingBinary(Op op, MachineType type, Reg to, Reg left, const Source& right);
  void floatingUnary(Op op, MachineType type, Reg to, Reg from);
  void emitSaturation(const Saturation& saturation);

  // x64_vectors.cpp
  x86::Mem vectorLiteral(const VectorBytes& bytes, uint32_t size);
  x86::Mem inEveryLane(const Lanes& lanes, uint64_t bits);
  void integerLanes(const Lanes& lanes, const VectorRegisters& r);
  bool tryLongLanes(const Lanes& lanes, const VectorRegisters& r);
  void shiftLanes(const Lanes& lanes, const VectorRegisters& r, const Source& count);
  void floatingLanes(const Lanes& lanes, const VectorRegisters& r);
  void convertLanes(const Lanes& lanes, Reg to, Reg from, Reg spare);
  void saturateLanes(const Lanes& lanes, Reg to, Reg from, Reg spare);
  void truncateLanes(const Lanes& lanes, Reg to, Reg from);

  const Features features_;
  const bool hasAvx_ = (features_ & kAvx) != 0;
  const bool hasBmi2_ = (features_ & kBmi2) != 0;
  std::vector<bool> isShortJump_;
  std::vector<Jump> jumps_;
  std::vector<uint32_t> loopStarts_;
  std::vector<Saturation> saturations_;
  std::vector<VectorLiteral> vectorLiterals_;
};

}  // namespace demi::codegen::x64
