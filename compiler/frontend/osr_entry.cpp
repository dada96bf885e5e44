// The interpreter's slots carry no types. A live local has the type as which it is next loaded, and an
// operand the type as which it was pushed on every path.

#include <string>

#include "compiler/frontend/parsing.h"
#include "compiler/ir/facts.h"
#include "core/classfile/stack_effect.h"
#include "core/model/slot.h"

namespace demi::ir {
namespace {

// A stack has a letter of a descriptor for each slot.
constexpr char kUnusable = 'V';

char constantLetter(const ConstantPool& pool, uint16_t index) {
  switch (pool.tag(index)) {
    case ConstantTag::Integer: return 'I';
    case ConstantTag::Float: return 'F';
    case ConstantTag::Long: return 'J';
    case ConstantTag::Double: return 'D';
    case ConstantTag::Dynamic: return pool.member(index).descriptor[0];
    default: return 'L';
  }
}

char pushedLetter(const Instruction& instruction, const ConstantPool& pool) {
  const char listed = instruction.info().pushes[0];
  if (listed != '?') return listed;
  const uint16_t index = instruction.constantIndex();
  if (instruction.bytecode() <= Bytecode::Ldc2W) return constantLetter(pool, index);
  const std::string_view descriptor = pool.member(index).descriptor;
  return descriptor[0] == '(' ? MethodDescriptor(descriptor).result()[0] : descriptor[0];
}

void applyToStack(std::string& stack, const Instruction& instruction, const ConstantPool& pool) {
  const StackEffect effect = stackEffectOf(instruction, pool);
  const std::string popped = stack.substr(stack.size() - effect.pops);
  stack.resize(stack.size() - effect.pops);
  if (instruction.info().role == BytecodeRole::Shuffles) {
    for (const char slot : instruction.info().pushes) stack += popped[slot - 'a'];
  } else if (effect.pushes > 0) {
    const JavaType type = typeOfDescriptor(pushedLetter(instruction, pool));
    stack += sizeShiftOf(type) < 2 ? 'I' : descriptorOf(type);
    stack.append(effect.pushes - 1, kUnusable);
  }
}

std::string stackAt(const ControlFlow& flow, const ConstantPool& pool, uint32_t target) {
  std::vector<std::optional<std::string>> stacks(flow.blocks().size());
  std::vector<uint32_t> pending;
  const auto arrive = [&](uint32_t block, std::string stack) {
    const std::optional<std::string>& earlier = stacks[block];
    for (size_t i = 0; earlier && i < stack.size(); ++i) {
      if (stack[i] != (*earlier)[i]) stack[i] = kUnusable;
    }
    if (earlier == stack) return;
    stacks[block] = std::move(stack);
    pending.push_back(block);
  };
  for (arrive(0, ""); !pending.empty();) {
    const uint32_t block = pending.back();
    pending.pop_back();
    std::string stack = stacks[block].value_or("");
    for (uint32_t bci = flow.blocks()[block].start; bci < flow.blocks()[block].end;) {
      const Instruction instruction(flow.code().bytecode, bci);
      applyToStack(stack, instruction, pool);
      bci = instruction.next();
    }
    for (const uint32_t successor : flow.successorsOf(block)) arrive(successor, stack);
    for (const uint32_t handler : flow.handlersOf(block)) arrive(handler, "L");
  }
  return stacks[flow.blockAt(target)].value_or("");
}

}  // namespace

void loadOsrFrame(ParserFrame& root, uint32_t bci) {
  GraphBuilder& emit = root.emit;
  const ControlFlow& flow = root.outline.flow();
  Node* slots = emit.addWithBits(Op::Parameter, Type::Long, 0);
  const auto load = [&](size_t slot, JavaType type, ReferenceFacts facts = {}) {
    return emit.load(rawAccess(type, slot * sizeof(Slot)), slots, facts);
  };

  using enum JavaType;
  for (const JavaType type : {Int, Long, Float, Double, Reference}) {
    const Liveness liveness(flow, type);
    for (uint32_t local = 0; local < root.code.maxLocals; ++local) {
      if (liveness.atStartOf(flow.blockAt(bci)).contains(local)) root.local(local) = load(local, type);
    }
  }
  if (root.method.access.isSynchronized())
    root.lock() = load(root.code.maxLocals, Reference, {.isNonNull = true});

  size_t slot = root.localCount();
  for (const char letter : stackAt(flow, root.holder.pool, bci)) {
    root.pushSlot(letter == kUnusable ? nullptr : load(slot, typeOfDescriptor(letter)));
    ++slot;
  }
}

}  // namespace demi::ir
