#include "runtime/interpreter/slow_paths.h"

#include <algorithm>

#include "core/base/if_memory_allows.h"
#include "core/base/log.h"
#include "core/classfile/instruction.h"
#include "core/classfile/stack_effect.h"
#include "runtime/interpreter/checked_locks.h"
#include "runtime/interpreter/dispatch.h"
#include "runtime/interpreter/hot_code_listener.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/interpreter/quickening.h"
#include "runtime/invoke/dynamic_resolution.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/loader/type_errors.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/executor.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

// InvokeVirtual's operand has the argument count below the index.
constexpr int32_t kMaxQuickVtableIndex = kMaxOperand >> 8;

Method* methodOfMemberName(const HeapAccess& heap, BareRef member) {
  return heap.object(member)->vmPointer<Method>();
}

void enterMonitorIn(JavaThread& thread, InterpreterFrame& frame, BareRef object) {
  if (frame.body->hasUnbalancedLocks) return enterCheckedMonitor(thread, frame, object);
  enterMonitorOrUnmount(thread, object);
}

// One instruction. Its operands stay on the stack, where the collector finds them, until it can no longer
// fail.
class SlowInstruction {
 public:
  SlowInstruction(JavaThread& thread, InterpreterFrame& frame)
      : thread_(thread),
        frame_(frame),
        method_(*frame.method),
        holder_(*frame.method->holder),
        instruction_(frame.body->code.bytecode, frame.bci()) {}

  PendingCall execute() {
    if (instruction_.info().role == BytecodeRole::Invokes) return prepareCall();
    const StackEffect effect = stackEffectOf(instruction_, holder_.pool);
    operands_ = frame_.sp - effect.pops;
    const Slot result = evaluate();
    if (effect.pushes != 0) *operands_ = result;
    frame_.sp = operands_ + effect.pushes;
    frame_.pc += instruction_.length();
    return {};
  }

 private:
  uint16_t index() const { return instruction_.constantIndex(); }
  BareRef reference(size_t operand) const { return operands_[operand].as<BareRef>(); }
  BareRef nonNull(size_t operand) const {
    if (reference(operand) == Ref::Null) throwNullPointer(thread_);
    return reference(operand);
  }
  void quicken(Operation operation, const void* pointer, int32_t operand = 0) const {
    quickenWithPointer(method_, frame_.pc, operation, operand, pointer);
  }

  Slot evaluate() {
    using enum Bytecode;
    switch (instruction_.bytecode()) {
      case Ldc:
      case LdcW:
      case Ldc2W: return loadConstant();
      case Getstatic:
      case Getfield: return accessField(false);
      case Putstatic:
      case Putfield: return accessField(true);
      case New: return Slot::of(instantiate().ref());
      case Newarray:
      case Anewarray:
      case Multianewarray: return Slot::of(makeArray().ref());
      case Checkcast:
      case Instanceof: return testType();
      case Monitorenter: enterMonitorIn(thread_, frame_, nonNull(0)); return {};
      case Monitorexit: unlock(nonNull(0)); return {};
      case Idiv:
      case Irem:
      case Ldiv:
      case Lrem: throwDivisionByZero(thread_);
      case Arraylength:
      case Athrow: throwNullPointer(thread_);
      default: break;
    }
    if (instruction_.info().role == BytecodeRole::Returns) throwNew(thread_, errors::kIllegalMonitorState);
    failArrayAccess();
  }

  void unlock(BareRef object) const {
    if (frame_.body->hasUnbalancedLocks) return exitCheckedMonitor(thread_, frame_, object);
    exitMonitor(thread_, object);
  }

  [[noreturn]] void failArrayAccess() const {
    const int32_t length = thread_.heap.array(nonNull(0))->length;
    const auto element = operands_[1].as<int32_t>();
    if (element < 0 || element >= length) throwArrayIndex(thread_, element, length);
    throwArrayStore(thread_, thread_.heap.classOf(reference(2)));
  }

  Slot loadConstant() const {
    const ConstantTag tag = holder_.pool.tag(index());
    if (tag == ConstantTag::Class) {
      const Class& type = resolveClass(thread_, holder_, index());
      quickenConstant(frame_.pc, Operation::PushMirror, index());
      return Slot::of(type.mirror);
    }
    const Ref* root = resolveObject(thread_, holder_, index());
    if (tag == ConstantTag::Dynamic &&
        typeOfDescriptor(holder_.pool.member(index()).descriptor) != JavaType::Reference) {
      return unbox(thread_, Handle(thread_, *root));
    }
    quickenConstant(frame_.pc, Operation::PushObject, index());
    return Slot::of(*root);
  }

  Slot accessField(bool isWrite) const {
    const Field& field = resolveField(thread_, method_, instruction_.bytecode(), index());
    const bool isStatic = field.access.isStatic();
    if (isStatic) initializeClass(thread_, *field.holder);
    // Other threads must go on waiting for an initializer that is still running.
    if (!isStatic || field.holder->isInitialized()) quickenField(method_, frame_.pc, field, isWrite);

    const BareRef object = isStatic ? BareRef(field.holder->mirror) : nonNull(0);
    if (!isWrite) return loadValue(thread_.heap, object, field.offset, field.type, field.access.isVolatile());
    storeValue(thread_.heap, object, field.offset, field.type, field.access.isVolatile(),
               operands_[isStatic ? 0 : 1]);
    return {};
  }

  Handle instantiate() const {
    Class& type = resolveForNew(thread_, holder_, index());
    if (type.isInitialized()) quicken(Operation::New, &type);
    return newInstance(thread_, type);
  }

  Handle makeArray() const {
    const auto length = operands_[0].as<int32_t>();
    if (instruction_.bytecode() == Bytecode::Newarray)
      return newPrimitiveArray(thread_, instruction_.newArrayType(), length);
    Class& named = resolveClass(thread_, holder_, index());
    if (instruction_.bytecode() == Bytecode::Anewarray) {
      Class& arrayType = arrayClassOf(thread_, named);
      quicken(Operation::NewReferenceArray, &arrayType);
      return newArray(thread_, arrayType, length);
    }
    std::vector<int32_t> lengths(instruction_.dimensions());
    std::transform(operands_, frame_.sp, lengths.begin(), [](Slot slot) { return slot.as<int32_t>(); });
    return newMultiArray(thread_, named, lengths);
  }

  Slot testType() const {
    if (reference(0) == Ref::Null) return {};
    const bool isCast = instruction_.bytecode() == Bytecode::Checkcast;
    const Class& type = resolveClass(thread_, holder_, index());
    quicken(isCast ? Operation::CheckCast : Operation::InstanceOf, &type);
    const Class& actual = thread_.heap.classOf(reference(0));
    if (!isCast) return Slot::of(actual.isSubtypeOf(type));
    if (!actual.isSubtypeOf(type)) throwClassCast(thread_, actual, type);
    return operands_[0];
  }

  PendingCall prepareCall() {
    if (instruction_.bytecode() == Bytecode::Invokedynamic) return prepareDynamicCall();
    Method& resolved = resolveMethod(thread_, holder_, instruction_.bytecode(), index());
    if (isSignaturePolymorphic(resolved)) return prepareDynamicCall();
    operands_ = frame_.sp - resolved.argumentSlots;
    return {.callee = &selectCallee(resolved), .resultSlots = slotsOf(resolved.resultType)};
  }

  Method& selectCallee(Method& resolved) const {
    const Bytecode bytecode = instruction_.bytecode();
    if (bytecode == Bytecode::Invokestatic) {
      initializeClass(thread_, *resolved.holder);
      if (resolved.holder->isInitialized()) quicken(Operation::InvokeStatic, &resolved);
      return resolved;
    }
    const uint16_t namedIndex = holder_.pool.memberClassIndex(index());
    Class& named = *holder_.resolvedClass(namedIndex);
    if (bytecode == Bytecode::Invokespecial) return selectSpecial(resolved, named);

    if (named.isInterface()) {
      quicken(Operation::InvokeInterface, &resolved, namedIndex);
    } else if (resolved.dispatchIndex == Method::kNotDispatched) {
      quicken(Operation::InvokeDirect, &resolved);
    } else if (resolved.holder->isInterface() || resolved.dispatchIndex > kMaxQuickVtableIndex) {
      quicken(Operation::InvokeInterface, &resolved, namedIndex);
    } else {
      quicken(Operation::InvokeVirtual, nullptr, (resolved.dispatchIndex << 8) | resolved.argumentSlots);
    }
    Class& receiver = thread_.heap.classOf(nonNull(0));
    if (!receiver.isSubtypeOf(named)) throwDoesNotImplement(thread_, receiver, named);
    return receiver.select(resolved);
  }

  Method& selectSpecial(Method& resolved, Class& named) const {
    Method& selected = holder_.selectSpecial(resolved, named);
    // The verifier lets any object pass for an interface, so there the receiver is checked every time.
    const bool needsCheck = holder_.isInterface() && !holder_.isTrusted && !resolved.isConstructor();
    const bool constructsObject = selected.holder->super == nullptr && selected.isConstructor();
    if (!needsCheck)
      quicken(constructsObject ? Operation::ConstructObject : Operation::InvokeDirect, &selected);
    const Class& receiver = thread_.heap.classOf(nonNull(0));
    if (needsCheck && !receiver.isSubtypeOf(holder_)) {
      throwNew(thread_, errors::kIllegalAccess,
               "Receiver class {} must be the current class or a subtype of interface {}",
               receiver.javaName(), holder_.javaName());
    }
    return selected;
  }

  PendingCall prepareDynamicCall() {
    const StackEffect effect = stackEffectOf(instruction_, holder_.pool);
    operands_ = frame_.sp - effect.pops;
    const DynamicLink& link = linkDynamicSite(thread_, method_, instruction_.bci());
    quicken(Operation::InvokeLinked, &link, static_cast<int32_t>((effect.pops << 8) | effect.pushes));
    if (Method* callee = selectLinked(thread_, link, effect.pops, frame_.sp))
      return {.callee = callee, .resultSlots = effect.pushes};
    const Class& receiver = thread_.heap.classOf(nonNull(0));
    throwDoesNotImplement(thread_, receiver,
                          *methodOfMemberName(thread_.heap, reference(effect.pops - 1))->holder);
  }

  JavaThread& thread_;
  InterpreterFrame& frame_;
  Method& method_;
  Class& holder_;
  Instruction instruction_;
  Slot* operands_ = nullptr;
};

// If resolving the catch type fails, that error takes the exception's place.
bool catches(JavaThread& thread, Class& holder, const ExceptionHandler& handler) {
  if (handler.catchType == 0) return true;
  if (holder.resolvedClass(handler.catchType) == nullptr) {
    const Handle exception(thread, std::exchange(thread.pendingException, Ref::Null));
    if (!completes(thread, [&] { resolveClass(thread, holder, handler.catchType); })) return false;
    thread.pendingException = exception.ref();
  }
  return thread.heap.classOf(thread.pendingException).isSubtypeOf(*holder.resolvedClass(handler.catchType));
}

void logCatch(const JavaThread& thread, const InterpreterFrame& frame, const ExceptionHandler& handler) {
  Log& log = thread.vm.log();
  if (!log.isEnabled(LogTag::Exceptions)) return;
  log.info(LogTag::Exceptions, "{} caught in {} at bci {}",
           thread.heap.classOf(thread.pendingException).javaName(), frame.method->qualifiedName(),
           handler.handler);
}

}  // namespace

PendingCall executeSlowly(JavaThread& thread, InterpreterFrame& frame) noexcept {
  PendingCall call;
  completes(thread, [&] {
    // A slow instruction may take long, and a method may have thousands in a row.
    thread.poll();
    call = SlowInstruction(thread, frame).execute();
  });
  return call;
}

PendingCall callOut(JavaThread& thread, InterpreterFrame& frame, PendingCall call) noexcept {
  Method& callee = *call.callee;
  const bool hasBytecode = prepareToInterpret(callee);
  if (hasBytecode && !callee.mayHaveCode()) return call;
  frame.sp -= callee.argumentSlots;
  const Slot result = hasBytecode ? thread.vm.executor().call(thread, callee, frame.sp)
                                  : callWithoutBytecode(thread, callee, frame.sp);
  if (thread.pendingException != Ref::Null) return {};
  *frame.sp = result;
  frame.sp += call.resultSlots;
  if (thread.isPollArmed()) {
    pollAfterCall(thread, frame);
  } else {
    frame.pc += kCallLength;
  }
  return {};
}

void pollAfterCall(JavaThread& thread, InterpreterFrame& frame) noexcept {
  advancePastCall(frame);
  completes(thread, [&] { thread.poll(); });
}

Method* selectLinked(JavaThread& thread, const DynamicLink& link, uint32_t argumentSlots, Slot*& sp) {
  const NoSafepointScope noSafepoint;
  using enum DynamicLink::Kind;
  const HeapAccess& heap = thread.heap;
  if (link.kind == Direct) {
    if (link.appendix != nullptr) *sp++ = Slot::of(*link.appendix);
    return link.target;
  }
  if (link.kind == LinkToStatic) return methodOfMemberName(heap, (--sp)->as<BareRef>());

  const BareRef receiver = (sp - argumentSlots)->as<BareRef>();
  if (receiver == Ref::Null) return nullptr;
  if (link.kind == InvokeBasic) {
    const LoadedJdk& known = thread.vm.jdk();
    const BareRef form =
        loadValue(heap, receiver, known[jdk::kMethodHandleForm], JavaType::Reference, false).as<BareRef>();
    return methodOfMemberName(
        heap,
        loadValue(heap, form, known[jdk::kLambdaFormVmentry], JavaType::Reference, false).as<BareRef>());
  }
  Method* method = methodOfMemberName(heap, sp[-1].as<BareRef>());
  Class& type = heap.classOf(receiver);
  if (link.kind != LinkToSpecial && !type.isSubtypeOf(*method->holder)) return nullptr;
  --sp;
  return link.kind == LinkToSpecial ? method : &type.select(*method);
}

void lockMethod(JavaThread& thread, InterpreterFrame& frame) {
  const Method& method = *frame.method;
  frame.lockedObject() = method.isStatic() ? method.holder->mirror : frame.locals[0].reference();
  try {
    enterMonitorIn(thread, frame, frame.lockedObject());
  } catch (...) {
    frame.lockedObject() = Ref::Null;
    throw;
  }
}

void finishEntry(JavaThread& thread, InterpreterFrame& frame, bool isNotable) noexcept {
  Method& method = *frame.method;
  completes(thread, [&] {
    if (method.access.isSynchronized()) lockMethod(thread, frame);
    thread.poll();
    thread.meetDemands();
    thread.meetCancellation(CancellationPoint::Poll);
    if (isNotable) thread.vm.hotCodeListener().onInvocations(thread, method);
  });
}

bool enterHandler(JavaThread& thread, InterpreterFrame& frame) noexcept {
  if (thread.stack.isYielding) return false;
  frame.sp = frame.operands();
  const bool isSynchronized = frame.method->access.isSynchronized();
  if (isSynchronized && frame.lockedObject() == Ref::Null) return false;
  const uint32_t bci = frame.bci();
  for (const ExceptionHandler& handler : frame.body->code.handlers) {
    if (thread.isTerminating()) break;
    if (!handler.covers(bci) || !catches(thread, *frame.method->holder, handler)) continue;
    if (thread.isAlerted() && !thread.vm.threadHost().mayCatch(thread, *frame.method, handler)) continue;
    // Handlers can form a loop that has no backward branch.
    if (!completes(thread, [&] { thread.poll(); })) break;
    ifMemoryAllows([&] { logCatch(thread, frame, handler); });
    frame.pc = frame.body->quickened.get() + handler.handler;
    *frame.sp++ = Slot::of(std::exchange(thread.pendingException, Ref::Null));
    return true;
  }
  if (frame.body->hasUnbalancedLocks) {
    unlockForCheckedUnwinding(thread, frame);
  } else if (isSynchronized) {
    tryExitMonitor(thread, frame.lockedObject());
  }
  return false;
}

}  // namespace demi
