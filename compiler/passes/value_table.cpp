#include "compiler/passes/value_table.h"

namespace demi::ir {
namespace {

// Keeps the time linear where many branches compute the same thing.
constexpr int kLongestSearch = 32;

uint32_t mixed(uint32_t hash, uint32_t value) {
  return static_cast<uint32_t>(((uint64_t{hash} + value + 1) * 0x9e37'79b9'7f4a'7c15) >> 32);
}

bool isNumbered(const Node& node) {
  if (node.op == Op::Load) return node.access.alias == Alias::Immutable;
  return node.has(kPure) || (node.op == Op::Refine && node.inputs.size() == 2);
}

// What was proved about an input does not change the result, except of a Refine.
Node* numberedInput(const Node& node, uint32_t index) {
  return node.op == Op::Refine ? current(node.input(index)) : unrefined(node.input(index));
}

bool haveEqualPayloads(const Node& a, const Node& b) {
  switch (a.info().payload) {
    case Payload::Bits: return a.bits == b.bits;
    case Payload::Access: return a.access == b.access;
    case Payload::Function: return a.function.address == b.function.address;
    default: return a.op != Op::Refine || a.facts == b.facts;
  }
}

bool areEqualValues(const Node& a, const Node& b) {
  if (a.op != b.op || a.type != b.type || a.condition != b.condition || a.inputs.size() != b.inputs.size()) {
    return false;
  }
  for (uint32_t i = 0; i < a.inputs.size(); ++i) {
    if (numberedInput(a, i) != numberedInput(b, i)) return false;
  }
  return haveEqualPayloads(a, b);
}

Test inOrderOfIds(const Test& test) {
  const Test plain{.condition = test.condition, .a = unrefined(test.a), .b = unrefined(test.b)};
  return plain.a->id <= plain.b->id ? plain : plain.reversed();
}

}  // namespace

ValueTable::ValueTable(Graph& graph) : graph_(graph), buckets_(graph.arena.makeArray<Entry*>(64)) {}

void ValueTable::add(const Entry& entry) {
  if (++size_ > buckets_.size()) {
    for (Entry* chain : std::exchange(buckets_, graph_.arena.makeArray<Entry*>(buckets_.size() * 4))) {
      // Reversed first, so that the newest still comes first afterwards.
      Entry* oldest = nullptr;
      while (chain != nullptr) chain = std::exchange(chain->next, std::exchange(oldest, chain));
      while (oldest != nullptr)
        oldest = std::exchange(oldest->next, std::exchange(bucketFor(oldest->hash), oldest));
    }
  }
  Entry* added = graph_.arena.make<Entry>(entry);
  added->next = std::exchange(bucketFor(entry.hash), added);
}

Node* ValueTable::findOrAdd(Node* node, const Block& block) {
  if (!isNumbered(*node)) return node;
  uint32_t hash = std::to_underlying(node->op);
  for (uint32_t i = 0; i < node->inputs.size(); ++i)
    hash = mixed(mixed(hash, 0), numberedInput(*node, i)->id);
  int left = kLongestSearch;
  for (const Entry* entry = bucketFor(hash); entry != nullptr && left-- > 0; entry = entry->next) {
    if (entry->hash == hash && entry->a == nullptr && areEqualValues(*entry->node, *node) &&
        entry->block->dominates(block)) {
      return entry->node;
    }
  }
  add({.block = &block, .hash = hash, .node = node});
  return node;
}

void ValueTable::learn(const Test& test, const Block& block, Node* guard) {
  const Test key = inOrderOfIds(test);
  add({.block = &block,
       .hash = mixed(mixed(0, key.a->id), key.b->id),
       .orderings = orderingsWhere(key),
       .node = guard,
       .a = key.a,
       .b = key.b});
}

ValueTable::Verdict ValueTable::decide(const Test& test, const Block& block) {
  if (const auto outcome = outcomeOf(test, possibleOrderings(test))) {
    return {.outcome = outcome, .isSelfEvident = true};
  }
  const Test key = inOrderOfIds(test);
  const Orderings atFirst = possibleOrderings(key);
  Orderings possible = atFirst;
  int left = kLongestSearch;
  for (const Entry* entry = bucketFor(mixed(mixed(0, key.a->id), key.b->id)); entry != nullptr && left-- > 0;
       entry = entry->next) {
    if (entry->a != key.a || entry->b != key.b || !entry->block->dominates(block)) continue;
    if (const auto outcome = outcomeOf(key, atFirst & entry->orderings)) {
      return {.outcome = outcome, .guard = entry->node};
    }
    possible &= entry->orderings;
  }
  return {.outcome = outcomeOf(key, possible)};
}

}  // namespace demi::ir
