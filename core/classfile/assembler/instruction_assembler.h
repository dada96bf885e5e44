#pragma once

#include <map>

#include "core/classfile/assembler/scanner.h"
#include "core/classfile/code_builder.h"

namespace demi::assembler {

// The instructions and labels of one method.
class InstructionAssembler {
 public:
  using BytecodeLabel = CodeBuilder::BytecodeLabel;

  InstructionAssembler(Scanner& in, ConstantPoolBuilder& pool, CodeBuilder& code)
      : in_(in), pool_(pool), code_(code) {}

  // Takes "NAME:" if that comes next.
  bool acceptLabelDefinition();
  void scanInstruction();
  BytecodeLabel scanLabel();

  // Call it when the method ends, before any label's position is asked for.
  void checkLabels() const;

 private:
  struct NamedLabel {
    BytecodeLabel label;
    SourcePosition firstMention;
  };
  struct ShortBranch {
    uint32_t bci;
    BytecodeLabel target;
    SourcePosition position;
  };

  void scanOperands(Bytecode bytecode, bool isWide);
  void scanLocal(Bytecode bytecode, bool isWide);
  void scanConstant(Bytecode bytecode);
  void scanInvoke(Bytecode bytecode);
  void scanArrayType();
  void scanTableSwitch();
  void scanLookupSwitch();
  BytecodeLabel scanDefault();

  Scanner& in_;
  ConstantPoolBuilder& pool_;
  CodeBuilder& code_;
  std::map<std::string, NamedLabel> labels_;
  std::vector<ShortBranch> shortBranches_;
};

}  // namespace demi::assembler
