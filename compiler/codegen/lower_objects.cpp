#include "compiler/codegen/code_emitter.h"
#include "compiler/codegen/lowering.h"
#include "compiler/codegen/stubs.h"
#include "core/model/class.h"
#include "core/model/thread.h"

namespace demi::codegen {
namespace {

constexpr MachineType kWord = MachineType::Int64;
constexpr MachineType kInt = MachineType::Int32;

Source pointerTo(const void* metadata) {
  Source pointer = std::bit_cast<int64_t>(metadata);
  pointer.isPointer = true;
  return pointer;
}

// Takes an object from the thread's buffer. It is `size` bytes, and for an array `length` elements more.
// A negative length counts as gigabytes, which no buffer has.
void allocate(CodeEmitter& e, Reg object, const Class& type, size_t size, const Source& length,
              CodeLabel slow) {
  Assembler& as = e.as();
  const Reg end = e.target().scratch;
  const Address top = e.target().inThread(offsetof(Thread, buffer.top));
  as.loadWord(object, top);
  if (length.isRegister()) {
    const Address start{.base = object, .index = length.reg, .shift = type.elementShift};
    const bool isAligned = type.elementShift == kObjectAlignmentShift;
    as.loadAddress(end, start + size + (isAligned ? 0 : kObjectAlignment - 1));
    if (!isAligned) as.binary(Op::And, kWord, end, end, -int64_t{kObjectAlignment});
  } else {
    as.loadAddress(end, Address::of(object, size));
  }
  as.branchOnWords(ConditionCode::Above, end, e.target().inThread(offsetof(Thread, buffer.end)), slow);
  as.storeWord(top, end);
  as.storeInt(Address::of(object, Object::kClassWordOffset),
              static_cast<int32_t>(Object::newClassWord(type.id)));
  if (type.isArray()) as.storeInt(Address::of(object, Array::kLengthOffset), length);
  // A thread that gets hold of the reference through a race must find the header.
  as.fence(MemoryOrder::StoreStore);
  e.encode(object);
}

// The entry below `next`, the top of the lock stack.
Address topLock(Reg next) { return {.base = next, .offset = -int32_t{sizeof(LockStack::Entry)}}; }

void setLockStackTop(CodeEmitter& e, Reg next, int64_t entries) {
  e.as().binary(Op::Add, kWord, next, next, entries * int64_t{sizeof(LockStack::Entry)});
  e.as().storeWord(e.target().inThread(offsetof(Thread, stack.locks.next)), next);
}

// Leaves the class word of an unlocked object in `unlocked`, and that of a locked one in scratch.
void loadLockWords(CodeEmitter& e, Address header, Reg unlocked) {
  static_assert(Object::kUnlocked == 0);
  e.as().loadInt(unlocked, header);
  e.as().binary(Op::And, kInt, unlocked, unlocked, static_cast<int32_t>(~Object::kLockMask));
  e.as().binary(Op::Add, kInt, e.target().scratch, unlocked, Object::kLocked);
}

}  // namespace

void Lowering::lowerNewInstance(const Node& node) {
  const auto code = [result = output(node), type = node.allocated](CodeEmitter& e) {
    const CodeLabel done = e.as().newLabel();
    const CodeLabel slow = e.deferRuntimeCall(RuntimeEntry::NewInstance, {pointerTo(type)}, e(result), done);
    allocate(e, e(result), *type, type->instanceSize, 0, slow);
    e.as().bind(done);
  };
  emit(code, safepoint(node.state, 1));
}

void Lowering::lowerNewArray(const Node& node) {
  constexpr int64_t kShortLength = 1 << 16;
  const Node* count = node.input(0);
  const Class* type = node.allocated;
  const bool isShort = count->isConstant() && count->bits >= 0 && count->bits < kShortLength;
  const Source length = isShort ? Source(count->bits) : input(count, Role::LateInput);
  const size_t size = Array::sizeFor(isShort ? count->bits : 0, type->elementShift);
  const auto code = [=, result = output(node)](CodeEmitter& e) {
    const CodeLabel done = e.as().newLabel();
    const CodeLabel slow =
        e.deferRuntimeCall(RuntimeEntry::NewArray, {pointerTo(type), e(length)}, e(result), done);
    allocate(e, e(result), *type, size, e(length), slow);
    e.as().bind(done);
  };
  emit(code, safepoint(node.state, 2));
}

// LockStack describes both of these. A zero-extended reference, stored as a word, is a first entry.
void Lowering::lowerMonitorEnter(const Node& node) {
  const Address header = inObject(node.input(0), Object::kClassWordOffset, Role::LateInput);
  const auto code = [=, lock = input(node.input(0), Role::LateInput), top = temporary(),
                     word = temporary()](CodeEmitter& e) {
    Assembler& as = e.as();
    const Reg object = e(lock);
    const Reg next = e(top);
    const CodeLabel push = as.newLabel();
    const CodeLabel done = as.newLabel();
    const CodeLabel slow = e.deferRuntimeCall(RuntimeEntry::MonitorEnter, {object}, Reg::None, done);
    as.loadWord(next, e.target().inThread(offsetof(Thread, stack.locks.next)));
    as.branchOnWords(ConditionCode::AboveEqual, next,
                     e.target().inThread(offsetof(Thread, stack.locks.limit)), slow);
    as.branchOnInts(ConditionCode::Equal, object, topLock(next), e.defer([=](CodeEmitter& reentry) {
      reentry.as().storeInt(Address::of(next, offsetof(LockStack::Entry, object)), object);
      reentry.as().storeInt(Address::of(next, offsetof(LockStack::Entry, isReentry)), 1);
      reentry.as().jump(push);
    }));
    loadLockWords(e, e(header), e(word));
    as.compareAndSwap(e(header), e(word), e.target().scratch, MemoryOrder::Acquire, slow);
    as.storeWord({.base = next}, object);
    as.bind(push);
    setLockStackTop(e, next, 1);
    as.bind(done);
  };
  emit(code, safepoint(node.state, 1, cpu_.destroyedBy(Op::CompareAndExchange, kInt)));
}

void Lowering::lowerMonitorExit(const Node& node) {
  const Address header = inObject(node.input(0), Object::kClassWordOffset, Role::LateInput);
  const auto code = [=, lock = input(node.input(0), Role::LateInput), top = temporary(),
                     word = temporary()](CodeEmitter& e) {
    Assembler& as = e.as();
    const Reg object = e(lock);
    const Reg next = e(top);
    const CodeLabel pop = as.newLabel();
    const CodeLabel done = as.newLabel();
    const CodeLabel slow = e.deferRuntimeCall(RuntimeEntry::MonitorExit, {object}, Reg::None, done);
    as.loadWord(next, e.target().inThread(offsetof(Thread, stack.locks.next)));
    as.branchOnWords(ConditionCode::NotEqual, object, topLock(next), e.defer([=](CodeEmitter& notFirst) {
      notFirst.as().branchOnInts(ConditionCode::Equal, object, topLock(next), pop);
      notFirst.as().jump(slow);
    }));
    loadLockWords(e, e(header), e(word));
    as.compareAndSwap(e(header), e.target().scratch, e(word), MemoryOrder::Release, slow);
    as.bind(pop);
    setLockStackTop(e, next, -1);
    as.bind(done);
  };
  emit(code, safepoint(node.state, 1, cpu_.destroyedBy(Op::CompareAndExchange, kInt)));
}

void Lowering::lowerCountEvent(const Node& node) {
  const auto code = [address = absolute(node.counter), counter = node.counter](CodeEmitter& e) {
    Assembler& as = e.as();
    const Reg count = e.target().scratch;
    const CodeLabel done = as.newLabel();
    as.loadInt(count, e(address) + offsetof(EventCounter, count));
    as.binary(Op::Add, kInt, count, count, 1);
    as.storeInt(e(address) + offsetof(EventCounter, count), count);
    as.branchOnInts(ConditionCode::AboveEqual, count, e(address) + offsetof(EventCounter, notifyAt),
                    e.deferRuntimeCall(RuntimeEntry::CountEvent, {pointerTo(counter)}, Reg::None, done));
    as.bind(done);
  };
  emit(code, safepoint(node.state, 1));
}

// Inline, this would be much of level 3's code.
void Lowering::lowerProfileType(const Node& node) {
  const Reg object = input(node.input(0));
  const auto code = [=, profile = absolute(node.types)](CodeEmitter& e) {
    e.as().move(kInt, e.target().scratch, e(object));
    e.as().loadAddress(e.target().method, e(profile));
    e.as().callStub(e.stubs().profileType);
  };
  reserveOutgoing(0);
  emit(code, {.destroys = {target_.method}});
}

}  // namespace demi::codegen
