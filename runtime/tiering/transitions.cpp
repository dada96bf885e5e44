#include "runtime/tiering/transitions.h"

#include <algorithm>

#include "core/base/log.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/loader/foreign_binding.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/deoptimization.h"
#include "runtime/tiering/memory_shortage.h"
#include "runtime/tiering/tiering.h"

namespace demi {
namespace {

uintptr_t nativeStackPointer() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

Slot onCallToInterpreter(Thread& current, Method& method, const SavedRegisters& registers) noexcept {
  auto& thread = static_cast<JavaThread&>(current);
  Tiering& tiering = thread.vm.tiering();
  const JavaType resultType = method.resultType;
  if (method.decoded.get() == nullptr && !completes(thread, [&] { method.body(); })) return {};
  Slot* arguments = freeSlots(thread);
  readArguments(registers, thread.stack.exit.sp, method.body().argumentTypes, arguments);
  if (method.awaitsSavedCode.get()) tiering.installSavedCode(method);
  const Slot result = tiering.installedCode().noteCall(method) ? tiering.call(thread, method, arguments)
                                                               : interpret(thread, method, arguments);
  tiering.deoptimizer().stress(thread);
  return zeroExtended(result, resultType);
}

Continuation findExceptionHandler(Thread& current) noexcept {
  auto& thread = static_cast<JavaThread&>(current);
  if (thread.stack.isYielding) {
    std::byte* bottom = ActivationScope::newestOf(thread).bottom;
    return {.pc = *returnAddressBelow(bottom), .sp = bottom};
  }
  CompiledFrame frame(thread, thread.stack.exit);
  if (thread.isTerminating()) return dropFrames(frame);
  for (; frame; frame.moveToCaller()) {
    if (!frame.isRedirected()) {
      const uint32_t landingPad = frame.site().landingPad;
      if (landingPad != 0) return {.pc = frame.code().entry() + landingPad, .sp = frame.sp()};
    } else if (frame.innermostScope().resume != Resume::Entry) {
      return thread.vm.tiering().deoptimizer().deoptimize(thread, frame, "exception");
    } else {
      frame.forgetRedirection();
    }
  }
  return {.pc = frame.pc(), .sp = frame.sp()};
}

}  // namespace

Upcalls makeUpcalls() {
  return {.interpret = onCallToInterpreter,
          .findHandler = findExceptionHandler,
          .uncommonTrap = onUncommonTrap,
          .deoptimizeOnReturn = onRedirectedReturn,
          .resumeInterpreter = onResumeInterpreter,
          .foreign = makeForeignSupport()};
}

Slot Tiering::call(JavaThread& thread, Method& method, const Slot* arguments) noexcept {
  if (method.awaitsSavedCode.get()) [[unlikely]]
    installSavedCode(method);
  // A native method's compiled wrapper only serves compiled callers.
  if (method.compiled.get() == nullptr || !method.hasBytecode()) {
    Slot* slots = freeSlots(thread);
    if (method.argumentSlots > 0) std::memmove(slots, arguments, method.argumentSlots * sizeof(Slot));
    return interpret(thread, method, slots);
  }
  // Code that makes no call checks nothing on entry, yet it may trap and recurse by way of the interpreter.
  // And any code may be deoptimized, for which the interpreter's stack must have room.
  if (nativeStackPointer() < thread.stack.nativeLimit || freeSlots(thread) > thread.stack.interpreterLimit)
      [[unlikely]] {
    completes(thread, [&] { throwStackOverflow(thread); });
    return {};
  }
  const Slot result = [&] {
    const ActivationScope activation(thread);
    return stubs_.call(thread, method, method.entry.get(), method.body().argumentTypes, arguments);
  }();
  // A fault in a mapped file is reported at the thread's next poll. The caller's may lie outside its try
  // block, so the error is thrown now.
  if (thread.isPollArmed() && thread.pendingException == Ref::Null) [[unlikely]]
    completes(thread, [&] { thread.meetDemands(); });
  return result;
}

NMethod* Tiering::onBackEdges(JavaThread& thread, InterpreterFrame& frame) noexcept {
  NMethod* code = nullptr;
  ifMemoryAllows([&] { code = policy_.onBackEdges(thread, *frame.method, frame.bci(), CompLevel::None); });
  // Code that takes over a loop does not check the stack on entry, and its polls would report a lack of it as
  // an overflow. So the frame stays in the interpreter unless there is room.
  constexpr size_t kEntryOverhead = 4 * kKB;
  return code != nullptr &&
                 nativeStackPointer() > thread.stack.nativeLimit + code->frameSize() + kEntryOverhead
             ? code
             : nullptr;
}

std::optional<Slot> Tiering::enterOsr(JavaThread& thread, InterpreterFrame& frame, NMethod& code) noexcept {
  std::vector<Slot> slots;
  try {
    if (vm_.log().isEnabled(LogTag::Osr)) {
      vm_.log().info(LogTag::Osr, "Entering {} of compilation {} at level {}", code.id().describe(),
                     code.id().number, std::to_underlying(code.level()));
    }
    // The code wants the operands right after the locals.
    if (frame.sp != frame.operands()) {
      slots.assign(frame.locals, frame.locals + frame.body->localCount);
      slots.insert(slots.end(), frame.operands(), frame.sp);
    }
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }
  constexpr std::array kTypes{JavaType::Long};
  const std::array arguments{Slot::of(slots.empty() ? frame.locals : slots.data()), Slot{}};

  return runOsrCode(thread, frame, [&] {
    return stubs_.call(thread, *frame.method, code.entry(), kTypes, arguments.data());
  });
}

std::optional<Slot> runOsrCode(JavaThread& thread, InterpreterFrame& frame,
                               FunctionRef<Slot()> enter) noexcept {
  frame.isReplaced = true;
  ActivationScope activation(thread);
  const Slot result = enter();
  if (!activation.hasRefilledOsrFrame) return result;
  // No compiled frame is left, and a collection must not look for one.
  activation.end();
  if (!activation.eliminatedObjects.materialize(thread, frame)) return Slot{};
  return std::nullopt;
}

}  // namespace demi
