#include "runtime/tiering/eliminated_objects.h"

#include <algorithm>

#include "core/classfile/instruction.h"
#include "core/classfile/liveness.h"
#include "core/model/class.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/threads/monitors.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {
namespace {

// Runs the frames above `frame` until the oldest of them returns or throws. Its result is dropped.
void finishCalleesOf(JavaThread& thread, const InterpreterFrame& frame) {
  if (thread.topFrame == &frame) return;
  InterpreterFrame* callee = thread.topFrame;
  while (callee->caller != &frame) callee = callee->caller;
  callee->isEntry = true;
  resumeInterpreter(thread);
}

bool mayHandlerRead(const InterpreterFrame& frame, std::span<const uint32_t> locals) {
  const ControlFlow flow(frame.body->code);
  const Liveness liveness(flow, JavaType::Reference);
  return std::ranges::any_of(flow.handlersOf(flow.blockAt(frame.bci())), [&](uint32_t handler) {
    return std::ranges::any_of(locals, [&](uint32_t local) {
      // The one past the class file's own holds a synchronized method's lock.
      return local == frame.body->code.maxLocals || liveness.atStartOf(handler).contains(local);
    });
  });
}

// The handler of a synchronized block perhaps stores the exception, and then loads the lock and releases it.
std::optional<uint16_t> localUnlockedBy(const Code& code, const ExceptionHandler& handler) {
  Instruction load(code.bytecode, handler.handler);
  if (load.info().role == BytecodeRole::StoresLocal) load = Instruction(code.bytecode, load.next());
  const bool unlocks = load.info().role == BytecodeRole::LoadsLocal &&
                       Instruction(code.bytecode, load.next()).bytecode() == Bytecode::Monitorexit;
  return unlocks ? std::optional(load.local()) : std::nullopt;
}

void releaseLocksOf(JavaThread& thread, const InterpreterFrame& frame) {
  const Code& code = frame.body->code;
  const auto release = [&](uint32_t local) { tryExitMonitor(thread, frame.locals[local].as<Ref>()); };
  for (const ExceptionHandler& handler : code.handlers) {
    if (!handler.covers(frame.bci())) continue;
    if (const std::optional local = localUnlockedBy(code, handler)) release(*local);
  }
  if (frame.method->access.isSynchronized()) release(frame.body->localCount - 1);
}

}  // namespace

void EliminatedObjects::read(JavaThread& thread, const CompiledFrame& frame) {
  for (const EliminatedObject& object : frame.code().debugInfo().objects(frame.site())) {
    descriptions_.push_back(
        {.type = object.type, .mirror = mirrorOf(thread, *object.type), .length = object.length});
    for (const auto& [offset, type, location] : object.parts) {
      if (offset == ObjectPart::kLockDepth) {
        descriptions_.back().lockDepth = frame.valueAt(location).as<int32_t>();
        continue;
      }
      Part part{.offset = offset, .type = type, .eliminated = -1};
      if (location.kind == Location::Kind::Object) {
        part.eliminated = location.value;
      } else if (type == JavaType::Reference) {
        part.reference = Handle(thread, frame.valueAt(location).as<Ref>());
      } else {
        part.primitive = frame.valueAt(location);
      }
      descriptions_.back().parts.push_back(part);
    }
  }
}

Handle EliminatedObjects::findCachedBox(JavaThread& thread, const Part& number, const Handle& cache) {
  const auto widened = [&](Slot slot) -> uint64_t {
    return number.type == JavaType::Long ? slot.as<int64_t>() : slot.as<int32_t>();
  };
  const Slot lowest = loadValue(thread.heap, cache.element(0).ref(), number.offset, number.type, false);
  const uint64_t index = widened(number.primitive) - widened(lowest);
  return std::cmp_less(index, cache.length()) ? cache.element(index) : Handle();
}

Handle EliminatedObjects::make(JavaThread& thread, const Description& description,
                               const std::vector<Handle>& earlier) {
  std::span parts = description.parts;
  if (!parts.empty() && parts.back().offset == ObjectPart::kBoxCache) {
    if (Handle cached = findCachedBox(thread, parts.front(), parts.back().reference)) return cached;
    parts = parts.first(1);
  }
  Class& type = *description.type;
  const Handle object =
      type.isArray() ? newArray(thread, type, description.length) : newInstance(thread, type);
  for (const Part& part : parts) {
    if (part.type == JavaType::Reference) {
      object.set(part.offset,
                 part.eliminated >= 0 ? earlier[static_cast<size_t>(part.eliminated)] : part.reference);
    } else {
      storeValue(thread.heap, object.ref(), part.offset, part.type, false, part.primitive);
    }
  }
  return object;
}

bool EliminatedObjects::materialize(JavaThread& thread, InterpreterFrame& outermost) noexcept {
  if (descriptions_.empty()) return true;
  const std::vector places = std::exchange(places_, {});
  const Handle exception(thread, std::exchange(thread.pendingException, Ref::Null));
  const bool isMade = completes(thread, [&] {
    const std::vector descriptions = std::exchange(descriptions_, {});
    std::vector<Handle> objects;
    objects.reserve(descriptions.size());
    for (const Description& description : descriptions) objects.push_back(make(thread, description, objects));
    for (const Place& place : places) *place.slot = Slot::of(objects[place.object].ref());
    for (size_t i = 0; i < objects.size(); ++i) {
      for (int32_t depth = 0; depth < descriptions[i].lockDepth; ++depth)
        tryEnterMonitor(thread, objects[i].ref());
    }
  });
  const Handle error(thread, thread.pendingException);
  // One that was on its way already may get by without the objects.
  if (exception) thread.pendingException = exception.ref();
  return isMade || unwindWithout(thread, places, outermost, error);
}

bool EliminatedObjects::unwindWithout(JavaThread& thread, std::span<const Place> missing,
                                      const InterpreterFrame& outermost, const Handle& error) {
  while (!missing.empty()) {
    const InterpreterFrame& frame = *missing.back().frame;
    // Throwing empties the operand stack, so only the locals matter.
    std::vector<uint32_t> locals;
    for (; !missing.empty() && missing.back().frame == &frame; missing = missing.first(missing.size() - 1)) {
      const auto index = static_cast<uint32_t>(missing.back().slot - frame.locals);
      if (index < frame.body->localCount) locals.push_back(index);
    }
    finishCalleesOf(thread, frame);
    const bool isGivenUp = mayHandlerRead(frame, locals);
    if (isGivenUp || thread.pendingException == Ref::Null) thread.pendingException = error.ref();
    if (!isGivenUp) continue;
    releaseLocksOf(thread, frame);
    if (&frame == &outermost) return false;
    thread.topFrame = frame.caller;
  }
  return true;
}

}  // namespace demi
