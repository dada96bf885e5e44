#include "compiler/passes/loop_entry.h"

#include <algorithm>

#include "compiler/ir/state_mapper.h"
#include "compiler/passes/folding.h"

namespace demi::ir {
namespace {

std::optional<CountedLoop> countedBy(const LoopEntry& entry, Test test, Block* body) {
  if (test.a->type != Type::Int || test.condition < ConditionCode::Less ||
      test.condition >= ConditionCode::Below)
    return std::nullopt;
  if (entry.isInvariant(unrefined(test.a))) test = test.reversed();
  CountedLoop counted{
      .phi = unrefined(test.a), .limit = unrefined(test.b), .condition = test.condition, .body = body};
  if (counted.phi->op == Op::Add && counted.phi->input(1)->isConstant()) {
    counted.offset = static_cast<int32_t>(counted.phi->input(1)->bits);
    counted.phi = unrefined(counted.phi->input(0));
  }
  if (counted.phi->op != Op::Phi || counted.phi->block != entry.loop.header ||
      !entry.isInvariant(counted.limit))
    return std::nullopt;
  counted.step = entry.stepOf(*counted.phi);
  if (counted.step == nullptr) return std::nullopt;
  const bool mayApproach = counted.countsUp() ? counted.step->range.max > 0 : counted.step->range.min < 0;
  return mayApproach ? std::optional(counted) : std::nullopt;
}

}  // namespace

std::optional<LoopEntry> LoopEntry::of(Compilation& compilation, Loop& loop) {
  const auto isOutside = [&](const Block* block) { return !loop.contains(*block); };
  const List<Block*>& predecessors = loop.header->predecessors;
  if (loop.isIrreducible || std::ranges::count_if(predecessors, isOutside) != 1) return std::nullopt;
  return LoopEntry(compilation, loop, **std::ranges::find_if(predecessors, isOutside));
}

bool LoopEntry::isOnEveryIteration(const Block& block) const {
  return std::ranges::all_of(loop.header->predecessors,
                             [&](const Block* from) { return from == &preheader || block.dominates(*from); });
}

Node* LoopEntry::stepOf(const Node& phi) const {
  Node* step = nullptr;
  for (uint32_t i = 0; i < phi.inputs.size(); ++i) {
    if (phi.block->predecessors[i] == &preheader) continue;
    const Node* next = unrefined(phi.input(i));
    if (next->op != Op::Add) return nullptr;
    const bool isPhiFirst = unrefined(next->input(0)) == &phi;
    if (!isPhiFirst && unrefined(next->input(1)) != &phi) return nullptr;
    Node* added = unrefined(next->input(isPhiFirst ? 1 : 0));
    if (!isInvariant(added) || (step != nullptr && step != added)) return nullptr;
    step = added;
  }
  return step;
}

Node* LoopEntry::add(Op op, Type type, std::initializer_list<Node*> inputs) const {
  Node* node = graph.newNode(op, type, inputs);
  Node* value = fold(compilation_, node);
  if (value == node) hoist(node);
  return value;
}

bool LoopEntry::mayGuess(DeoptReason reason) const {
  const FrameState* state = loop.header->entryState;
  return state != nullptr && compilation_.mayGuess(*state->method, state->bci, reason);
}

bool LoopEntry::ensure(Test test, DeoptReason reason) {
  if (const std::optional outcome = outcomeOf(test, possibleOrderings(test))) return *outcome;
  if (!mayGuess(reason)) return false;
  Node* guard = graph.newNode(Op::Guard, Type::Void, {test.a, test.b});
  guard->condition = test.condition;
  hoistGuard(guard, reason);
  return true;
}

bool LoopEntry::ensureWithin(Node* value, int64_t min, int64_t max, DeoptReason reason) {
  return ensure({.condition = ConditionCode::GreaterEqual, .a = value, .b = graph.longConstant(min)},
                reason) &&
         ensure({.condition = ConditionCode::LessEqual, .a = value, .b = graph.longConstant(max)}, reason);
}

void LoopEntry::hoist(Node* node) const {
  if (node->block != nullptr) node->block->remove(node);
  preheader.insertBefore(preheader.last, node);
}

FrameState* LoopEntry::stateOnArrival() {
  if (state_ == nullptr) {
    const auto onEntry = [&](Node* value) {
      return value->op == Op::Phi && value->block == loop.header ? initialValue(*value) : value;
    };
    state_ = StateMapper(graph, onEntry)(loop.header->entryState);
  }
  return state_;
}

void LoopEntry::pollIfDue(int64_t work) {
  Node* poll = graph.newNode(Op::PollIfDue, Type::Void);
  poll->bits = work;
  poll->state = stateOnArrival();
  hoist(poll);
}

void LoopEntry::hoistGuard(Node* guard, DeoptReason reason) {
  guard->state = stateOnArrival();
  guard->trap = {.reason = reason, .action = DeoptAction::Invalidate};
  hoist(guard);
}

std::optional<CountedLoop> CountedLoop::of(const LoopEntry& entry) {
  for (const Block* block : entry.blocks()) {
    if (block->loop != &entry.loop || block->last->op != Op::Branch) continue;
    const bool staysIfTrue = entry.loop.contains(*block->successors[0]);
    if (staysIfTrue == entry.loop.contains(*block->successors[1]) || !entry.isOnEveryIteration(*block))
      continue;
    const Test test = Test::of(*block->last);
    if (auto counted = countedBy(entry, staysIfTrue ? test : !test, block->successors[staysIfTrue ? 0 : 1]))
      return counted;
  }
  return std::nullopt;
}

int64_t CountedLoop::distanceToLast() const {
  if (condition == ConditionCode::Less) return -1;
  return condition == ConditionCode::Greater ? 1 : 0;
}

Node* CountedLoop::first(const LoopEntry& entry) const {
  return entry.widen(entry.binary(Op::Add, entry.initialValue(*phi), entry.graph.intConstant(offset)));
}

Node* CountedLoop::last(const LoopEntry& entry) const {
  Node* bound = entry.binary(Op::Add, entry.widen(limit), entry.graph.longConstant(distanceToLast()));
  if (!countsUp() || !step->isConstant() || step->bits < 2 ||
      !std::has_single_bit(static_cast<uint64_t>(step->bits)))
    return bound;
  Node* start = first(entry);
  return entry.binary(
      Op::Add, start,
      entry.binary(Op::And, entry.binary(Op::Subtract, bound, start), entry.graph.longConstant(-step->bits)));
}

Node* CountedLoop::limitFor(const LoopEntry& entry, int32_t iterations) const {
  Graph& graph = entry.graph;
  auto distance = static_cast<int32_t>(step->bits * (iterations - 1));
  if (condition != strictCondition()) distance -= countsUp() ? 1 : -1;
  const int32_t extreme = countsUp() ? INT32_MIN : INT32_MAX;
  Node* reduced = entry.binary(Op::Subtract, limit, graph.intConstant(distance));
  Node* select =
      graph.newNode(Op::Select, Type::Int,
                    {limit, graph.intConstant(extreme + distance), graph.intConstant(extreme), reduced});
  select->condition = strictCondition();
  select->range = countsUp() ? IntRange{.max = INT32_MAX - distance} : IntRange{.min = INT32_MIN - distance};
  entry.hoist(select);
  return select;
}

bool CountedLoop::cannotOverflow() const {
  if (countsUp())
    return step->range.min > 0 && distanceToLast() + limit->range.max + step->range.max <= INT32_MAX;
  return step->range.max < 0 && distanceToLast() + limit->range.min + step->range.min >= INT32_MIN;
}

bool CountedLoop::ensureNoOverflow(LoopEntry& entry) const {
  if (cannotOverflow()) return true;
  Graph& graph = entry.graph;
  const ConditionCode towards = countsUp() ? ConditionCode::Greater : ConditionCode::Less;
  const int64_t extreme = (countsUp() ? INT32_MAX : INT32_MIN) - distanceToLast();
  return entry.ensure({.condition = towards, .a = step, .b = graph.intConstant(0)}, DeoptReason::LoopRange) &&
         entry.ensure({.condition = negated(towards, Type::Long),
                       .a = entry.binary(Op::Add, entry.widen(limit), entry.widen(step)),
                       .b = graph.longConstant(extreme)},
                      DeoptReason::LoopRange);
}

}  // namespace demi::ir
