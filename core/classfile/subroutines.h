#pragma once

#include "core/classfile/code.h"

namespace demi {

// The same method without jsr and ret: each call of a subroutine gets a copy of it, and pushes null for the
// return address. The result has no unreachable code and may be longer than 64 KB. Code without subroutines
// is returned as it is. `code` has been verified, so this cannot fail.
Code inlineSubroutines(const Code& code, uint16_t majorVersion, Arena& arena);

}  // namespace demi
