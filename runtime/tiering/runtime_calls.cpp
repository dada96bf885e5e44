#include "runtime/tiering/runtime_calls.h"

#include <algorithm>

#include "core/base/flags.h"
#include "core/classfile/instruction.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/invoke/dynamic_resolution.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/loader/type_errors.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/failed_checks.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/monitors.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/deoptimization.h"
#include "runtime/tiering/memory_shortage.h"
#include "runtime/tiering/tiering.h"

namespace demi {
namespace {

CompiledFrame callingFrameOf(JavaThread& thread) { return {thread, thread.stack.exit}; }

// What an instruction resolved to, and the class that must be initialized before others may use that.
struct SiteResolution {
  const void* value;
  Class* initialized = nullptr;
};

SiteResolution resolveSite(JavaThread& thread, Method& method, const Instruction& instruction) {
  Class& from = *method.holder;
  const Bytecode bytecode = instruction.bytecode();
  const uint16_t index = instruction.constantIndex();
  switch (bytecode) {
    case Bytecode::Getfield:
    case Bytecode::Putfield: return {.value = &resolveField(thread, method, bytecode, index)};
    case Bytecode::Getstatic:
    case Bytecode::Putstatic: {
      const Field& field = resolveField(thread, method, bytecode, index);
      return {.value = &field, .initialized = field.holder};
    }
    case Bytecode::Invokestatic: {
      const Method& callee = resolveMethod(thread, from, bytecode, index);
      return {.value = &callee, .initialized = callee.holder};
    }
    case Bytecode::Invokespecial: {
      Method& callee = resolveMethod(thread, from, bytecode, index);
      return {.value =
                  &from.selectSpecial(callee, resolveClass(thread, from, from.pool.memberClassIndex(index)))};
    }
    case Bytecode::Invokevirtual:
    case Bytecode::Invokeinterface: return {.value = &resolveMethod(thread, from, bytecode, index)};
    case Bytecode::New: {
      Class& type = resolveForNew(thread, from, index);
      return {.value = &type, .initialized = &type};
    }
    case Bytecode::Anewarray: return {.value = &arrayClassOf(thread, resolveClass(thread, from, index))};
    default:
      if (from.pool.tag(index) == ConstantTag::Class) return {.value = &resolveClass(thread, from, index)};
      return {.value = resolveObject(thread, from, index)};
  }
}

Handle newFailedCast(JavaThread& thread, const Class& culprit) {
  const Scope scope = callingFrameOf(thread).innermostScope();
  const Instruction instruction(scope.method->body().code.bytecode, scope.bci);
  Class& from = *scope.method->holder;
  const uint16_t index = instruction.constantIndex();
  if (instruction.bytecode() == Bytecode::Checkcast)
    return newClassCast(thread, culprit, resolveClass(thread, from, index));
  return newDoesNotImplement(thread, culprit, resolveClass(thread, from, from.pool.memberClassIndex(index)));
}

Handle newFailedCheck(JavaThread& thread, DeoptReason reason, BareRef object, int32_t number) {
  switch (reason) {
    case DeoptReason::NullCheck: return newNullPointer(thread);
    case DeoptReason::RangeCheck: return newArrayIndex(thread, number, thread.heap.array(object)->length);
    case DeoptReason::ClassCheck: return newFailedCast(thread, thread.heap.classOf(object));
    case DeoptReason::ArrayStoreCheck: return newArrayStore(thread, thread.heap.classOf(object));
    case DeoptReason::DivideByZero: return newDivisionByZero(thread);
    case DeoptReason::NegativeArraySize: return newNegativeArraySize(thread, number);
    default: DEMI_UNREACHABLE("that reason has no exception");
  }
}

// Compiled code leaves this check to the runtime, until it has been seen to fail.
void noteIfNegative(JavaThread& thread, int32_t length) {
  if (length >= 0) return;
  thread.vm.tiering().deoptimizer().recordTrap(
      callingFrameOf(thread), {.reason = DeoptReason::NegativeArraySize, .action = DeoptAction::Interpret});
}

Slot runtimePoll(JavaThread& thread) {
  thread.poll();
  thread.meetDemands();
  thread.meetCancellation(CancellationPoint::Poll);
  if (reinterpret_cast<uintptr_t>(thread.stack.exit.sp) < thread.stack.nativeLimit)
    throwStackOverflow(thread);
  return {};
}

Slot runtimeNewInstance(JavaThread& thread, Class* type) {
  return Slot::of(newInstance(thread, *type).ref());
}

Slot runtimeNewArray(JavaThread& thread, Class* type, int32_t length) {
  // Clearing a large array takes a while, and a method may make thousands in a row.
  thread.poll();
  noteIfNegative(thread, length);
  return Slot::of(newArray(thread, *type, length).ref());
}

Slot runtimeNewMultiArray(JavaThread& thread, Class* type, int32_t dimensions, const Slot* slots) {
  std::vector<int32_t> lengths(static_cast<size_t>(dimensions));
  std::transform(slots, slots + dimensions, lengths.begin(), [](Slot slot) { return slot.as<int32_t>(); });
  thread.poll();
  noteIfNegative(thread, std::ranges::min(lengths));
  return Slot::of(newMultiArray(thread, *type, lengths).ref());
}

Slot runtimeMonitorEnter(JavaThread& thread, BareRef object) {
  try {
    enterMonitorOrUnmount(thread, object);
  } catch (...) {
    if (thread.stack.isYielding) throw;
    // Tells a synchronized method's lock from a monitorenter instruction's: the method would resume by
    // running its first instruction, and the instruction after itself.
    ActivationScope::newestOf(thread).hasFailedToLockMethod =
        callingFrameOf(thread).innermostScope().resume == Resume::Reexecute;
    throw;
  }
  return {};
}

Slot runtimeMonitorExit(JavaThread& thread, BareRef object) {
  exitMonitor(thread, object);
  return {};
}

Slot runtimeCountEvent(JavaThread& thread, EventCounter* counter) {
  CompilePolicy& policy = thread.vm.tiering().policy();
  const CompiledFrame frame = callingFrameOf(thread);
  const CompileId id = frame.code().id();
  ifMemoryAllows([&] {
    if (counter == &id.method->body().invocations) {
      policy.onInvocations(thread, *id.method, id.level);
    } else if (policy.onBackEdges(thread, *id.method, frame.innermostScope().bci, id.level) != nullptr) {
      callingFrameOf(thread).redirect();
    }
  });
  return {};
}

Slot runtimeResolve(JavaThread& thread, SiteCell* cell) {
  Method& method = *cell->method;
  const auto [value, initialized] =
      resolveSite(thread, method, Instruction(method.body().code.bytecode, cell->bci));
  if (initialized != nullptr) initializeClass(thread, *initialized);
  if (initialized == nullptr || initialized->isInitialized())
    __atomic_store_n(&cell->value, value, __ATOMIC_RELEASE);
  return Slot::of(value);
}

// Whatever goes wrong in making the exception is thrown in its place.
Slot runtimeNewException(JavaThread& thread, DeoptReason reason, BareRef object, int32_t number) {
  try {
    return Slot::of(newFailedCheck(thread, reason, object, number).ref());
  } catch (const PendingException&) {
    return Slot::of(takePendingException(thread).ref());
  }
}

Slot runtimeRethrow(JavaThread& thread, BareRef exception) { throwObject(thread, Handle(thread, exception)); }

Slot runtimeCallNative(JavaThread& thread, Method* method, Slot* arguments) {
  return zeroExtended(callNative(thread, *method, arguments), method->resultType);
}

void leaveExceptionToInterpreter(JavaThread& thread) noexcept {
  if (thread.stack.isYielding) return;
  try {
    callingFrameOf(thread).redirect();
  } catch (const std::bad_alloc&) {
    terminateForLackOfMemory(thread);
  }
}

template <class T>
T fromArgumentWord(uint64_t word) {
  if constexpr (std::is_pointer_v<T>) {
    return std::bit_cast<T>(word);
  } else if constexpr (std::is_same_v<T, BareRef>) {
    return Slot{word}.as<BareRef>();
  } else {
    return static_cast<T>(word);
  }
}

template <class T>
using ArgumentWord = uint64_t;

// What the stub calls. No C++ exception gets past it, and a Java one is for the interpreter to throw.
template <RuntimeEntry kEntry, auto kFunction, class... Parameters>
Slot enterRuntime(Thread& current, ArgumentWord<Parameters>... words) noexcept {
  static_assert(sizeof...(Parameters) == kRuntimeEntries[std::to_underlying(kEntry)].argumentCount);
  auto& thread = static_cast<JavaThread&>(current);
  Slot result{};
  if (!completes(thread, [&] { result = kFunction(thread, fromArgumentWord<Parameters>(words)...); })) {
    leaveExceptionToInterpreter(thread);
  } else if (kEntry != RuntimeEntry::MonitorExit && thread.vm.flags().DeoptimizeEvery != 0) {
    thread.vm.tiering().deoptimizer().stress(thread);
  }
  return result;
}

template <RuntimeEntry kEntry, auto kFunction, class... Parameters>
const void* entranceFor(Slot (* /*signature*/)(JavaThread&, Parameters...)) {
  return reinterpret_cast<const void*>(&enterRuntime<kEntry, kFunction, Parameters...>);
}

}  // namespace

std::array<const void*, kRuntimeEntries.size()> runtimeEntryFunctions() {
#define DEMI_RUNTIME_ENTRANCE(name, ...) entranceFor<RuntimeEntry::name, runtime##name>(runtime##name),
  return {DEMI_RUNTIME_ENTRIES(DEMI_RUNTIME_ENTRANCE)};
#undef DEMI_RUNTIME_ENTRANCE
}

}  // namespace demi
