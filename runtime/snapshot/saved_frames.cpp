#include "runtime/snapshot/saved_frames.h"

#include <algorithm>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "core/model/class.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/threads/interpreter_frame.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {

void SavedFrames::add(Method& method, uint32_t bci, std::vector<Slot> slots,
                      std::vector<uint32_t> references) {
  activations_.emplace_front().frames.push_back(
      {.method = &method, .bci = bci, .slots = std::move(slots), .references = std::move(references)});
}

void SavedFrames::add(JavaThread& saver, const CompiledFrame& compiled,
                      FunctionRef<bool(Location)> isReference) {
  Activation& activation = activations_.emplace_front();
  activation.objects.read(saver, compiled);
  const DebugInfo info = compiled.code().debugInfo();
  const std::vector values = info.values(compiled.site());
  ScopeId id = compiled.site().scope;
  for (size_t i = values.size(); i-- > 0; id = info.scope(id).caller) {
    Frame& frame = activation.frames.emplace_front(info.scope(id).method, info.scope(id).bci);
    const auto addSlot = [&](Location location) {
      const auto slot = static_cast<uint32_t>(frame.slots.size());
      if (location.kind == Location::Kind::Object) {
        frame.missing.push_back({.slot = slot, .object = static_cast<uint32_t>(location.value)});
      } else if (isReference(location)) {
        frame.references.push_back(slot);
      }
      frame.slots.push_back(compiled.valueAt(location));
    };
    std::ranges::for_each(values[i].locals, addSlot);
    frame.slots.resize(frame.method->body().localCount);
    std::ranges::for_each(values[i].stack, addSlot);
  }
}

void SavedFrames::save(SnapshotWriter& out) const {
  out.put(activations_.size());
  for (const Activation& activation : activations_) {
    activation.objects.save(out);
    out.put(activation.frames.size());
    for (const Frame& frame : activation.frames) {
      out.putPointer(frame.method);
      out.put(frame.bci);
      out.putArray(frame.slots);
      out.putArray(frame.references);
      out.putArray(frame.missing);
    }
  }
}

SavedFrames::SavedFrames(JavaThread& owner, SnapshotReader& in) : activations_(in.take<size_t>()) {
  const auto takeAll = [&]<class T>(std::vector<T>& all) {
    const std::span saved = in.takeArray<T>();
    all.assign(saved.begin(), saved.end());
  };
  for (Activation& activation : activations_) {
    activation.objects.restore(in, owner);
    activation.frames.resize(in.take<size_t>());
    for (Frame& frame : activation.frames) {
      in.take(frame.method);
      in.take(frame.bci);
      takeAll(frame.slots);
      takeAll(frame.references);
      takeAll(frame.missing);
      for (const uint32_t slot : frame.references)
        frame.kept.emplace_back(owner, frame.slots[slot].reference());
      frame.kept.emplace_back(owner, frame.method->holder->mirror);
    }
  }
}

bool SavedFrames::tryToPush(JavaThread& thread) {
  for (Activation& activation : activations_) {
    for (Frame& saved : activation.frames) {
      if (freeSlots(thread) > thread.stack.interpreterLimit) return false;
      for (size_t i = 0; i < saved.references.size(); ++i)
        saved.slots[saved.references[i]] = Slot::of(saved.kept[i].ref());
      InterpreterFrame& frame = pushFrame(thread, *saved.method, saved.bci, thread.stack.topFrame == nullptr);
      const uint32_t localCount = frame.body->localCount;
      std::ranges::copy(std::span(saved.slots).first(localCount), frame.locals);
      frame.sp = std::ranges::copy(std::span(saved.slots).subspan(localCount), frame.sp).out;
      for (const auto [slot, object] : saved.missing) {
        Slot& place = slot < localCount ? frame.locals[slot] : frame.operands()[slot - localCount];
        activation.objects.awaitIn(frame, place, object);
      }
    }
    activation.frames.clear();
  }
  return true;
}

bool SavedFrames::tryToMakeObjects(JavaThread& thread) {
  return std::ranges::all_of(activations_, [&](Activation& each) { return each.objects.tryMake(thread); });
}

}  // namespace demi
