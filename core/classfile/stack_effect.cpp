#include "core/classfile/stack_effect.h"

namespace demi {
namespace {

uint32_t slotsOfLetters(std::string_view letters) {
  uint32_t slots = 0;
  for (const char letter : letters) slots += slotsOf(typeOfDescriptor(letter));
  return slots;
}

}  // namespace

StackEffect stackEffectOf(const Instruction& instruction, const ConstantPool& pool) {
  const BytecodeInfo& info = instruction.info();
  const Bytecode bytecode = instruction.bytecode();
  const auto descriptor = [&] { return pool.member(instruction.constantIndex()).descriptor; };
  if (info.role == BytecodeRole::Invokes) {
    const MethodDescriptor method(descriptor());
    const bool hasReceiver = bytecode != Bytecode::Invokestatic && bytecode != Bytecode::Invokedynamic;
    return {.pops = method.parameterSlots() + (hasReceiver ? 1 : 0),
            .pushes = slotsOf(typeOfDescriptor(method.result()))};
  }
  switch (bytecode) {
    case Bytecode::Ldc2W: return {.pops = 0, .pushes = 2};
    case Bytecode::Getstatic: return {.pops = 0, .pushes = slotsOf(typeOfDescriptor(descriptor()))};
    case Bytecode::Getfield: return {.pops = 1, .pushes = slotsOf(typeOfDescriptor(descriptor()))};
    case Bytecode::Putstatic: return {.pops = slotsOf(typeOfDescriptor(descriptor())), .pushes = 0};
    case Bytecode::Putfield: return {.pops = 1 + slotsOf(typeOfDescriptor(descriptor())), .pushes = 0};
    case Bytecode::Multianewarray: return {.pops = instruction.dimensions(), .pushes = 1};
    default: return {.pops = slotsOfLetters(info.pops), .pushes = slotsOfLetters(info.pushes)};
  }
}

JavaType localTypeOf(const Instruction& instruction) {
  const BytecodeInfo& info = instruction.info();
  switch (info.role) {
    case BytecodeRole::LoadsLocal: return typeOfDescriptor(info.pushes);
    case BytecodeRole::StoresLocal: return typeOfDescriptor(info.pops);
    case BytecodeRole::Increments: return JavaType::Int;
    default: return JavaType::Reference;
  }
}

}  // namespace demi
