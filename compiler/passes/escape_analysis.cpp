// An object that is only ever loaded from and stored to need not exist. Its fields become SSA values, and
// frame states describe it as a VirtualObject, which deoptimization allocates if it comes to that.
//
// An object that is stored in another escapes, until that other one has been replaced. So the pass repeats.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/ir/facts.h"
#include "compiler/ir/state_mapper.h"
#include "compiler/passes/passes.h"
#include "core/model/class.h"

namespace demi::ir {
namespace {

constexpr int32_t kLongestReplacedArray = 16;
constexpr size_t kMostReplacedParts = 512;

class ScalarReplacer {
 public:
  explicit ScalarReplacer(Graph& graph) : graph_(graph), objectIndices_(graph.nodeCount()) {}

  bool run() {
    findAllocations();
    if (objects_.empty()) return false;
    findUses();
    if (!numberParts()) return false;
    atEnd_.resize(graph_.blocks.size());
    for (Block* block : graph_.blocks) rewrite(*block);
    for (const PendingPhi& pending : phis_) {
      for (const Block* predecessor : pending.phi->block->predecessors) {
        pending.phi->inputs.add(graph_.arena, atEnd_[predecessor->index][pending.part]);
      }
    }
    graph_.applyReplacements();
    return true;
  }

 private:
  struct Candidate {
    Node* allocation;
    Block* block;
    List<ObjectLayout::Part> parts;
    bool escapes = false;
    size_t firstPart = 0;  // among the parts of all objects
    const ObjectLayout* layout = nullptr;
    Node* description = nullptr;  // as it is now
  };
  struct PendingPhi {
    Node* phi;
    size_t part;
  };

  Candidate* candidateFor(Node* value) {
    const uint32_t id = unrefined(value)->id;
    Candidate* object =
        id < objectIndices_.size() && objectIndices_[id] != 0 ? &objects_[objectIndices_[id] - 1] : nullptr;
    return object != nullptr && !object->escapes ? object : nullptr;
  }

  void findAllocations() {
    for (Block* block : graph_.blocks) {
      for (Node* node : block->nodes()) {
        const bool isSmallArray = node->op == Op::NewArray && node->input(0)->isConstant() &&
                                  node->input(0)->range.isWithin(0, kLongestReplacedArray);
        if (!isSmallArray && (node->op != Op::NewInstance || node->allocated->kind != ClassKind::Instance))
          continue;
        objects_.push_back({.allocation = node, .block = block});
        objectIndices_[node->id] = static_cast<uint32_t>(objects_.size());
      }
    }
  }

  // The offset, if the access is to one field or element that the object has.
  static std::optional<uint32_t> offsetIn(const Node& allocation, const Node& node) {
    if (node.op != Op::Load && node.op != Op::Store) return std::nullopt;
    const Access& access = node.access;
    const Class& type = *allocation.allocated;
    if (access.field != nullptr)
      return type.isSubtypeOf(*access.field->holder) ? std::optional(access.offset) : std::nullopt;
    const Node* index = unrefined(node.input(1));
    const bool isElement = type.isArray() && access.alias == elementAccess(type.elementType).alias &&
                           access.shift == type.elementShift && index->isConstant() && index->bits >= 0 &&
                           index->bits < allocation.input(0)->bits;
    return isElement ? std::optional(access.offset + (index->bits << access.shift)) : std::nullopt;
  }

  static size_t partAt(const Candidate& object, uint32_t offset) {
    return std::ranges::find(object.parts, offset, &ObjectLayout::Part::offset) - object.parts.begin();
  }

  void noteUses(const Node& user) {
    for (uint32_t i = 0; i < user.inputs.size() && user.op != Op::Refine; ++i) {
      Candidate* object = candidateFor(user.input(i));
      if (object == nullptr) continue;
      const std::optional offset = i == 0 ? offsetIn(*object->allocation, user) : std::nullopt;
      if (!offset) {
        object->escapes = true;
      } else if (partAt(*object, *offset) == object->parts.size()) {
        object->parts.add(graph_.arena, {.offset = *offset, .type = user.access.type});
      }
    }
  }

  void findUses() {
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) noteUses(*phi);
      for (const Node* node : block->nodes()) noteUses(*node);
    }
  }

  bool numberParts() {
    size_t count = 0;
    for (Candidate& object : objects_) {
      object.escapes |= count + object.parts.size() > kMostReplacedParts;
      if (object.escapes) continue;
      object.firstPart = std::exchange(count, count + object.parts.size());
      const Node& allocation = *object.allocation;
      const auto length = static_cast<int32_t>(allocation.op == Op::NewArray ? allocation.input(0)->bits : 0);
      object.layout = graph_.arena.make<ObjectLayout>(allocation.allocated, length, object.parts);
    }
    values_.resize(count);
    return !std::ranges::all_of(objects_, &Candidate::escapes);
  }

  void mergeInto(Block& block, const Candidate& object) {
    for (size_t part = object.firstPart; part < object.firstPart + object.parts.size(); ++part) {
      const bool isSameOnAllPaths = std::ranges::all_of(block.predecessors, [&](const Block* predecessor) {
        return predecessor->index < block.index && atEnd_[predecessor->index][part] == values_[part];
      });
      if (isSameOnAllPaths) continue;
      values_[part] = graph_.newPhi(&block, values_[part]->type);
      phis_.push_back({.phi = values_[part], .part = part});
    }
  }

  Node* describe(Node* value) {
    Candidate* object = candidateFor(value);
    if (object == nullptr) return value;
    if (object->description == nullptr) {
      object->description =
          graph_.newNode(Op::VirtualObject, Type::Reference,
                         std::span(values_).subspan(object->firstPart, object->parts.size()));
      object->description->layout = object->layout;
    }
    return object->description;
  }

  void rewrite(Block& block) {
    if (block.dominator != nullptr) values_ = atEnd_[block.dominator->index];
    if (block.predecessors.size() > 1) {
      values_ = atEnd_[(*std::ranges::min_element(block.predecessors, {}, &Block::index))->index];
    }
    for (Candidate& object : objects_) {
      object.description = nullptr;
      if (!object.escapes && block.predecessors.size() > 1 && object.block != &block &&
          object.block->dominates(block)) {
        mergeInto(block, object);
      }
    }
    const auto exchange = [&](Node* value) { return describe(value); };
    StateMapper mapState(graph_, exchange);
    block.entryState = mapState(block.entryState);
    for (Node* node : block.nodes()) {
      if (Candidate* object =
              candidateFor(node->op == Op::Load || node->op == Op::Store ? node->input(0) : node)) {
        replaceUse(*node, *object);
        if (node->op == Op::Store) mapState.forget();
      } else {
        node->state = mapState(node->state);
      }
    }
    atEnd_[block.index] = values_;
  }

  // The allocation itself, a Refine of it, or an access.
  void replaceUse(Node& node, Candidate& object) {
    if (&node == object.allocation) {
      for (uint32_t i = 0; i < object.parts.size(); ++i)
        values_[object.firstPart + i] = graph_.constant(typeOf(object.parts[i].type), 0);
    }
    if (const std::optional offset = offsetIn(*object.allocation, node)) {
      Node*& value = values_[object.firstPart + partAt(object, *offset)];
      if (node.op == Op::Load) {
        graph_.replace(&node, valueAsLoaded(graph_, node, value, node.access.field == nullptr));
        return;
      }
      value = current(node.input(2));
      object.description = nullptr;
    }
    node.block->remove(&node);
  }

  Graph& graph_;
  std::vector<Candidate> objects_;
  std::vector<uint32_t> objectIndices_;    // by node id: 0, or one more than the index
  std::vector<Node*> values_;              // of every part, at the current node
  std::vector<std::vector<Node*>> atEnd_;  // the same, by block
  std::vector<PendingPhi> phis_;
};

}  // namespace

void replaceAllocations(Compilation& compilation) {
  constexpr int kMostRounds = 4;
  for (int round = 0; round < kMostRounds; ++round) {
    removeDeadCode(compilation);
    if (!ScalarReplacer(compilation.graph).run()) break;
    simplify(compilation);
  }
}

}  // namespace demi::ir
