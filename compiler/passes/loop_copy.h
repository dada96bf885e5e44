#pragma once

#include "compiler/passes/loop_entry.h"

namespace demi::ir {

// A second instance of a loop, which leaves to the same places as the first. Code after the loop gets its
// values from whichever ran.
struct LoopCopy {
  static LoopCopy of(const LoopEntry& entry);

  Block& preheader;  // nothing leads here yet
  Block& header;     // its phis are in the order of the original's
};

// A loop that is expected to be shorter does not repay a copy.
inline constexpr float kFewestIterationsToCopy = 3;

// Puts a copy of the first iteration ahead of the loop. The graph needs analyzeControlFlow afterwards.
void peelIteration(const LoopEntry& entry);
// In nodes.
size_t sizeOfLoop(const LoopEntry& entry);

// Offers `transform` the innermost loops that are small enough to be copied, hottest first. It returns
// whether it changed the graph, which is then tidied up.
void transformSmallLoops(Compilation& compilation, FunctionRef<bool(LoopEntry&)> transform);

}  // namespace demi::ir
