#include "runtime/tiering/eliminated_objects.h"

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "core/classfile/error_route.h"
#include "core/model/class.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/mount.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {
namespace {

// Runs the frames above `frame` until the oldest of them returns or throws. Its result is dropped.
void finishCalleesOf(JavaThread& thread, const InterpreterFrame& frame) {
  if (thread.stack.topFrame == &frame) return;
  InterpreterFrame* callee = thread.stack.topFrame;
  while (callee->caller != &frame) callee = callee->caller;
  callee->isEntry = true;
  const PinScope pin(thread.stack);
  resumeInterpreter(thread);
}

// Throws `error` in a frame that lacks some objects, and returns whether it is caught there. A lock on such
// an object was never taken, and its local is null, so the handler of its synchronized block could not run.
bool throwInIncompleteFrame(JavaThread& thread, InterpreterFrame& frame, const Handle& error) {
  const ErrorRoute route(frame.body->code, frame.method->holder->pool, frame.bci());
  for (const auto& [lock, exception] : route.unlockings()) {
    tryExitMonitor(thread, frame.locals[lock].as<BareRef>());
    if (exception) frame.locals[*exception] = Slot::of(error.ref());
  }
  if (const std::optional handler = route.handler(); handler && !thread.isTerminating()) {
    placeFrame(frame, *handler);
    *frame.sp++ = Slot::of(error.ref());
    thread.pendingException = Ref::Null;
    return true;
  }
  if (frame.method->access.isSynchronized()) tryExitMonitor(thread, frame.lockedObject());
  thread.pendingException = error.ref();
  return false;
}

}  // namespace

void EliminatedObjects::read(JavaThread& thread, const CompiledFrame& frame) {
  const NoSafepointScope noSafepoint;
  for (const EliminatedObject& object : frame.code().debugInfo().objects(frame.site())) {
    descriptions_.push_back(
        {.type = object.type, .mirror = mirrorOf(thread, *object.type), .length = object.length});
    for (const auto& [offset, type, location] : object.parts) {
      if (offset == ObjectPart::kLockDepth) {
        descriptions_.back().lockDepth = frame.valueAt(location).as<uint32_t>();
        continue;
      }
      Part part{.offset = offset, .type = type, .eliminated = -1};
      if (location.kind == Location::Kind::Object) {
        part.eliminated = location.value;
      } else if (type == JavaType::Reference) {
        part.reference = Handle(thread, frame.valueAt(location).as<BareRef>());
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

bool EliminatedObjects::tryMake(JavaThread& thread) noexcept {
  return completes(thread, [&] {
    const std::vector descriptions = std::exchange(descriptions_, {});
    std::vector<Handle> objects;
    objects.reserve(descriptions.size());
    for (const Description& description : descriptions) objects.push_back(make(thread, description, objects));
    size_t locks = 0;
    for (const Description& description : descriptions) locks += description.lockDepth;
    thread.stack.growLockStack(locks);
    for (const WaitingSlot& place : places_) *place.slot = Slot::of(objects[place.object].ref());
    for (size_t i = 0; i < objects.size(); ++i)
      lockUnsharedObject(thread, objects[i].ref(), descriptions[i].lockDepth);
  });
}

bool EliminatedObjects::materialize(JavaThread& thread, InterpreterFrame& outermost) noexcept {
  if (descriptions_.empty()) return true;
  const Handle exception(thread, std::exchange(thread.pendingException, Ref::Null));
  const bool isMade = tryMake(thread);
  const std::vector places = std::exchange(places_, {});
  const Handle error(thread, thread.pendingException);
  thread.pendingException = exception.ref();
  return isMade || unwindWithout(thread, places, outermost, error);
}

void EliminatedObjects::save(SnapshotWriter& out) const {
  out.put(descriptions_.size());
  for (const Description& description : descriptions_) {
    out.putPointer(description.type);
    out.put(description.length);
    out.put(description.lockDepth);
    out.put(description.parts.size());
    for (const Part& part : description.parts) {
      out.put(part.offset);
      out.put(part.type);
      out.put(part.primitive);
      out.put<SavedRef>(part.reference.ref());
      out.put(part.eliminated);
    }
  }
}

void EliminatedObjects::restore(SnapshotReader& in, JavaThread& thread) {
  descriptions_.resize(in.take<size_t>());
  for (Description& description : descriptions_) {
    in.take(description.type);
    description.mirror = Handle(thread, description.type->mirror);
    in.take(description.length);
    in.take(description.lockDepth);
    description.parts.resize(in.take<size_t>());
    for (Part& part : description.parts) {
      in.take(part.offset);
      in.take(part.type);
      in.take(part.primitive);
      part.reference = Handle(thread, in.take<SavedRef>());
      in.take(part.eliminated);
    }
  }
}

bool EliminatedObjects::unwindWithout(JavaThread& thread, std::span<const WaitingSlot> missing,
                                      const InterpreterFrame& outermost, const Handle& error) {
  while (!missing.empty()) {
    InterpreterFrame& frame = *missing.back().frame;
    while (!missing.empty() && missing.back().frame == &frame) missing = missing.first(missing.size() - 1);
    finishCalleesOf(thread, frame);
    if (throwInIncompleteFrame(thread, frame, error)) continue;
    if (&frame == &outermost) return false;
    thread.stack.topFrame = frame.caller;
  }
  return true;
}

}  // namespace demi
