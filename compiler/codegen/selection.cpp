#include "compiler/codegen/selection.h"

#include <algorithm>

#include "compiler/codegen/target.h"
#include "compiler/ir/state_walker.h"
#include "core/model/class.h"

namespace demi::codegen {

bool isUnsignedLoad(const ir::Node& node) {
  if (node.op != Op::And || node.input(0)->op != Op::Load) return false;
  const ir::Access& access = node.input(0)->access;
  return access.order == ir::MemoryOrder::Plain &&
         ((access.type == JavaType::Byte && node.input(1)->isConstant(UINT8_MAX)) ||
          (access.type == JavaType::Short && node.input(1)->isConstant(UINT16_MAX)));
}

bool isMaskOfLong(const ir::Node& node) {
  return node.op == Op::And && node.input(1)->isConstant() && node.input(0)->op == Op::Convert &&
         node.input(0)->input(0)->type == ir::Type::Long;
}

Selection::Selection(ir::Graph& graph, const TargetMachine& target)
    : target_(target), facts_(graph.nodeCount()) {
  countUses(graph);
  uint32_t writes = 0;
  for (const ir::Block* block : graph.blocks) {
    for (const ir::Node* node : block->nodes()) {
      facts_[node->id].writesBefore = writes;
      select(*node);
      const bool isOrdered = node->op == Op::Load && node->access.order != ir::MemoryOrder::Plain;
      if (node->has(ir::kWrites | ir::kSafepoint) || isOrdered) ++writes;
    }
  }
}

void Selection::countUses(ir::Graph& graph) {
  const ir::StateWalker states(graph);
  const auto count = [&](const auto& nodes) {
    for (const ir::Node* node : nodes) countUse(node);
  };
  for (const ir::Block* block : graph.blocks) {
    for (const ir::Node* phi : block->phis) count(phi->inputs);
    for (const ir::Node* node : block->nodes()) {
      count(node->inputs);
      states.walk(node->state, [&](const ir::FrameState& state) { count(state.values); });
    }
  }
}

void Selection::countUse(const ir::Node* node) {
  if (node == nullptr || facts_[node->id].uses++ > 0 || node->op != Op::VirtualObject) return;
  for (const ir::Node* part : node->inputs) countUse(part);
}

void Selection::select(const ir::Node& user) {
  if (user.inputs.size() < 2) return;
  const ir::Node& left = *user.input(0);
  const ir::Node& right = *user.input(1);
  if (isUnsignedLoad(user) || isMaskOfLong(user)) {
    absorb(user, left);
  } else if (user.has(ir::kCompares)) {
    if (isOperandOfComparison(user, right, left) && absorb(user, right)) return;
    if (isOperandOfComparison(user, left, right)) absorb(user, left);
  } else if (user.op >= Op::Add && user.op <= Op::Xor) {
    if (isOperandOfArithmetic(user, right) && absorb(user, right)) return;
    if (user.has(ir::kCommutes) && !right.isConstant() && isOperandOfArithmetic(user, left))
      absorb(user, left);
  }
}

bool Selection::absorb(const ir::Node& user, const ir::Node& input) {
  Facts& facts = facts_[input.id];
  const bool readsMemory = input.op == Op::Load || absorbsAny(input);
  facts.isAbsorbed = facts.uses == 1 && input.block == user.block &&
                     (!readsMemory || facts.writesBefore == facts_[user.id].writesBefore);
  return facts.isAbsorbed;
}

bool Selection::isOperandOfArithmetic(const ir::Node& user, const ir::Node& input) const {
  if (ir::isFloating(user.type)) return isMemoryOperand(input);
  if (user.op >= Op::MultiplyHigh && user.op <= Op::Remainder) return false;
  switch (input.op) {
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::ShiftRightUnsigned:
      return input.input(1)->isConstant() &&
             target_.canModify(user.op, input.op,
                               input.input(1)->bits & (user.type == ir::Type::Long ? 63 : 31));
    case Op::Convert: return input.input(0)->type == ir::Type::Int && target_.canModify(user.op, input.op, 0);
    case Op::Multiply: return target_.hasMultiplyAdd && (user.op == Op::Add || user.op == Op::Subtract);
    default: return isMemoryOperand(input);
  }
}

bool Selection::isOperandOfComparison(const ir::Node& user, const ir::Node& input,
                                      const ir::Node& other) const {
  if (user.condition <= ConditionCode::NotEqual && other.isConstant(0)) {
    if (input.op == Op::IsSubtype) return user.op == Op::Branch || user.op == Op::Guard;
    if (input.op == Op::And)
      return !absorbsAny(input) ||
             (target_.hasMemoryOperands && !isUnsignedLoad(input) && !isMaskOfLong(input));
  }
  return isMemoryOperand(input);
}

bool Selection::isMemoryOperand(const ir::Node& node) const {
  return target_.hasMemoryOperands && node.op == Op::Load && node.access.order == ir::MemoryOrder::Plain &&
         sizeShiftOf(node.access.type) >= 2 && !node.access.mayBeReferent;
}

bool Selection::absorbsAny(const ir::Node& node) const {
  return std::ranges::any_of(node.inputs, [&](const ir::Node* input) { return isAbsorbed(input); });
}

}  // namespace demi::codegen
