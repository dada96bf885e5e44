#pragma once

#include <asmjit/arm.h>
#include <asmjit/arm/a64assembler.h>
#include <asmjit/arm/a64utils.h>

#include <optional>

#include "compiler/codegen/a64/a64_target.h"
#include "compiler/codegen/asmjit_assembler.h"

namespace demi::codegen::a64 {

namespace arm = asmjit::a64;
using Id = arm::Inst::Id;

// How far the code's references may have to go. Each pass assumes the shortest that has not yet failed.
enum class Reach : uint8_t {
  Near,    // 32 KB, as far as tbz goes
  Medium,  // 1 MB, as far as the other conditional branches, adr and literal loads go
  Far,
};

// The same for a scalar and for a vector.
Id floatingInstruction(Op op);

class A64Assembler final : public AsmjitAssembler<arm::Assembler, asmjit::Arch::kAArch64> {
 public:
  A64Assembler(bool hasAtomics, Reach reach) : hasAtomics_(hasAtomics), reach_(reach) {}

  void bind(CodeLabel label) override;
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
  void endVectors() override {}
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
  // A plain load or store, which the next one may join to make a pair.
  struct PairableAccess {
    uint32_t end;
    bool isLoad;
    arm::Reg reg;
    Address address;
  };
  // A jump to a stub, which may be too far away for a call from the code itself.
  struct Veneer {
    const void* stub;
    asmjit::Label label;
  };

  static arm::Gp gp(Reg reg, bool is64Bit);
  static arm::Gp gp(Reg reg, MachineType type) { return gp(reg, lir::is64Bit(type)); }
  static arm::Gp x(Reg reg) { return gp(reg, true); }
  static arm::Gp w(Reg reg) { return gp(reg, false); }
  static arm::Reg anyRegister(Reg reg, bool is64Bit);
  static arm::Reg anyRegister(Reg reg, MachineType type) { return anyRegister(reg, lir::is64Bit(type)); }
  static arm::Gp zero(bool is64Bit) { return is64Bit ? arm::Gp(arm::xzr) : arm::Gp(arm::wzr); }

  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;

  // a64_memory.cpp
  void addOffset(Reg to, Reg base, int64_t offset, Reg spare);
  arm::Mem mem(Address address, uint32_t sizeShift);
  arm::Mem bareMem(Address address);
  bool tryPair(const PairableAccess& access);
  void widen(JavaType type, Reg reg);
  void exclusiveLoop(JavaType type, Reg result, const arm::Mem& place, FunctionRef<Reg()> newValue);

  // a64_arithmetic.cpp
  Reg inRegister(MachineType type, const Source& source, Reg spare);
  bool tryImmediate(Op op, MachineType type, Reg to, Reg left, int64_t bits);

  // a64_vectors.cpp
  void selectLanes(Reg to, Reg mask, Reg ifTrue, Reg ifFalse);
  void convertLanes(const Lanes& lanes, Reg to, Reg from);

  // a64_assembler.cpp
  arm::CondCode compare(const Comparison& comparison);
  bool tryBranchWithoutFlags(const Comparison& comparison, asmjit::Label target);
  void branchNearby(const Comparison& comparison, asmjit::Label target);
  asmjit::Label veneerFor(const void* stub);

  const bool hasAtomics_;
  const Reach reach_;
  bool isOutOfReach_ = false;
  std::optional<PairableAccess> lastAccess_;
  std::vector<Veneer> veneers_;
};

}  // namespace demi::codegen::a64
