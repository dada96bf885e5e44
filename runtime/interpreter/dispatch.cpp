// The dispatch loop: threaded code over the operations of operations.h.
//
// Each handler does only the common case. For anything else (a null, a bad index, a full allocation buffer, a
// constant not yet resolved) it changes nothing and goes to `slow`, where the bytecode is run again from
// scratch. So the loop calls out from just a few places. Nothing but the thread, the frame, pc, sp and locals
// is kept across those calls, since x86-64 has only six registers that survive one.
#include "runtime/interpreter/dispatch.h"

#include <algorithm>

#include "core/model/arithmetic.h"
#include "core/model/class.h"
#include "runtime/interpreter/checked_locks.h"
#include "runtime/interpreter/hot_code_listener.h"
#include "runtime/interpreter/operations.h"
#include "runtime/interpreter/slow_paths.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

template <class T>
constexpr ptrdiff_t kWidth = sizeof(T) == 8 ? 2 : 1;

// Java's races are not undefined, so the heap is read and written with atomics. A reference may have been
// published a moment ago, and what it leads to must be visible too.
template <class T>
Slot readHeap(const void* address) {
  return Slot::of(__atomic_load_n(static_cast<const T*>(address),
                                  sizeof(T) == sizeof(Ref) ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED));
}
template <class T>
void writeHeap(void* address, Slot value) {
  __atomic_store_n(static_cast<T*>(address), value.as<T>(), __ATOMIC_RELAXED);
}

// nullptr if the array is null or the index is out of bounds.
template <class T>
T* elementAddress(const HeapAccess& heap, Slot& array, Slot index) {
  if (array.reference() == Ref::Null) return nullptr;
  Array* object = heap.decodeArray(array.reference());
  return index.as<uint32_t>() < static_cast<uint32_t>(object->length)
             ? object->data<T>() + index.as<uint32_t>()
             : nullptr;
}

// Ref::Null if the thread's buffer is too small.
Ref tryNewArray(JavaThread& thread, const Class& type, Slot length) {
  auto* array = static_cast<Array*>(
      thread.buffer.tryAllocate(Array::sizeFor(length.as<uint32_t>(), type.elementShift)));
  if (array == nullptr) return Ref::Null;
  array->classWord = Object::newClassWord(type.id);
  array->length = length.as<int32_t>();
  return thread.heap.encode(array);
}

int32_t lookUpOffset(const uint32_t* pc, int32_t key, int32_t otherwise) {
  const std::span keys(reinterpret_cast<const int32_t*>(pc + 2), pc[1]);
  const auto found = std::ranges::lower_bound(keys, key);
  return found != keys.end() && *found == key ? (&*found)[keys.size()] : otherwise;
}

}  // namespace

// clang-format off
#define NEXT(length) do { pc += (length); word = __atomic_load_n(pc, __ATOMIC_ACQUIRE); goto* kHandlers[word & 0xff]; } while (false)
#define OPERAND operandOf(word)
#define SETTLED_OPERAND operandOf(__atomic_load_n(pc, __ATOMIC_RELAXED))  // after a call, which `word` must not outlive
#define SAVE() do { frame->pc = pc; frame->sp = sp; } while (false)
#define RESTORE() do { pc = frame->pc; sp = frame->sp; locals = frame->locals; } while (false)
#define SLOW_IF(condition) if (condition) [[unlikely]] goto slow
#define PUSH(T, value, length) { *sp = (value); sp += kWidth<T>; NEXT(length); }
#define LOAD_PAIR(length) { sp[0] = locals[OPERAND & 0xff]; sp[1] = locals[OPERAND >> 8]; sp += 2; NEXT(length); }
#define STORE(T, length) { sp -= kWidth<T>; locals[OPERAND] = *sp; NEXT(length); }
#define INCREMENT(length) { locals[OPERAND] = Slot::of(locals[OPERAND].as<uint32_t>() + pc[1]); NEXT(length); }

#define UNARY(A, expression) { \
    sp -= kWidth<A>; const A a = sp->as<A>(); const auto c = (expression); PUSH(decltype(c), Slot::of(c), 1) }
#define BINARY(A, B, expression) { \
    sp -= kWidth<B>; const B b = sp->as<B>(); UNARY(A, expression) }
#define DIVISION(T, function) { SLOW_IF(sp[-kWidth<T>].as<T>() == 0); BINARY(T, T, function(a, b)) }
#define JUMP(distance) { offset = (distance); if (offset <= 0) goto backEdge; NEXT(offset); }
#define IF_ZERO(relation) { if ((--sp)->as<int32_t>() relation 0) JUMP(OPERAND) NEXT(3); }
#define IF_PAIR(relation) { sp -= 2; if (sp[0].as<int32_t>() relation sp[1].as<int32_t>()) JUMP(OPERAND) NEXT(3); }

#define LOAD_ELEMENT(T) { \
    const T* element = elementAddress<T>(heap, sp[-2], sp[-1]); SLOW_IF(element == nullptr); \
    sp -= 2; PUSH(T, readHeap<T>(element), 1) }
#define STORE_ELEMENT(T) { \
    T* element = elementAddress<T>(heap, sp[-2 - kWidth<T>], sp[-1 - kWidth<T>]); SLOW_IF(element == nullptr); \
    writeHeap<T>(element, sp[-kWidth<T>]); sp -= 2 + kWidth<T>; NEXT(1); }
#define FIELD(object) heap.decode(object)->at<Ref>(OPERAND)
#define GET_FIELD(T) { SLOW_IF(sp[-1].reference() == Ref::Null); --sp; PUSH(T, readHeap<T>(FIELD(sp->reference())), 3) }
#define PUT_FIELD(T) { \
    SLOW_IF(sp[-1 - kWidth<T>].reference() == Ref::Null); sp -= 1 + kWidth<T>; writeHeap<T>(FIELD(sp->reference()), sp[1]); NEXT(3); }
#define GET_STATIC(T) PUSH(T, readHeap<T>(FIELD(pointerOperand<Class>(pc)->mirror)), 3)
#define RETURN(value) { result = (value); goto leave; }

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): threading needs one function
Slot dispatch(JavaThread& thread, Start start) noexcept {
#define DEMI_HANDLER_ADDRESS(name) &&name,
  static constexpr const void* kHandlers[] = {DEMI_INTERPRETER_OPERATIONS(DEMI_HANDLER_ADDRESS)};  // NOLINT(modernize-avoid-c-arrays)
#undef DEMI_HANDLER_ADDRESS

  const HeapAccess& heap = thread.heap;
  InterpreterFrame* frame = thread.stack.topFrame;
  uint32_t* pc = frame->pc;
  Slot* sp = frame->sp;
  Slot* locals = frame->locals;
  uint32_t word = 0;
  // What handlers pass to the code that they share.
  int32_t offset = 0;
  Method* callee = nullptr;
  uint32_t resultSlots = 0;
  PendingCall pending;
  Slot result{};

  if (start == Start::AtEntry) goto entered;
  goto resume;

  Skip1: NEXT(1);
  Skip2: NEXT(2);
  PushInt1: PUSH(int32_t, Slot::of(OPERAND), 1)
  PushInt2: PUSH(int32_t, Slot::of(OPERAND), 2)
  PushInt3: PUSH(int32_t, Slot::of(OPERAND), 3)
  PushLong: PUSH(int64_t, Slot::of(int64_t{OPERAND}), 1)
  PushFloat: PUSH(float, Slot::of(static_cast<float>(OPERAND)), 1)
  PushDouble: PUSH(double, Slot::of(static_cast<double>(OPERAND)), 1)
  PushWord: PUSH(int32_t, Slot::of(pc[1]), 2)
  PushWide: PUSH(int64_t, loadUnaligned<Slot>(pc + 1), 3)
  PushObject: PUSH(Ref, Slot::of(*frame->method->holder->resolvedObject(OPERAND)), 2)
  PushMirror: PUSH(Ref, Slot::of(frame->method->holder->resolvedClass(OPERAND)->mirror), 2)

  Load1: PUSH(int32_t, locals[OPERAND], 1)
  Load2: PUSH(int32_t, locals[OPERAND], 2)
  LoadWide1: PUSH(int64_t, locals[OPERAND], 1)
  LoadWide2: PUSH(int64_t, locals[OPERAND], 2)
  LoadPair11: LOAD_PAIR(2)
  LoadPair12: LOAD_PAIR(3)
  LoadPair21: LOAD_PAIR(3)
  LoadPair22: LOAD_PAIR(4)
  LoadField32: {
    Slot& object = locals[OPERAND & 3];
    if (object.reference() == Ref::Null) [[unlikely]] PUSH(Ref, object, 1)
    PUSH(int32_t, readHeap<uint32_t>(heap.decode(object.reference())->at<Ref>(OPERAND >> 2)), 4)
  }
  Store1: STORE(int32_t, 1)
  Store2: STORE(int32_t, 2)
  StoreWide1: STORE(int64_t, 1)
  StoreWide2: STORE(int64_t, 2)
  Increment: INCREMENT(3)
  IncrementFar: INCREMENT(6)

  LoadElement8: LOAD_ELEMENT(int8_t)
  LoadElementChar: LOAD_ELEMENT(uint16_t)
  LoadElement16: LOAD_ELEMENT(int16_t)
  LoadElement32: LOAD_ELEMENT(uint32_t)
  LoadElement64: LOAD_ELEMENT(uint64_t)
  StoreElement8:
    if (sp[-3].reference() != Ref::Null && heap.classOf(sp[-3].reference()).elementType == JavaType::Boolean) sp[-1].bits &= 1;
    STORE_ELEMENT(uint8_t)
  StoreElement16: STORE_ELEMENT(uint16_t)
  StoreElement32: STORE_ELEMENT(uint32_t)
  StoreElement64: STORE_ELEMENT(uint64_t)
  StoreElementReference: {
    Ref* element = elementAddress<Ref>(heap, sp[-3], sp[-2]);
    const Ref value = sp[-1].reference();
    SLOW_IF(element == nullptr);
    SLOW_IF(value != Ref::Null && !heap.classOf(value).isSubtypeOf(*heap.classOf(sp[-3].reference()).component));
    heap.store(element, value);
    sp -= 3;
    NEXT(1);
  }

  Pop: sp -= 1; NEXT(1);
  Pop2: sp -= 2; NEXT(1);
  Dup: sp[0] = sp[-1]; sp += 1; NEXT(1);
  DupX1: sp[0] = sp[-1]; sp[-1] = sp[-2]; sp[-2] = sp[0]; sp += 1; NEXT(1);
  DupX2: sp[0] = sp[-1]; sp[-1] = sp[-2]; sp[-2] = sp[-3]; sp[-3] = sp[0]; sp += 1; NEXT(1);
  Dup2: sp[1] = sp[-1]; sp[0] = sp[-2]; sp += 2; NEXT(1);
  Dup2X1: std::copy_backward(sp - 3, sp, sp + 2); sp[-2] = sp[1]; sp[-3] = sp[0]; sp += 2; NEXT(1);
  Dup2X2: std::copy_backward(sp - 4, sp, sp + 2); sp[-3] = sp[1]; sp[-4] = sp[0]; sp += 2; NEXT(1);
  Swap: std::swap(sp[-1], sp[-2]); NEXT(1);

  Iadd: BINARY(int32_t, int32_t, java::add(a, b))
  Ladd: BINARY(int64_t, int64_t, java::add(a, b))
  Fadd: BINARY(float, float, a + b)
  Dadd: BINARY(double, double, a + b)
  Isub: BINARY(int32_t, int32_t, java::subtract(a, b))
  Lsub: BINARY(int64_t, int64_t, java::subtract(a, b))
  Fsub: BINARY(float, float, a - b)
  Dsub: BINARY(double, double, a - b)
  Imul: BINARY(int32_t, int32_t, java::multiply(a, b))
  Lmul: BINARY(int64_t, int64_t, java::multiply(a, b))
  Fmul: BINARY(float, float, a * b)
  Dmul: BINARY(double, double, a * b)
  Idiv: DIVISION(int32_t, java::divide)
  Ldiv: DIVISION(int64_t, java::divide)
  Fdiv: BINARY(float, float, a / b)
  Ddiv: BINARY(double, double, a / b)
  Irem: DIVISION(int32_t, java::remainder)
  Lrem: DIVISION(int64_t, java::remainder)
  Frem: BINARY(float, float, java::remainder(a, b))
  Drem: BINARY(double, double, java::remainder(a, b))
  Ineg: UNARY(int32_t, java::negate(a))
  Lneg: UNARY(int64_t, java::negate(a))
  Fneg: UNARY(float, -a)
  Dneg: UNARY(double, -a)
  Ishl: BINARY(int32_t, int32_t, java::shiftLeft(a, b))
  Lshl: BINARY(int64_t, int32_t, java::shiftLeft(a, b))
  Ishr: BINARY(int32_t, int32_t, java::shiftRight(a, b))
  Lshr: BINARY(int64_t, int32_t, java::shiftRight(a, b))
  Iushr: BINARY(int32_t, int32_t, java::shiftRightUnsigned(a, b))
  Lushr: BINARY(int64_t, int32_t, java::shiftRightUnsigned(a, b))
  Iand: BINARY(int32_t, int32_t, a & b)
  Land: BINARY(int64_t, int64_t, a & b)
  Ior: BINARY(int32_t, int32_t, a | b)
  Lor: BINARY(int64_t, int64_t, a | b)
  Ixor: BINARY(int32_t, int32_t, a ^ b)
  Lxor: BINARY(int64_t, int64_t, a ^ b)

  I2l: UNARY(int32_t, java::convert<int64_t>(a))
  I2f: UNARY(int32_t, java::convert<float>(a))
  I2d: UNARY(int32_t, java::convert<double>(a))
  L2i: UNARY(int64_t, java::convert<int32_t>(a))
  L2f: UNARY(int64_t, java::convert<float>(a))
  L2d: UNARY(int64_t, java::convert<double>(a))
  F2i: UNARY(float, java::convert<int32_t>(a))
  F2l: UNARY(float, java::convert<int64_t>(a))
  F2d: UNARY(float, java::convert<double>(a))
  D2i: UNARY(double, java::convert<int32_t>(a))
  D2l: UNARY(double, java::convert<int64_t>(a))
  D2f: UNARY(double, java::convert<float>(a))
  I2b: UNARY(int32_t, java::convert<int8_t>(a))
  I2c: UNARY(int32_t, java::convert<uint16_t>(a))
  I2s: UNARY(int32_t, java::convert<int16_t>(a))
  Lcmp: BINARY(int64_t, int64_t, java::compare(a, b))
  Fcmpl: BINARY(float, float, java::compare(a, b, -1))
  Fcmpg: BINARY(float, float, java::compare(a, b, 1))
  Dcmpl: BINARY(double, double, java::compare(a, b, -1))
  Dcmpg: BINARY(double, double, java::compare(a, b, 1))

  Ifeq: IF_ZERO(==)
  Ifne: IF_ZERO(!=)
  Iflt: IF_ZERO(<)
  Ifge: IF_ZERO(>=)
  Ifgt: IF_ZERO(>)
  Ifle: IF_ZERO(<=)
  IfIcmpeq: IF_PAIR(==)
  IfIcmpne: IF_PAIR(!=)
  IfIcmplt: IF_PAIR(<)
  IfIcmpge: IF_PAIR(>=)
  IfIcmpgt: IF_PAIR(>)
  IfIcmple: IF_PAIR(<=)
  Goto: JUMP(OPERAND)
  TableSwitch: {
    const uint32_t position = (--sp)->as<uint32_t>() - pc[2];
    JUMP(position < pc[1] ? static_cast<int32_t>(pc[3 + position]) : OPERAND)
  }
  LookupSwitch: JUMP(lookUpOffset(pc, (--sp)->as<int32_t>(), OPERAND))

  Return: RETURN(Slot{})
  ReturnWord: RETURN(sp[-1])
  ReturnWide: RETURN(sp[-2])
  ReturnBoolean: RETURN(Slot{sp[-1].bits & 1})
  ReturnByte: RETURN(Slot::of(sp[-1].as<int8_t>()))
  ReturnChar: RETURN(Slot::of(sp[-1].as<uint16_t>()))
  ReturnShort: RETURN(Slot::of(sp[-1].as<int16_t>()))
  Unlock:
    SLOW_IF(!tryExitMonitor(thread, locals[frame->body->localCount - 1].reference()));
    goto* kHandlers[SETTLED_OPERAND];
  CheckLocks:
    SLOW_IF(!unlockForCheckedReturn(thread, *frame));
    goto* kHandlers[SETTLED_OPERAND];

  GetField8: GET_FIELD(int8_t)
  GetFieldChar: GET_FIELD(uint16_t)
  GetField16: GET_FIELD(int16_t)
  GetField32: GET_FIELD(uint32_t)
  GetField64: GET_FIELD(uint64_t)
  PutFieldBoolean: sp[-1].bits &= 1; PUT_FIELD(uint8_t)
  PutField8: PUT_FIELD(uint8_t)
  PutField16: PUT_FIELD(uint16_t)
  PutField32: PUT_FIELD(uint32_t)
  PutField64: PUT_FIELD(uint64_t)
  PutFieldReference:
    SLOW_IF(sp[-2].reference() == Ref::Null);
    sp -= 2;
    heap.store(FIELD(sp->reference()), sp[1].reference());
    NEXT(3);
  GetStatic32: GET_STATIC(uint32_t)
  GetStatic64: GET_STATIC(uint64_t)
  // clang-format on

GetAny: {
  const Field& field = *pointerOperand<Field>(pc);
  const Ref object = field.access.isStatic() ? field.holder->mirror : sp[-1].reference();
  SLOW_IF(object == Ref::Null);
  if (!field.access.isStatic()) --sp;
  *sp = loadValue(thread.heap, object, field.offset, field.type, field.access.isVolatile());
  sp += slotsOf(field.type);
  NEXT(3);
}
PutAny: {
  const Field& field = *pointerOperand<Field>(pc);
  Slot* value = sp - slotsOf(field.type);
  const Ref object = field.access.isStatic() ? field.holder->mirror : value[-1].reference();
  SLOW_IF(object == Ref::Null);
  storeValue(thread.heap, object, field.offset, field.type, field.access.isVolatile(), *value);
  sp = field.access.isStatic() ? value : value - 1;
  NEXT(3);
}

New: {
  const Class& type = *pointerOperand<Class>(pc);
  Object* object = thread.buffer.tryAllocate(type.instanceSize);
  SLOW_IF(object == nullptr);
  object->classWord = Object::newClassWord(type.id);
  PUSH(Ref, Slot::of(heap.encode(object)), 3)
}
NewPrimitiveArray: {
  const Class& type = thread.vm.jdk().primitiveArray(static_cast<JavaType>(OPERAND));
  const Ref array = tryNewArray(thread, type, sp[-1]);
  SLOW_IF(array == Ref::Null);
  sp[-1] = Slot::of(array);
  NEXT(2);
}
NewReferenceArray: {
  const Ref array = tryNewArray(thread, *pointerOperand<Class>(pc), sp[-1]);
  SLOW_IF(array == Ref::Null);
  sp[-1] = Slot::of(array);
  NEXT(3);
}
ArrayLength:
  SLOW_IF(sp[-1].reference() == Ref::Null);
  sp[-1] = Slot::of(heap.decodeArray(sp[-1].reference())->length);
  NEXT(1);
CheckCast:
  SLOW_IF(sp[-1].reference() != Ref::Null &&
          !heap.classOf(sp[-1].reference()).isSubtypeOf(*pointerOperand<Class>(pc)));
  NEXT(3);
InstanceOf:
  sp[-1] = Slot::of(sp[-1].reference() != Ref::Null &&
                    heap.classOf(sp[-1].reference()).isSubtypeOf(*pointerOperand<Class>(pc)));
  NEXT(3);
MonitorEnter:
  SLOW_IF(sp[-1].reference() == Ref::Null || !tryEnterMonitor(thread, sp[-1].reference()));
  --sp;
  NEXT(1);
MonitorExit:
  SLOW_IF(!tryExitMonitor(thread, sp[-1].reference()));
  --sp;
  NEXT(1);
Throw:
  SLOW_IF(sp[-1].reference() == Ref::Null);
  thread.pendingException = sp[-1].reference();
  SAVE();
  goto unwind;

InvokeStatic:
  callee = pointerOperand<Method>(pc);
  goto call;
InvokeDirect:
  callee = pointerOperand<Method>(pc);
  SLOW_IF(sp[-callee->argumentSlots].reference() == Ref::Null);
  goto call;
InvokeVirtual: {
  const Ref receiver = sp[-(OPERAND & 0xff)].reference();
  SLOW_IF(receiver == Ref::Null);
  callee = heap.classOf(receiver).vtable()[OPERAND >> 8];
  goto call;
}
InvokeInterface: {
  Method& resolved = *pointerOperand<Method>(pc);
  const Ref receiver = sp[-resolved.argumentSlots].reference();
  SLOW_IF(receiver == Ref::Null);
  Class& type = heap.classOf(receiver);
  SLOW_IF(!type.isSubtypeOf(*frame->method->holder->resolvedClass(OPERAND)));
  callee = &type.select(resolved);
  goto call;
}
InvokeLinked:
  SAVE();
  callee = selectLinked(thread, *pointerOperand<DynamicLink>(pc), OPERAND >> 8, frame->sp);
  SLOW_IF(callee == nullptr);
  sp = frame->sp;
  resultSlots = SETTLED_OPERAND & 0xff;
  goto callForResult;
ConstructObject:
  SLOW_IF(sp[-1].reference() == Ref::Null || heap.classOf(sp[-1].reference()).hasFinalizer);
  --sp;
  NEXT(3);

Slow:
slow:
  SAVE();
  pending = executeSlowly(thread, *frame);
afterCallingOut:
  if (pending.callee == nullptr) goto resume;
  callee = pending.callee;
  resultSlots = pending.resultSlots;
  sp = frame->sp;
  goto callForResult;

call:
  resultSlots = slotsOf(callee->resultType);
callForResult: {
  MethodBody* body = callee->decoded.get();
  uint32_t* code = body != nullptr ? body->quickened.get() : nullptr;
  if (code == nullptr || callee->mayHaveCode()) {
    SAVE();
    pending = callOut(thread, *frame, {.callee = callee, .resultSlots = resultSlots});
    goto afterCallingOut;
  }
  sp -= callee->argumentSlots;
  SAVE();
  if (sp > thread.stack.interpreterLimit) [[unlikely]] {
    setPendingStackOverflow(thread);
    goto unwind;
  }
  locals = sp;
  thread.stack.topFrame = frame =
      new (locals + body->localCount) InterpreterFrame{.method = callee,
                                                       .body = body,
                                                       .caller = frame,
                                                       .locals = locals,
                                                       .resultSlots = static_cast<uint8_t>(resultSlots)};
  pc = code;
  sp = frame->operands();
}
entered: {
  const bool isNotable = thread.countsCall() && frame->body->invocations.countAndTest();
  if (!isNotable && !thread.isPollArmed() && !frame->method->access.isSynchronized()) [[likely]]
    NEXT(0);
  SAVE();
  finishEntry(thread, *frame, isNotable);
  goto resume;
}

leave:
  thread.stack.topFrame = frame->caller;
  if (frame->isEntry) [[unlikely]]
    return result;
  resultSlots = frame->resultSlots;
  frame = frame->caller;
  RESTORE();
  *sp = result;
  sp += resultSlots;
  if (!thread.isPollArmed()) [[likely]]
    NEXT(kCallLength);
  SAVE();
  pollAfterCall(thread, *frame);
  goto resume;

backEdge: {
  const bool isNotable = frame->body->backEdges.countAndTest();
  if (!isNotable && !thread.isPollArmed()) [[likely]]
    NEXT(offset);
  pc += offset;
  SAVE();
  if (!completes(thread, [&thread] {
        thread.poll();
        thread.meetDemands();
        thread.meetCancellation(CancellationPoint::Poll);
      }))
    goto unwind;
  NMethod* code = isNotable ? thread.vm.hotCodeListener().onBackEdges(thread, *frame) : nullptr;
  if (code == nullptr) goto resume;
  const std::optional<Slot> finished = thread.vm.hotCodeListener().enterOsr(thread, *frame, *code);
  if (!finished) {
    frame = thread.stack.topFrame;
    goto resume;
  }
  if (thread.pendingException != Ref::Null) goto unwindCaller;
  RETURN(*finished)
}

// The frame has been saved, and may have been moved on.
resume:
  if (thread.pendingException != Ref::Null) goto unwind;
  RESTORE();
  NEXT(0);

unwind:
  if (enterHandler(thread, *frame)) goto resume;
unwindCaller:
  thread.stack.topFrame = frame->caller;
  if (frame->isEntry) return {};
  frame = frame->caller;
  goto unwind;
}

}  // namespace demi
