#include "compiler/vectorizer/vectorizer.h"

#include <algorithm>

#include "compiler/passes/passes.h"
#include "compiler/vectorizer/wide_iteration.h"

namespace demi::ir {
namespace {

constexpr size_t kMostOverlapChecks = 24;
constexpr float kShortestVectorLoop = 8;
constexpr int32_t kIterationsBetweenPolls = 1 << 15;
// From this many vectors on, aligning them repays the single steps that it takes.
constexpr float kVectorsWorthAligning = 128;
// From this many lanes on, narrower vectors take most of what is left over.
constexpr uint8_t kLanesWorthSecondLoop = 16;

class Vectorizer {
 public:
  Vectorizer(Compilation& compilation, const VectorLoop& loop)
      : compilation_(compilation),
        graph_(compilation.graph),
        loop_(loop),
        counted_(loop.counted),
        header_(loop.header()),
        iterations_(loop.entry.expectedIterations()) {}

  bool run() {
    const uint8_t count = chooseLaneCount();
    Node* limit = count != 0 ? limitFor(count) : nullptr;
    if (limit == nullptr) return false;
    const bool aligns = iterations_ >= kVectorsWorthAligning * count && leadingAccess() != nullptr;
    Block* preheader = &loop_.entry.preheader;
    if (aligns || loop_.polls) {
      addLoop({.from = loop_.latch, .count = count, .limit = limit, .share = 1.0F / count, .aligns = aligns});
      expectIterations(header_, *counted_.body, count);
      return true;
    }
    const auto fewer = static_cast<uint8_t>(count / 4);
    Node* laterLimit = count >= kLanesWorthSecondLoop ? limitFor(fewer) : nullptr;
    preheader = addLoop({.from = preheader, .count = count, .limit = limit, .share = kUsually});
    iterations_ = std::min(iterations_, static_cast<float>(count) / 2);
    if (laterLimit != nullptr)
      addLoop({.from = preheader, .count = fewer, .limit = laterLimit, .share = kUsually});
    expectIterations(header_, *counted_.body, kLeftOver);
    return true;
  }

 private:
  static constexpr float kUsually = 0.8F;
  static constexpr float kLeftOver = 3;

  struct NewLoop {
    Block* from;  // a predecessor of the header
    uint8_t count;
    Node* limit;
    float share;  // of the times that control comes that way, those that it enters
    bool aligns = false;
  };

  // How many iterations one vector does: as many as fit of the loop's widest value. That value is found by
  // building the vector loop on trial, in blocks that belong to no graph. 0 if the loop cannot be vectorized.
  uint8_t chooseLaneCount() const {
    const uint32_t size = compilation_.cpu.vectorSize();
    const auto fewest = static_cast<uint8_t>(size / sizeof(int64_t));
    Block ahead;
    Block inside;
    const WideIteration trial(compilation_, loop_, fewest, {ahead, inside, inside, ahead},
                              valuesFrom(loop_.entry.preheader));
    return trial.lanes().hasSucceeded() ? size >> trial.lanes().widest() : 0;
  }

  ScalarBuilder::Values valuesFrom(Block& predecessor) const {
    ScalarBuilder::Values values;
    for (const Node* phi : header_.phis) values[phi] = phi->input(header_.predecessors.indexOf(&predecessor));
    return values;
  }

  // The counter's limit for the vector loop. If accesses to one array turn out to overlap, it is a limit with
  // which that loop never runs. nullptr if they surely overlap, or would take too many checks.
  Node* limitFor(uint8_t count) const {
    const ScalarBuilder ahead(compilation_, loop_.entry.preheader);
    ScalarBuilder::Values starts = valuesFrom(loop_.entry.preheader);
    Node* never = graph_.intConstant(counted_.countsUp() ? INT32_MIN : INT32_MAX);
    Node* limit = counted_.limitFor(loop_.entry, count);
    size_t checks = 0;
    for (size_t i = 0; i < loop_.accesses.size(); ++i) {
      for (const Node* earlier : std::span(loop_.accesses).first(i)) {
        const Node& later = *loop_.accesses[i];
        if (earlier->access.alias != later.access.alias || (earlier->op == Op::Load && later.op == Op::Load))
          continue;
        if (isOutsideHeap(later)) {
          if (earlier->access.shift != later.access.shift || ++checks > kMostOverlapChecks) return nullptr;
          limit = ahead.select(collisionOutsideHeap(*earlier, later, count, ahead), never, limit);
          if (limit == never) return nullptr;
          continue;
        }
        Node* ifSame = ahead.select(collisionOf(*earlier, later, count, ahead, starts), never, limit);
        if (ifSame == limit) continue;
        limit = ahead.select({.condition = ConditionCode::Equal, .a = earlier->input(0), .b = later.input(0)},
                             ifSame, limit);
        if (limit == never || ++checks > kMostOverlapChecks) return nullptr;
      }
    }
    return limit;
  }

  // Holds if two accesses would come in the wrong order, were they to the same array. Vectors put `earlier`,
  // for all their iterations, before `later`, which matters if `later` is ahead by less than a vector.
  Test collisionOf(const Node& earlier, const Node& later, uint8_t count, const ScalarBuilder& ahead,
                   ScalarBuilder::Values& starts) const {
    Node* zero = graph_.intConstant(0);
    const auto lead = [&](const Node& of, const Node& over) {
      const SplitIndex a((loop_.direction > 0 ? of : over).input(1));
      const SplitIndex b((loop_.direction > 0 ? over : of).input(1));
      const auto first = [&](Node* value) { return ahead.evaluate(value, loop_.entry.loop, starts); };
      return ahead.plus(ahead.binary(Op::Subtract, first(a.variable), first(b.variable)),
                        a.constant - b.constant);
    };
    if (earlier.access.type != later.access.type)
      return {.condition = ConditionCode::Equal, .a = zero, .b = zero};
    // What is loaded just once must lie behind the stores.
    if (loop_.staysInPlace(earlier))
      return {.condition = ConditionCode::GreaterEqual, .a = lead(earlier, later), .b = zero};
    if (loop_.staysInPlace(later))
      return {.condition = ConditionCode::GreaterEqual, .a = lead(later, earlier), .b = zero};
    return {.condition = ConditionCode::Below,
            .a = ahead.plus(lead(later, earlier), -1),
            .b = graph_.intConstant(count - 1)};
  }

  // The same for two addresses, which may be any number of bytes apart.
  Test collisionOutsideHeap(const Node& earlier, const Node& later, uint8_t count,
                            const ScalarBuilder& ahead) const {
    return {.condition = ConditionCode::Below,
            .a = ahead.plus(ahead.binary(Op::Subtract, later.input(0), earlier.input(0)), -1),
            .b = graph_.longConstant((count << later.access.shift) - 1)};
  }

  // The one that gains most from being aligned. Outside the heap, no iteration may ever be.
  const Node* leadingAccess() const {
    const auto rank = [&](const Node* access) {
      return std::pair(sizeShiftOf(access->access.type), access->op == Op::Store);
    };
    const Node* best = nullptr;
    for (const Node* access : loop_.accesses) {
      if (!loop_.staysInPlace(*access) && !isOutsideHeap(*access) &&
          (best == nullptr || rank(access) > rank(best)))
        best = access;
    }
    return best;
  }

  Test isAligned(uint8_t count, const ScalarBuilder& at, ScalarBuilder::Values starts) const {
    const Node& access = *leadingAccess();
    Node* index = at.evaluate(access.input(1), loop_.entry.loop, starts);
    Node* address = at.place(graph_.newNode(Op::AddressOf, Type::Address, {access.input(0), index}));
    address->access = access.access;
    if (loop_.direction < 0) address->access.offset += 1 << access.access.shift;
    Node* mask = graph_.longConstant((count << access.access.shift) - 1);
    return {.condition = ConditionCode::Equal,
            .a = at.binary(Op::And, at.add(Op::Reinterpret, Type::Long, {address}), mask),
            .b = graph_.longConstant(0)};
  }

  Test isShortOf(Node* limit, Node* counter, const ScalarBuilder& at) const {
    return {.condition = counted_.strictCondition(), .a = at.plus(counter, counted_.offset), .b = limit};
  }

  // The limit, brought near enough for the next poll to be in time. The counter is short of it.
  Node* nearLimit(Test shortOf, const ScalarBuilder& at) const {
    const int64_t reach = counted_.step->bits * kIterationsBetweenPolls;
    Node* left = counted_.countsUp() ? at.binary(Op::Subtract, shortOf.b, shortOf.a)
                                     : at.binary(Op::Subtract, shortOf.a, shortOf.b);
    const Test isFar{
        .condition = ConditionCode::Above, .a = left, .b = graph_.constant(Type::Int, std::abs(reach))};
    Node* limit =
        graph_.newNode(Op::Select, Type::Int, {isFar.a, isFar.b, at.plus(shortOf.a, reach), shortOf.b});
    limit->condition = isFar.condition;
    limit->range =
        counted_.countsUp() ? IntRange{.max = shortOf.b->range.max} : IntRange{.min = shortOf.b->range.min};
    return at.place(limit);
  }

  // Gives a block that ends with a jump a second way on, to `target`, and returns the new block on that way.
  Block* addFork(Block& block, Block& target) const {
    graph_.splitEdge(&block, block.successors[0]);
    Block* taken = graph_.newBlock();
    taken->append(graph_.newNode(Op::Jump, Type::Void));
    graph_.addEdge(&block, taken);
    graph_.addEdge(taken, &target);
    return taken;
  }

  // Has the block take that second way where the test holds.
  void decideFork(Block& block, const Test& test, float probability) const {
    block.remove(block.last);
    block.append(graph_.newNode(Op::Branch, Type::Void, {test.a, test.b}));
    (!test).storeIn(*block.last);
    block.successors[0]->probability = 1 - probability;
    block.successors[1]->probability = probability;
  }

  static void expectIterations(const Block& header, const Block& body, float iterations) {
    for (Block* next : header.successors)
      next->probability = next == &body ? 1 - (1 / iterations) : 1 / iterations;
  }

  // Returns the block that now leads to the header instead.
  Block* addLoop(const NewLoop& plan) const {
    const ScalarBuilder::Values starts = valuesFrom(*plan.from);
    Block& merge = *graph_.splitEdge(plan.from, &header_);
    Block* ahead = graph_.splitEdge(plan.from, &merge);
    const auto enterIf = [&](const Test& test, float probability) {
      Block& tester = *std::exchange(ahead, addFork(*ahead, merge));
      decideFork(tester, test, probability);
    };
    const Test hasRoom = isShortOf(plan.limit, starts.at(counted_.phi), {compilation_, *ahead});
    enterIf(hasRoom, plan.aligns ? 0.5F : plan.share);
    if (plan.aligns)
      enterIf(isAligned(plan.count, {compilation_, *ahead}, starts), std::min(2 * plan.share, 0.5F));
    Node* limit = loop_.polls ? nearLimit(hasRoom, {compilation_, *ahead}) : plan.limit;

    Block& header = *graph_.splitEdge(ahead, &merge);
    Block& body = *addFork(header, header);
    Block& after = *header.successors[0];
    const WideIteration wide(compilation_, loop_, plan.count, {*ahead, header, body, after}, starts);
    decideFork(header, isShortOf(limit, wide.resultOf(*counted_.phi), {compilation_, header}), 1);
    expectIterations(header, body, 1 + (iterations_ / plan.count));

    for (Node* old : header_.phis) {
      Node* phi = old->inputs[header_.predecessors.indexOf(&merge)] = graph_.newPhi(&merge, old->type);
      phi->range = old->range;
      for (const Block* from : merge.predecessors)
        phi->inputs.add(graph_.arena, from == &after ? wide.resultOf(*old) : starts.at(old));
    }
    return &merge;
  }

  Compilation& compilation_;
  Graph& graph_;
  const VectorLoop& loop_;
  const CountedLoop& counted_;
  Block& header_;
  float iterations_;  // that the next new loop is expected to cover
};

}  // namespace

void vectorizeLoops(Compilation& compilation) {
  if (compilation.cpu.vectorSize() == 0) return;
  bool hasChanged = false;
  // Each leaves the others' blocks, and the ways into them, as they were.
  for (Loop* loop : compilation.graph.loops) {
    const std::optional entry = loop->isInnermost ? LoopEntry::of(compilation, *loop) : std::nullopt;
    if (!entry || loop->header->isCold || entry->expectedIterations() < kShortestVectorLoop) continue;
    const std::optional counted = CountedLoop::of(*entry);
    if (const std::optional simple = counted ? VectorLoop::of(*entry, *counted) : std::nullopt)
      hasChanged |= Vectorizer(compilation, *simple).run();
  }
  if (!hasChanged) return;
  mergeBlocks(compilation);
  removeDeadCode(compilation);
}

}  // namespace demi::ir
