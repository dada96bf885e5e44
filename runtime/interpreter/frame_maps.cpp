// Which slots of an interpreter frame hold references: worked out from the bytecode when a collection first
// finds a frame at some bci, and then kept, up to a limit for each method.
#include "runtime/interpreter/frame_maps.h"

#include <algorithm>
#include <optional>

#include "core/base/snapshot_writer.h"
#include "core/classfile/control_flow.h"
#include "core/classfile/instruction.h"
#include "core/classfile/liveness.h"
#include "core/classfile/stack_effect.h"
#include "core/model/class.h"
#include "core/model/class_group.h"

namespace demi {
namespace {

struct FrameMap {
  uint32_t bci;
  uint32_t keptBytes;  // by this map and those after it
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

void stepUpTo(StackShape& stack, const Method& method, Bytes bytecode, uint32_t from, uint32_t end) {
  while (from < end) {
    const Instruction instruction(bytecode, from);
    step(stack, instruction, method.holder->pool);
    from = instruction.next();
  }
}

// By block.
std::vector<std::optional<StackShape>> shapesAtStarts(const ControlFlow& flow, const Method& method) {
  std::vector<std::optional<StackShape>> atStart(flow.nodeCount());
  const auto runBlock = [&](uint32_t block) {
    StackShape stack = atStart[block].value_or(StackShape{});
    stepUpTo(stack, method, flow.code().bytecode, flow.blocks()[block].start, flow.blocks()[block].end);
    return stack;
  };

  atStart[0].emplace();
  std::vector<uint32_t> pending{0};
  while (!pending.empty()) {
    const uint32_t block = pending.back();
    pending.pop_back();
    const StackShape thrown{true};
    const StackShape stack = flow.isCatcher(block) ? thrown : runBlock(block);
    for (const uint32_t successor : flow.successorsOf(block)) {
      if (merge(atStart[successor], stack)) pending.push_back(successor);
    }
    const std::optional catcher = flow.catcherOf(block);
    if (catcher && merge(atStart[*catcher], thrown)) pending.push_back(*catcher);
  }
  return atStart;
}

std::vector<uint32_t> indicesWhere(size_t count, FunctionRef<bool(uint32_t)> holds) {
  std::vector<uint32_t> indices;
  for (uint32_t index = 0; index < count; ++index) {
    if (holds(index)) indices.push_back(index);
  }
  return indices;
}

const FrameMap* newestMapOf(const MethodBody& body) {
  return static_cast<const FrameMap*>(body.frameMaps.get());
}

// Not all of a method's maps are kept, since there may be thousands, and each may list thousands of slots.
void keepIfRoom(const InterpreterFrame& frame, const FrameMap& map) {
  const size_t room = std::min((8 * frame.body->code.bytecode.size()) + 512, 16 * kKB);
  ClassGroup& group = *frame.method->holder->group;
  const NoSafepointLock lock(group.mutex);
  const FrameMap* newest = newestMapOf(*frame.body);
  const size_t keptBytes = sizeof(FrameMap) + map.locals.size_bytes() + map.operands.size_bytes() +
                           (newest != nullptr ? newest->keptBytes : 0);
  if (keptBytes > room || group.meter->isOverdrawn()) return;
  frame.body->frameMaps.set(group.arena.make<FrameMap>(FrameMap{.bci = map.bci,
                                                                .keptBytes = static_cast<uint32_t>(keptBytes),
                                                                .locals = group.arena.copy(map.locals),
                                                                .operands = group.arena.copy(map.operands),
                                                                .next = newest}));
}

void visitByMap(InterpreterFrame& frame, const FrameMap& map, RootVisitor visit) {
  for (const uint32_t local : map.locals) visit(frame.locals[local].reference());
  for (const uint32_t slot : map.operands) {
    if (frame.operands() + slot < frame.sp) visit(frame.operands()[slot].reference());
  }
}

using UnmappedFrames = std::span<InterpreterFrame* const>;

// Takes off the front of `frames` those for which `belongs` holds.
UnmappedFrames takeWhile(UnmappedFrames& frames, FunctionRef<bool(const InterpreterFrame*)> belongs) {
  const auto count = static_cast<size_t>(std::ranges::find_if_not(frames, belongs) - frames.begin());
  return std::exchange(frames, frames.subspan(count)).first(count);
}

// The references among the locals, at each of these bcis, which are in ascending order.
std::vector<std::vector<uint32_t>> findLiveLocals(const ControlFlow& flow, std::span<const uint32_t> bcis) {
  // Taking them all at once would need memory in proportion to the blocks times the locals.
  constexpr uint32_t kLocalsAtOnce = 512;
  std::vector<std::vector<uint32_t>> locals(bcis.size());
  for (uint32_t first = 0; first < flow.code().maxLocals; first += kLocalsAtOnce) {
    const Liveness liveness(flow, JavaType::Reference, {.first = first, .count = kLocalsAtOnce});
    for (size_t left = bcis.size(); left > 0;) {
      liveness.forEachInstruction(flow.blockAt(bcis[left - 1]), [&](uint32_t bci, LocalSet live) {
        if (left == 0 || bci != bcis[left - 1]) return;
        --left;
        for (uint32_t local = 0; local < 64 * live.words().size(); ++local) {
          if (live.contains(local)) locals[left].push_back(first + local);
        }
      });
    }
  }
  return locals;
}

// The frames are all of one method, and in order of bci.
void mapAndVisit(UnmappedFrames frames, RootVisitor visit) {
  const Method& method = *frames.front()->method;
  const Code& code = frames.front()->body->code;
  std::vector<uint32_t> bcis;
  for (const InterpreterFrame* frame : frames) {
    if (bcis.empty() || bcis.back() != frame->bci()) bcis.push_back(frame->bci());
  }
  const ControlFlow flow(code);
  std::vector locals = findLiveLocals(flow, bcis);
  const std::vector shapes = shapesAtStarts(flow, method);
  StackShape stack;
  for (size_t i = 0; i < bcis.size(); ++i) {
    const uint32_t bci = bcis[i];
    const uint32_t block = flow.blockAt(bci);
    const bool isInSameBlock = i > 0 && bcis[i - 1] >= flow.blocks()[block].start;
    if (!isInSameBlock) stack = shapes[block].value_or(StackShape{});
    stepUpTo(stack, method, code.bytecode, isInSameBlock ? bcis[i - 1] : flow.blocks()[block].start, bci);
    if (method.access.isSynchronized()) locals[i].push_back(code.maxLocals);
    const std::vector operands = indicesWhere(stack.size(), [&](uint32_t slot) { return stack[slot]; });
    const FrameMap map{.bci = bci, .locals = locals[i], .operands = operands};
    keepIfRoom(*frames.front(), map);
    for (InterpreterFrame* frame :
         takeWhile(frames, [=](const InterpreterFrame* at) { return at->bci() == bci; }))
      visitByMap(*frame, map, visit);
  }
}

}  // namespace

void InterpreterRoots::add(InterpreterFrame& frame) {
  if (frame.pc == nullptr) {
    Slot* argument = frame.locals;
    for (const JavaType type : frame.body->argumentTypes) {
      if (type == JavaType::Reference) visit_(argument->reference());
      argument += slotsOf(type);
    }
    return;
  }
  if (placeOf(&frame) < mapped_.size() && mapped_[placeOf(&frame)]) {
    visitMapped(frame.locals, &frame);
    visitMapped(frame.operands(), frame.sp);
    return;
  }
  const uint32_t bci = frame.bci();
  for (const FrameMap* map = newestMapOf(*frame.body); map != nullptr; map = map->next) {
    if (map->bci == bci) return visitByMap(frame, *map, visit_);
  }
  waiting_.push_back(&frame);
}

void InterpreterRoots::visitMapped(Slot* first, const void* end) {
  for (Slot* slot = first; slot != end; ++slot) {
    if (mapped_[placeOf(slot)]) visit_(slot->reference());
  }
}

void InterpreterRoots::finish() {
  for (const InterpreterFrame* frame : waiting_) {
    mapped_.resize(std::max(mapped_.size(), placeOf(frame->sp)));
    mapped_[placeOf(frame)] = true;
  }
  const auto noteAndVisit = [this](Ref& root) {
    mapped_[placeOf(&root)] = true;
    visit_(root);
  };
  // Each method's quickened code is in one piece, so this brings its frames together.
  std::ranges::sort(waiting_, {}, &InterpreterFrame::pc);
  for (UnmappedFrames frames = waiting_; !frames.empty();) {
    const InterpreterFrame& first = *frames.front();
    mapAndVisit(takeWhile(frames, [&](const InterpreterFrame* frame) { return frame->body == first.body; }),
                noteAndVisit);
  }
  waiting_.clear();
}

void relocateFrameMaps(SnapshotWriter& out, const MethodBody& body) {
  out.relocate(body.frameMaps);
  for (const FrameMap* map = newestMapOf(body); map != nullptr; map = map->next)
    out.relocate(map->locals, map->operands, map->next);
}

}  // namespace demi
