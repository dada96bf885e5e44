// Peels every iteration off a loop that has only a few, so that no loop is left. Its indices are then
// constants, which lets escape analysis take the array of a call with variable arguments.

#include "compiler/ir/analysis.h"
#include "compiler/passes/loop_copy.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

constexpr int64_t kMostUnrolledIterations = 8;
constexpr size_t kLargestUnrolledLoop = 240;

// How often the loop's test is made, the failing time included, if that is known and seldom.
std::optional<int64_t> countTests(const LoopEntry& entry) {
  const std::optional counted = CountedLoop::of(entry);
  const Node* start = counted ? unrefined(entry.initialValue(*counted->phi)) : nullptr;
  if (!counted || !start->isConstant() || !counted->step->isConstant() || !counted->limit->isConstant() ||
      !counted->cannotOverflow())
    return std::nullopt;
  const int64_t first = static_cast<int32_t>(start->bits + counted->offset);
  const int64_t distance = counted->limit->bits + counted->distanceToLast() - first;
  const int64_t step = counted->step->bits;
  const int64_t iterations = (step > 0 ? distance >= 0 : distance <= 0) ? (distance / step) + 1 : 0;
  return iterations <= kMostUnrolledIterations ? std::optional(iterations + 1) : std::nullopt;
}

}  // namespace

void unrollShortLoops(Compilation& compilation) {
  transformSmallLoops(compilation, [&](const LoopEntry& entry) {
    const std::optional tests = countTests(entry);
    if (!tests || sizeOfLoop(entry) * (*tests - 1) > kLargestUnrolledLoop) return false;
    const Block& header = *entry.loop.header;
    for (int64_t i = 0; i < *tests; ++i) {
      peelIteration(*LoopEntry::of(compilation, *header.loop));
      analyzeControlFlow(compilation.graph);
    }
    return true;
  });
}

}  // namespace demi::ir
