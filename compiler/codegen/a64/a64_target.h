#pragma once

#include "compiler/codegen/target.h"

// x18 belongs to the platform and x29 to the host's frame pointer, so neither is ever touched.
namespace demi::codegen::a64 {

inline constexpr Reg kScratch = lir::generalRegister(15);
// The assembler's own three.
inline constexpr Reg kAddressScratch = lir::generalRegister(16);
inline constexpr Reg kValueScratch = lir::generalRegister(17);
inline constexpr Reg kFloatingScratch = lir::floatingRegister(31);

inline constexpr Reg kHeapBase = lir::generalRegister(27);
inline constexpr Reg kThread = lir::generalRegister(28);
inline constexpr Reg kLink = lir::generalRegister(30);
inline constexpr Reg kStackPointer = lir::generalRegister(31);

inline constexpr uint32_t kVectorSize = 16;

// Whether an instruction can hold this constant: one that adds or subtracts, or a bitwise one.
bool isArithmeticImmediate(int64_t value);
bool isLogicalImmediate(MachineType type, int64_t value);

// `hasAtomics`: the CPU has the atomic instructions of ARMv8.1.
std::unique_ptr<Assembler> newAssembler(bool hasAtomics);

}  // namespace demi::codegen::a64
