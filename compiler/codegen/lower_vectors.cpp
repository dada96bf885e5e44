#include "compiler/codegen/code_emitter.h"
#include "compiler/codegen/lowering.h"

namespace demi::codegen {

void Lowering::lowerVector(const Node& node) {
  switch (node.op) {
    case Op::BeginVectors: return;
    case Op::EndVectors: return emit([](CodeEmitter& e) { e.as().endVectors(); });
    case Op::VectorLoad:
    case Op::VectorStore: return lowerVectorAccess(node);
    case Op::Lanewise: return lowerLanewise(node, node.lanes);
    case Op::Reduce: return lowerReduce(node);
    case Op::VectorConstant:
      return emit([lanes = node.lanes, to = output(node)](CodeEmitter& e) {
        e.as().loadVectorConstant(lanes, e(to));
      });
    default:
      const Reg from = input(node.input(0));
      emit([=, lanes = node.lanes, to = output(node)](CodeEmitter& e) {
        e.as().broadcast(lanes, e(to), e(from));
      });
  }
}

void Lowering::lowerVectorAccess(const Node& node) {
  const Address address = addressOf(node, Role::Input);
  const uint32_t size = uint32_t{node.access.lanes} << sizeShiftOf(node.access.type);
  if (node.op == Op::VectorLoad) {
    emit([=, to = output(node)](CodeEmitter& e) { e.as().loadVector(size, e(to), e(address)); });
  } else {
    emit([=, from = input(node.input(2))](CodeEmitter& e) { e.as().storeVector(size, e(address), e(from)); });
  }
}

void Lowering::lowerLanewise(const Node& node, const Lanes& lanes) {
  VectorOperands operands{.first = input(node.input(0))};
  if (node.inputs.size() > 1) {
    const Node* second = node.input(1);
    operands.second = second->type == ir::Type::Int ? Source(second->bits) : input(second);
  }
  if (node.inputs.size() > 2) operands.third = input(node.input(2));
  emitLanewise(lanes, define(node), operands);
}

void Lowering::emitLanewise(const Lanes& lanes, ValueId result, VectorOperands operands) {
  const Reg spare = operand(newValue(MachineType::Float64), Role::Temporary);
  emit([=, to = operand(result, Role::Output)](CodeEmitter& e) {
    e.as().lanewise(lanes, e(to), {e(operands.first), e(operands.second), e(operands.third)}, e(spare));
  });
}

// Folds the upper half onto the lower until one lane is left.
void Lowering::lowerReduce(const Node& node) {
  ValueId vector = valueOf(node.input(0));
  for (Lanes lanes = node.lanes; lanes.count > 1;) {
    const ValueId upper = newValue(MachineType::Vector);
    const Reg from = operand(vector, Role::Input);
    emit([=, to = operand(upper, Role::Output)](CodeEmitter& e) {
      e.as().upperHalf(lanes.size(), e(to), e(from));
    });
    lanes.count /= 2;
    const VectorOperands halves{.first = operand(vector, Role::Input), .second = operand(upper, Role::Input)};
    vector = newValue(MachineType::Vector);
    emitLanewise(lanes, vector, halves);
  }
  const Reg from = operand(vector, Role::Input);
  emit([=, type = typeOf(node), to = output(node)](CodeEmitter& e) { e.as().move(type, e(to), e(from)); });
}

}  // namespace demi::codegen
