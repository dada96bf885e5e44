#include "compiler/codegen/a64/a64_assembler.h"

#include <algorithm>

#include "compiler/codegen/calling_convention.h"

namespace demi::codegen::a64 {
namespace {

using arm::CondCode;

// For floating-point values, Below and Above mean "less or unordered" and "greater or unordered", so they get
// the CPU's codes that also hold after a comparison with NaN.
constexpr CondCode codeOf(ConditionCode condition, bool isFloating) {
  using enum CondCode;
  constexpr std::array kOfIntegers{kEQ, kNE, kLT, kGE, kGT, kLE, kLO, kHS, kHI, kLS};
  constexpr std::array kOfFloats{kEQ, kNE, kMI, kGE, kGT, kLS, kLT, kPL, kHI, kLE};
  return (isFloating ? kOfFloats : kOfIntegers)[std::to_underlying(condition)];
}

}  // namespace

std::unique_ptr<Assembler> newAssembler(bool hasAtomics) {
  return std::make_unique<A64Assembler>(hasAtomics, Reach::Near);
}

arm::Gp A64Assembler::gp(Reg reg, bool is64Bit) {
  DEMI_ASSERT(reg <= kStackPointer);
  return is64Bit ? arm::Gp(arm::x(lir::numberOf(reg))) : arm::Gp(arm::w(lir::numberOf(reg)));
}

arm::Reg A64Assembler::anyRegister(Reg reg, bool is64Bit) {
  if (lir::bankOf(reg) == lir::Bank::General) return gp(reg, is64Bit);
  DEMI_ASSERT(reg <= kFloatingScratch);
  return is64Bit ? arm::Reg(arm::d(lir::numberOf(reg))) : arm::Reg(arm::s(lir::numberOf(reg)));
}

void A64Assembler::handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) {
  if (error == asmjit::kErrorInvalidDisplacement && reach_ != Reach::Far) {
    isOutOfReach_ = true;
  } else {
    AsmjitAssembler::handleError(error, message, origin);
  }
}

void A64Assembler::bind(CodeLabel label) {
  lastAccess_.reset();
  AsmjitAssembler::bind(label);
}

void A64Assembler::alignLoop() {
  constexpr uint32_t kLoopAlignment = 16;
  as.align(asmjit::AlignMode::kCode, kLoopAlignment);
}

void A64Assembler::finish() {
  for (const Veneer& veneer : veneers_) {
    as.bind(veneer.label);
    loadPointer(kAddressScratch, veneer.stub);
    as.br(x(kAddressScratch));
  }
  emitData();
}

std::unique_ptr<Assembler> A64Assembler::secondPass(bool /*shortest*/) {
  // The method's table of constant objects, its *oops*, lies after its code and debug info. A load that is
  // relative to the pc reaches 1 MB, and the code may take half of that.
  constexpr uint32_t kLargestWithLiteralOops = 512 * kKB;
  if (reach_ == Reach::Far) return nullptr;
  if (offset() > kLargestWithLiteralOops) return std::make_unique<A64Assembler>(hasAtomics_, Reach::Far);
  return isOutOfReach_ ? std::make_unique<A64Assembler>(hasAtomics_, Reach::Medium) : nullptr;
}

void A64Assembler::move(MachineType type, Reg to, Reg from) {
  if (to == from) return;
  const bool isGeneral = lir::bankOf(to) == lir::Bank::General && lir::bankOf(from) == lir::Bank::General;
  as.emit(isGeneral ? Id::kIdMov : Id::kIdFmov_v, anyRegister(to, type), anyRegister(from, type));
}

void A64Assembler::loadConstant(MachineType type, Reg to, int64_t bits) {
  const bool isWide = lir::is64Bit(type);
  if (lir::bankOf(to) == lir::Bank::General) {
    as.mov(gp(to, type), isWide ? static_cast<uint64_t>(bits) : static_cast<uint32_t>(bits));
    return;
  }
  const double value =
      isWide ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<int32_t>(bits));
  if (bits == 0) {
    as.emit(Id::kIdFmov_v, anyRegister(to, type), zero(isWide));
  } else if (arm::Utils::isFP64Imm8(value)) {
    as.emit(Id::kIdFmov_v, anyRegister(to, type), asmjit::Imm(value));
  } else if (reach_ != Reach::Far) {
    as.emit(Id::kIdLdr_v, anyRegister(to, type), arm::ptr(literal(bits)));
  } else {
    loadConstant(type, kValueScratch, bits);
    move(type, to, kValueScratch);
  }
}

// Linux hands out addresses of more than 48 bits only to those who ask for them.
void A64Assembler::loadPointer(Reg to, const void* pointer) {
  const auto bits = std::bit_cast<uintptr_t>(pointer);
  DEMI_CHECK(bits >> 48 == 0);
  relocations.push_back({.offset = offset(), .target = Relocation::Target::PointerInMoves});
  as.movz(x(to), bits & 0xffff);
  as.movk(x(to), (bits >> 16) & 0xffff, 16);
  as.movk(x(to), bits >> 32, 32);
}

void A64Assembler::loadOop(Reg to, uint32_t index) {
  const asmjit::Label here = as.newLabel();
  if (reach_ != Reach::Far) {
    relocations.push_back({.offset = offset(), .target = Relocation::Target::OopLiteral, .value = index});
    as.bind(here);
    as.ldr(w(to), arm::ptr(here));
    return;
  }
  // The distance is a word of data among the instructions.
  const asmjit::Label after = as.newLabel();
  as.b(after);
  as.bind(here);
  relocations.push_back({.offset = offset(), .target = Relocation::Target::Oop, .value = index});
  as.embedInt32(0);
  as.bind(after);
  as.adr(x(kAddressScratch), after);
  as.ldrsw(x(to), arm::ptr(here));
  as.ldr(w(to), arm::ptr(x(kAddressScratch), x(to)));
}

void A64Assembler::loadLabel(Reg to, CodeLabel label) { as.adr(x(to), of(label)); }

// Sets the flags, and returns the code that holds if the comparison does.
CondCode A64Assembler::compare(const Comparison& comparison) {
  const auto& [condition, type, leftSource, right, isMask] = comparison;
  const arm::Reg left = anyRegister(inRegister(type, leftSource, kAddressScratch), type);
  if (lir::isFloating(type) && right.isImmediate() && right.bits == 0) {
    as.emit(Id::kIdFcmp_v, left, asmjit::Imm(0.0));
  } else if (lir::isFloating(type)) {
    as.emit(Id::kIdFcmp_v, left, anyRegister(inRegister(type, right, kFloatingScratch), type));
  } else if (right.isImmediate() && isMask && isLogicalImmediate(type, right.bits)) {
    as.emit(Id::kIdTst, left, lir::is64Bit(type) ? right.bits : static_cast<uint32_t>(right.bits));
  } else if (right.isImmediate() && !isMask && isArithmeticImmediate(right.bits)) {
    as.emit(right.bits < 0 ? Id::kIdCmn : Id::kIdCmp, left, std::abs(right.bits));
  } else {
    as.emit(isMask ? Id::kIdTst : Id::kIdCmp, left, gp(inRegister(type, right, kValueScratch), type));
  }
  return codeOf(condition, lir::isFloating(type));
}

void A64Assembler::setIf(const Comparison& comparison, Reg to) { as.cset(w(to), compare(comparison)); }

void A64Assembler::select(const Comparison& comparison, MachineType type, Reg to, Reg ifTrue, Reg ifFalse) {
  as.csel(gp(to, type), gp(ifTrue, type), gp(ifFalse, type), compare(comparison));
}

void A64Assembler::compareThreeWay(MachineType type, Reg to, Reg left, Reg right, int32_t ifUnordered) {
  const ConditionCode less =
      lir::isFloating(type) && ifUnordered < 0 ? ConditionCode::Below : ConditionCode::Less;
  const CondCode isLess = compare({less, type, left, right});
  as.cset(w(to), CondCode::kNE);
  as.cneg(w(to), w(to), isLess);
}

void A64Assembler::jump(CodeLabel target) { as.b(of(target)); }

void A64Assembler::jump(Reg target) { as.br(x(target)); }

void A64Assembler::branch(const Comparison& comparison, CodeLabel target) {
  if (reach_ != Reach::Far) return branchNearby(comparison, of(target));
  const asmjit::Label skip = as.newLabel();
  branchNearby(!comparison, skip);
  as.b(of(target));
  as.bind(skip);
}

void A64Assembler::branchNearby(const Comparison& comparison, asmjit::Label target) {
  if (!tryBranchWithoutFlags(comparison, target)) as.b(compare(comparison), target);
}

bool A64Assembler::tryBranchWithoutFlags(const Comparison& comparison, asmjit::Label target) {
  using enum ConditionCode;
  const auto& [condition, type, left, right, isMask] = comparison;
  if (lir::isFloating(type) || !right.isImmediate()) return false;
  const uint64_t bits = lir::is64Bit(type) ? right.bits : static_cast<uint32_t>(right.bits);
  const auto tested = [&] {
    return gp(inRegister(comparison.type, comparison.left, kValueScratch), comparison.type);
  };
  if (!isMask && bits == 0 && condition <= NotEqual) {
    as.emit(condition == Equal ? Id::kIdCbz : Id::kIdCbnz, tested(), target);
  } else if (reach_ == Reach::Near && isMask && std::has_single_bit(bits)) {
    as.emit(condition == Equal ? Id::kIdTbz : Id::kIdTbnz, tested(), std::countr_zero(bits), target);
  } else if (reach_ == Reach::Near && !isMask && bits == 0 && condition <= GreaterEqual) {
    as.emit(condition == Less ? Id::kIdTbnz : Id::kIdTbz, tested(), lir::is64Bit(type) ? 63 : 31, target);
  } else {
    return false;
  }
  return true;
}

void A64Assembler::jumpThroughTable(Reg index, std::span<const CodeLabel> targets) {
  if (reach_ != Reach::Far) {
    as.adr(x(kScratch), jumpTable(targets));
    as.ldrsw(x(index), arm::ptr(x(kScratch), x(index), arm::lsl(2)));
    as.add(x(kScratch), x(kScratch), x(index));
    as.br(x(kScratch));
    return;
  }
  const asmjit::Label branches = as.newLabel();
  as.adr(x(kScratch), branches);
  as.add(x(kScratch), x(kScratch), x(index), arm::lsl(2));
  as.br(x(kScratch));
  as.bind(branches);
  for (const CodeLabel target : targets) jump(target);
}

void A64Assembler::call(Source target) { as.blr(x(inRegister(MachineType::Int64, target, kAddressScratch))); }

// Stubs never move, so with veneers the code can lie anywhere in a cache of any size.
asmjit::Label A64Assembler::veneerFor(const void* stub) {
  const auto found = std::ranges::find(veneers_, stub, &Veneer::stub);
  return found != veneers_.end() ? found->label : veneers_.emplace_back(Veneer{stub, as.newLabel()}).label;
}

void A64Assembler::callStub(const void* stub) { as.bl(veneerFor(stub)); }

void A64Assembler::jumpToStub(const void* stub) { as.b(veneerFor(stub)); }

void A64Assembler::enterFrame(uint32_t size) {
  addOffset(kStackPointer, kStackPointer, -int64_t{size}, kAddressScratch);
  storeWord(Address::of(kStackPointer, size - kWordSize), kLink);
}

void A64Assembler::leaveFrame(uint32_t size) {
  loadWord(kLink, Address::of(kStackPointer, size - kWordSize));
  addOffset(kStackPointer, kStackPointer, size, kAddressScratch);
}

void A64Assembler::ret() { as.ret(x(kLink)); }

void A64Assembler::setReturnAddress(Reg address) { moveWord(kLink, address); }

}  // namespace demi::codegen::a64
