#include "runtime/snapshot/saved_continuations.h"

#include <algorithm>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "runtime/continuations/mounted_continuation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/instances.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {
namespace {

void addInterpreted(SavedFrames& frames, const FrozenRecord& record) {
  InterpretedRecord& frozen = record.interpreted();
  std::vector slots(frozen.slots(), frozen.slots() + frozen.slotCount);
  std::vector<uint32_t> references;
  frozen.forEachReference([&](const Slot& slot) {
    slots[&slot - frozen.slots()] = Slot::of(record.references[references.size()]);
    references.push_back(static_cast<uint32_t>(&slot - frozen.slots()));
  });
  frames.add(frozen.tag.method(), frozen.bci, std::move(slots), std::move(references));
}

// Only a frame that waits for a lock is frozen with registers.
void addCompiled(JavaThread& saver, SavedFrames& frames, const FrozenRecord& record) {
  const FrozenSite& site = record.tag->site();
  DEMI_ASSERT(site.registerWords == 0);
  std::vector words(record.copyOfFrame(), record.copyOfFrame() + site.frameWords);
  for (size_t i = 0; i < site.references.size(); ++i)
    words[site.references[i]] = Slot::of(record.references[i]);
  const void* returnAddress = site.returnAddress;
  const CompiledFrame frame(
      saver, {.sp = reinterpret_cast<std::byte*>(words.data()), .returnAddress = &returnAddress});
  frames.add(saver, frame, [&](Location place) {
    return place.kind == Location::Kind::Oop ||
           (place.kind == Location::Kind::Stack &&
            std::ranges::count(site.references, site.wordOf(place)) != 0);
  });
}

void saveContinuation(JavaThread& saver, const Handle& continuation, SnapshotWriter& out) {
  SavedFrames frames;
  std::vector<LockStack::Entry> locks;
  FrozenStack(saver, continuation).walkRecords([&](const FrozenRecord& record) {
    switch (record.tag->kind()) {
      case RecordTag::Kind::Interpreted: addInterpreted(frames, record); break;
      case RecordTag::Kind::Compiled: addCompiled(saver, frames, record); break;
      case RecordTag::Kind::Locks:
        if (record.tag->sleeper() != nullptr)
          throw SnapshotError("a virtual thread waits for a monitor, or in Object.wait");
        for (size_t i = 0; i < record.references.size(); ++i)
          locks.push_back(
              {.object = record.references[i], .isReentry = record.locks().reentries()[i].as<uint32_t>()});
        break;
    }
    return true;
  });
  clearSavedField(out, continuation, jdk::kContinuationChunk);
  out.put<SavedRef>(continuation.ref());
  frames.save(out);
  out.putArray(locks);
}

}  // namespace

void saveContinuations(JavaThread& saver, const Instances& instances, SnapshotWriter& out) {
  instances.forEach(jdk::kContinuation, [&](const Handle& continuation) {
    if (!FrozenStack(saver, continuation).isEmpty()) saveContinuation(saver, continuation, out);
  });
  out.put(Ref::Null);
}

RestoredContinuations::RestoredContinuations(JavaThread& main, SnapshotReader& in) : main_(main) {
  for (auto object = in.take<SavedRef>(); object != Ref::Null; object = in.take<SavedRef>()) {
    Thawed& thawed = all_.emplace_back(Handle(main, object), SavedFrames(main, in));
    for (const auto& [locked, isReentry] : in.takeArray<LockStack::Entry>())
      thawed.locks.emplace_back(Handle(main, locked), isReentry);
  }
}

void RestoredContinuations::freeze() {
  for (; !all_.empty(); all_.pop_front()) freeze(all_.front());
}

// The frames are put on the main thread's stack, where none of them runs.
void RestoredContinuations::freeze(Thawed& thawed) const {
  ExecutionStack& stack = main_.stack;
  const MountedContinuation mount(main_, thawed.continuation, false);
  struct Unwinding : Pinned {
    explicit Unwinding(ExecutionStack& used) : stack(used) {}
    ~Unwinding() {
      stack.topFrame = nullptr;
      stack.locks.next -= stack.heldLocks().size();
    }
    ExecutionStack& stack;
  } const unwinding(stack);
  if (!thawed.frames.tryToPush(main_))
    throw SnapshotError("the frames of a virtual thread do not fit in this VM's stacks");
  if (!thawed.locks.empty()) stack.growLockStack(thawed.locks.size());
  for (const auto& [locked, isReentry] : thawed.locks)
    *stack.locks.next++ = {.object = locked.ref(), .isReentry = isReentry};
  Freezer freezer(main_, mount, YieldCause::Yield);
  if (!thawed.frames.tryToMakeObjects(main_) || !completes(main_, [&] { freezer.prepare(); })) {
    takePendingException(main_);
    throw SnapshotError("its virtual threads do not fit in this VM's heap");
  }
  freezer.commit();
}

}  // namespace demi
