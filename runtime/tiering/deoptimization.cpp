#include "runtime/tiering/deoptimization.h"

#include <algorithm>

#include "core/base/flags.h"
#include "core/classfile/instruction.h"
#include "core/model/class.h"
#include "core/model/profile.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/interpreter/slow_paths.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/memory_shortage.h"
#include "runtime/tiering/tiering.h"

namespace demi {
namespace {

void fillInterpreterFrame(JavaThread& thread, InterpreterFrame& target, const CompiledFrame& source,
                          const ScopeValues& values) {
  DEMI_ASSERT(values.locals.size() <= target.body->localCount &&
              values.stack.size() <= target.body->code.maxStack);
  std::fill_n(target.locals, target.body->localCount, Slot{});
  const auto fill = [&](Slot& slot, Location location) {
    slot = source.valueAt(location);
    if (location.kind == Location::Kind::Object)
      ActivationScope::newestOf(thread).eliminatedObjects.awaitIn(target, slot,
                                                                  static_cast<size_t>(location.value));
  };
  for (Slot* local = target.locals; const Location location : values.locals) fill(*local++, location);
  for (const Location location : values.stack) fill(*target.sp++, location);
}

// Pushes the frames of a scope and its callers, outermost first, and returns the last.
InterpreterFrame& unpackScope(JavaThread& thread, const CompiledFrame& source, ScopeId id,
                              std::span<const ScopeValues> values) {
  const Scope scope = source.code().debugInfo().scope(id);
  const bool isOutermost = scope.caller == ScopeId::None;
  if (!isOutermost) unpackScope(thread, source, scope.caller, values.first(values.size() - 1));

  // Code for on-stack replacement took over an interpreter frame, which is still there, and is filled again.
  const bool isWaiting = isOutermost && source.code().id().isOsr();
  InterpreterFrame& target =
      isWaiting ? *thread.stack.topFrame : pushFrame(thread, *scope.method, scope.bci, isOutermost);
  DEMI_ASSERT(target.method == scope.method);
  if (isWaiting) placeFrame(target, scope.bci);
  fillInterpreterFrame(thread, target, source, values.back());
  return target;
}

// Moves `target` on from the instruction at its pc, which compiled code has carried out.
void completeInstruction(InterpreterFrame& target, const CompiledFrame& source) {
  const Instruction instruction(target.body->code.bytecode, target.bci());
  if (instruction.info().role != BytecodeRole::Invokes) {
    Slot* sp = target.sp;
    placeFrame(target, instruction.next());
    target.sp = sp;
    return;
  }
  const std::string_view descriptor =
      target.method->holder->pool.member(instruction.constantIndex()).descriptor;
  const JavaType type = typeOfDescriptor(MethodDescriptor(descriptor).result());
  if (type != JavaType::Void) *target.sp = source.registers().result(type);
  target.sp += slotsOf(type);
  advancePastCall(target);
}

void unpackFrame(JavaThread& thread, const CompiledFrame& frame) {
  ActivationScope& activation = ActivationScope::newestOf(thread);
  activation.eliminatedObjects.read(thread, frame);
  const DebugInfo info = frame.code().debugInfo();
  const Site site = frame.site();
  const Resume resume = info.scope(site.scope).resume;
  InterpreterFrame& youngest = unpackScope(thread, frame, site.scope, info.values(site));
  if (resume == Resume::After && thread.pendingException == Ref::Null) completeInstruction(youngest, frame);
  activation.mustLockNewestFrame = resume == Resume::Entry && youngest.method->access.isSynchronized();
  if (std::exchange(activation.hasFailedToLockMethod, false)) youngest.lockedObject() = Ref::Null;
}

}  // namespace

Continuation dropFrames(CompiledFrame& frame) {
  for (; frame; frame.moveToCaller()) frame.forgetRedirection();
  return {.pc = frame.pc(), .sp = frame.sp()};
}

Continuation Deoptimizer::deoptimize(JavaThread& thread, CompiledFrame& frame, std::string_view cause) const {
  // Until the values are in their new frames, the collector would find them nowhere.
  const NoSafepointScope noSafepoint;
  InterpreterFrame* const top = thread.stack.topFrame;
  try {
    if (events_.wantsDeoptimizations()) {
      const JitLock lock(mutex_);
      events_.deoptimized(lock, frame.code().id(), frame.innermostScope(), cause);
    }
    unpackFrame(thread, frame);
  } catch (const std::bad_alloc&) {
    thread.stack.topFrame = top;
    terminateForLackOfMemory(thread);
    return dropFrames(frame);
  }
  frame.forgetRedirection();
  if (!frame.code().id().isOsr()) return {.pc = stubs_.resumeInterpreter, .sp = frame.callerSp()};
  // Back to the interpreter that entered it, so that the native stack does not grow however often this
  // happens.
  ActivationScope::newestOf(thread).hasRefilledOsrFrame = true;
  return {.pc = *returnAddressBelow(frame.callerSp()), .sp = frame.callerSp()};
}

void Deoptimizer::stress(JavaThread& thread) {
  const int64_t period = flags_.DeoptimizeEvery;
  if (period == 0 || thread.stack.isYielding || runtimeCalls_.increment() % period != 0) return;
  forEachCompiledFrame(returns_, thread.stack, [](CompiledFrame& frame) { frame.redirect(); });
}

void Deoptimizer::recordTrap(const CompiledFrame& frame, Trap trap) const {
  NMethod& code = frame.code();
  const Scope scope = frame.innermostScope();
  MethodProfile::of(*scope.method).recordTrap(scope.bci, trap.reason);
  const JitLock lock(mutex_);
  if (code.isInUse() && recompilation_.onTrap(lock, code.method(), trap))
    installed_.retire(lock, code, NMethod::State::NotEntrant, "uncommon trap");
}

Continuation onUncommonTrap(Thread& current) noexcept {
  auto& thread = static_cast<JavaThread&>(current);
  CompiledFrame frame(thread, thread.stack.exit);
  const Trap trap = Trap::unpack(frame.site().trap);
  const Deoptimizer& deoptimizer = thread.vm.tiering().deoptimizer();
  ifMemoryAllows([&] { deoptimizer.recordTrap(frame, trap); });
  return deoptimizer.deoptimize(thread, frame, nameOf(trap.reason));
}

Continuation onRedirectedReturn(Thread& current) noexcept {
  auto& thread = static_cast<JavaThread&>(current);
  CompiledFrame frame(thread, thread.stack.exit);
  return thread.vm.tiering().deoptimizer().deoptimize(
      thread, frame, frame.code().state() == NMethod::State::Invalidated ? "invalidated" : "requested");
}

Slot onResumeInterpreter(Thread& current) noexcept {
  auto& thread = static_cast<JavaThread&>(current);
  InterpreterFrame* outermost = thread.stack.topFrame;
  while (!outermost->isEntry) outermost = outermost->caller;
  const Method& method = *outermost->method;

  ActivationScope& activation = ActivationScope::newestOf(thread);
  if (!activation.eliminatedObjects.materialize(thread, *outermost)) {
    thread.stack.topFrame = outermost->caller;
    return {};
  }
  if (std::exchange(activation.mustLockNewestFrame, false))
    completes(thread, [&] { lockMethod(thread, *outermost); });
  const JavaType resultType = method.resultType;
  return zeroExtended(resumeInterpreter(thread), resultType);
}

}  // namespace demi
