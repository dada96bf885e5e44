// Does away with the objects that stay local. Their fields become SSA values, and frame states describe them
// as VirtualObjects, which deoptimization allocates, and locks, if it comes to that.
//
// An object that is stored in another escapes, until that other one has been replaced. So the pass repeats.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/ir/facts.h"
#include "compiler/ir/state_mapper.h"
#include "compiler/passes/escapes.h"
#include "compiler/passes/passes.h"

namespace demi::ir {
namespace {

class ScalarReplacer {
 public:
  ScalarReplacer(Compilation& compilation, LocalObjects& objects)
      : compilation_(compilation),
        graph_(compilation.graph),
        objects_(objects),
        values_(objects.partCount()),
        atEnd_(graph_.blocks.size()) {}

  void run() {
    for (Block* block : graph_.blocks) rewrite(*block);
    for (const PendingPhi& pending : phis_) complete(pending);
    for (const Local* object : objects_.all()) {
      if (object->node->op == Op::Phi)
        object->block->phis.removeAt(object->block->phis.indexOf(object->node));
    }
    graph_.applyReplacements();
  }

 private:
  using Local = LocalObjects::LocalObject;

  struct PendingPhi {
    Node* phi;
    const Local* object;
    size_t part;
  };

  Node*& valueAt(const Local& object, uint32_t offset) {
    return values_[object.firstPart + object.family->partAt(offset)];
  }

  void addPhi(Block& block, const Local& object, size_t part) {
    Node* phi = graph_.newPhi(&block, typeOf(object.family->parts[part].type));
    values_[object.firstPart + part] = phi;
    phis_.push_back({.phi = phi, .object = &object, .part = part});
  }

  void complete(const PendingPhi& pending) {
    const Block& block = *pending.phi->block;
    const bool isMergeOfObjects = pending.object->block == &block;
    for (uint32_t way = 0; way < block.predecessors.size(); ++way) {
      const Local* source =
          isMergeOfObjects ? objects_.find(pending.object->node->input(way)) : pending.object;
      pending.phi->inputs.add(graph_.arena,
                              atEnd_[block.predecessors[way]->index][source->firstPart + pending.part]);
    }
  }

  void mergeInto(Block& block, const Local& object) {
    const bool isBornHere = object.block == &block;
    if (isBornHere ? object.node->op != Op::Phi : !object.block->dominates(block)) return;
    for (size_t part = 0; part < object.family->parts.size(); ++part) {
      // The analysis has made sure that all paths agree on it.
      if (object.family->parts[part].offset == ObjectPart::kLockDepth) continue;
      const size_t place = object.firstPart + part;
      const auto bringsSameValue = [&](const Block* predecessor) {
        return predecessor->index < block.index && atEnd_[predecessor->index][place] == values_[place];
      };
      if (isBornHere || !std::ranges::all_of(block.predecessors, bringsSameValue))
        addPhi(block, object, part);
    }
  }

  Node* describe(Node* value) {
    const Local* object = objects_.find(value);
    if (object == nullptr) return value;
    Node*& description = descriptions_[object];
    if (description == nullptr) {
      const LocalObjects::Family& family = *object->family;
      description = graph_.newNode(Op::VirtualObject, Type::Reference,
                                   std::span(values_).subspan(object->firstPart, family.parts.size()));
      description->layout = graph_.arena.make<ObjectLayout>(&family.type(), family.length(), family.parts);
    }
    return description;
  }

  void rewrite(Block& block) {
    if (!block.predecessors.empty())
      values_ = atEnd_[(*std::ranges::min_element(block.predecessors, {}, &Block::index))->index];
    if (block.predecessors.size() > 1 || !block.phis.empty()) {
      for (const Local* object : objects_.all()) mergeInto(block, *object);
    }
    descriptions_.clear();
    const auto exchange = [&](Node* value) { return describe(value); };
    StateMapper mapState(graph_, exchange);
    block.entryState = mapState(block.entryState);
    for (Node* node : block.nodes()) {
      if (node->has(kCompares)) settleComparison(*node);
      const Local* object = objects_.find(node);
      if (object == nullptr && !node->inputs.empty()) object = objects_.find(node->input(0));
      if (object == nullptr) {
        node->state = mapState(node->state);
      } else if (replaceUse(*node, *object)) {
        descriptions_.erase(object);
        mapState.forget();
      }
    }
    atEnd_[block.index] = values_;
  }

  // Leaves it to `simplify` to act on the outcome.
  void settleComparison(Node& node) {
    const Local* a = objects_.find(node.input(0));
    const Local* b = objects_.find(node.input(1));
    if (a == nullptr && b == nullptr) return;
    node.inputs[0] = graph_.intConstant(0);
    node.inputs[1] = graph_.intConstant(a == b ? 0 : 1);
  }

  void create(const Node& allocation, const Local& object) {
    const List<ObjectLayout::Part>& parts = object.family->parts;
    for (uint32_t i = 0; i < parts.size(); ++i) {
      values_[object.firstPart + i] =
          allocation.op == Op::Box ? current(allocation.input(i)) : graph_.constant(typeOf(parts[i].type), 0);
    }
  }

  // Returns whether the object has changed.
  bool replaceUse(Node& node, const Local& object) {
    const std::optional offset = LocalObjects::offsetIn(*object.family, node);
    const bool isMonitor = node.op == Op::MonitorEnter || node.op == Op::MonitorExit;
    if (node.op == Op::Load) {
      graph_.replace(
          &node, offset ? valueAsLoaded(graph_, node, valueAt(object, *offset), node.access.field == nullptr)
                        : graph_.intConstant(object.family->length()));
      return false;
    }
    if (node.op == Op::ClassIdOf) {
      graph_.replace(&node, compilation_.idOf(object.family->type()));
      return false;
    }
    if (&node == object.node) create(node, object);
    if (offset) valueAt(object, *offset) = current(node.input(2));
    if (isMonitor) {
      Node*& depth = valueAt(object, ObjectPart::kLockDepth);
      depth = graph_.constant(Type::Int, depth->bits + (node.op == Op::MonitorEnter ? 1 : -1));
    }
    node.block->remove(&node);
    return offset || isMonitor;
  }

  Compilation& compilation_;
  Graph& graph_;
  LocalObjects& objects_;
  std::vector<Node*> values_;                             // of every part, at the current node
  std::vector<std::vector<Node*>> atEnd_;                 // the same, by block
  std::unordered_map<const Local*, Node*> descriptions_;  // as the objects are now
  std::vector<PendingPhi> phis_;
};

}  // namespace

void replaceAllocations(Compilation& compilation) {
  constexpr int kMostRounds = 4;
  for (int round = 0; round < kMostRounds; ++round) {
    removeDeadCode(compilation);
    LocalObjects objects(compilation.graph);
    if (objects.all().empty()) break;
    ScalarReplacer(compilation, objects).run();
    simplify(compilation);
  }
}

}  // namespace demi::ir
