// Replaces a load by the value that was last loaded from, or stored to, the same place. What is known of
// memory flows forward through the blocks. A merge keeps what all its paths know, with a phi where their
// values differ. A loop keeps what it does not write, and carries in a phi what it updates in one fixed
// place.

#include <algorithm>

#include "compiler/compilation.h"
#include "compiler/ir/facts.h"
#include "compiler/passes/memory_effects.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/ranges.h"

namespace demi::ir {
namespace {

// One load for each place that the loop both reads and writes, whose address is known ahead of it, and which
// no other store can touch. Each will take a register.
std::vector<const Node*> findCarriedLoads(const Graph& graph, const Loop& loop) {
  constexpr size_t kMostAccesses = 64;
  constexpr size_t kMostCarried = 4;
  // Only the refinements tell where a load is safe. Once they are dropped, no header has a state.
  if (!loop.isInnermost || loop.isIrreducible || loop.header->entryState == nullptr) return {};
  const auto isInvariant = [&](const Node* value) {
    return value->block == nullptr || !loop.contains(*value->block);
  };
  std::vector<const Node*> loads;
  std::vector<const Node*> stores;
  for (uint32_t index = loop.header->index; index < loop.end; ++index) {
    const Block& block = *graph.blocks[index];
    for (const Node* node : block.nodes()) {
      if (clobbersMemory(*node) || loads.size() + stores.size() > kMostAccesses) return {};
      if (node->op == Op::Store) {
        stores.push_back(node);
      } else if (isPlainAccess(*node) && !block.isCold && isInvariant(current(node->input(0))) &&
                 isInvariant(current(node->input(1)))) {
        loads.push_back(node);
      }
    }
  }
  std::vector<const Node*> carried;
  for (const Node* load : loads) {
    const auto isSame = [&](const Node* other) { return isSamePlace(*load, *other); };
    const auto interferes = [&](const Node* store) { return !isSame(store) && mayOverlap(*load, *store); };
    if (carried.size() < kMostCarried && std::ranges::none_of(carried, isSame) &&
        std::ranges::any_of(stores, isSame) && std::ranges::none_of(stores, interferes))
      carried.push_back(load);
  }
  return carried;
}

class LoadEliminator {
 public:
  explicit LoadEliminator(Graph& graph) : graph_(graph), atEnd_(graph.blocks.size()) {}

  bool run() {
    for (Block* block : graph_.blocks) {
      Memory& memory = atEnd_[block->index] = atStartOf(*block);
      for (Node* node : block->nodes()) visit(node, memory);
    }
    for (const KnownPlace& carried : carried_) complete(carried);
    graph_.applyReplacements();
    return hasChanged_;
  }

 private:
  static constexpr size_t kMostPlaces = 48;

  struct KnownPlace {
    const Node* access;
    Node* value;  // as it was stored, so perhaps wider than the place
  };
  using Memory = std::vector<KnownPlace>;

  static const KnownPlace* find(const Memory& memory, const Node& access) {
    const auto place = std::ranges::find_if(
        memory, [&](const KnownPlace& each) { return isSamePlace(*each.access, access); });
    return place != memory.end() ? &*place : nullptr;
  }

  Memory atStartOf(Block& block) {
    std::vector<const Memory*> paths;
    for (const Block* predecessor : block.predecessors) {
      if (predecessor->index < block.index) paths.push_back(&atEnd_[predecessor->index]);
    }
    if (paths.empty() || (block.isLoopHeader() && paths.size() > 1)) return {};
    Memory memory = *paths.front();
    if (block.isLoopHeader()) {
      if (!memory.empty()) {
        const LoopWrites writes(graph_, *block.loop);
        std::erase_if(memory,
                      [&](const KnownPlace& place) { return writes.mayChange(place.access->access); });
      }
      for (const Node* load : findCarriedLoads(graph_, *block.loop)) {
        carried_.push_back({.access = load, .value = graph_.newPhi(&block, load->type)});
        carried_.back().value->facts = load->facts;
        remember(memory, carried_.back());
      }
    } else if (paths.size() > 1) {
      std::erase_if(memory, [&](const KnownPlace& place) {
        return std::ranges::any_of(paths,
                                   [&](const Memory* path) { return find(*path, *place.access) == nullptr; });
      });
      for (KnownPlace& place : memory) place.value = merge(block, paths, place);
    }
    return memory;
  }

  void complete(const KnownPlace& carried) {
    for (Block* predecessor : carried.value->block->predecessors) {
      const KnownPlace* known = find(atEnd_[predecessor->index], *carried.access);
      Node* value = known != nullptr ? known->value : graph_.copyOf(*carried.access);
      if (known == nullptr) {
        value->replacement = nullptr;
        predecessor->insertBefore(predecessor->last, value);
      }
      carried.value->inputs.add(graph_.arena, value);
    }
  }

  Node* merge(Block& block, std::span<const Memory* const> paths, const KnownPlace& place) {
    const auto valueOn = [&](const Memory* path) { return find(*path, *place.access)->value; };
    if (std::ranges::all_of(paths, [&](const Memory* path) { return valueOn(path) == place.value; }))
      return place.value;
    Node* phi = graph_.newPhi(&block, place.value->type);
    for (const Memory* path : paths) phi->inputs.add(graph_.arena, valueOn(path));
    inferFromInputs(*phi);
    return phi;
  }

  void visit(Node* node, Memory& memory) {
    if (clobbersMemory(*node)) memory.clear();
    if (node->op == Op::Store && node->access.alias == Alias::RawData) forgetOverlapping(memory, *node);
    if (!isPlainAccess(*node)) return;
    const KnownPlace* known = find(memory, *node);
    if (node->op == Op::Store) {
      Node* value = current(node->input(2));
      if (known != nullptr && unrefined(known->value) == unrefined(value)) {
        node->block->remove(node);
        return;
      }
      forgetOverlapping(memory, *node);
      remember(memory, {.access = node, .value = value});
    } else if (Node* value = known != nullptr ? asLoaded(*node, *known) : nullptr) {
      graph_.replace(node, value);
      hasChanged_ = true;
    } else {
      remember(memory, {.access = node, .value = node});
    }
  }

  static void forgetOverlapping(Memory& memory, const Node& store) {
    std::erase_if(memory, [&](const KnownPlace& place) { return mayOverlap(*place.access, store); });
  }

  static void remember(Memory& memory, KnownPlace place) {
    if (memory.size() == kMostPlaces) memory.erase(memory.begin());
    memory.push_back(place);
  }

  Node* asLoaded(Node& load, const KnownPlace& place) {
    // The load may reach the same array through another node, such as a cast of it, and so know more of the
    // element's type than the remembered value does.
    const bool isOtherView =
        load.access.field == nullptr && current(load.input(0)) != current(place.access->input(0));
    return valueAsLoaded(graph_, load, place.value, isOtherView);
  }

  Graph& graph_;
  std::vector<Memory> atEnd_;        // by block
  std::vector<KnownPlace> carried_;  // their values are phis that have no inputs yet
  bool hasChanged_ = false;
};

}  // namespace

Node* valueAsLoaded(Graph& graph, Node& load, Node* value, bool mustStayInPlace) {
  const IntRange fits = rangeOf(load.access.type);
  Node* node = nullptr;
  if (load.type == Type::Reference && mustStayInPlace) {
    node = graph.newNode(Op::Refine, load.type, {value});
    node->facts = load.facts;
  } else if (load.type != Type::Int || value->range.isWithin(fits.min, fits.max)) {
    return value;
  } else if (load.access.type == JavaType::Boolean) {
    node = graph.newNode(Op::And, load.type, {value, graph.intConstant(fits.max)});
  } else {
    node = graph.newNode(Op::Narrow, load.type, {value});
    node->bits = std::to_underlying(load.access.type);
  }
  load.block->insertBefore(&load, node);
  return node;
}

void eliminateLoads(Compilation& compilation) {
  // Equal values make further places equal.
  constexpr int kMostRounds = 2;
  for (int round = 0; round < kMostRounds && LoadEliminator(compilation.graph).run(); ++round)
    simplify(compilation);
}

}  // namespace demi::ir
