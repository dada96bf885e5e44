#include "compiler/ir/graph.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "compiler/ir/analysis.h"
#include "compiler/ir/facts.h"
#include "compiler/ir/graph_verifier.h"
#include "compiler/passes/conditions.h"
#include "compiler/passes/ranges.h"
#include "core/model/arithmetic.h"
#include "core/model/method.h"
#include "tests/compiler/seeded_random.h"

namespace demi::ir {
namespace {

struct BareGraph {
  Method method{};
  Graph graph{method, CompLevel::FullOptimization};

  Node* add(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    Node* node = graph.newNode(op, type, inputs);
    graph.entry()->append(node);
    return node;
  }
};

bool reachesAvoiding(const Graph& graph, const Block* from, const Block* to, const Block* avoided) {
  std::vector<bool> isSeen(graph.blockCount());
  for (std::vector pending{from}; !pending.empty();) {
    const Block* block = pending.back();
    pending.pop_back();
    if (block == avoided || isSeen[block->id]) continue;
    if (block == to) return true;
    isSeen[block->id] = true;
    pending.insert(pending.end(), block->successors.begin(), block->successors.end());
  }
  return false;
}

void addRandomEdges(Graph& graph, SeededRandom& random) {
  const uint32_t size = 2 + random.below(14);
  while (graph.blocks.size() < size) graph.newBlock();
  for (Block* block : graph.blocks) {
    for (uint32_t edges = 1 + random.below(2); edges > 0; --edges) {
      Block* target = graph.blocks[1 + random.below(size - 1)];
      if (std::ranges::count(block->successors, target) == 0) graph.addEdge(block, target);
    }
  }
}

TEST_CASE("dominators and loops agree with their definitions on random graphs") {
  SeededRandom random(1);
  int irreducible = 0;
  for (int round = 0; round < 1000; ++round) {
    BareGraph bare;
    const Graph& graph = bare.graph;
    addRandomEdges(bare.graph, random);
    analyzeControlFlow(bare.graph);
    for (const Block* a : graph.blocks) {
      for (const Block* b : graph.blocks)
        REQUIRE(a->dominates(*b) == !reachesAvoiding(graph, graph.entry(), b, a));
      for (const Block* next : a->successors) {
        if (next->index <= a->index) REQUIRE((next->isLoopHeader() && next->loop->contains(*a)));
      }
    }
    for (const Loop* loop : graph.loops) {
      const std::span body =
          std::span(graph.blocks).subspan(loop->header->index, loop->end - loop->header->index);
      for (const Block* block : body) REQUIRE(reachesAvoiding(graph, block, loop->header, nullptr));
      REQUIRE(loop->isIrreducible !=
              std::ranges::all_of(body, [&](const Block* block) { return loop->header->dominates(*block); }));
      irreducible += loop->isIrreducible ? 1 : 0;
    }
  }
  CHECK(irreducible > 20);
}

constexpr std::array kEdgeInts{INT32_MIN, INT32_MIN + 1, -33,           -2,       -1, 0, 1, 2, 31,
                               255,       65536,         INT32_MAX - 1, INT32_MAX};

// A value, and a node whose range has it.
std::pair<int32_t, Node*> valueInRange(Graph& graph, SeededRandom& random) {
  std::array<int32_t, 3> values{};
  for (int32_t& value : values) value = kEdgeInts[random.below(kEdgeInts.size())];
  std::ranges::sort(values);
  if (random.below(3) == 0) return {values[1], graph.intConstant(values[1])};
  Node* node = graph.newNode(Op::Parameter, Type::Int);
  node->range = {.min = values[0], .max = values[2]};
  return {values[1], node};
}

TEST_CASE("ranges hold of every result, and decide no comparison wrongly") {
  BareGraph bare;
  SeededRandom random(2);
  int decided = 0;
  for (int round = 0; round < 20000; ++round) {
    const auto [a, left] = valueInRange(bare.graph, random);
    const auto [b, right] = valueInRange(bare.graph, random);
    const auto checkRange = [&](Op op, int32_t result) {
      Node* node = bare.graph.newNode(op, Type::Int, {left, right});
      narrowRange(*node);
      REQUIRE_MESSAGE((node->range.min <= result && result <= node->range.max), a, infoOf(op).name, b);
    };
    checkRange(Op::Add, java::add(a, b));
    checkRange(Op::Subtract, java::subtract(a, b));
    checkRange(Op::Multiply, java::multiply(a, b));
    checkRange(Op::And, a & b);
    checkRange(Op::Or, a | b);
    checkRange(Op::Xor, a ^ b);
    checkRange(Op::ShiftLeft, java::shiftLeft(a, b));
    checkRange(Op::ShiftRight, java::shiftRight(a, b));
    checkRange(Op::ShiftRightUnsigned, java::shiftRightUnsigned(a, b));
    if (b != 0) checkRange(Op::Divide, java::divide(a, b));
    if (b != 0) checkRange(Op::Remainder, java::remainder(a, b));

    const auto x = static_cast<uint32_t>(a);
    const auto y = static_cast<uint32_t>(b);
    const std::array truths{a == b, a != b,  (a < b), a >= b,  (a > b),
                            a <= b, (x < y), x >= y,  (x > y), x <= y};
    for (size_t i = 0; i < truths.size(); ++i) {
      const Test test{.condition = static_cast<ConditionCode>(i), .a = left, .b = right};
      const std::optional outcome = outcomeOf(test, possibleOrderings(test));
      REQUIRE(outcome != !truths[i]);
      REQUIRE(outcomeOf(test.reversed(), possibleOrderings(test.reversed())) == outcome);
      decided += outcome ? 1 : 0;
    }
  }
  CHECK(decided > 20000);
}

TEST_CASE("a negated comparison of floating-point values has the other outcome, also for NaN") {
  BareGraph bare;
  const auto constant = [&](double value) {
    return bare.graph.constant(Type::Double, std::bit_cast<int64_t>(value));
  };
  for (const double value : {0.0, 1.0, 2.0, std::nan("")}) {
    for (int i = 0; i <= std::to_underlying(ConditionCode::BelowEqual); ++i) {
      const Test test{.condition = static_cast<ConditionCode>(i), .a = constant(value), .b = constant(1)};
      CHECK(outcomeOf(!test, possibleOrderings(test)) == (outcomeOf(test, possibleOrderings(test)) == false));
    }
  }
}

TEST_CASE("the verifier names what is wrong") {
  BareGraph bare;
  Node* object = bare.add(Op::Parameter, Type::Reference);
  Node* address = bare.add(Op::AddressOf, Type::Address, {object, bare.graph.intConstant(0)});
  address->access = elementAccess(JavaType::Int);
  Node* call = bare.add(Op::CallLeaf, Type::Void, {address});
  call->function = {.address = nullptr, .name = "leaf"};
  bare.add(Op::Return, Type::Void);
  analyzeControlFlow(bare.graph);
  REQUIRE(findFault(bare.graph).empty());
  Block& block = *bare.graph.entry();

  SUBCASE("an address across a safepoint") {
    Node* poll = bare.graph.newNode(Op::Poll, Type::Void);
    poll->state = bare.graph.arena.make<FrameState>();
    block.insertBefore(call, poll);
    CHECK(findFault(bare.graph).contains("an address is live across a safepoint"));
  }
  SUBCASE("a call among vectors") {
    block.insertBefore(call, bare.graph.newNode(Op::BeginVectors, Type::Void));
    CHECK(findFault(bare.graph).contains("vectors are in use"));
  }
  SUBCASE("a vector that outlives the others") {
    Node* vector = bare.graph.newNode(Op::Broadcast, Type::Vector, {bare.graph.intConstant(1)});
    Node* sum = bare.graph.newNode(Op::Reduce, Type::Int, {vector});
    vector->lanes = sum->lanes = {.type = JavaType::Int, .count = 4, .op = Op::Add};
    const auto mark = [&](Op op) { return bare.graph.newNode(op, Type::Void); };
    for (Node* node : {mark(Op::BeginVectors), vector, mark(Op::EndVectors), mark(Op::BeginVectors), sum})
      block.insertBefore(call, node);
    CHECK(findFault(bare.graph).contains("a vector is used after its end"));
  }
  SUBCASE("a use before its definition") {
    block.remove(object);
    block.insertBefore(call, object);
    CHECK(findFault(bare.graph).contains("not dominated"));
  }
  SUBCASE("a safepoint without a state") {
    block.insertBefore(address, bare.graph.newNode(Op::Poll, Type::Void));
    CHECK(findFault(bare.graph).contains("frame state is missing"));
  }
  SUBCASE("arithmetic on a reference") {
    block.insertBefore(address, bare.graph.newNode(Op::Add, Type::Int, {object, object}));
    CHECK(findFault(bare.graph).contains("wrong type"));
  }
}

}  // namespace
}  // namespace demi::ir
