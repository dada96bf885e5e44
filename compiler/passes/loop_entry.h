#pragma once

#include "compiler/compilation.h"
#include "compiler/passes/conditions.h"

namespace demi::ir {

// The one way into a loop, where the loop passes put what they take out of it. A guard that fails there
// leaves the interpreter to run the whole loop.
class LoopEntry {
 public:
  // Nothing, for a loop that has several entries.
  static std::optional<LoopEntry> of(Compilation& compilation, Loop& loop);

  Graph& graph;
  Loop& loop;
  Block& preheader;

  std::span<Block* const> blocks() const {
    return std::span(graph.blocks).subspan(loop.header->index, loop.end - loop.header->index);
  }
  bool isInvariant(const Node* value) const {
    return value->block == nullptr || !loop.contains(*value->block);
  }
  bool isOnEveryIteration(const Block& block) const;
  Node* initialValue(const Node& phi) const {
    return phi.input(loop.header->predecessors.indexOf(&preheader));
  }
  // What every back edge adds to a phi of the header; nullptr unless that is one invariant value.
  Node* stepOf(const Node& phi) const;
  // Iterations for each entry, by the profile.
  float expectedIterations() const { return loop.header->frequency / preheader.frequency; }

  // These add to the end of the preheader, and fold.
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) const;
  Node* binary(Op op, Node* a, Node* b) const { return add(op, a->type, {a, b}); }
  Node* widen(Node* value) const { return add(Op::Convert, Type::Long, {value}); }

  bool mayGuess(DeoptReason reason) const;
  // Returns whether the test now holds in the loop. It may not be guessed at, or be sure to fail.
  bool ensure(Test test, DeoptReason reason);
  // The same for the bounds of a Long.
  bool ensureWithin(Node* value, int64_t min, int64_t max, DeoptReason reason);
  void hoist(Node* node) const;
  void hoistGuard(Node* guard, DeoptReason reason);
  // The loop's header has an entry state.
  void pollIfDue(int64_t work);

 private:
  LoopEntry(Compilation& compilation, Loop& entered, Block& predecessor)
      : graph(compilation.graph), loop(entered), preheader(predecessor), compilation_(compilation) {}

  FrameState* stateOnArrival();

  Compilation& compilation_;
  FrameState* state_ = nullptr;
};

// A loop that goes on while `phi + offset` has not passed a limit, which it moves towards in equal steps.
struct CountedLoop {
  static std::optional<CountedLoop> of(const LoopEntry& entry);

  Node* phi;
  Node* step;   // invariant; negative if it counts down, unless wrapping round says otherwise
  Node* limit;  // invariant
  int32_t offset;
  ConditionCode condition;  // of `phi + offset` and the limit: Less, LessEqual, Greater or GreaterEqual
  Block* body;              // where control goes while that holds

  bool countsUp() const { return condition == ConditionCode::Less || condition == ConditionCode::LessEqual; }
  // From the limit to the furthest value that passes the test.
  int64_t distanceToLast() const;
  // Of `phi + offset`, as Longs: its first value, and the furthest that passes the test.
  Node* first(const LoopEntry& entry) const;
  Node* last(const LoopEntry& entry) const;
  ConditionCode strictCondition() const { return countsUp() ? ConditionCode::Less : ConditionCode::Greater; }
  // While `phi + offset` is strictly short of this, that many iterations are left. The step is a small
  // constant.
  Node* limitFor(const LoopEntry& entry, int32_t iterations) const;
  // Whether the counter surely gets to the limit without wrapping round.
  bool cannotOverflow() const;
  // Makes sure of that, by guards if need be.
  bool ensureNoOverflow(LoopEntry& entry) const;
};

}  // namespace demi::ir
