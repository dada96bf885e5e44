#pragma once

#include <vector>

#include "core/classfile/code.h"
#include "core/classfile/constant_pool.h"

namespace demi {

// Whether verified code without subroutines is sure to lock as synchronized blocks do: it exits only the
// monitor that it entered last, and holds none when it returns or an exception leaves it. Such code needs no
// check while it runs. The answer is also no if finding out would take too long.
bool hasBalancedLocks(const Code& code, const ConstantPool& pool);

// For such code: the locals that hold the objects that it has locked on reaching `bci`, innermost first. All
// are live. An object that no live local holds is left out.
std::vector<uint32_t> lockedLocalsAt(const Code& code, const ConstantPool& pool, uint32_t bci);

}  // namespace demi
