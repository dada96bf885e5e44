#include "compiler/codegen/a64/a64_assembler.h"

// A volatile access is a load-acquire or a store-release, as a sequentially consistent one is in C++, so
// compiled code and the runtime can share a field.
namespace demi::codegen::a64 {
namespace {

// By the base-2 logarithm of the access's size.
using BySize = std::array<Id, 4>;

constexpr BySize kLoad{Id::kIdLdrb, Id::kIdLdrh, Id::kIdLdr, Id::kIdLdr};
constexpr BySize kLoadSigned{Id::kIdLdrsb, Id::kIdLdrsh, Id::kIdLdr, Id::kIdLdr};
constexpr BySize kLoadAcquire{Id::kIdLdarb, Id::kIdLdarh, Id::kIdLdar, Id::kIdLdar};
constexpr BySize kLoadExclusive{Id::kIdLdaxrb, Id::kIdLdaxrh, Id::kIdLdaxr, Id::kIdLdaxr};
constexpr BySize kStore{Id::kIdStrb, Id::kIdStrh, Id::kIdStr, Id::kIdStr};
// By id, because asmjit's own stlr() emits stllr.
constexpr BySize kStoreRelease{Id::kIdStlrb, Id::kIdStlrh, Id::kIdStlr, Id::kIdStlr};
constexpr BySize kStoreExclusive{Id::kIdStlxrb, Id::kIdStlxrh, Id::kIdStlxr, Id::kIdStlxr};
constexpr BySize kCompareAndSwap{Id::kIdCasalb, Id::kIdCasalh, Id::kIdCasal, Id::kIdCasal};
constexpr BySize kSwap{Id::kIdSwpalb, Id::kIdSwpalh, Id::kIdSwpal, Id::kIdSwpal};
constexpr BySize kLoadAndAdd{Id::kIdLdaddalb, Id::kIdLdaddalh, Id::kIdLdaddal, Id::kIdLdaddal};

constexpr bool isSignedSubword(JavaType type) { return type == JavaType::Byte || type == JavaType::Short; }
constexpr bool isInFloatingBank(Reg reg) {
  return reg != Reg::None && lir::bankOf(reg) == lir::Bank::Floating;
}

constexpr bool fitsAccess(int32_t offset, uint32_t sizeShift) {
  const bool isScaled = offset >= 0 && offset % (1 << sizeShift) == 0 && (offset >> sizeShift) < 4096;
  return isScaled || (offset >= -256 && offset < 256);
}

}  // namespace

// `spare` may be `to`, but not `base`.
void A64Assembler::addOffset(Reg to, Reg base, int64_t offset, Reg spare) {
  constexpr int64_t kLowBits = 0xfff;
  const Id instruction = offset < 0 ? Id::kIdSub : Id::kIdAdd;
  const int64_t magnitude = std::abs(offset);
  if (isArithmeticImmediate(offset)) {
    if (offset != 0 || to != base) as.emit(instruction, x(to), x(base), magnitude);
  } else if (isArithmeticImmediate(magnitude & ~kLowBits)) {
    as.emit(instruction, x(to), x(base), magnitude & ~kLowBits);
    as.emit(instruction, x(to), x(to), magnitude & kLowBits);
  } else {
    loadConstant(MachineType::Int64, spare, magnitude);
    as.emit(instruction, x(to), x(base), x(spare));
  }
}

void A64Assembler::loadAddress(Reg to, Address address) {
  Reg base = to;
  if (address.index == Reg::None) {
    base = address.base;
  } else if (address.base == Reg::None) {
    as.lsl(x(to), x(address.index), address.shift);
  } else {
    as.add(x(to), x(address.base), x(address.index), arm::lsl(address.shift));
  }
  addOffset(to, base, address.offset, kValueScratch);
}

// It leaves kValueScratch alone.
arm::Mem A64Assembler::mem(Address address, uint32_t sizeShift) {
  if (!fitsAccess(address.offset, sizeShift)) {
    addOffset(kAddressScratch, address.base, std::exchange(address.offset, 0), kAddressScratch);
    address.base = kAddressScratch;
  }
  if (address.index == Reg::None) return arm::ptr(x(address.base), address.offset);
  if (address.offset == 0 && address.shift == 0) return arm::ptr(x(address.base), x(address.index));
  if (address.offset == 0 && address.shift == sizeShift) {
    return arm::ptr(x(address.base), x(address.index), arm::lsl(sizeShift));
  }
  as.add(x(kAddressScratch), x(address.base), x(address.index), arm::lsl(address.shift));
  return arm::ptr(x(kAddressScratch), address.offset);
}

// Ordered and atomic instructions take nothing but a register.
arm::Mem A64Assembler::bareMem(Address address) {
  if (address.index == Reg::None && address.offset == 0) return arm::ptr(x(address.base));
  loadAddress(kAddressScratch, address);
  return arm::ptr(x(kAddressScratch));
}

// Replaces the last instruction by one that also does `access`, if that is its neighbour in memory.
bool A64Assembler::tryPair(const PairableAccess& access) {
  const auto size = static_cast<int32_t>(access.reg.size());
  const Address& address = access.address;
  const bool isCandidate = address.index == Reg::None && address.offset % size == 0 &&
                           address.offset >= -64 * size && address.offset <= 64 * size;
  const std::optional<PairableAccess> last =
      std::exchange(lastAccess_, isCandidate ? std::optional(access) : std::nullopt);
  if (!isCandidate || !last || last->end != offset() || last->isLoad != access.isLoad ||
      last->reg.signature() != access.reg.signature() || last->address.base != address.base ||
      std::abs(last->address.offset - address.offset) != size) {
    return false;
  }
  const bool changedBase = last->reg.isGp() && last->reg.id() == lir::numberOf(address.base);
  if (access.isLoad && (changedBase || last->reg == access.reg)) return false;

  const PairableAccess& low = last->address.offset < address.offset ? *last : access;
  const PairableAccess& high = last->address.offset < address.offset ? access : *last;
  const Id load = access.reg.isGp() ? Id::kIdLdp : Id::kIdLdp_v;
  const Id store = access.reg.isGp() ? Id::kIdStp : Id::kIdStp_v;
  as.setOffset(offset() - sizeof(uint32_t));
  as.emit(access.isLoad ? load : store, low.reg, high.reg, arm::ptr(x(address.base), low.address.offset));
  lastAccess_.reset();
  return true;
}

void A64Assembler::widen(JavaType type, Reg reg) {
  if (isSignedSubword(type)) narrow(type, reg, reg);
}

void A64Assembler::load(JavaType type, Reg to, Address from, MemoryOrder order) {
  const uint32_t sizeShift = sizeShiftOf(type);
  if (order >= MemoryOrder::Acquire) {
    const Reg loaded = isInFloatingBank(to) ? kValueScratch : to;
    as.emit(kLoadAcquire[sizeShift], gp(loaded, sizeShift == 3), bareMem(from));
    widen(type, loaded);
    move(machineTypeOf(type), to, loaded);
    return;
  }
  const arm::Reg reg = anyRegister(to, sizeShift == 3);
  if (sizeShift >= 2 && order == MemoryOrder::Plain && tryPair({offset() + 4, true, reg, from})) return;
  const Id general = (isSignedSubword(type) ? kLoadSigned : kLoad)[sizeShift];
  as.emit(isInFloatingBank(to) ? Id::kIdLdr_v : general, reg, mem(from, sizeShift));
}

void A64Assembler::store(JavaType type, Address to, Source from, MemoryOrder order) {
  const uint32_t sizeShift = sizeShiftOf(type);
  const MachineType whole = sizeShift == 3 ? MachineType::Int64 : MachineType::Int32;
  const auto value = [&] {
    if (from.isImmediate() && from.bits == 0) return arm::Reg(zero(sizeShift == 3));
    return anyRegister(inRegister(whole, from, kValueScratch), whole);
  };
  if (order >= MemoryOrder::Acquire) {
    const arm::Mem place = bareMem(to);
    if (isInFloatingBank(from.reg)) move(whole, kValueScratch, std::exchange(from.reg, kValueScratch));
    as.emit(kStoreRelease[sizeShift], value(), place);
    return;
  }
  const arm::Reg reg = value();
  if (sizeShift >= 2 && order == MemoryOrder::Plain && tryPair({offset() + 4, false, reg, to})) return;
  as.emit(reg.isGp() ? kStore[sizeShift] : Id::kIdStr_v, reg, mem(to, sizeShift));
}

void A64Assembler::copy(MachineType type, Address to, Address from) {
  load(storageOf(type), kValueScratch, from, MemoryOrder::Plain);
  storeWord(to, kValueScratch);
}

void A64Assembler::increment(Address counter) {
  const arm::Mem place = mem(counter, 2);
  as.ldr(w(kValueScratch), place);
  as.add(w(kValueScratch), w(kValueScratch), 1);
  as.str(w(kValueScratch), place);
}

void A64Assembler::branchIfByteIsZero(Address address, CodeLabel target) {
  load(JavaType::Boolean, kValueScratch, address, MemoryOrder::Plain);
  branchOnInts(ConditionCode::Equal, kValueScratch, 0, target);
}

void A64Assembler::fence(MemoryOrder order) {
  namespace DB = arm::Predicate::DB;
  if (order == MemoryOrder::StoreStore) {
    as.dmb(DB::kISHST);
  } else {
    as.dmb(order == MemoryOrder::Acquire ? DB::kISHLD : DB::kISH);
  }
}

// Loads `result` and stores `newValue()`, until no other thread has come between the two.
void A64Assembler::exclusiveLoop(JavaType type, Reg result, const arm::Mem& place,
                                 FunctionRef<Reg()> newValue) {
  const uint32_t sizeShift = sizeShiftOf(type);
  const bool isWide = sizeShift == 3;
  const asmjit::Label retry = as.newLabel();
  as.bind(retry);
  as.emit(kLoadExclusive[sizeShift], gp(result, isWide), place);
  // asmjit takes the width from the status register, which is a W in the instruction whatever it is called.
  as.emit(kStoreExclusive[sizeShift], gp(kValueScratch, isWide), gp(newValue(), isWide), place);
  as.cbnz(w(kValueScratch), retry);
}

void A64Assembler::compareAndExchange(JavaType type, Reg result, Address address, Reg expected, Reg value) {
  const uint32_t sizeShift = sizeShiftOf(type);
  const MachineType whole = machineTypeOf(type);
  const arm::Mem place = bareMem(address);
  if (hasAtomics_) {
    move(whole, result, expected);
    as.emit(kCompareAndSwap[sizeShift], gp(result, whole), gp(value, whole), place);
  } else {
    const asmjit::Label done = as.newLabel();
    exclusiveLoop(type, result, place, [&] {
      if (sizeShift < 2) {
        as.cmp(w(result), w(expected), sizeShift == 0 ? arm::uxtb(0) : arm::uxth(0));
      } else {
        as.cmp(gp(result, whole), gp(expected, whole));
      }
      as.b_ne(done);
      return value;
    });
    as.bind(done);
  }
  widen(type, result);
}

void A64Assembler::exchange(JavaType type, Reg result, Address address, Reg value) {
  const MachineType whole = machineTypeOf(type);
  const arm::Mem place = bareMem(address);
  if (hasAtomics_) {
    as.emit(kSwap[sizeShiftOf(type)], gp(value, whole), gp(result, whole), place);
  } else {
    exclusiveLoop(type, result, place, [&] { return value; });
  }
  widen(type, result);
}

void A64Assembler::fetchAndAdd(JavaType type, Reg result, Address address, Reg value) {
  const MachineType whole = machineTypeOf(type);
  const arm::Mem place = bareMem(address);
  if (hasAtomics_) {
    as.emit(kLoadAndAdd[sizeShiftOf(type)], gp(value, whole), gp(result, whole), place);
  } else {
    exclusiveLoop(type, result, place, [&] {
      binary(Op::Add, whole, kScratch, result, value);
      return kScratch;
    });
  }
  widen(type, result);
}

void A64Assembler::compareAndSwap(Address address, Reg expected, Reg value, MemoryOrder order,
                                  CodeLabel failed) {
  const arm::Mem place = bareMem(address);
  const auto failUnlessExpected = [&] {
    branchOnInts(ConditionCode::NotEqual, kValueScratch, expected, failed);
  };
  if (hasAtomics_) {
    move(MachineType::Int32, kValueScratch, expected);
    as.emit(order == MemoryOrder::Release ? Id::kIdCasl : Id::kIdCasal, w(kValueScratch), w(value), place);
    failUnlessExpected();
  } else {
    exclusiveLoop(JavaType::Int, kValueScratch, place, [&] {
      failUnlessExpected();
      return value;
    });
  }
}

}  // namespace demi::codegen::a64
