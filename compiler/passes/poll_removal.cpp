// An innermost counted loop needs no poll if it is soon over. Where its bounds do not show that, a guard
// ahead of it does, so the time to a safepoint stays bounded either way.

#include "compiler/ir/analysis.h"
#include "compiler/limits.h"
#include "compiler/passes/loop_entry.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

// About a millisecond's worth.
constexpr int64_t kMostNodesBetweenPolls = 4'000'000;
// A loop that the profile shows to be this long would be likely to fail the guard.
constexpr float kLongLoop = 5'000;

void removePollsFrom(LoopEntry& entry, const CountedLoop& counted) {
  int64_t size = 0;
  std::vector<Node*> polls;
  for (const Block* block : entry.blocks()) {
    for (Node* node : block->nodes()) {
      // Beside a call, which may also take any time, a poll costs nothing.
      if (node->op == Op::Call || node->op == Op::CallRuntime || node->op == Op::CallLeaf ||
          node->op == Op::NewArray)
        return;
      if (node->op == Op::Poll) polls.push_back(node);
      ++size;
    }
  }
  if (polls.empty() || entry.loop.header->entryState == nullptr || entry.expectedIterations() >= kLongLoop ||
      !counted.ensureNoOverflow(entry))
    return;
  Node* first = counted.first(entry);
  Node* last = counted.last(entry);
  Node* distance =
      counted.countsUp() ? entry.binary(Op::Subtract, last, first) : entry.binary(Op::Subtract, first, last);
  const int64_t stride = counted.step->isConstant() ? std::abs(counted.step->bits) : 1;
  Node* longest = entry.graph.longConstant(kMostNodesBetweenPolls / size * stride);
  if (!entry.ensure({.condition = ConditionCode::Less, .a = distance, .b = longest}, DeoptReason::LoopLength))
    return;
  for (Node* poll : polls) poll->block->remove(poll);
  const int64_t work =
      distance->isConstant() ? ((std::max<int64_t>(distance->bits, 0) / stride) + 1) * size : INT64_MAX;
  entry.pollIfDue(std::min(work, kWorkOfLongOperation));
}

}  // namespace

void removePolls(Compilation& compilation) {
  estimateFrequencies(compilation.graph);
  for (Loop* loop : compilation.graph.loops) {
    std::optional entry = loop->isInnermost ? LoopEntry::of(compilation, *loop) : std::nullopt;
    if (const std::optional counted = entry ? CountedLoop::of(*entry) : std::nullopt)
      removePollsFrom(*entry, *counted);
  }
}

}  // namespace demi::ir
