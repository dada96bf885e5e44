#include "compiler/passes/escapes.h"

#include <algorithm>
#include <numeric>

#include "compiler/ir/facts.h"
#include "compiler/ir/state_walker.h"
#include "compiler/limits.h"
#include "core/model/class.h"

namespace demi::ir {
namespace {

constexpr int32_t kLongestReplacedArray = 16;
// The pass keeps a value of each part for each block, and an object without parts counts as one.
constexpr size_t kMostReplacedParts = 512;

bool isReplaceable(const Node& node) {
  if (node.op == Op::NewArray)
    return node.input(0)->isConstant() && node.input(0)->range.isWithin(0, kLongestReplacedArray);
  return node.op == Op::Box || (node.op == Op::NewInstance && node.allocated->kind == ClassKind::Instance);
}

bool haveSameShape(const Node& a, const Node& b) {
  return a.op == b.op && a.facts.type == b.facts.type && (a.op != Op::NewArray || a.input(0) == b.input(0));
}

// Whether the use needs only to know which object it is, and of what class.
bool asksOnlyForIdentity(const LocalObjects::Family& family, const Node& user, uint32_t index) {
  if (user.op == Op::ClassIdOf || user.op == Op::KeepAlive || isArrayLength(user)) return true;
  // A box may be a cached one, which other values refer to as well.
  return user.has(kCompares) && index < 2 &&
         (family.allocation->op != Op::Box || user.input(1)->isConstant());
}

// By block index: whether the value is live on entry.
std::vector<bool> findLiveRange(const Graph& graph, const Block& definition, std::vector<const Block*> uses) {
  std::vector<bool> isLive(graph.blocks.size());
  while (!uses.empty()) {
    const Block* block = uses.back();
    uses.pop_back();
    if (block == &definition || isLive[block->index]) continue;
    isLive[block->index] = true;
    uses.insert(uses.end(), block->predecessors.begin(), block->predecessors.end());
  }
  return isLive;
}

}  // namespace

int32_t LocalObjects::Family::length() const {
  return allocation->op == Op::NewArray ? static_cast<int32_t>(allocation->input(0)->bits) : 0;
}

size_t LocalObjects::Family::partAt(uint32_t offset) const {
  return std::ranges::find(parts, offset, &ObjectLayout::Part::offset) - parts.begin();
}

LocalObjects::LocalObjects(Graph& graph) : graph_(graph), indices_(graph.nodeCount()) {
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (isReplaceable(*node)) add(node);
    }
  }
  if (objects_.empty()) return;
  for (const Block* block : graph.blocks) {
    for (Node* phi : block->phis) {
      if (phi->type == Type::Reference) add(phi);
    }
  }
  joinFamilies();
  monitors_.resize(objects_.size());
  for (const Block* block : graph.blocks) {
    for (const Node* node : block->nodes()) {
      for (uint32_t i = 0; i < node->inputs.size() && node->op != Op::Refine; ++i) {
        if (LocalObject* object = find(node->input(i))) noteUse(*node, i, *object);
      }
    }
  }
  checkHandlers();
  limitParts();
  checkLocks();
  checkPhis();
  for (LocalObject& object : objects_) {
    if (object.family->escapes) continue;
    object.firstPart = std::exchange(partCount_, partCount_ + object.family->parts.size());
    local_.push_back(&object);
  }
}

LocalObjects::LocalObject* LocalObjects::find(Node* value) {
  const uint32_t id = unrefined(value)->id;
  LocalObject* object = id < indices_.size() && indices_[id] != 0 ? &objects_[indices_[id] - 1] : nullptr;
  return object != nullptr && !object->family->escapes ? object : nullptr;
}

void LocalObjects::add(Node* node) {
  const bool isPhi = node->op == Op::Phi;
  Family& family = families_.emplace_back(Family{.allocation = isPhi ? nullptr : node, .hasPhis = isPhi});
  objects_.push_back({.node = node, .block = node->block, .family = &family});
  indices_[node->id] = static_cast<uint32_t>(objects_.size());
}

// Union-find, in which a family is known by its first member. Allocations come before phis.
void LocalObjects::joinFamilies() {
  std::vector<size_t> leaders(objects_.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leaderOf = [&](size_t index) {
    while (leaders[index] != index) index = leaders[index] = leaders[leaders[index]];
    return index;
  };
  for (size_t i = 0; i < objects_.size(); ++i) {
    if (objects_[i].node->op != Op::Phi) continue;
    for (Node* input : objects_[i].node->inputs) {
      const uint32_t found = indices_[unrefined(input)->id];
      families_[i].escapes |= found == 0;
      if (found == 0) continue;
      const auto [first, second] = std::minmax({leaderOf(i), leaderOf(found - 1)});
      leaders[second] = first;
    }
  }
  for (size_t i = 0; i < objects_.size(); ++i) {
    const Family& own = families_[i];
    Family& family = families_[leaderOf(i)];
    family.hasPhis |= own.hasPhis;
    family.escapes |= own.escapes || family.allocation == nullptr ||
                      (own.allocation != nullptr && !haveSameShape(*own.allocation, *family.allocation));
    objects_[i].family = &family;
    if (family.escapes || family.allocation->op != Op::Box) continue;
    const Field& value = boxedField(family.type());
    addPart(family, value.offset, value.type);
    addPart(family, ObjectPart::kBoxCache, JavaType::Reference);
  }
}

std::optional<uint32_t> LocalObjects::offsetIn(const Family& family, const Node& node) {
  if (node.op != Op::Load && (node.op != Op::Store || family.allocation->op == Op::Box)) return std::nullopt;
  const Access& access = node.access;
  const Class& type = family.type();
  if (access.field != nullptr)
    return type.isSubtypeOf(*access.field->holder) ? std::optional(access.offset) : std::nullopt;
  const Node* index = unrefined(node.input(1));
  const bool isElement = type.isArray() && access.alias == elementAccess(type.elementType).alias &&
                         access.shift == type.elementShift && index->isConstant() && index->bits >= 0 &&
                         index->bits < family.length();
  return isElement ? std::optional(access.offset + (index->bits << access.shift)) : std::nullopt;
}

void LocalObjects::addPart(Family& family, uint32_t offset, JavaType type) {
  if (family.partAt(offset) == family.parts.size()) family.parts.add(graph_.arena, {offset, type});
}

void LocalObjects::noteUse(const Node& user, uint32_t index, LocalObject& object) {
  Family& family = *object.family;
  const bool isMonitor = user.op == Op::MonitorEnter || user.op == Op::MonitorExit;
  if (const std::optional offset = index == 0 ? offsetIn(family, user) : std::nullopt) {
    addPart(family, *offset, user.access.type);
  } else if (isMonitor && family.allocation->op != Op::Box && !family.hasPhis) {
    addPart(family, ObjectPart::kLockDepth, JavaType::Int);
    monitors_[&object - objects_.data()].push_back(&user);
  } else if (!asksOnlyForIdentity(family, user, index)) {
    family.escapes = true;
  }
}

void LocalObjects::checkHandlers() {
  const StateWalker states(graph_);
  const auto check = [&](const FrameState& state) {
    for (const uint16_t local : state.neededByHandler) {
      Node* value = local < state.localCount ? state.values[local] : nullptr;
      if (const LocalObject* object = value != nullptr ? find(value) : nullptr)
        object->family->escapes = true;
    }
  };
  for (const Block* block : graph_.blocks) {
    states.walk(block->entryState, check);
    for (const Node* node : block->nodes()) states.walk(node->state, check);
  }
}

// Whether all paths agree on how often it is locked, and none releases it too often or leaves it locked.
bool LocalObjects::hasBalancedLocks(const LocalObject& object, std::span<const Node* const> monitors) const {
  constexpr int32_t kUnknown = -1;
  std::vector<int32_t> depthOnEntry(graph_.blocks.size(), kUnknown);
  depthOnEntry[object.block->index] = 0;
  for (const Block* block : std::span(graph_.blocks).subspan(object.block->index)) {
    if (!object.block->dominates(*block)) continue;
    int32_t depth = depthOnEntry[block->index];
    for (; depth >= 0 && !monitors.empty() && monitors.front()->block == block;
         monitors = monitors.subspan(1))
      depth += monitors.front()->op == Op::MonitorEnter ? 1 : -1;
    const bool leavesMethod = block->successors.empty() && block->last->op != Op::Deoptimize;
    if (depth < 0 || (leavesMethod && depth != 0)) return false;
    for (const Block* successor : block->successors) {
      int32_t& expected = depthOnEntry[successor->index];
      if (expected == kUnknown) expected = object.block->dominates(*successor) ? depth : 0;
      if (expected != depth) return false;
    }
  }
  return true;
}

void LocalObjects::checkLocks() {
  for (size_t i = 0; i < objects_.size(); ++i) {
    Family& family = *objects_[i].family;
    if (!family.escapes && !monitors_[i].empty())
      family.escapes = !hasBalancedLocks(objects_[i], monitors_[i]);
  }
}

// By object: the blocks that use it. A phi uses its input where that comes from.
std::vector<std::vector<const Block*>> LocalObjects::findUses() {
  std::vector<std::vector<const Block*>> uses(objects_.size());
  std::vector<Node*> values;
  std::vector<const Block*> lastVisit(graph_.nodeCount());
  for (Block* block : graph_.blocks) {
    const StateWalker states(graph_);
    const auto addState = [&](const FrameState& state) {
      values.insert(values.end(), state.values.begin(), state.values.end());
    };
    states.walk(block->entryState, addState);
    for (const Node* node : block->nodes()) {
      values.insert(values.end(), node->inputs.begin(), node->inputs.end());
      states.walk(node->state, addState);
    }
    for (const Block* successor : block->successors) {
      for (const Node* phi : successor->phis)
        values.push_back(phi->input(successor->predecessors.indexOf(block)));
    }
    while (!values.empty()) {
      Node* value = values.back();
      values.pop_back();
      if (value == nullptr || std::exchange(lastVisit[value->id], block) == block) continue;
      if (value->op == Op::VirtualObject)
        values.insert(values.end(), value->inputs.begin(), value->inputs.end());
      if (const LocalObject* object = find(value)) uses[object - objects_.data()].push_back(block);
    }
  }
  return uses;
}

void LocalObjects::checkPhis() {
  const auto isMerged = [](const LocalObject& object) {
    return object.family->hasPhis && !object.family->escapes;
  };
  if (std::ranges::none_of(objects_, isMerged)) return;
  const std::vector uses = findUses();
  std::vector<std::vector<bool>> isLive(objects_.size());
  for (size_t i = 0; i < objects_.size(); ++i) {
    if (isMerged(objects_[i])) isLive[i] = findLiveRange(graph_, *objects_[i].block, uses[i]);
  }
  for (const LocalObject& merge : objects_) {
    if (merge.node->op != Op::Phi) continue;
    for (uint32_t way = 0; way < merge.node->inputs.size() && !merge.family->escapes; ++way) {
      const LocalObject* source = find(merge.node->input(way));
      const auto takesSource = [&](const Node* phi) { return unrefined(phi->input(way)) == source->node; };
      merge.family->escapes = isLive[source - objects_.data()][merge.block->index] ||
                              std::ranges::count_if(merge.block->phis, takesSource) > 1;
    }
  }
}

void LocalObjects::limitParts() {
  // Each part may need a phi at each merge.
  const size_t merges =
      std::ranges::count_if(graph_.blocks, [](const Block* block) { return block->predecessors.size() > 1; });
  // The later passes need room too.
  const size_t mostNodes = graph_.limits.nodes / 2;
  const size_t nodesLeft = mostNodes - std::min<size_t>(graph_.nodeCount(), mostNodes);
  size_t room = std::min(kMostReplacedParts, nodesLeft / (merges + 1));
  for (const LocalObject& object : objects_) {
    const size_t size = std::max<size_t>(object.family->parts.size(), 1);
    object.family->escapes |= size > room;
    if (!object.family->escapes) room -= size;
  }
}

}  // namespace demi::ir
