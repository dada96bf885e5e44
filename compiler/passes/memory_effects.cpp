#include "compiler/passes/memory_effects.h"

#include <algorithm>

namespace demi::ir {
namespace {

bool isSameKind(const Access& a, const Access& b) { return a.alias == b.alias && a.field == b.field; }

bool isOfElements(const Access& access) {
  return access.alias >= Alias::FirstElement && access.alias < Alias::CurrentThread;
}

bool isAllocation(const Node& node) { return node.info().payload == Payload::Class; }

bool areDifferentObjects(const Node& a, const Node& b) {
  if (&a == &b) return false;
  const auto isOlderThanAnyAllocation = [](const Node& node) {
    return node.op == Op::Parameter || node.op == Op::ObjectConstant;
  };
  if (isAllocation(a)) return isAllocation(b) || isOlderThanAnyAllocation(b);
  return (isAllocation(b) && isOlderThanAnyAllocation(a)) ||
         (a.op == Op::ObjectConstant && b.op == Op::ObjectConstant);
}

struct IndexSum {
  const Node* variable;
  int64_t constant;
};

IndexSum asSum(Node* index) {
  index = unrefined(index);
  if (index->isConstant()) return {.variable = nullptr, .constant = index->bits};
  if (index->op != Op::Add || !index->input(1)->isConstant()) return {.variable = index, .constant = 0};
  return {.variable = unrefined(index->input(0)), .constant = index->input(1)->bits};
}

}  // namespace

bool clobbersMemory(const Node& node) {
  if (node.info().payload != Payload::Access || isVector(node.op)) return node.has(kWrites);
  const MemoryOrder order = node.access.order;
  if (order == MemoryOrder::Acquire || order == MemoryOrder::Volatile) return true;
  return node.op == Op::Store && node.access.alias == Alias::Any;
}

bool isPlainAccess(const Node& node) {
  return (node.op == Op::Load || node.op == Op::Store) && node.access.order == MemoryOrder::Plain &&
         node.access.alias >= Alias::FirstElement;
}

bool isSamePlace(const Node& a, const Node& b) {
  return isSameKind(a.access, b.access) && a.access.type == b.access.type &&
         unrefined(a.input(0)) == unrefined(b.input(0)) && unrefined(a.input(1)) == unrefined(b.input(1));
}

bool mayOverlap(const Node& a, const Node& b) {
  if (a.access.alias == Alias::Any || b.access.alias == Alias::Any) return true;
  if (a.access.alias == Alias::RawData) return b.access.alias == Alias::RawData || isOfElements(b.access);
  if (b.access.alias == Alias::RawData) return isOfElements(a.access);
  if (!isSameKind(a.access, b.access) || areDifferentObjects(*unrefined(a.input(0)), *unrefined(b.input(0))))
    return false;
  const IndexSum first = asSum(a.input(1));
  const IndexSum second = asSum(b.input(1));
  return a.access.type != b.access.type || first.variable != second.variable ||
         first.constant == second.constant;
}

LoopWrites::LoopWrites(const Graph& graph, const Loop& loop) : isEverything_(loop.isIrreducible) {
  constexpr size_t kMostKinds = 64;
  for (uint32_t i = loop.header->index; i < loop.end && !isEverything_; ++i) {
    for (const Node* node : graph.blocks[i]->nodes()) {
      isEverything_ |= clobbersMemory(*node) || accesses_.size() > kMostKinds;
      writesRawData_ |= node->op == Op::Store && node->access.alias == Alias::RawData;
      if (node->op == Op::Store && !mayChange(node->access)) accesses_.push_back(&node->access);
    }
  }
}

bool LoopWrites::mayChange(const Access& access) const {
  if (access.alias == Alias::Immutable) return false;
  return isEverything_ || access.alias == Alias::Any || access.alias == Alias::RawData ||
         (writesRawData_ && isOfElements(access)) ||
         std::ranges::any_of(accesses_, [&](const Access* written) { return isSameKind(*written, access); });
}

}  // namespace demi::ir
