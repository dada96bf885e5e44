#include "runtime/interpreter/interpreter.h"

#include "core/classfile/stack_effect.h"
#include "runtime/interpreter/dispatch.h"
#include "runtime/interpreter/hot_code_listener.h"
#include "runtime/interpreter/quickening.h"
#include "runtime/loader/foreign_binding.h"
#include "runtime/loader/metadata_limit.h"
#include "runtime/loader/native_binder.h"
#include "runtime/loader/type_errors.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/executor.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

InterpreterFrame& pushFrameAt(JavaThread& thread, Method& method, Slot* locals, bool isEntry) {
  MethodBody& body = method.body();
  auto* frame = new (locals + body.localCount) InterpreterFrame{.method = &method,
                                                                .body = &body,
                                                                .caller = thread.stack.topFrame,
                                                                .locals = locals,
                                                                .isEntry = isEntry};
  frame->sp = frame->operands();
  thread.stack.topFrame = frame;
  return *frame;
}

[[gnu::always_inline]] inline Slot runNative(JavaThread& thread, Method& method, const Slot* arguments) {
  const MethodBody& body = method.body();
  if (ForeignFunction* foreign = body.foreignFunction.get()) return foreign->call(thread, arguments);
  return reinterpret_cast<NativeFunction>(const_cast<void*>(body.nativeFunction.get()))(thread, arguments);
}

bool isBound(const MethodBody& body) {
  return body.nativeFunction.get() != nullptr || body.foreignFunction.get() != nullptr;
}

void bindNative(JavaThread& thread, Method& method) {
  if (thread.vm.nativeBinder().bind(thread, method)) return;
  throwNew(thread, errors::kUnsatisfiedLink, "'{}'", method.sourceName());
}

// Binding, and waiting for the lock, are safepoints, so the references wait in handles.
[[gnu::noinline]] Slot bindLockAndRun(JavaThread& thread, Method& method, const Slot* arguments) {
  std::vector<Slot> slots(arguments, arguments + method.argumentSlots);
  std::vector<std::pair<size_t, Handle>> references;
  size_t slot = 0;
  for (const JavaType type : method.body().argumentTypes) {
    if (type == JavaType::Reference) references.emplace_back(slot, Handle(thread, slots[slot].as<BareRef>()));
    slot += slotsOf(type);
  }
  if (!isBound(method.body())) bindNative(thread, method);
  std::optional<MonitorScope> lock;
  if (method.access.isSynchronized()) {
    lock.emplace(thread, method.isStatic() ? mirrorOf(thread, *method.holder) : references.front().second);
  }
  for (const auto& [position, handle] : references) slots[position] = Slot::of(handle.ref());
  return runNative(thread, method, slots.data());
}

// For a first call that found no memory for the method's metadata. Looking for some may collect, so the
// references wait in handles.
[[gnu::noinline]] Slot makeRoomAndRun(JavaThread& thread, Method& method, Slot* arguments) noexcept {
  const bool isReady = completes(thread, [&] {
    std::vector<std::pair<size_t, Handle>> references;
    size_t slot = 0;
    if (!method.isStatic()) references.emplace_back(slot++, Handle(thread, arguments[0].as<BareRef>()));
    for (const std::string_view parameter : MethodDescriptor(method.descriptor())) {
      const JavaType type = typeOfDescriptor(parameter);
      if (type == JavaType::Reference)
        references.emplace_back(slot, Handle(thread, arguments[slot].as<BareRef>()));
      slot += slotsOf(type);
    }
    requireRoomToRun(thread, *method.holder);
    method.body();
    if (method.hasBytecode()) quickenedCode(method);
    for (const auto& [position, handle] : references) arguments[position] = Slot::of(handle.ref());
  });
  return isReady ? thread.vm.executor().call(thread, method, arguments) : Slot{};
}

bool isOutOfStack(const JavaThread& thread, const Slot* arguments) {
  return arguments > thread.stack.interpreterLimit ||
         reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < thread.stack.nativeLimit;
}

// For a frame whose pc is at a call.
uint8_t resultSlotsOfCall(const InterpreterFrame& frame) {
  return stackEffectOf(Instruction(frame.body->code.bytecode, frame.bci()), frame.method->holder->pool)
      .pushes;
}

}  // namespace

Slot* freeSlots(JavaThread& thread) {
  return thread.stack.topFrame == nullptr ? thread.stack.interpreterBase : endOfFrame(*thread.stack.topFrame);
}

bool prepareToInterpret(Method& method) noexcept {
  if (!method.hasBytecode()) return false;
  const MethodBody* body = method.decoded.get();
  if (body != nullptr && body->nativeFunction.get() != nullptr) return false;
  if (body != nullptr && body->quickened.get() != nullptr) return true;
  if (lacksRoomToRun(*method.holder)) return false;
  try {
    quickenedCode(method);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void setPendingStackOverflow(JavaThread& thread) noexcept {
  completes(thread, [&] { throwStackOverflow(thread); });
}

Slot interpret(JavaThread& thread, Method& method, Slot* arguments) noexcept {
  notePossibleSafepoint();
  if (isOutOfStack(thread, arguments)) {
    setPendingStackOverflow(thread);
    return {};
  }
  if (!prepareToInterpret(method)) return callWithoutBytecode(thread, method, arguments);
  InterpreterFrame& frame = pushFrameAt(thread, method, arguments, true);
  frame.pc = frame.body->quickened.get();
  return dispatch(thread, Start::AtEntry);
}

Slot callWithoutBytecode(JavaThread& thread, Method& method, Slot* arguments) noexcept {
  if (method.access.isAbstract()) {
    completes(thread,
              [&] { throwAbstractMethod(thread, method, thread.heap.classOf(arguments[0].as<BareRef>())); });
    return {};
  }
  const MethodBody* body = method.decoded.get();
  if (body == nullptr || (method.hasBytecode() && body->nativeFunction.get() == nullptr)) [[unlikely]]
    return makeRoomAndRun(thread, method, arguments);
  const InterpreterFrame& frame = pushFrameAt(thread, method, arguments, false);
  if (thread.countsCall() && frame.body->invocations.countAndTest())
    thread.vm.hotCodeListener().onInvocations(thread, method);
  const Slot result = callNative(thread, method, arguments);
  thread.stack.topFrame = frame.caller;
  return result;
}

Slot callNative(JavaThread& thread, Method& method, const Slot* arguments) noexcept {
  Slot result{};
  completes(thread, [&] {
    // A compiled wrapper does not poll, and its caller may call it thousands of times before it does.
    if (thread.isPollArmed() && thread.isTerminating()) throwTermination(thread);
    const bool isReady = isBound(method.body()) && !method.access.isSynchronized();
    result = isReady ? runNative(thread, method, arguments) : bindLockAndRun(thread, method, arguments);
  });
  // A stop takes the place of the InterruptedException with which it has ended a wait.
  if (thread.isPollArmed()) [[unlikely]]
    completes(thread, [&] { thread.meetDemands(); });
  return result;
}

InterpreterFrame& pushFrame(JavaThread& thread, Method& method, uint32_t bci, bool isEntry) {
  const NoSafepointScope noSafepoint;
  InterpreterFrame& frame = pushFrameAt(thread, method, freeSlots(thread), isEntry);
  if (!isEntry) frame.resultSlots = resultSlotsOfCall(*frame.caller);
  placeFrame(frame, bci);
  return frame;
}

void placeFrame(InterpreterFrame& frame, uint32_t bci) {
  const NoSafepointScope noSafepoint;
  frame.pc = quickenedCode(*frame.method) + bci;
  frame.sp = frame.operands();
  frame.isReplaced = false;
}

void finishCall(InterpreterFrame& frame, Slot result) {
  *frame.sp = result;
  frame.sp += resultSlotsOfCall(frame);
  advancePastCall(frame);
}

void advancePastCall(InterpreterFrame& frame) {
  // By the call's true length, and not by kCallLength as the dispatch loop does, since a frame must be at the
  // start of a bytecode whenever it can be seen.
  frame.pc += Instruction(frame.body->code.bytecode, frame.bci()).length();
}

Slot resumeInterpreter(JavaThread& thread) noexcept {
  notePossibleSafepoint();
  return dispatch(thread, Start::AtPc);
}

}  // namespace demi
