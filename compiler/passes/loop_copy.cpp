// Whatever uses a loop's value outside it is dominated by a *landing*: a block outside whose immediate
// dominator is inside. Those are the only places where the two loops' values can meet, and so need phis.

#include "compiler/passes/loop_copy.h"

#include <algorithm>
#include <map>

#include "compiler/ir/analysis.h"
#include "compiler/ir/facts.h"
#include "compiler/ir/state_mapper.h"
#include "compiler/passes/folding.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

constexpr size_t kLargestCopiedLoop = 200;
constexpr uint32_t kLargestGraphForCopies = 10'000;
constexpr int kMostCopiedLoops = 6;

class LoopCopier {
 public:
  explicit LoopCopier(const LoopEntry& entry)
      : entry_(entry),
        graph_(entry.graph),
        originals_(entry.blocks().begin(), entry.blocks().end()),
        landings_(graph_.blocks.size()),
        nodeCopies_(graph_.nodeCount()) {}

  LoopCopy run() {
    findLandings();
    splitExits();
    blockCopies_.resize(graph_.blockCount());
    nodeCopies_.resize(graph_.nodeCount());
    Block* preheader = blockCopies_[entry_.preheader.id] = graph_.newBlock();
    preheader->append(graph_.newNode(Op::Jump, Type::Void));
    for (const Block* block : originals_) copyBlock(*block);
    Block* header = blockCopies_[entry_.loop.header->id];
    preheader->successors.add(graph_.arena, header);
    connectCopies();
    for (size_t index = entry_.loop.end; index < landings_.size(); ++index) {
      if (landings_[index] != nullptr) mergeUsesIn(*graph_.blocks[index]);
    }
    return {.preheader = *preheader, .header = *header};
  }

 private:
  void findLandings() {
    for (Block* block : std::span(graph_.blocks).subspan(entry_.loop.end)) {
      landings_[block->index] =
          entry_.loop.contains(*block->dominator) ? block : landings_[block->dominator->index];
    }
  }

  // Each loop gets a block of its own on each way out, so that no edge is critical.
  void splitExits() {
    for (size_t i = originals_.size(); i-- > 0;) {
      for (Block* successor : originals_[i]->successors) {
        if (!entry_.loop.contains(*successor))
          originals_.push_back(graph_.splitEdge(originals_[i], successor));
      }
    }
  }

  void copyBlock(const Block& block) {
    Block* copy = blockCopies_[block.id] = graph_.newBlock();
    copy->probability = block.probability;
    copy->entryState = block.entryState;
    for (const Node* phi : block.phis) {
      copy->phis.add(graph_.arena, nodeCopies_[phi->id] = graph_.copyOf(*phi));
      copy->phis.back()->block = copy;
    }
    for (const Node* node : block.nodes()) copy->append(nodeCopies_[node->id] = graph_.copyOf(*node));
  }

  Node* copyOf(Node* value) const { return isOfLoop(*value) ? nodeCopies_[value->id] : value; }
  bool isOfLoop(const Node& value) const {
    return value.id < nodeCopies_.size() && nodeCopies_[value.id] != nullptr;
  }

  void connectCopies() {
    const auto exchange = [&](Node* value) { return copyOf(value); };
    StateMapper mapState(graph_, exchange);
    for (Block* block : originals_) {
      Block& copy = *blockCopies_[block->id];
      for (const Block* predecessor : block->predecessors)
        copy.predecessors.add(graph_.arena, blockCopies_[predecessor->id]);
      for (Block* successor : block->successors) {
        if (entry_.loop.contains(*block)) {
          copy.successors.add(graph_.arena, blockCopies_[successor->id]);
          continue;
        }
        graph_.addEdge(&copy, successor);
        for (Node* phi : successor->phis) phi->inputs.add(graph_.arena, copyOf(phi->input(0)));
      }
      copy.entryState = mapState(copy.entryState);
      for (const Node* phi : copy.phis) std::ranges::transform(phi->inputs, phi->inputs.begin(), exchange);
      for (Node* node : copy.nodes()) {
        std::ranges::transform(node->inputs, node->inputs.begin(), exchange);
        node->state = mapState(node->state);
      }
    }
  }

  Node* valueAtEndOf(const Block& block, Node* value) {
    if (!isOfLoop(*value)) return value;
    if (block.index >= landings_.size()) return block.id < blockCopies_.size() ? value : copyOf(value);
    // A guard's proof holds wherever either guard has been passed.
    if (value->type == Type::Void) return graph_.intConstant(std::to_underlying(Proof::FromPosition));
    Block& landing = *landings_[block.index];
    Node*& phi = merged_[{landing.id, value->id}];
    if (phi != nullptr) return phi;
    phi = graph_.newPhi(&landing, value->type);
    phi->facts = value->facts;
    phi->range = value->range;
    for (const Block* predecessor : landing.predecessors)
      phi->inputs.add(graph_.arena, valueAtEndOf(*predecessor, value));
    return phi;
  }

  void mergeUsesIn(Block& block) {
    const auto exchange = [&](Node* value) { return valueAtEndOf(block, value); };
    StateMapper mapState(graph_, exchange);
    block.entryState = mapState(block.entryState);
    for (Node* node : block.nodes()) {
      std::ranges::transform(node->inputs, node->inputs.begin(), exchange);
      node->state = mapState(node->state);
    }
    for (const Block* successor : block.successors) {
      if (successor->phis.empty()) continue;
      const uint32_t way = successor->predecessors.indexOf(&block);
      for (Node* phi : successor->phis) phi->inputs[way] = exchange(phi->input(way));
    }
  }

  const LoopEntry& entry_;
  Graph& graph_;
  std::vector<Block*> originals_;
  std::vector<Block*> landings_;                           // by the index of a block outside
  std::vector<Block*> blockCopies_;                        // by id
  std::vector<Node*> nodeCopies_;                          // by id
  std::map<std::pair<uint32_t, uint32_t>, Node*> merged_;  // by the ids of a landing and a value
};

// Beside a call, whose landing pad could not be shared either, there is little to gain.
bool isWorthCopying(const LoopEntry& entry) {
  if (entry.loop.header->isCold || sizeOfLoop(entry) > kLargestCopiedLoop) return false;
  for (const Block* block : entry.blocks()) {
    for (const Node* node : block->nodes()) {
      if (node->op == Op::Call && (!block->isCold || node == block->last)) return false;
    }
  }
  return true;
}

bool transformOneLoop(Compilation& compilation, FunctionRef<bool(LoopEntry&)> transform) {
  std::vector loops = compilation.graph.loops;
  std::ranges::stable_sort(loops, std::greater{}, [](const Loop* loop) { return loop->header->frequency; });
  return std::ranges::any_of(loops, [&](Loop* loop) {
    std::optional entry = loop->isInnermost ? LoopEntry::of(compilation, *loop) : std::nullopt;
    return entry && isWorthCopying(*entry) && transform(*entry);
  });
}

}  // namespace

LoopCopy LoopCopy::of(const LoopEntry& entry) { return LoopCopier(entry).run(); }

void peelIteration(const LoopEntry& entry) {
  Graph& graph = entry.graph;
  Block& header = *entry.loop.header;
  const LoopCopy first = LoopCopy::of(entry);
  first.header.entryState = nullptr;

  Block* rest = graph.splitEdge(&entry.preheader, &header);
  Graph::removeEdge(&entry.preheader, rest);
  graph.addEdge(&entry.preheader, &first.preheader);
  const uint32_t entryWay = header.predecessors.indexOf(rest);
  for (Node* phi : header.phis) phi->inputs[entryWay] = graph.newPhi(rest, phi->type);
  for (uint32_t way = first.header.predecessors.size(); way-- > 0;) {
    Block* latch = first.header.predecessors[way];
    if (latch == &first.preheader) continue;
    for (uint32_t i = 0; i < rest->phis.size(); ++i)
      rest->phis[i]->inputs.add(graph.arena, first.header.phis[i]->input(way));
    if (Node* poll = latch->last->previous; poll != nullptr && poll->op == Op::Poll) latch->remove(poll);
    Graph::removeEdge(latch, &first.header);
    graph.addEdge(latch, rest);
  }
}

size_t sizeOfLoop(const LoopEntry& entry) {
  size_t size = 0;
  for (const Block* block : entry.blocks()) {
    for (const Node* node = block->first; node != block->last; node = node->next) ++size;
  }
  return size;
}

void transformSmallLoops(Compilation& compilation, FunctionRef<bool(LoopEntry&)> transform) {
  Graph& graph = compilation.graph;
  estimateFrequencies(graph);
  for (int copies = 0; copies < kMostCopiedLoops && graph.nodeCount() < kLargestGraphForCopies; ++copies) {
    if (!transformOneLoop(compilation, transform)) return;
    analyzeControlFlow(graph);
    simplify(compilation);
    removeDeadCode(compilation);
    mergeBlocks(compilation);
    hoistInvariants(compilation);
    estimateFrequencies(graph);
  }
}

}  // namespace demi::ir
