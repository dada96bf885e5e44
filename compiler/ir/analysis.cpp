#include "compiler/ir/analysis.h"

#include <algorithm>

#include "compiler/ir/graph.h"
#include "compiler/ir/loop_forest.h"

namespace demi::ir {
namespace {

constexpr uint32_t kUnreachable = UINT32_MAX;
constexpr float kMostIterations = 1e4F;
constexpr float kHighestFrequency = 1e12F;
// Against one pass through the enclosing loop, or through the method.
constexpr float kColdShare = 0.005F;

LoopForest findOrder(const Graph& graph) {
  for (uint32_t i = 0; i < graph.blocks.size(); ++i) graph.blocks[i]->index = i;
  Digraph digraph;
  for (const Block* block : graph.blocks) {
    const List<Block*>& next = block->successors;
    if (next.size() == 2 && next[1]->probability > next[0]->probability) {
      digraph.addEdge(next[1]->index);
      digraph.addEdge(next[0]->index);
    } else {
      for (const Block* successor : next) digraph.addEdge(successor->index);
    }
    digraph.finishVertex();
  }
  return {digraph, 0};
}

void applyOrder(Graph& graph, const LoopForest& forest) {
  const std::vector<Block*> old = std::exchange(graph.blocks, {});
  for (Block* block : old) block->index = kUnreachable;
  graph.blocks.reserve(forest.order.size());
  for (const uint32_t vertex : forest.order) {
    old[vertex]->index = static_cast<uint32_t>(graph.blocks.size());
    graph.blocks.push_back(old[vertex]);
  }
  for (Block* block : old) {
    while (block->index == kUnreachable && !block->successors.empty()) {
      Graph::removeEdge(block, block->successors.back());
    }
  }

  graph.loops.clear();
  const auto loopAt = [&](uint32_t index) {
    return index == LoopForest::kNone ? nullptr : graph.loops[index];
  };
  for (const LoopForest::LoopExtent& found : forest.loops) {
    Loop* parent = loopAt(found.parent);
    if (parent != nullptr) parent->isInnermost = false;
    graph.loops.push_back(graph.arena.make<Loop>(Loop{.header = graph.blocks[found.begin],
                                                      .end = found.end,
                                                      .parent = parent,
                                                      .depth = parent != nullptr ? parent->depth + 1 : 1,
                                                      .isIrreducible = found.isIrreducible}));
  }
  for (Block* block : graph.blocks) block->loop = loopAt(forest.innermost[block->index]);
}

// Back edges matter only in irreducible loops, where this goes round until nothing changes.
void settleDominators(const Graph& graph) {
  const auto meet = [](Block* a, Block* b) {
    while (a != b) {
      Block*& later = a->index > b->index ? a : b;
      later = later->dominator;
    }
    return a;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (Block* block : std::span(graph.blocks).subspan(1)) {
      Block* dominator = block->dominator;
      for (Block* predecessor : block->predecessors) dominator = meet(dominator, predecessor);
      changed |= std::exchange(block->dominator, dominator) != dominator;
    }
  }
  for (Block* block : graph.blocks) block->setDominator(block->dominator);
}

void findDominators(const Graph& graph) {
  for (Block* block : graph.blocks) {
    Block* dominator = nullptr;
    for (Block* predecessor : block->predecessors) {
      if (predecessor->index >= block->index) continue;
      dominator = dominator == nullptr ? predecessor : Block::commonDominator(dominator, predecessor);
    }
    block->setDominator(dominator);
  }
  if (std::ranges::any_of(graph.loops, &Loop::isIrreducible)) settleDominators(graph);
}

float edgeFrequency(const Block& from, const Block& to) {
  return from.successors.size() == 1 ? from.frequency : from.frequency * to.probability;
}

// The first block gets frequency 1. `iterations` is known for each loop inside.
void propagateFrequencies(std::span<Block* const> blocks, std::span<const float> iterations) {
  const uint32_t first = blocks.front()->index;
  blocks.front()->frequency = 1;
  for (Block* block : blocks.subspan(1)) {
    float sum = 0;
    for (const Block* predecessor : block->predecessors) {
      if (predecessor->index >= first && predecessor->index < block->index) {
        sum += edgeFrequency(*predecessor, *block);
      }
    }
    block->frequency = std::min(sum * iterations[block->index], kHighestFrequency);
  }
}

}  // namespace

void analyzeControlFlow(Graph& graph) {
  applyOrder(graph, findOrder(graph));
  findDominators(graph);
}

void estimateFrequencies(Graph& graph) {
  std::vector<float> iterations(graph.blocks.size(), 1);
  for (size_t i = graph.loops.size(); i-- > 0;) {
    const Loop& loop = *graph.loops[i];
    const Block& header = *loop.header;
    propagateFrequencies(std::span(graph.blocks).subspan(header.index, loop.end - header.index), iterations);
    float leaving = 1;
    for (const Block* predecessor : header.predecessors) {
      if (loop.contains(*predecessor)) leaving -= edgeFrequency(*predecessor, header);
    }
    iterations[header.index] = 1 / std::max(leaving, 1 / kMostIterations);
  }
  propagateFrequencies(graph.blocks, iterations);

  for (Block* block : graph.blocks) {
    const Loop* loop = block->isLoopHeader() ? block->loop->parent : block->loop;
    const Block& start = loop != nullptr ? *loop->header : *graph.entry();
    const float entries = block->frequency / iterations[block->index];
    block->isCold = block->last->op == Op::Deoptimize || (block != &start && start.isCold) ||
                    entries < start.frequency * kColdShare;
  }
  graph.entry()->isCold = false;
}

}  // namespace demi::ir
