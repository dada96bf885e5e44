#include "compiler/codegen/code_emitter.h"

#include "compiler/codegen/block_layout.h"
#include "compiler/codegen/stubs.h"
#include "core/model/heap_access.h"

namespace demi::codegen {

uint32_t OopTable::indexOf(const Ref* object) {
  const auto [found, isNew] = indices_.try_emplace(object, oops_.size());
  if (isNew) oops_.push_back(object);
  return found->second;
}

uint32_t CodeEmitter::emitMethod() {
  const BlockLayout& layout = context_.layout;
  labels_.resize(layout.destination.size());
  for (const lir::BlockId block : layout.order) labels_[block] = as_.newLabel();
  for (size_t i = 0; i < layout.order.size(); ++i) {
    block_ = layout.order[i];
    nextBlock_ = i + 1 < layout.order.size() ? std::optional(labels_[layout.order[i + 1]]) : std::nullopt;
    if (context_.alignsLoops && layout.startsHotLoop[block_]) as_.alignLoop();
    as_.bind(labels_[block_]);
    emitInstructions(context_.method.program.blocks[block_].instructions);
  }
  const uint32_t size = as_.offset();
  // A slow path may defer another.
  for (size_t i = 0; i < deferred_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const Deferred deferred = deferred_[i];
    as_.bind(deferred.label);
    position_ = deferred.position;
    deferred.action(*this);
  }
  as_.finish();
  return size;
}

void CodeEmitter::emitInstructions(lir::IndexRange instructions) {
  const lir::Program& program = context_.method.program;
  for (lir::Position at = instructions.begin; at < instructions.end; ++at) {
    position_ = at;
    for (const lir::Move& move : program.instructions[position_].movesBefore.in(program.moves))
      emitMove(move);
    context_.method.steps[position_].action(*this);
  }
}

// Scratch may be holding a value from a cycle of moves.
void CodeEmitter::emitMove(const lir::Move& move) {
  const auto& [from, to, type] = move;
  if (from.is(Place::Kind::Constant)) {
    emitConstantMove(move);
  } else if (type == MachineType::Vector) {
    emitVectorMove(from, to);
  } else if (from.isRegister() && to.isRegister()) {
    as_.move(type, to.reg(), from.reg());
  } else if (to.isRegister()) {
    as_.load(storageOf(type), to.reg(), addressOf(from), MemoryOrder::Plain);
  } else if (from.isRegister()) {
    // The runtime reads each of its arguments as a whole word.
    const JavaType storage = to.is(Place::Kind::Outgoing) ? JavaType::Long : storageOf(type);
    as_.store(storage, addressOf(to), from.reg(), MemoryOrder::Plain);
  } else {
    as_.copy(type, addressOf(to), addressOf(from));
  }
}

// Moves that form a cycle, as in a swap, borrow the scratch register. A constant is in no cycle, and is moved
// before any cycle is begun, so scratch is free here.
void CodeEmitter::emitConstantMove(const lir::Move& move) {
  const auto& [bits, object, isPointer] = context_.method.constants[move.from.index()];
  const Reg reg = move.to.isRegister() ? move.to.reg() : target_.scratch;
  if (object != nullptr || isPointer) {
    isPointer ? as_.loadPointer(reg, std::bit_cast<const void*>(bits))
              : as_.loadOop(reg, context_.oops.indexOf(object));
    if (!move.to.isRegister()) as_.storeWord(addressOf(move.to), reg);
  } else if (move.to.isRegister()) {
    as_.loadConstant(move.type, reg, bits);
  } else {
    as_.storeWord(addressOf(move.to), lir::is64Bit(move.type) ? bits : int64_t{static_cast<uint32_t>(bits)});
  }
}

void CodeEmitter::emitVectorMove(Place from, Place to) {
  const uint32_t size = context_.cpu.vectorSize();
  if (from.isRegister() && to.isRegister()) {
    as_.moveVector(to.reg(), from.reg());
  } else if (to.isRegister()) {
    as_.loadVector(size, to.reg(), addressOf(from));
  } else if (from.isRegister()) {
    as_.storeVector(size, addressOf(to), from.reg());
  } else {
    for (size_t at = 0; at < size; at += sizeof(int64_t))
      as_.copy(MachineType::Int64, addressOf(to) + at, addressOf(from) + at);
  }
}

Address CodeEmitter::operator()(const Address& address) const {
  Address real = address;
  real.base = (*this)(address.base);
  real.index = (*this)(address.index);
  return real;
}

Source CodeEmitter::operator()(const Source& source) const {
  if (source.isMemory()) return (*this)(source.address);
  if (!isStandIn(source.reg)) return source;
  const Place place = placeOf(source.reg);
  if (!place.isRegister()) return addressOf(place);
  Source real = source;
  real.reg = place.reg();
  return real;
}

Comparison CodeEmitter::operator()(const Comparison& comparison) const {
  Comparison real = comparison;
  real.left = (*this)(comparison.left);
  real.right = (*this)(comparison.right);
  return real;
}

Address CodeEmitter::inTable(const void* table, Reg index, uint8_t shift) const {
  const ptrdiff_t distance = static_cast<const std::byte*>(table) - heap().base;
  DEMI_CHECK(std::in_range<int32_t>(distance));
  return {.base = target_.heapBase, .offset = static_cast<int32_t>(distance), .index = index, .shift = shift};
}

void CodeEmitter::encode(Reg address) {
  as_.binary(Op::Subtract, MachineType::Int64, address, address, target_.heapBase);
  as_.binary(Op::ShiftRightUnsigned, MachineType::Int64, address, address, kObjectAlignmentShift);
}

CodeLabel CodeEmitter::successor(uint32_t index) const {
  return labels_[context_.layout.destination[context_.method.program.successorsOf(block_)[index]]];
}

void CodeEmitter::continueAt(CodeLabel label) {
  if (label != nextBlock_) as_.jump(label);
}

// A bare return is hardly longer than a jump to it.
void CodeEmitter::jumpToSuccessor() {
  const LoweredMethod& method = context_.method;
  const lir::BlockId next = context_.layout.destination[method.program.successorsOf(block_)[0]];
  const lir::IndexRange instructions = method.program.blocks[next].instructions;
  if (labels_[next] != nextBlock_ && method.blocks[next]->last->op == Op::Return &&
      instructions.size() == 1) {
    emitInstructions(instructions);
  } else {
    continueAt(labels_[next]);
  }
}

void CodeEmitter::decide(const ir::Node& decision, const Comparison& comparison) {
  if (decision.op == Op::Guard) {
    as_.branch(!comparison, defer([request = decision.trap](CodeEmitter& e) { e.trap(request); }));
    return;
  }
  // If neither comes next, the likelier one gets the first chance.
  const auto& successors = decision.block->successors;
  const bool isInverted = successor(0) == nextBlock_ ||
                          (successor(1) != nextBlock_ && successors[1]->frequency > successors[0]->frequency);
  as_.branch(isInverted ? !comparison : comparison, successor(isInverted ? 1 : 0));
  continueAt(successor(isInverted ? 0 : 1));
}

void CodeEmitter::trap(Trap request) {
  as_.callStub(stubs().uncommonTrap);
  recordSite({.trap = request.pack()});
}

CodeLabel CodeEmitter::deferRuntimeCall(RuntimeEntry entry, std::initializer_list<Source> arguments,
                                        Reg result, CodeLabel done) {
  return defer([=, kept = context_.arena.copy(std::span(arguments))](CodeEmitter& e) {
    for (uint32_t i = 0; i < kept.size(); ++i) {
      if (kept[i].isPointer) e.as().loadPointer(e.target().scratch, std::bit_cast<const void*>(kept[i].bits));
      e.as().storeWord(e.stackWord(i), kept[i].isPointer ? Source(e.target().scratch) : kept[i]);
    }
    e.callRuntime(entry, MachineType::Reference, result);
    e.as().jump(done);
  });
}

// The collector knows only references, so an object's address turns back into one for the length of the call.
void CodeEmitter::callRuntime(RuntimeEntry entry, MachineType type, Reg result) {
  forEachDecoded([&](Reg reg) { encode(reg); });
  as_.callStub(stubs().runtimeCalls[std::to_underlying(entry)]);
  recordSite({});
  if (result != Reg::None) as_.move(type, result, target_.scratch);
  forEachDecoded([&](Reg reg) { decode(reg, reg); });
}

void CodeEmitter::forEachDecoded(FunctionRef<void(Reg)> convert) {
  const lir::Program& program = context_.method.program;
  for (const auto& [place, type] : program.instructions[position_].roots.in(program.roots)) {
    if (type != MachineType::Decoded) continue;
    const Reg reg = place.isRegister() ? place.reg() : target_.scratch;
    if (!place.isRegister()) as_.loadWord(reg, addressOf(place));
    convert(reg);
    if (!place.isRegister()) as_.storeWord(addressOf(place), reg);
  }
}

void CodeEmitter::recordSite(EmittedSite site) {
  site.pc = as_.offset();
  site.position = position_;
  sites_.push_back(site);
}

}  // namespace demi::codegen
