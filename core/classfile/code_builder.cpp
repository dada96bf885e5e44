#include "core/classfile/code_builder.h"

#include "core/base/check.h"
#include "core/classfile/format.h"
#include "core/classfile/stack_effect.h"

namespace demi {
namespace {

Bytecode bytecodeAfter(Bytecode first, int32_t distance) {
  return static_cast<Bytecode>(std::to_underlying(first) + distance);
}

// Typed instructions come in the order int, long, float, double, reference.
int32_t variantOf(JavaType type) {
  switch (type) {
    case JavaType::Long: return 1;
    case JavaType::Float: return 2;
    case JavaType::Double: return 3;
    case JavaType::Reference: return 4;
    case JavaType::Void: return 5;
    default: return 0;
  }
}

uint32_t localsNeeded(Bytes code, uint32_t argumentSlots) {
  uint32_t needed = argumentSlots;
  for (uint32_t bci = 0; bci < code.size(); bci = Instruction(code, bci).next()) {
    const Instruction instruction(code, bci);
    if (!usesLocal(instruction)) continue;
    needed = std::max(needed, instruction.local() + slotsOf(localTypeOf(instruction)));
  }
  return needed;
}

// Follows each path once. Code whose paths disagree, or pop too much, is the verifier's to refuse.
uint32_t stackNeeded(Bytes code, std::span<const uint32_t> handlers, const ConstantPool& pool) {
  struct Path {
    uint32_t bci;
    uint32_t depth;
  };
  std::vector<Path> pending{{.bci = 0, .depth = 0}};
  for (const uint32_t handler : handlers) pending.push_back({.bci = handler, .depth = 1});
  std::vector<uint8_t> seen(code.size());
  uint32_t needed = handlers.empty() ? 0 : 1;
  while (!pending.empty()) {
    Path path = pending.back();
    pending.pop_back();
    while (path.bci < code.size() && std::exchange(seen[path.bci], 1) == 0) {
      const Instruction instruction(code, path.bci);
      const StackEffect effect = stackEffectOf(instruction, pool);
      const uint32_t depth = path.depth - std::min(path.depth, effect.pops) + effect.pushes;
      needed = std::max(needed, depth);
      instruction.forEachTarget([&](uint32_t target) { pending.push_back({.bci = target, .depth = depth}); });
      if (!instruction.info().fallsThrough() || instruction.bytecode() == Bytecode::Ret) break;
      path = {.bci = instruction.next(), .depth = isJsr(instruction) ? path.depth : depth};
    }
  }
  return needed;
}

}  // namespace

size_t checkedCount(size_t count, std::string_view what) {
  if (count > UINT16_MAX) throwFormatError("There can be at most 65535 {}", what);
  return count;
}

void AttributesBuilder::add(std::string_view name, Bytes contents) {
  entries_.u2(pool_->utf8(name)).u4(contents.size()).append(contents);
  ++count_;
}

void AttributesBuilder::addIndex(std::string_view name, uint16_t index) {
  add(name, ByteWriter().u2(index).bytes());
}

void AttributesBuilder::addIndices(std::string_view name, std::span<const uint16_t> indices) {
  ByteWriter contents;
  contents.u2(checkedCount(indices.size(), "entries in an attribute"));
  for (const uint16_t index : indices) contents.u2(index);
  add(name, contents.bytes());
}

void AttributesBuilder::writeTo(ByteWriter& out) const {
  out.u2(checkedCount(count_, "attributes")).append(entries_.bytes());
}

void CodeBuilder::pushInt(int32_t value) {
  if (value >= -1 && value <= 5) {
    emit(bytecodeAfter(Bytecode::Iconst0, value));
  } else if (std::in_range<int16_t>(value)) {
    emit(std::in_range<int8_t>(value) ? Bytecode::Bipush : Bytecode::Sipush, value);
  } else {
    loadConstant(pool_.intConstant(value));
  }
}

void CodeBuilder::loadConstant(uint16_t index) {
  const ConstantPool pool = pool_.view();
  const ConstantTag tag = pool.tag(index);
  if (takesTwoEntries(tag) ||
      (tag == ConstantTag::Dynamic && isWide(typeOfDescriptor(pool.member(index).descriptor)))) {
    emit(Bytecode::Ldc2W, index);
  } else {
    emit(index <= UINT8_MAX ? Bytecode::Ldc : Bytecode::LdcW, index);
  }
}

void CodeBuilder::accessLocal(Bytecode first, Bytecode firstShort, JavaType type, uint32_t local) {
  if (local < 4) {
    emit(bytecodeAfter(firstShort, (4 * variantOf(type)) + static_cast<int32_t>(local)));
  } else {
    emit(bytecodeAfter(first, variantOf(type)), static_cast<int32_t>(local));
  }
}

void CodeBuilder::load(JavaType type, uint32_t local) {
  accessLocal(Bytecode::Iload, Bytecode::Iload0, type, local);
}

void CodeBuilder::store(JavaType type, uint32_t local) {
  accessLocal(Bytecode::Istore, Bytecode::Istore0, type, local);
}

void CodeBuilder::returnValue(JavaType type) { emit(bytecodeAfter(Bytecode::Ireturn, variantOf(type))); }

void CodeBuilder::newArray(std::string_view elementDescriptor) {
  const JavaType type = typeOfDescriptor(elementDescriptor);
  if (type == JavaType::Reference) {
    typeInstruction(Bytecode::Anewarray, classNameOf(elementDescriptor));
  } else {
    emit(Bytecode::Newarray, std::to_underlying(type));
  }
}

void CodeBuilder::emit(Bytecode bytecode) { code_.u1(std::to_underlying(bytecode)); }

void CodeBuilder::emit(Bytecode bytecode, int32_t operand) {
  const OperandFormat format = infoOf(bytecode).format;
  const bool isWideLocal = format == OperandFormat::Local && operand > UINT8_MAX;
  if (isWideLocal) emit(Bytecode::Wide);
  emit(bytecode);
  if (isWideLocal || format == OperandFormat::Short || format == OperandFormat::Constant) {
    code_.u2(operand);
  } else if (bytecode == Bytecode::Invokeinterface) {
    code_.u2(operand)
        .u1(1 + MethodDescriptor(pool_.view().member(operand).descriptor).parameterSlots())
        .u1(0);
  } else if (bytecode == Bytecode::Invokedynamic) {
    code_.u2(operand).u2(0);
  } else {
    code_.u1(operand);
  }
}

void CodeBuilder::increment(uint32_t local, int32_t amount) {
  if (local <= UINT8_MAX && std::in_range<int8_t>(amount)) {
    emit(Bytecode::Iinc);
    code_.u1(local).u1(amount);
  } else {
    emit(Bytecode::Wide);
    emit(Bytecode::Iinc);
    code_.u2(local).u2(amount);
  }
}

void CodeBuilder::typeInstruction(Bytecode bytecode, std::string_view className) {
  emit(bytecode, pool_.classRef(className));
}

void CodeBuilder::newMultiArray(std::string_view descriptor, uint8_t dimensions) {
  emit(Bytecode::Multianewarray);
  code_.u2(pool_.classRef(descriptor)).u1(dimensions);
}

void CodeBuilder::field(Bytecode bytecode, std::string_view owner, std::string_view name,
                        std::string_view descriptor) {
  emit(bytecode, pool_.member(ConstantTag::Field, owner, name, descriptor));
}

void CodeBuilder::invoke(Bytecode bytecode, std::string_view owner, std::string_view name,
                         std::string_view descriptor, bool ownerIsInterface) {
  const bool inInterface =
      bytecode == Bytecode::Invokeinterface || (ownerIsInterface && bytecode != Bytecode::Invokevirtual);
  const ConstantTag tag = inInterface ? ConstantTag::InterfaceMethod : ConstantTag::Method;
  emit(bytecode, pool_.member(tag, owner, name, descriptor));
}

CodeBuilder::BytecodeLabel CodeBuilder::newLabel() {
  labels_.emplace_back();
  return static_cast<BytecodeLabel>(labels_.size() - 1);
}

void CodeBuilder::bind(BytecodeLabel label) { labels_[std::to_underlying(label)] = position(); }

std::optional<uint32_t> CodeBuilder::positionOf(BytecodeLabel label) const {
  return labels_[std::to_underlying(label)];
}

uint32_t CodeBuilder::boundPosition(BytecodeLabel label) const {
  const std::optional bci = positionOf(label);
  if (!bci) DEMI_UNREACHABLE("a label was never bound");
  return *bci;
}

void CodeBuilder::addOffset(uint32_t instruction, BytecodeLabel target, bool isWide) {
  jumps_.push_back({.instruction = instruction, .operand = position(), .target = target, .isWide = isWide});
  isWide ? code_.u4(0) : code_.u2(0);
}

void CodeBuilder::branch(Bytecode bytecode, BytecodeLabel target) {
  emit(bytecode);
  addOffset(position() - 1, target, infoOf(bytecode).format == OperandFormat::WideBranch);
}

uint32_t CodeBuilder::beginSwitch(Bytecode bytecode, BytecodeLabel otherwise) {
  const uint32_t start = position();
  emit(bytecode);
  while (position() % 4 != 0) code_.u1(0);
  addOffset(start, otherwise, true);
  return start;
}

void CodeBuilder::tableSwitch(int32_t low, std::span<const BytecodeLabel> targets, BytecodeLabel otherwise) {
  const uint32_t start = beginSwitch(Bytecode::Tableswitch, otherwise);
  code_.u4(low).u4(low + targets.size() - 1);
  for (const BytecodeLabel target : targets) addOffset(start, target, true);
}

void CodeBuilder::lookupSwitch(std::span<const Case> cases, BytecodeLabel otherwise) {
  const uint32_t start = beginSwitch(Bytecode::Lookupswitch, otherwise);
  code_.u4(cases.size());
  for (const Case& entry : cases) {
    code_.u4(entry.key);
    addOffset(start, entry.target, true);
  }
}

void CodeBuilder::addHandler(BytecodeLabel start, BytecodeLabel end, BytecodeLabel handler,
                             std::string_view className) {
  const uint16_t catchType = className.empty() ? 0 : pool_.classRef(className);
  handlers_.push_back({.start = start, .end = end, .handler = handler, .catchType = catchType});
}

void CodeBuilder::resolveJumps() {
  for (const Jump& jump : jumps_) {
    const int64_t offset = int64_t{boundPosition(jump.target)} - jump.instruction;
    if (jump.isWide) {
      code_.patchU4(jump.operand, offset);
    } else if (std::in_range<int16_t>(offset)) {
      code_.patchU2(jump.operand, offset);
    } else {
      throwFormatError("The branch at offset {} is too far from its target; use goto_w", jump.instruction);
    }
  }
}

ByteWriter CodeBuilder::finish(uint32_t argumentSlots) {
  checkedCount(code_.size(), "bytes of code in a method");
  resolveJumps();
  std::vector<uint32_t> entries;
  entries.reserve(handlers_.size());
  for (const Handler& handler : handlers_) entries.push_back(boundPosition(handler.handler));

  ByteWriter out;
  out.u2(maxStack_ ? *maxStack_
                   : checkedCount(stackNeeded(code_.bytes(), entries, pool_.view()), "operands"));
  out.u2(maxLocals_ ? *maxLocals_ : checkedCount(localsNeeded(code_.bytes(), argumentSlots), "locals"));
  out.u4(code_.size()).append(code_.bytes()).u2(checkedCount(handlers_.size(), "exception handlers"));
  for (const Handler& handler : handlers_) {
    out.u2(boundPosition(handler.start)).u2(boundPosition(handler.end)).u2(boundPosition(handler.handler));
    out.u2(handler.catchType);
  }
  attributes_.writeTo(out);
  return out;
}

}  // namespace demi
