#pragma once

#include "core/classfile/constant_pool.h"
#include "core/classfile/instruction.h"

namespace demi {

// In slots, of which a long or a double takes two.
struct StackEffect {
  uint32_t pops;
  uint32_t pushes;
};

StackEffect stackEffectOf(const Instruction& instruction, const ConstantPool& pool);

// Whether it is a load, a store, iinc or ret.
inline bool usesLocal(const Instruction& instruction) {
  const BytecodeRole role = instruction.info().role;
  return role == BytecodeRole::LoadsLocal || role == BytecodeRole::StoresLocal ||
         role == BytecodeRole::Increments || instruction.bytecode() == Bytecode::Ret;
}

// The type of the local that such an instruction uses.
JavaType localTypeOf(const Instruction& instruction);

inline bool isJsr(const Instruction& instruction) {
  return instruction.bytecode() == Bytecode::Jsr || instruction.bytecode() == Bytecode::JsrW;
}

}  // namespace demi
