#include "compiler/codegen/x64/x64_assembler.h"

#include <algorithm>

#include "compiler/codegen/calling_convention.h"

namespace demi::codegen::x64 {
namespace {

constexpr uint32_t kLoopAlignment = 16;

constexpr bool isFloatingRegister(Reg reg) { return lir::bankOf(reg) == lir::Bank::Floating; }

constexpr x86::CondCode codeOf(ConditionCode condition) {
  using enum x86::CondCode;
  constexpr std::array kCodes{kE, kNE, kL, kGE, kG, kLE, kB, kAE, kA, kBE};
  return kCodes[std::to_underlying(condition)];
}

}  // namespace

std::unique_ptr<Assembler> newAssembler(Features features) {
  return std::make_unique<X64Assembler>(features);
}

x86::Gp X64Assembler::gp(Reg reg, uint32_t sizeShift) {
  DEMI_ASSERT(reg <= kThread);
  const uint32_t id = lir::numberOf(reg);
  switch (sizeShift) {
    case 0: return x86::gpb_lo(id);
    case 1: return x86::gpw(id);
    case 2: return x86::gpd(id);
    default: return x86::gpq(id);
  }
}

x86::Xmm X64Assembler::xmm(Reg reg) {
  DEMI_ASSERT(isFloatingRegister(reg) && reg <= kFloatingScratch);
  return x86::xmm(lir::numberOf(reg));
}

x86::Mem X64Assembler::mem(Address address, uint32_t sizeShift) {
  const uint32_t size = 1U << sizeShift;
  if (address.index == Reg::None) return x86::ptr(gp64(address.base), address.offset, size);
  if (address.base == Reg::None) {
    return x86::ptr(static_cast<uint64_t>(int64_t{address.offset}), gp64(address.index), address.shift, size);
  }
  return x86::ptr(gp64(address.base), gp64(address.index), address.shift, address.offset, size);
}

asmjit::Operand X64Assembler::operand(MachineType type, const Source& source) {
  const uint32_t sizeShift = lir::is64Bit(type) ? 3 : 2;
  if (source.isMemory()) return mem(source.address, sizeShift);
  if (source.isRegister()) {
    return isFloatingRegister(source.reg) ? asmjit::Operand(xmm(source.reg)) : gp(source.reg, type);
  }
  if (lir::isFloating(type) || (sizeShift == 3 && !fitsInt32(source.bits))) {
    return x86::ptr(literal(source.bits), 0, 1U << sizeShift);
  }
  return asmjit::Imm(static_cast<int32_t>(source.bits));
}

void X64Assembler::alignLoop() {
  as.align(asmjit::AlignMode::kCode, kLoopAlignment);
  loopStarts_.push_back(offset());
}

void X64Assembler::finish() {
  for (const Saturation& saturation : saturations_) emitSaturation(saturation);
  emitData();
  if (!vectorLiterals_.empty()) as.align(asmjit::AlignMode::kData, ir::kLargestVector);
  for (const VectorLiteral& literal : vectorLiterals_) {
    as.bind(literal.label);
    as.embed(literal.bytes.data(), literal.bytes.size());
  }
}

// asmjit gives a forward jump 32 bits, not knowing how far it goes. In a second pass no distance can grow,
// except by the padding of loops.
std::unique_ptr<Assembler> X64Assembler::secondPass(bool shortest) {
  if (!shortest || !isShortJump_.empty()) return nullptr;
  std::vector<bool> isShort(jumps_.size());
  bool isWorthIt = false;
  for (size_t i = 0; i < jumps_.size(); ++i) {
    const uint32_t from = jumps_[i].end;
    const uint32_t to = offsetOf(jumps_[i].target);
    if (to < from || to - from > INT8_MAX) continue;
    const auto loops =
        std::ranges::upper_bound(loopStarts_, to) - std::ranges::lower_bound(loopStarts_, from);
    isShort[i] = to - from + (loops * kLoopAlignment) <= INT8_MAX;
    isWorthIt = isWorthIt || isShort[i];
  }
  return isWorthIt ? std::make_unique<X64Assembler>(features_, std::move(isShort)) : nullptr;
}

// Moves take their AVX forms where there are any, since they also come between operations on vectors.
Id X64Assembler::floatingMove(bool isDouble) const {
  if (hasAvx_) return isDouble ? Id::kIdVmovsd : Id::kIdVmovss;
  return isDouble ? Id::kIdMovsd : Id::kIdMovss;
}

void X64Assembler::move(MachineType type, Reg to, Reg from) {
  if (to == from) return;
  if (isFloatingRegister(to) != isFloatingRegister(from)) {
    const Id plain = lir::is64Bit(type) ? Id::kIdMovq : Id::kIdMovd;
    const Id withAvx = lir::is64Bit(type) ? Id::kIdVmovq : Id::kIdVmovd;
    as.emit(hasAvx_ ? withAvx : plain, operand(type, to), operand(type, from));
  } else if (isFloatingRegister(to)) {
    as.emit(hasAvx_ ? Id::kIdVmovaps : Id::kIdMovaps, xmm(to), xmm(from));
  } else {
    as.mov(gp(to, type), gp(from, type));
  }
}

void X64Assembler::loadConstant(MachineType type, Reg to, int64_t bits) {
  if (isFloatingRegister(to)) {
    if (bits == 0) {
      floatingBinary(Op::Xor, type, to, to, to);
    } else {
      as.emit(floatingMove(lir::is64Bit(type)), xmm(to), operand(type, bits));
    }
  } else if (bits == 0) {
    as.xor_(gp(to, 2), gp(to, 2));
  } else if (!lir::is64Bit(type) || bits == static_cast<uint32_t>(bits)) {
    as.mov(gp(to, 2), static_cast<int32_t>(bits));
  } else {
    as.mov(gp64(to), bits);
  }
}

void X64Assembler::loadPointer(Reg to, const void* pointer) {
  as.long_().mov(gp64(to), std::bit_cast<int64_t>(pointer));
  relocations.push_back({.offset = offset() - 8, .target = Relocation::Target::Pointer});
}

void X64Assembler::loadOop(Reg to, uint32_t index) {
  as.mov(gp(to, 2), x86::dword_ptr(x86::rip));
  relocations.push_back({.offset = offset() - 4, .target = Relocation::Target::Oop, .value = index});
}

void X64Assembler::loadLabel(Reg to, CodeLabel label) { as.lea(gp64(to), x86::ptr(of(label))); }

void X64Assembler::loadAddress(Reg to, Address address) { as.lea(gp64(to), mem(address, 3)); }

void X64Assembler::extend(JavaType type, Reg to, const asmjit::Operand& from) {
  const bool isSigned = type == JavaType::Byte || type == JavaType::Short;
  as.emit(isSigned ? Id::kIdMovsx : Id::kIdMovzx, gp(to, 2), from);
}

void X64Assembler::narrow(JavaType type, Reg to, Reg from) { extend(type, to, gp(from, sizeShiftOf(type))); }

// Every load acquires and every store releases, so only a volatile store needs more.
void X64Assembler::load(JavaType type, Reg to, Address from, MemoryOrder /*order*/) {
  const uint32_t sizeShift = sizeShiftOf(type);
  if (isFloatingRegister(to)) {
    as.emit(floatingMove(sizeShift == 3), xmm(to), mem(from, sizeShift));
  } else if (sizeShift < 2) {
    extend(type, to, mem(from, sizeShift));
  } else {
    as.mov(gp(to, sizeShift), mem(from, sizeShift));
  }
}

void X64Assembler::store(JavaType type, Address to, Source from, MemoryOrder order) {
  const uint32_t sizeShift = sizeShiftOf(type);
  if (from.isRegister() && isFloatingRegister(from.reg)) {
    as.emit(floatingMove(sizeShift == 3), mem(to, sizeShift), xmm(from.reg));
  } else if (from.isRegister()) {
    as.mov(mem(to, sizeShift), gp(from.reg, sizeShift));
  } else if (sizeShift == 3 && !fitsInt32(from.bits)) {
    as.mov(mem(to, 2), static_cast<int32_t>(from.bits));
    as.mov(mem(to + 4, 2), static_cast<int32_t>(from.bits >> 32));
  } else {
    const uint32_t unusedBits = 64 - (8U << sizeShift);
    as.mov(mem(to, sizeShift), from.bits << unusedBits >> unusedBits);
  }
  if (order == MemoryOrder::Volatile) fence(order);
}

void X64Assembler::copy(MachineType type, Address to, Address from) {
  load(storageOf(type), kFloatingScratch, from, MemoryOrder::Plain);
  storeWord(to, kFloatingScratch);
}

void X64Assembler::increment(Address counter) { as.inc(mem(counter, 2)); }

void X64Assembler::branchIfByteIsZero(Address address, CodeLabel target) {
  as.cmp(mem(address, 0), 0);
  emitJump(Id::kIdJe, target);
}

void X64Assembler::fence(MemoryOrder order) {
  // Quicker than mfence. Below the stack pointer, it holds up no load of a spilled value.
  constexpr int32_t kUnusedStack = -64;
  if (order == MemoryOrder::Volatile) as.lock().add(x86::dword_ptr(x86::rsp, kUnusedStack), 0);
}

void X64Assembler::compareAndExchange(JavaType type, Reg result, Address address, Reg expected, Reg value) {
  const uint32_t sizeShift = sizeShiftOf(type);
  move(machineTypeOf(type), kRax, expected);
  as.lock().cmpxchg(mem(address, sizeShift), gp(value, sizeShift));
  if (sizeShift < 2) {
    narrow(type, result, kRax);
  } else {
    move(machineTypeOf(type), result, kRax);
  }
}

void X64Assembler::exchange(JavaType type, Reg result, Address address, Reg value) {
  const uint32_t sizeShift = sizeShiftOf(type);
  move(machineTypeOf(type), result, value);
  as.xchg(mem(address, sizeShift), gp(result, sizeShift));
  if (sizeShift < 2) narrow(type, result, result);
}

void X64Assembler::fetchAndAdd(JavaType type, Reg result, Address address, Reg value) {
  const uint32_t sizeShift = sizeShiftOf(type);
  move(machineTypeOf(type), result, value);
  as.lock().xadd(mem(address, sizeShift), gp(result, sizeShift));
  if (sizeShift < 2) narrow(type, result, result);
}

void X64Assembler::compareAndSwap(Address address, Reg expected, Reg value, MemoryOrder /*order*/,
                                  CodeLabel failed) {
  move(MachineType::Int32, kRax, expected);
  as.lock().cmpxchg(mem(address, 2), gp(value, 2));
  emitJump(Id::kIdJne, failed);
}

// Sets the flags, and returns the code that holds if the comparison does.
x86::CondCode X64Assembler::compare(const Comparison& comparison) {
  const auto& [condition, type, left, right, isMask] = comparison;
  if (lir::isFloating(type)) return compareFloating(comparison);
  if (isMask) {
    asmjit::Operand first = operand(type, left);
    asmjit::Operand second = operand(type, right);
    if (second.isMem()) std::swap(first, second);
    as.emit(Id::kIdTest, first, second);
  } else if (left.isRegister() && right.isImmediate() && right.bits == 0) {
    as.test(gp(left.reg, type), gp(left.reg, type));
  } else {
    as.emit(Id::kIdCmp, operand(type, left), operand(type, right));
  }
  return codeOf(condition);
}

// An unordered result reads as "below and equal", so a test that must tell it from "less" is turned round.
x86::CondCode X64Assembler::compareFloating(const Comparison& comparison) {
  using enum ConditionCode;
  const auto& [condition, type, left, right, isMask] = comparison;
  const bool isDouble = lir::is64Bit(type);
  if (condition == Equal || condition == NotEqual) {
    move(type, kFloatingScratch, left.reg);
    as.emit(isDouble ? Id::kIdCmpsd : Id::kIdCmpss, xmm(kFloatingScratch), operand(type, right),
            x86::CmpImm::kEQ);
    as.movd(gp(kScratch, 2), xmm(kFloatingScratch));
    as.test(gp(kScratch, 2), gp(kScratch, 2));
    return condition == Equal ? x86::CondCode::kNZ : x86::CondCode::kZ;
  }
  const Id instruction = isDouble ? Id::kIdUcomisd : Id::kIdUcomiss;
  ConditionCode tested = condition;
  if (condition == Less || condition == LessEqual || condition == Above || condition == AboveEqual) {
    const Reg first = right.isRegister() ? right.reg : kFloatingScratch;
    if (right.isImmediate()) loadConstant(type, first, right.bits);
    if (right.isMemory()) load(storageOf(type), first, right.address, MemoryOrder::Plain);
    as.emit(instruction, xmm(first), xmm(left.reg));
    tested = ir::swapped(condition);
  } else {
    as.emit(instruction, xmm(left.reg), operand(type, right));
  }
  if (tested == Greater) return x86::CondCode::kA;
  return tested == GreaterEqual ? x86::CondCode::kAE : codeOf(tested);
}

void X64Assembler::setIf(const Comparison& comparison, Reg to) {
  as.set(compare(comparison), gp(to, 0));
  narrow(JavaType::Boolean, to, to);
}

void X64Assembler::select(const Comparison& comparison, MachineType type, Reg to, Reg ifTrue, Reg ifFalse) {
  const x86::CondCode code = compare(comparison);
  if (to == ifTrue) {
    as.cmov(x86::negateCond(code), gp(to, type), gp(ifFalse, type));
  } else {
    move(type, to, ifFalse);
    as.cmov(code, gp(to, type), gp(ifTrue, type));
  }
}

void X64Assembler::compareThreeWay(MachineType type, Reg to, Reg left, Reg right, int32_t ifUnordered) {
  const bool isFloating = lir::isFloating(type);
  const ConditionCode greater = isFloating && ifUnordered > 0 ? ConditionCode::Above : ConditionCode::Greater;
  const x86::CondCode code = compare({greater, type, left, right});
  as.set(code, gp(to, 0));
  as.set(x86::reverseCond(code), gp(kScratch, 0));
  as.sub(gp(to, 0), gp(kScratch, 0));
  narrow(JavaType::Byte, to, to);
}

void X64Assembler::emitJump(asmjit::InstId instruction, CodeLabel target) {
  if (jumps_.size() < isShortJump_.size() && isShortJump_[jumps_.size()]) as.short_();
  as.emit(instruction, of(target));
  jumps_.push_back({.end = offset(), .target = target});
}

void X64Assembler::jump(CodeLabel target) { emitJump(Id::kIdJmp, target); }

void X64Assembler::jump(Reg target) { as.jmp(gp64(target)); }

void X64Assembler::branch(const Comparison& comparison, CodeLabel target) {
  if (!lir::isFloating(comparison.type) || comparison.condition > ConditionCode::NotEqual) {
    emitJump(x86::Inst::jccFromCond(compare(comparison)), target);
    return;
  }
  as.emit(lir::is64Bit(comparison.type) ? Id::kIdUcomisd : Id::kIdUcomiss, xmm(comparison.left.reg),
          operand(comparison.type, comparison.right));
  if (comparison.condition == ConditionCode::NotEqual) {
    emitJump(Id::kIdJne, target);
    emitJump(Id::kIdJp, target);
    return;
  }
  const asmjit::Label unordered = as.newLabel();
  as.short_().jp(unordered);
  emitJump(Id::kIdJe, target);
  as.bind(unordered);
}

void X64Assembler::jumpThroughTable(Reg index, std::span<const CodeLabel> targets) {
  as.lea(gp64(kScratch), x86::ptr(jumpTable(targets)));
  as.movsxd(gp64(index), mem({.base = kScratch, .index = index, .shift = 2}, 2));
  as.add(gp64(index), gp64(kScratch));
  as.jmp(gp64(index));
}

void X64Assembler::call(Source target) { as.emit(Id::kIdCall, operand(MachineType::Int64, target)); }

// asmjit would want to know where the code is going to be.
void X64Assembler::emitStubReference(uint8_t opcode, const void* stub) {
  as.embedUInt8(opcode);
  relocations.push_back(
      {.offset = offset(), .target = Relocation::Target::Stub, .value = reinterpret_cast<uintptr_t>(stub)});
  as.embedInt32(0);
}

void X64Assembler::callStub(const void* stub) {
  constexpr uint8_t kCallRelative = 0xe8;
  emitStubReference(kCallRelative, stub);
}

void X64Assembler::jumpToStub(const void* stub) {
  constexpr uint8_t kJumpRelative = 0xe9;
  emitStubReference(kJumpRelative, stub);
}

void X64Assembler::enterFrame(uint32_t size) { as.sub(x86::rsp, size - kWordSize); }

void X64Assembler::leaveFrame(uint32_t size) { as.add(x86::rsp, size - kWordSize); }

void X64Assembler::ret() { as.ret(); }

void X64Assembler::setReturnAddress(Reg address) { as.push(gp64(address)); }

}  // namespace demi::codegen::x64
