#pragma once

#include "core/base/bits.h"
#include "core/classfile/bytecodes.h"
#include "core/classfile/descriptor.h"

namespace demi {

// One instruction of well-formed bytecode, decoded in place. A `wide` prefix is folded in.
class Instruction {
 public:
  struct SwitchCase {
    int32_t key;
    uint32_t target;
  };

  Instruction(Bytes code, uint32_t bci) : at_(code.data() + bci), bci_(bci) {}

  uint32_t bci() const { return bci_; }
  uint32_t length() const {
    const uint32_t fixed = infoOf(Bytecode{at_[0]}).fixedLength;
    return fixed != 0 ? fixed : variableLength();
  }
  uint32_t next() const { return bci_ + length(); }
  bool isWide() const { return Bytecode{at_[0]} == Bytecode::Wide; }
  Bytecode bytecode() const { return Bytecode{at_[isWide() ? 1 : 0]}; }
  const BytecodeInfo& info() const { return infoOf(bytecode()); }

  // For every load and store, iload_2 included, and for iinc and ret.
  uint16_t local() const;
  // The operand of bipush and sipush, or the increment of iinc.
  int32_t immediate() const;
  uint16_t constantIndex() const {
    return bytecode() == Bytecode::Ldc ? at_[1] : loadBigEndian<uint16_t>(at_ + 1);
  }
  uint8_t dimensions() const { return at_[3]; }
  JavaType newArrayType() const { return JavaType{at_[1]}; }

  // Where a branch leads, or a switch by default.
  uint32_t target() const;
  uint32_t caseCount() const;
  // Cases are in ascending order of key.
  SwitchCase switchCase(uint32_t index) const;

  template <class Visitor>
  void forEachTarget(Visitor visit) const {
    const OperandFormat format = info().format;
    if (format < OperandFormat::Branch) return;
    visit(target());
    if (format < OperandFormat::TableSwitch) return;
    for (uint32_t i = 0, count = caseCount(); i < count; ++i) visit(switchCase(i).target);
  }

 private:
  uint32_t variableLength() const;
  // Word `index` of a switch's operands, after the padding.
  int32_t switchWord(uint32_t index) const {
    return loadBigEndian<int32_t>(at_ + switchPadding() + (size_t{4} * index));
  }
  uint32_t switchPadding() const { return 4 - (bci_ % 4); }

  const uint8_t* at_;
  uint32_t bci_;
};

}  // namespace demi
