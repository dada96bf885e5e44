#pragma once

#include <string>

#include "core/classfile/code.h"

namespace demi {

// Says what the instruction at `bci` could not do and what was null, in modified UTF-8:
//   Cannot read field "next" because "this.head" is null
// Empty if that instruction throws no NullPointerException of its own, as when it constructs one.
// `descriptor` and `isStatic` are those of the method, whose code is verified and free of subroutines.
std::string nullPointerMessage(const ConstantPool& pool, const Code& code, std::string_view descriptor,
                               bool isStatic, uint32_t bci);

}  // namespace demi
