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

// The type of the local that a load, a store, iinc or ret uses.
JavaType localTypeOf(const Instruction& instruction);

}  // namespace demi
