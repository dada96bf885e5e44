// Unrolls a small counted loop that has no branch but its test. A new loop ahead of it does several
// iterations for each test, and for each poll, for as long as that many are left. The old loop then does the
// last few.

#include "compiler/ir/analysis.h"
#include "compiler/ir/state_mapper.h"
#include "compiler/passes/loop_entry.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

constexpr uint32_t kLargestUnrolledBody = 64;
constexpr int32_t kMostCopies = 4;
constexpr int64_t kLargestUnrolledStep = 1 << 16;

class Unroller {
 public:
  Unroller(LoopEntry& entry, const CountedLoop& counted)
      : entry_(entry),
        graph_(entry.graph),
        counted_(counted),
        header_(*entry.loop.header),
        body_(*counted.body) {}

  // 1 if it is not worth unrolling.
  int32_t chooseCopies() const {
    if (entry_.blocks().size() != 2 || body_.last->op != Op::Jump || header_.isCold ||
        !counted_.step->isConstant() || std::abs(counted_.step->bits) > kLargestUnrolledStep ||
        !counted_.cannotOverflow()) {
      return 1;
    }
    uint32_t size = 0;
    for (const Block* block : entry_.blocks()) {
      for (const Node* node : block->nodes())
        size += node->has(kSafepoint) && node->op != Op::Poll ? kLargestUnrolledBody : 1;
    }
    int32_t copies = kMostCopies;
    while (copies > 1 && (size * copies > kLargestUnrolledBody ||
                          entry_.expectedIterations() < static_cast<float>(2 * copies)))
      copies /= 2;
    return copies;
  }

  void unroll(int32_t copies) {
    Node* limit = counted_.limitFor(entry_, copies);
    const uint32_t entryIndex = header_.predecessors.indexOf(&entry_.preheader);
    Block* test = graph_.splitEdge(&entry_.preheader, &header_);
    test->remove(test->last);
    std::vector<Node*> phis;
    for (Node* old : header_.phis) {
      Node* phi = phis.emplace_back(graph_.newPhi(test, old->type));
      phi->range = old->range;
      phi->inputs.add(graph_.arena, std::exchange(old->inputs[entryIndex], phi));
      copies_[old] = phi;
    }
    Block* repeat = addBranch(*test, limit, copies);
    for (int32_t i = 0; i < copies; ++i) copyIteration(*repeat, 1 - entryIndex, i == copies - 1);
    for (uint32_t i = 0; i < phis.size(); ++i) phis[i]->inputs.add(graph_.arena, copies_[header_.phis[i]]);
    repeat->append(graph_.newNode(Op::Jump, Type::Void));
    graph_.addEdge(repeat, test);

    for (Node* node : body_.nodes()) {
      if (node->op == Op::Poll) body_.remove(node);
    }
    for (Block* successor : header_.successors) successor->probability = 0.5F;
  }

 private:
  // Returns the block for the copies.
  Block* addBranch(Block& test, Node* limit, int32_t copies) {
    Node* counter =
        graph_.newNode(Op::Add, Type::Int, {copies_[counted_.phi], graph_.intConstant(counted_.offset)});
    Node* branch = graph_.newNode(Op::Branch, Type::Void, {counter, limit});
    branch->condition = negated(counted_.strictCondition(), Type::Int);
    test.append(counter);
    test.append(branch);
    Block* leave = graph_.splitEdge(&test, &header_);
    Block* repeat = graph_.newBlock();
    graph_.addEdge(&test, repeat);
    leave->probability = static_cast<float>(copies) / entry_.expectedIterations();
    repeat->probability = 1 - leave->probability;
    return repeat;
  }

  void copyIteration(Block& target, uint32_t backIndex, bool keepsPoll) {
    const auto copyOf = [&](Node* value) {
      const auto found = copies_.find(value);
      return found != copies_.end() ? found->second : value;
    };
    StateMapper mapState(graph_, copyOf);
    for (const Block* block : {&header_, &body_}) {
      for (Node* node : block->nodes()) {
        if (node == block->last || (node->op == Op::Poll && !keepsPoll)) continue;
        Node* copy = graph_.copyOf(*node);
        for (Node*& input : copy->inputs) input = copyOf(input);
        copy->state = mapState(node->state);
        target.append(copies_[node] = copy);
      }
    }
    std::vector<Node*> next;
    for (const Node* phi : header_.phis) next.push_back(copyOf(phi->input(backIndex)));
    for (uint32_t i = 0; i < next.size(); ++i) copies_[header_.phis[i]] = next[i];
  }

  LoopEntry& entry_;
  Graph& graph_;
  const CountedLoop& counted_;
  Block& header_;
  Block& body_;
  std::unordered_map<const Node*, Node*> copies_;  // the latest of each node
};

}  // namespace

void unrollLoops(Compilation& compilation) {
  Graph& graph = compilation.graph;
  bool hasChanged = false;
  // Unrolling one loop leaves the others' blocks, and the ways into them, as they were.
  for (Loop* loop : graph.loops) {
    std::optional entry = loop->isInnermost ? LoopEntry::of(compilation, *loop) : std::nullopt;
    const std::optional counted = entry ? CountedLoop::of(*entry) : std::nullopt;
    if (!counted) continue;
    Unroller unroller(*entry, *counted);
    const int32_t copies = unroller.chooseCopies();
    if (copies > 1) unroller.unroll(copies);
    hasChanged |= copies > 1;
  }
  if (!hasChanged) return;
  analyzeControlFlow(graph);
  simplify(compilation);
}

}  // namespace demi::ir
