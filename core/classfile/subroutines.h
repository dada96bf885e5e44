#pragma once

#include "core/classfile/code.h"

namespace demi {

class WorkBudget;

bool hasSubroutines(Bytes code);

// The same method without jsr and ret: each call of a subroutine gets a copy of it. Code without subroutines
// is returned as it is. The result may be longer than 64 KB, and may have unreachable code.
//
// The verifier checks the result rather than the original, and relies on these translations:
//   jsr   becomes aconst_null and goto_w, and the copy of the subroutine returns to just after them;
//   ret   becomes goto_w;
//   a ret outside any subroutine, and the end of the code, become athrow.
//
// `code` has well-formed instructions. Throws BadClassFile for recursion or past a limit, and so never for a
// method that has been verified.
Code inlineSubroutines(const Code& code, uint16_t majorVersion, Arena& arena);
Code inlineSubroutines(const Code& code, Arena& arena, WorkBudget& budget);

// From the aconst_null that stands for a jsr to where its subroutine returns.
inline constexpr uint32_t kInlinedCallLength = 6;

}  // namespace demi
