#include <algorithm>

#include "compiler/codegen/code_emitter.h"
#include "compiler/codegen/lowering.h"
#include "compiler/codegen/stubs.h"
#include "core/base/snapshot_writer.h"
#include "core/model/heap_access.h"

namespace demi::codegen {
namespace {

bool endsEra(const ir::Node* node) { return node->op == Op::Call || node->op == Op::CallRuntime; }

// The whole constant part of an access's address, unless its index has to be computed or is too large.
std::optional<int32_t> constantOffsetOf(const ir::Node& node) {
  constexpr int64_t kLimit = int64_t{1} << 27;
  const ir::Node* index = node.input(1);
  if (!index->isConstant() || index->bits < -kLimit || index->bits > kLimit) return std::nullopt;
  const int64_t offset = (index->bits << node.access.shift) + node.access.offset;
  return std::in_range<int32_t>(offset) ? std::optional(static_cast<int32_t>(offset)) : std::nullopt;
}

// A collector that marks concurrently must also hear of what a null overwrites.
bool needsBarrier(const ir::Node& node, const HeapAccess& heap) {
  if (node.access.type != JavaType::Reference || node.input(0)->type == ir::Type::Long) return false;
  return node.inputs.back()->isConstant() ? heap.snapshot != nullptr : !node.access.skipsBarrier;
}

// HeapAccess::dirtyCard, with the card's index in scratch.
void dirtyCard(CodeEmitter& e) {
  Assembler& as = e.as();
  if (e.heap().snapshot != nullptr) return as.callStub(e.stubs().dirtyCard);
  const Reg card = e.target().scratch;
  const CardBarrier& barrier = e.heap().barrier;
  as.store(JavaType::Byte, e.inTable(barrier.cards, card, 0), CardBarrier::kDirty, MemoryOrder::Plain);
  as.binary(Op::ShiftRightUnsigned, MachineType::Int64, card, card,
            CardBarrier::kSummaryShift - CardBarrier::kCardShift);
  as.store(JavaType::Byte, e.inTable(barrier.summary, card, 0), CardBarrier::kDirty, MemoryOrder::Plain);
}

// HeapAccess::keepAlive
void keepAlive(CodeEmitter& e, Reg referent) {
  Assembler& as = e.as();
  const CodeLabel done = as.newLabel();
  as.branchIfByteIsZero(e.inTable(&e.heap().snapshot->isMarking, Reg::None, 0), done);
  as.move(MachineType::Reference, e.target().scratch, referent);
  as.callStub(e.stubs().keepAlive);
  as.bind(done);
}

// The write barrier, which comes before its store.
void markCard(CodeEmitter& e, Address field) {
  Assembler& as = e.as();
  const Reg card = e.target().scratch;
  uint32_t shift = CardBarrier::kCardShift;
  if (field.base == e.target().heapBase) {
    // Counted in the units of a reference.
    as.loadAddress(card, {.base = field.index, .offset = field.offset >> kObjectAlignmentShift});
    shift -= kObjectAlignmentShift;
  } else {
    as.loadAddress(card, field);
    as.binary(Op::Subtract, MachineType::Int64, card, card, e.target().heapBase);
  }
  as.binary(Op::ShiftRightUnsigned, MachineType::Int64, card, card, shift);
  const CodeLabel done = as.newLabel();
  as.branchIfByteIsZero(e.inTable(e.heap().barrier.cards, card, 0), e.defer([=](CodeEmitter& slow) {
    dirtyCard(slow);
    slow.as().jump(done);
  }));
  as.bind(done);
  static_assert(CardBarrier::kClean == 0);
}

}  // namespace

// To *decode* a reference is to turn it into its object's address, and no such address is kept across a call.
// An *era* is a stretch of code with no call in it, throughout which a decoded address can be reused. A block
// continues an era if all the ways into it are in that one, and otherwise begins its own. An era's number is
// the id of the call that it follows, or else one above all nodes' ids that is unique to its first block.
void Lowering::findEras() {
  const size_t count = graph_.blocks.size();
  std::vector<const Node*> lastCall(count);
  std::vector<uint32_t> blocksWithCallsBefore(count + 1);
  for (const ir::Block* block : graph_.blocks) {
    const Node*& call = lastCall[block->index];
    for (call = block->last; call != nullptr && !endsEra(call);) call = call->previous;
    blocksWithCallsBefore[block->index + 1] = blocksWithCallsBefore[block->index] + (call != nullptr ? 1 : 0);
  }
  eraAtStart_.resize(count);
  const auto eraAtEnd = [&](const ir::Block* block) {
    return lastCall[block->index] != nullptr ? lastCall[block->index]->id : eraAtStart_[block->index];
  };
  for (const ir::Block* block : graph_.blocks) {
    const bool isQuietLoop = block->isLoopHeader() && !block->loop->isIrreducible &&
                             blocksWithCallsBefore[block->loop->end] == blocksWithCallsBefore[block->index];
    const auto continuesEra = [&](const ir::Block* from) {
      return from->index < block->index ? eraAtEnd(from) == eraAtEnd(block->dominator) : isQuietLoop;
    };
    const bool continues = block != graph_.entry() && std::ranges::all_of(block->predecessors, continuesEra);
    eraAtStart_[block->index] = continues ? eraAtEnd(block->dominator) : graph_.nodeCount() + block->index;
  }
}

lir::ValueId Lowering::decoded(const Node* object) {
  Cached& cached = decoded_[object->id];
  const bool isAtHand = cached.value != lir::kNoValue && cached.era == era_ &&
                        (cached.block == block_ || (!isCold(*block_) && cached.block->dominates(*block_)));
  if (isAtHand) return cached.value;

  // This goes ahead of the instruction that is being put together.
  std::vector<lir::Operand> interrupted = std::exchange(pending_, {});
  cached = {.value = newValue(MachineType::Decoded), .block = block_, .era = era_};
  const Reg from = operand(valueOf(object, *block_), Role::Input);
  const Reg to = operand(cached.value, Role::Output);
  emit([=](CodeEmitter& e) { e.decode(e(to), e(from)); });
  pending_ = std::move(interrupted);
  return cached.value;
}

// Decodes, before a loop, the objects that it keeps going back to.
void Lowering::decodeAhead(const ir::Loop& loop) {
  constexpr int kMostObjects = 8;
  constexpr float kOften = 0.25F;
  if (!loop.isInnermost || eraAtStart_[loop.header->index] != era_ || isCold(*loop.header)) return;
  const size_t limit = result_.steps.size() + kMostObjects;
  for (uint32_t i = loop.header->index; i < loop.end; ++i) {
    if (graph_.blocks[i]->frequency < kOften * loop.header->frequency) continue;
    for (const Node* node : graph_.blocks[i]->nodes()) {
      if (node->info().payload != ir::Payload::Access || node->op == Op::Fence || !needsDecoding(*node))
        continue;
      const Node* object = node->input(0);
      const bool isInvariant = object->has(ir::kFloats) || !loop.contains(*object->block);
      if (isInvariant && result_.steps.size() < limit) decoded(object);
    }
  }
}

bool Lowering::needsDecoding(const Node& access) const {
  return access.input(0)->type == ir::Type::Reference &&
         (!target_.addressesFromHeap || !constantOffsetOf(access));
}

Address Lowering::inObject(const Node* object, size_t offset, Role role) {
  if (target_.addressesFromHeap) return target_.inObject(input(object, role), offset);
  return Address::of(operand(decoded(object), role), offset);
}

Address Lowering::addressOf(const Node& access, Role role) {
  const Node* base = access.input(0);
  const std::optional<int32_t> offset = constantOffsetOf(access);
  if (!offset) {
    return {.base = operand(needsDecoding(access) ? decoded(base) : valueOf(base), role),
            .offset = access.access.offset,
            .index = input(access.input(1), role),
            .shift = access.access.shift};
  }
  if (base->type == ir::Type::Reference) return inObject(base, *offset, role);
  if (base->isPointer) return absolute(std::bit_cast<const void*>(base->bits + *offset), role);
  return {.base = base->op == Op::CurrentThread ? target_.thread : input(base, role), .offset = *offset};
}

// A method's counters and cells lie close together, so one register can serve as the base of many. That
// points into the same metadata, and a snapshot keeps what is near it as near.
Address Lowering::absolute(const void* pointer, Role role) {
  constexpr size_t kMostShared = 8;
  const auto address = std::bit_cast<int64_t>(pointer);
  const auto isNear = [&](const NearPointer& near) {
    return static_cast<uint64_t>(address) - near.address < SnapshotWriter::kNearDistance;
  };
  NearPointer base{};
  if (const auto found = std::ranges::find_if(nearPointers_, isNear); found != nearPointers_.end()) {
    base = *found;
  } else {
    const bool isShared = nearPointers_.size() < kMostShared;
    base.address = alignDown(address, Arena::kAlignment);
    base.value = newConstant(MachineType::Int64, {.bits = base.address, .isPointer = true},
                             isShared ? *graph_.entry() : *block_);
    if (isShared) nearPointers_.push_back(base);
  }
  return Address::of(operand(base.value, role), address - base.address);
}

void Lowering::lowerLoad(const Node& node) {
  const Address address = addressOf(node, Role::Input);
  const Reg to = output(node);
  if (node.op == Op::AddressOf) return emit([=](CodeEmitter& e) { e.as().loadAddress(e(to), e(address)); });
  const bool isLogged = heap_.snapshot != nullptr && node.access.mayBeReferent;
  if (isLogged) reserveOutgoing(0);
  emit([=, type = node.access.type, order = node.access.order](CodeEmitter& e) {
    e.as().load(type, e(to), e(address), order);
    if (isLogged) keepAlive(e, e(to));
  });
}

void Lowering::lowerUnsignedLoad(const Node& node) {
  const Node& load = *node.input(0);
  const Address address = addressOf(load, Role::Input);
  emit([=, to = output(node), type = load.access.type == JavaType::Byte ? JavaType::Boolean : JavaType::Char](
           CodeEmitter& e) { e.as().load(type, e(to), e(address), MemoryOrder::Plain); });
}

bool Lowering::prepareBarrier(const Node& store) {
  const bool isNeeded = needsBarrier(store, heap_);
  if (isNeeded && heap_.snapshot != nullptr) reserveOutgoing(0);
  return isNeeded;
}

void Lowering::lowerStore(const Node& node) {
  const Address address = addressOf(node, Role::Input);
  const Source value = source(node.input(2), Op::Store);
  emit([=, type = node.access.type, order = node.access.order, marks = prepareBarrier(node)](CodeEmitter& e) {
    if (marks) markCard(e, e(address));
    e.as().store(type, e(address), e(value), order);
  });
}

void Lowering::lowerAtomic(const Node& node) {
  const Address address = addressOf(node, Role::LateInput);
  const Reg value = input(node.inputs.back(), Role::LateInput);
  const Reg expected = node.op == Op::CompareAndExchange ? input(node.input(2), Role::LateInput) : Reg::None;
  const bool marks = prepareBarrier(node);
  const bool isLogged = heap_.snapshot != nullptr && node.access.mayBeReferent;
  if (isLogged) reserveOutgoing(0);
  const auto update = [=, op = node.op, type = node.access.type, to = output(node)](CodeEmitter& e) {
    if (marks) markCard(e, e(address));
    if (op == Op::CompareAndExchange) {
      e.as().compareAndExchange(type, e(to), e(address), e(expected), e(value));
    } else if (op == Op::Exchange) {
      e.as().exchange(type, e(to), e(address), e(value));
    } else {
      e.as().fetchAndAdd(type, e(to), e(address), e(value));
    }
    if (isLogged) keepAlive(e, e(to));
  };
  emit(update, {.destroys = cpu_.destroyedBy(node.op, typeOf(node))});
}

void Lowering::lowerFrameArea(const Node& node) {
  emit([to = output(node), word = result_.areaWords](CodeEmitter& e) {
    e.as().loadAddress(e(to), e.stackWord(e.frame().areaWord(word)));
  });
  result_.areaWords += node.bits;
}

}  // namespace demi::codegen
