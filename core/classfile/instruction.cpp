#include "core/classfile/instruction.h"

namespace demi {

uint32_t Instruction::variableLength() const {
  if (isWide()) return bytecode() == Bytecode::Iinc ? 6 : 4;
  return switchPadding() +
         (bytecode() == Bytecode::Tableswitch ? 12 + (4 * caseCount()) : 8 + (8 * caseCount()));
}

uint16_t Instruction::local() const {
  if (isWide()) return loadBigEndian<uint16_t>(at_ + 2);
  if (info().format != OperandFormat::None) return at_[1];
  const Bytecode first = info().role == BytecodeRole::LoadsLocal ? Bytecode::Iload0 : Bytecode::Istore0;
  return (at_[0] - std::to_underlying(first)) % 4;
}

int32_t Instruction::immediate() const {
  switch (bytecode()) {
    case Bytecode::Bipush: return loadBigEndian<int8_t>(at_ + 1);
    case Bytecode::Sipush: return loadBigEndian<int16_t>(at_ + 1);
    default: return isWide() ? loadBigEndian<int16_t>(at_ + 4) : loadBigEndian<int8_t>(at_ + 2);
  }
}

uint32_t Instruction::target() const {
  switch (info().format) {
    case OperandFormat::Branch: return bci_ + loadBigEndian<int16_t>(at_ + 1);
    case OperandFormat::WideBranch: return bci_ + loadBigEndian<int32_t>(at_ + 1);
    default: return bci_ + switchWord(0);
  }
}

uint32_t Instruction::caseCount() const {
  if (bytecode() == Bytecode::Lookupswitch) return switchWord(1);
  return static_cast<uint32_t>(switchWord(2)) - switchWord(1) + 1;
}

Instruction::SwitchCase Instruction::switchCase(uint32_t index) const {
  if (bytecode() == Bytecode::Lookupswitch) {
    return {.key = switchWord(2 + (2 * index)), .target = bci_ + switchWord(3 + (2 * index))};
  }
  return {.key = static_cast<int32_t>(switchWord(1) + index), .target = bci_ + switchWord(3 + index)};
}

}  // namespace demi
