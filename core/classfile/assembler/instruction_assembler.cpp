#include "core/classfile/assembler/instruction_assembler.h"

#include <algorithm>
#include <array>

#include "core/classfile/format.h"

namespace demi::assembler {
namespace {

std::optional<Bytecode> bytecodeNamed(std::string_view mnemonic) {
  static constexpr std::array<std::pair<std::string_view, Bytecode>, 4> kOldNames{{
      {"invokenonvirtual", Bytecode::Invokespecial},
      {"int2byte", Bytecode::I2b},
      {"int2char", Bytecode::I2c},
      {"int2short", Bytecode::I2s},
  }};
  const auto* info = std::ranges::find(kBytecodes, mnemonic, &BytecodeInfo::mnemonic);
  if (info != kBytecodes.end()) return static_cast<Bytecode>(info - kBytecodes.begin());
  for (const auto& [name, bytecode] : kOldNames) {
    if (name == mnemonic) return bytecode;
  }
  return std::nullopt;
}

bool hasWideForm(Bytecode bytecode) {
  return infoOf(bytecode).format == OperandFormat::Local || bytecode == Bytecode::Iinc;
}

}  // namespace

CodeBuilder::BytecodeLabel InstructionAssembler::scanLabel() {
  const Token token = in_.word("a label");
  const auto [entry, isNew] = labels_.try_emplace(token.text);
  if (isNew) entry->second = {.label = code_.newLabel(), .firstMention = token.position};
  return entry->second.label;
}

bool InstructionAssembler::acceptLabelDefinition() {
  if (!in_.peek(1).is(":")) return false;
  const Token name = in_.peek();
  const BytecodeLabel label = scanLabel();
  in_.expect(":");
  if (code_.positionOf(label))
    failAt(name.position, fmt::format("the label '{}' is defined twice", name.text));
  code_.bind(label);
  return true;
}

void InstructionAssembler::checkLabels() const {
  for (const auto& [name, entry] : labels_) {
    if (!code_.positionOf(entry.label)) {
      failAt(entry.firstMention, fmt::format("this method has no label '{}'", name));
    }
  }
  for (const ShortBranch& branch : shortBranches_) {
    if (!std::in_range<int16_t>(int64_t{code_.boundPosition(branch.target)} - branch.bci)) {
      failAt(branch.position, "this label is more than 32 KB away; reach it with goto_w or jsr_w");
    }
  }
}

void InstructionAssembler::scanInstruction() {
  bool isWide = in_.accept("wide");
  // Alone on its line it is needless, since an instruction that needs the prefix gets it.
  if (isWide && in_.atEndOfLine()) return;
  const Token token = in_.word("an instruction");
  std::optional bytecode = bytecodeNamed(token.text);
  if (!bytecode && token.text.ends_with("_w")) {
    isWide = true;
    bytecode = bytecodeNamed(std::string_view(token.text).substr(0, token.text.size() - 2));
  }
  if (!bytecode) failAt(token.position, fmt::format("unknown instruction '{}'", token.text));
  if (isWide && !hasWideForm(*bytecode)) {
    failAt(token.position, fmt::format("'{}' has no wide form", infoOf(*bytecode).mnemonic));
  }
  if (bytecode == Bytecode::Invokedynamic) failAt(token.position, "'invokedynamic' is not supported");
  scanOperands(*bytecode, isWide);
  if (code_.position() > kMaxCodeLength) failAt(token.position, "the method is longer than 65535 bytes");
}

void InstructionAssembler::scanOperands(Bytecode bytecode, bool isWide) {
  using enum OperandFormat;
  switch (infoOf(bytecode).format) {
    case Byte: code_.emit(bytecode, in_.integer<int8_t>()); break;
    case Short: code_.emit(bytecode, in_.integer<int16_t>()); break;
    case Local:
    case Increment: scanLocal(bytecode, isWide); break;
    case ArrayType: scanArrayType(); break;
    case ByteConstant:
    case Constant:
    case PaddedConstant: scanConstant(bytecode); break;
    case Dimensions: {
      const std::string type = in_.className();
      code_.newMultiArray(type, in_.integer<uint8_t>());
      break;
    }
    case Branch: {
      const SourcePosition position = in_.peek().position;
      shortBranches_.push_back({.bci = code_.position(), .target = scanLabel(), .position = position});
      code_.branch(bytecode, shortBranches_.back().target);
      break;
    }
    case WideBranch: code_.branch(bytecode, scanLabel()); break;
    case TableSwitch: scanTableSwitch(); break;
    case LookupSwitch: scanLookupSwitch(); break;
    default: code_.emit(bytecode);
  }
}

void InstructionAssembler::scanLocal(Bytecode bytecode, bool isWide) {
  const auto local = in_.integer<uint16_t>();
  const int32_t amount = bytecode == Bytecode::Iinc ? in_.integer<int16_t>() : 0;
  if (isWide) {
    code_.emit(Bytecode::Wide);
    code_.emit(bytecode);
    code_.raw().u2(local);
    if (bytecode == Bytecode::Iinc) code_.raw().u2(amount);
  } else if (bytecode == Bytecode::Iinc) {
    code_.increment(local, amount);
  } else {
    code_.emit(bytecode, local);
  }
}

void InstructionAssembler::scanArrayType() {
  for (auto code = std::to_underlying(JavaType::Boolean); code <= std::to_underlying(JavaType::Long);
       ++code) {
    if (in_.accept(keywordOf(JavaType{code}))) {
      code_.emit(Bytecode::Newarray, code);
      return;
    }
  }
  failExpecting("a primitive type such as int (anewarray takes the others)", in_.peek());
}

void InstructionAssembler::scanConstant(Bytecode bytecode) {
  if (bytecode == Bytecode::Ldc2W) {
    code_.emit(bytecode, in_.constant(in_.atInteger() ? JavaType::Long : JavaType::Double, pool_));
  } else if (bytecode == Bytecode::Ldc || bytecode == Bytecode::LdcW) {
    uint16_t index = 0;
    if (in_.atNumber()) {
      index = in_.constant(in_.atInteger() ? JavaType::Int : JavaType::Float, pool_);
    } else if (in_.peek().kind == Token::Kind::Word) {
      index = pool_.classRef(in_.className());
    } else {
      index = in_.constant(JavaType::Reference, pool_);
    }
    code_.emit(index > UINT8_MAX ? Bytecode::LdcW : bytecode, index);
  } else if (bytecode <= Bytecode::Putfield) {
    const ScannedMember field = scanField(in_, Qualified::Yes);
    code_.field(bytecode, field.owner, field.name, field.descriptor);
  } else if (infoOf(bytecode).role == BytecodeRole::Invokes) {
    scanInvoke(bytecode);
  } else {
    code_.typeInstruction(bytecode, in_.className());
  }
}

void InstructionAssembler::scanInvoke(Bytecode bytecode) {
  const bool inInterface = bytecode != Bytecode::Invokevirtual && in_.accept("interface");
  const ScannedMember method = scanMethod(in_, Qualified::Yes);
  if (bytecode != Bytecode::Invokeinterface || in_.atEndOfLine()) {
    code_.invoke(bytecode, method.owner, method.name, method.descriptor, inInterface);
    return;
  }
  const uint16_t index =
      pool_.member(ConstantTag::InterfaceMethod, method.owner, method.name, method.descriptor);
  code_.emit(bytecode);
  code_.raw().u2(index).u1(in_.integer<uint8_t>()).u1(0);
}

CodeBuilder::BytecodeLabel InstructionAssembler::scanDefault() {
  in_.expect(":");
  return scanLabel();
}

void InstructionAssembler::scanTableSwitch() {
  const SourcePosition position = in_.lineStart();
  const int64_t low = in_.integer<int32_t>();
  const std::optional<int64_t> high =
      in_.atEndOfLine() ? std::nullopt : std::optional(in_.integer<int32_t>());
  std::vector<BytecodeLabel> targets;
  for (in_.nextLineBefore("default"); !in_.accept("default"); in_.nextLineBefore("default")) {
    targets.push_back(scanLabel());
  }
  const int64_t last = low + std::ssize(targets) - 1;
  if (targets.empty() || last > INT32_MAX || last != high.value_or(last)) {
    failAt(position,
           fmt::format("the tableswitch has {} labels, which does not fit its range", targets.size()));
  }
  code_.tableSwitch(static_cast<int32_t>(low), targets, scanDefault());
}

void InstructionAssembler::scanLookupSwitch() {
  std::map<int32_t, BytecodeLabel> targets;
  for (in_.nextLineBefore("default"); !in_.accept("default"); in_.nextLineBefore("default")) {
    const auto key = in_.integer<int32_t>();
    in_.expect(":");
    if (!targets.emplace(key, scanLabel()).second) {
      failAt(in_.lineStart(), fmt::format("the lookupswitch has the key {} twice", key));
    }
  }
  std::vector<CodeBuilder::Case> cases;
  cases.reserve(targets.size());
  for (const auto& [key, target] : targets) cases.push_back({.key = key, .target = target});
  code_.lookupSwitch(cases, scanDefault());
}

}  // namespace demi::assembler
