#pragma once

#include "compiler/codegen/target.h"

namespace demi::codegen::x64 {

inline constexpr Reg kRax = lir::generalRegister(0);
inline constexpr Reg kRcx = lir::generalRegister(1);
inline constexpr Reg kRdx = lir::generalRegister(2);
inline constexpr Reg kRbx = lir::generalRegister(3);
inline constexpr Reg kRsp = lir::generalRegister(4);
inline constexpr Reg kRbp = lir::generalRegister(5);
inline constexpr Reg kRsi = lir::generalRegister(6);
inline constexpr Reg kRdi = lir::generalRegister(7);
inline constexpr Reg kScratch = lir::generalRegister(11);
inline constexpr Reg kHeapBase = lir::generalRegister(14);
inline constexpr Reg kThread = lir::generalRegister(15);
// The assembler's own.
inline constexpr Reg kFloatingScratch = lir::floatingRegister(15);

// Extensions beyond x86-64-v2, for which Demi itself is built.
using Features = uint32_t;
inline constexpr Features kLzcnt = 1 << 0;
inline constexpr Features kTzcnt = 1 << 1;
inline constexpr Features kBmi2 = 1 << 2;
inline constexpr Features kAvx = 1 << 3;
inline constexpr Features kAvx2 = 1 << 4;
inline constexpr Features kFma = 1 << 5;

constexpr bool fitsInt32(int64_t value) { return value == static_cast<int32_t>(value); }

std::unique_ptr<Assembler> newAssembler(Features features);

}  // namespace demi::codegen::x64
