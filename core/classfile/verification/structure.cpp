#include "core/classfile/verification/structure.h"

#include "core/classfile/stack_effect.h"

namespace demi::verification {
namespace {

class StructureChecker {
 public:
  explicit StructureChecker(MethodContext& context)
      : context_(context), pool_(context.pool), code_(context.code.bytecode), starts_(code_.size() + 1) {}

  std::vector<uint8_t> run() {
    uint32_t& bci = context_.bci;
    for (bci = 0; bci < code_.size(); bci = context_.instruction().next()) {
      checkEncoding(code_.subspan(bci));
      starts_[bci] = 1;
    }
    starts_.back() = 1;
    for (bci = 0; bci < code_.size(); bci = context_.instruction().next()) {
      checkOperands(context_.instruction());
    }
    bci = 0;
    for (const ExceptionHandler& handler : context_.code.handlers) {
      checkBoundary("start_pc", handler.start);
      checkBoundary("end_pc", handler.end);
      checkBoundary("handler_pc", handler.handler);
    }
    return std::move(starts_);
  }

 private:
  void require(bool condition, std::string_view problem) const {
    if (!condition) context_.fail(problem);
  }

  void checkBoundary(std::string_view field, uint32_t bci) const {
    if (starts_[bci] != 0) return;
    throwFormatError(
        "Illegal exception table {} {} in method '{}'", field, bci,
        sourceMethodOf(context_.file.name(), context_.method.name.view(), context_.method.descriptor.view()));
  }

  void checkEncoding(Bytes rest) const {
    require(rest[0] < kBytecodes.size(), "Bad instruction");
    const OperandFormat format = kBytecodes[rest[0]].format;
    if (format == OperandFormat::Wide) {
      const bool isKnown = rest.size() > 1 && rest[1] < kBytecodes.size();
      require(isKnown && (kBytecodes[rest[1]].format == OperandFormat::Local ||
                          kBytecodes[rest[1]].format == OperandFormat::Increment),
              "Bad wide instruction");
    } else if (format == OperandFormat::TableSwitch || format == OperandFormat::LookupSwitch) {
      checkSwitchSize(rest, format == OperandFormat::TableSwitch);
    }
    require(context_.instruction().length() <= rest.size(), "Code stops in the middle of an instruction");
  }

  // Keeps Instruction's own arithmetic from overflowing.
  void checkSwitchSize(Bytes rest, bool isTable) const {
    const size_t operands = 4 - (context_.bci % 4);
    require(operands + (isTable ? 12 : 8) <= rest.size(), "Code stops in the middle of an instruction");
    int64_t count = loadBigEndian<int32_t>(&rest[operands + 4]);
    if (isTable) {
      count = loadBigEndian<int32_t>(&rest[operands + 8]) - count + 1;
      require(count > 0, "low must be less than or equal to high in tableswitch");
    }
    require(count >= 0 && count <= kMaxCodeLength, "Bad number of cases in switch");
  }

  void checkOperands(const Instruction& instruction) const {
    const BytecodeInfo& info = instruction.info();
    require(info.role != BytecodeRole::Subroutine || !context_.isAtLeastJava(7), "Bad instruction");
    if (usesLocal(instruction)) {
      require(instruction.local() + slotsOf(localTypeOf(instruction)) <= context_.code.maxLocals,
              "Illegal local variable number");
    }
    instruction.forEachTarget([&](uint32_t target) {
      require(target < code_.size() && starts_[target] != 0, "Illegal target of jump or branch");
    });
    if (info.format == OperandFormat::LookupSwitch) {
      for (uint32_t i = 1; i < instruction.caseCount(); ++i) {
        require(instruction.switchCase(i - 1).key < instruction.switchCase(i).key,
                "Bad lookupswitch instruction");
      }
    } else if (info.format == OperandFormat::ArrayType) {
      const JavaType element = instruction.newArrayType();
      require(element >= JavaType::Boolean && element <= JavaType::Long, "Bad type in newarray");
    } else if (info.role == BytecodeRole::Invokes) {
      checkInvoke(instruction);
    } else if (info.format >= OperandFormat::ByteConstant && info.format <= OperandFormat::Dimensions) {
      checkConstantUse(instruction);
    }
  }

  void requireConstant(bool condition, uint16_t index) const {
    if (condition) return;
    context_.fail(
        fmt::format("Illegal type at constant pool entry {} in class {}", index, context_.file.name()));
  }

  // 0 if the constant cannot be loaded.
  uint32_t slotsLoadedBy(uint16_t index) const {
    using enum ConstantTag;
    switch (pool_.tag(index)) {
      case Integer:
      case Float:
      case String:
      case MethodHandle:
      case MethodType: return 1;
      case Class: return context_.isAtLeastJava(5) ? 1 : 0;
      case Long:
      case Double: return 2;
      case Dynamic: return slotsOf(typeOfDescriptor(pool_.member(index).descriptor));
      default: return 0;
    }
  }

  void checkConstantUse(const Instruction& instruction) const {
    const Bytecode bytecode = instruction.bytecode();
    const uint16_t index = instruction.constantIndex();
    if (bytecode <= Bytecode::Ldc2W) {
      requireConstant(slotsLoadedBy(index) == (bytecode == Bytecode::Ldc2W ? 2U : 1U), index);
    } else if (bytecode <= Bytecode::Putfield) {
      requireConstant(pool_.tag(index) == ConstantTag::Field, index);
      requireConstant(!pool_.className(pool_.memberClassIndex(index)).starts_with('['), index);
    } else {
      requireConstant(pool_.tag(index) == ConstantTag::Class, index);
      checkDimensions(instruction, context_.types.classAt(index).dimensions());
    }
  }

  void checkDimensions(const Instruction& instruction, uint32_t dimensions) const {
    switch (instruction.bytecode()) {
      case Bytecode::New: require(dimensions == 0, "Illegal new instruction"); break;
      case Bytecode::Anewarray:
        require(dimensions < kMaxDimensions,
                "Illegal anewarray instruction, array has more than 255 dimensions");
        break;
      case Bytecode::Multianewarray:
        require(instruction.dimensions() > 0 && instruction.dimensions() <= dimensions,
                "Illegal dimension in multianewarray instruction");
        break;
      default: break;
    }
  }

  bool mayInvoke(Bytecode bytecode, ConstantTag tag) const {
    switch (bytecode) {
      case Bytecode::Invokevirtual: return tag == ConstantTag::Method;
      case Bytecode::Invokeinterface: return tag == ConstantTag::InterfaceMethod;
      case Bytecode::Invokedynamic: return tag == ConstantTag::InvokeDynamic;
      default:
        return tag == ConstantTag::Method ||
               (tag == ConstantTag::InterfaceMethod && context_.isAtLeastJava(8));
    }
  }

  void checkInvoke(const Instruction& instruction) const {
    const Bytecode bytecode = instruction.bytecode();
    const uint16_t index = instruction.constantIndex();
    requireConstant(mayInvoke(bytecode, pool_.tag(index)), index);
    const auto [name, descriptor] = pool_.member(index);
    require(!name.starts_with('<') || (name == "<init>" && bytecode == Bytecode::Invokespecial),
            "Illegal call to internal method");
    if (instruction.info().format != OperandFormat::PaddedConstant) return;

    uint32_t count = 0;
    if (bytecode == Bytecode::Invokeinterface) {
      count = 1;
      for (const ValueType type : context_.types.signatureOf(descriptor).parameters) {
        count += type.isWide() ? 2 : 1;
      }
    }
    require(code_[instruction.bci() + 3] == count, "Inconsistent args count operand in invoke instruction");
    require(code_[instruction.bci() + 4] == 0, "Fourth operand byte of invoke instruction must be zero");
  }

  MethodContext& context_;
  const ConstantPool& pool_;
  Bytes code_;
  std::vector<uint8_t> starts_;
};

}  // namespace

std::vector<uint8_t> checkStructure(MethodContext& context) { return StructureChecker(context).run(); }

}  // namespace demi::verification
