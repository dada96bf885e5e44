// Which slots of an interpreter frame hold references: worked out from the bytecode when a collection first
// finds a frame at some bci, and then kept.
#include <algorithm>
#include <optional>

#include "core/classfile/control_flow.h"
#include "core/classfile/instruction.h"
#include "core/classfile/liveness.h"
#include "core/classfile/stack_effect.h"
#include "core/model/class.h"
#include "core/model/class_group.h"
#include "runtime/interpreter/interpreter.h"

namespace demi {
namespace {

struct FrameMap {
  uint32_t bci;
  std::span<const uint32_t> locals;
  std::span<const uint32_t> operands;  // before the instruction runs, in ascending order
  const FrameMap* next;
};

// For each operand, whether it is a reference.
using StackShape = std::vector<bool>;

bool pushesReference(const Instruction& instruction, const ConstantPool& pool) {
  const BytecodeInfo& info = instruction.info();
  if (info.pushes != "?") return info.pushes == "A";
  const uint16_t index = instruction.constantIndex();
  switch (pool.tag(index)) {
    case ConstantTag::Integer:
    case ConstantTag::Float:
    case ConstantTag::Long:
    case ConstantTag::Double: return false;
    case ConstantTag::Class:
    case ConstantTag::String:
    case ConstantTag::MethodHandle:
    case ConstantTag::MethodType: return true;
    default: break;
  }
  const std::string_view descriptor = pool.member(index).descriptor;
  const bool isCall = info.role == BytecodeRole::Invokes;
  return typeOfDescriptor(isCall ? MethodDescriptor(descriptor).result() : descriptor) == JavaType::Reference;
}

void step(StackShape& stack, const Instruction& instruction, const ConstantPool& pool) {
  const BytecodeInfo& info = instruction.info();
  const StackEffect effect = stackEffectOf(instruction, pool);
  const StackShape popped(stack.end() - effect.pops, stack.end());
  stack.resize(stack.size() - effect.pops);
  if (info.role == BytecodeRole::Shuffles) {
    for (const char letter : info.pushes) stack.push_back(popped[letter - 'a']);
  } else if (effect.pushes != 0) {
    stack.insert(stack.end(), effect.pushes, pushesReference(instruction, pool));
  }
}

// A slot that is a reference on only some paths into a block cannot be used there, and counts as none.
bool merge(std::optional<StackShape>& into, const StackShape& stack) {
  if (!into) {
    into = stack;
    return true;
  }
  bool changed = false;
  for (size_t slot = 0; slot < stack.size(); ++slot) {
    if (!(*into)[slot] || stack[slot]) continue;
    (*into)[slot] = false;
    changed = true;
  }
  return changed;
}

StackShape shapeAt(const ControlFlow& flow, const ConstantPool& pool, uint32_t bci) {
  std::vector<std::optional<StackShape>> atStart(flow.nodeCount());
  const auto runBlock = [&](uint32_t block, uint32_t end) {
    StackShape stack = atStart[block].value_or(StackShape{});
    for (uint32_t at = flow.blocks()[block].start; at < end;) {
      const Instruction instruction(flow.code().bytecode, at);
      step(stack, instruction, pool);
      at = instruction.next();
    }
    return stack;
  };

  atStart[0].emplace();
  std::vector<uint32_t> pending{0};
  while (!pending.empty()) {
    const uint32_t block = pending.back();
    pending.pop_back();
    const StackShape thrown{true};
    const StackShape stack = flow.isCatcher(block) ? thrown : runBlock(block, flow.blocks()[block].end);
    for (const uint32_t successor : flow.successorsOf(block)) {
      if (merge(atStart[successor], stack)) pending.push_back(successor);
    }
    const std::optional catcher = flow.catcherOf(block);
    if (catcher && merge(atStart[*catcher], thrown)) pending.push_back(*catcher);
  }
  return runBlock(flow.blockAt(bci), bci);
}

std::vector<uint32_t> indicesWhere(size_t count, FunctionRef<bool(uint32_t)> holds) {
  std::vector<uint32_t> indices;
  for (uint32_t index = 0; index < count; ++index) {
    if (holds(index)) indices.push_back(index);
  }
  return indices;
}

// A collection cannot refuse, so past MaxMetaspaceSize a new map goes to `scratch` and is not kept.
const FrameMap& frameMapAt(const Method& method, MethodBody& body, uint32_t bci, Arena& scratch) {
  const auto* first = static_cast<const FrameMap*>(body.frameMaps.get());
  for (const FrameMap* map = first; map != nullptr; map = map->next) {
    if (map->bci == bci) return *map;
  }
  const ControlFlow flow(body.code);
  const std::vector<uint64_t> live = liveReferencesBefore(flow, bci);
  const StackShape stack = shapeAt(flow, method.holder->pool, bci);
  const auto isLive = [&](uint32_t local) {
    return local == body.code.maxLocals || LocalSet(live).contains(local);
  };

  ClassGroup& group = *method.holder->group;
  const Lock lock(group.mutex);
  const bool isKept = !group.meter->isOverdrawn();
  Arena& arena = isKept ? group.arena : scratch;
  const auto* map = arena.make<FrameMap>(
      FrameMap{.bci = bci,
               .locals = arena.copy(indicesWhere(body.localCount, isLive)),
               .operands = arena.copy(indicesWhere(stack.size(), [&](uint32_t slot) { return stack[slot]; })),
               .next = first});
  if (isKept) body.frameMaps.set(map);
  return *map;
}

}  // namespace

void visitFrameRoots(InterpreterFrame& frame, RootVisitor visit) {
  if (frame.pc == nullptr) {
    Slot* argument = frame.locals;
    for (const JavaType type : frame.body->argumentTypes) {
      if (type == JavaType::Reference) visit(argument->reference());
      argument += slotsOf(type);
    }
    return;
  }
  Arena scratch;
  const FrameMap& map = frameMapAt(*frame.method, *frame.body, frame.bci(), scratch);
  for (const uint32_t local : map.locals) visit(frame.locals[local].reference());
  for (const uint32_t slot : map.operands) {
    if (frame.operands() + slot < frame.sp) visit(frame.operands()[slot].reference());
  }
}

}  // namespace demi
