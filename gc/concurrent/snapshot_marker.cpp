#include "gc/concurrent/snapshot_marker.h"

#include "codecache/code_cache.h"
#include "core/model/loader.h"
#include "gc/object_walk.h"
#include "gc/roots.h"

namespace demi {
namespace {

// A pause waits for the current stretch, which this keeps to some tens of microseconds.
constexpr size_t kObjectsPerStretch = 1024;

}  // namespace

SnapshotMarker::SnapshotMarker(Generations& heap, HeapHost& host, bool unloadsClasses)
    : heap_(heap),
      host_(host),
      isCovered_(heap.regions.limit()),
      liveBytes_(heap.regions.limit()),
      snapshotBytes_(heap.regions.usedBytes()),
      marks_(RegionTable::offsetOf(heap.regions.limit())),
      leadingElsewhere_(RegionTable::offsetOf(heap.regions.limit())),
      codeEpoch_(host.watchCode()),
      mostQueued_(mostQueuedFor(heap)),
      references_(heap, SoftReferences::Keep),
      loggedCards_(RegionTable::offsetOf(heap.regions.limit())),
      isLogged_(RegionTable::offsetOf(heap.regions.limit())) {
  DEMI_ASSERT(heap.regions.young().empty());
  for (RegionIndex index = 1; index < isCovered_.size(); ++index) {
    isCovered_[index] = heap.regions.kind(index) != RegionKind::Free ? 1 : 0;
  }
  // Nothing may be added to the snapshot's regions, and the barrier needs all of their cards clean.
  heap.old.reset(kNoRegion, Space::kUnlimited);
  heap.cards.takeDirtyRuns(RegionTable::offsetOf(heap.regions.limit()), [](size_t, size_t) {});

  host.visitGroups([&](ClassGroup& group) {
    group.isMarked = group.isPermanent || !unloadsClasses;
    std::vector<Ref>& roots = group.isMarked ? stack_ : unmarkedGroups_[&group];
    forEachGroupRoot(group, [&](Ref root) {
      if (root != Ref::Null) roots.push_back(root);
    });
  });
  keepRoots();
  *heap.access.snapshot = {.isMarking = 1, .log = this};
}

// Only a pause destroys it while the barrier is on.
SnapshotMarker::~SnapshotMarker() {
  if (heap_.access.snapshot->log == this) *heap_.access.snapshot = {};
}

void SnapshotMarker::keepRoots() {
  const auto keepRoot = [this](const Ref& root) {
    keep(root);
    return heap_.regions.holdsYoung(root);
  };
  scanStrongRoots(heap_, host_, RootScanner(keepRoot, false));
  host_.visitActiveGroups([this](ClassGroup& group) { keep(group); });
  if (CodeCache* code = host_.codeCache()) code->visitActiveOops([this](const Ref& oop) { keep(oop); });
}

void SnapshotMarker::keep(ClassGroup& group) {
  if (std::exchange(group.isMarked, true)) return;
  group.isKeptOnlyByCode.set(isTracingFromCode_);
  if (const auto entry = unmarkedGroups_.extract(&group)) {
    for (const Ref root : entry.mapped()) keep(root);
  }
}

void SnapshotMarker::logCard(size_t offset) {
  const RegionIndex index = RegionTable::indexAt(offset);
  // Young pauses clean a card again, but it has lost its part of the snapshot only once.
  if (!covers(index) || loggedCards_.has(offset)) return;
  const size_t end = std::min(offset + CardTable::kCardSize, heap_.regions.endOfUsed(index));
  // Referents are left out: they become strong only by being read.
  forEachOldObjectOver(heap_, offset, end, [&](Object* object, const Class& type) {
    forEachFieldRun(object, type, [&](std::span<Ref> fields) {
      for (const Ref& field : fieldsWithin(heap_.access, fields, offset, end))
        logReference(loadField(&field));
    });
  });
  loggedCards_.add(offset);
}

void SnapshotMarker::logReference(Ref ref) {
  if (isLive(ref) || !isLogged_.claim(ref)) return;
  const Lock lock(logMutex_);
  try {
    logged_.push_back(ref);
  } catch (const std::bad_alloc&) {
    hasLostLog_ = true;
  }
}

void SnapshotMarker::markSpecial(Object* object, const Class& type) {
  if (type.kind == ClassKind::Mirror) {
    keep(*object->vmPointer<Class>()->group);
  } else if (type.kind == ClassKind::ClassLoader) {
    const Loader* loader = __atomic_load_n(object->at<Loader*>(Object::kVmPointerOffset), __ATOMIC_ACQUIRE);
    if (loader != nullptr) keep(*loader->group);
  } else if (type.kind == ClassKind::Reference) {
    leadingElsewhere_.add(heap_.access.offsetOf(object) + heap_.referenceLayout.referent);
    if (const Ref* referent = references_.discover(object, type)) keep(loadField(referent));
  }
}

[[gnu::always_inline]] inline void SnapshotMarker::scan(std::span<Ref> fields) {
  for (const Ref& field : fields) {
    const Ref ref = loadField(&field);
    if (ref == Ref::Null) continue;
    const size_t offset = heap_.access.offsetOf(&field);
    if (RegionTable::indexOf(ref) != RegionTable::indexAt(offset)) {
      leadingElsewhere_.add(offset);
      keep(ref);
    } else if (!marks_.has(ref)) {
      stack_.push_back(ref);
    }
  }
}

[[gnu::always_inline]] inline void SnapshotMarker::mark(Ref ref) {
  if (marks_.has(ref)) return;
  Object* object = heap_.access.decode(ref);
  const Class& type = heap_.access.classOf(object);
  const size_t size = sizeOf(object, type);
  marks_.set(ref, size < kLargeObjectSize ? size : kObjectAlignment);
  liveBytes_[RegionTable::indexOf(ref)] += size;
  markedBytes_ += size;

  if (!type.group->isMarked) [[unlikely]]
    keep(*type.group);
  if (type.kind != ClassKind::Instance && !type.isArray()) [[unlikely]]
    markSpecial(object, type);
  forEachFieldRun(object, type, [this](std::span<Ref> fields) __attribute__((always_inline)) {
    if (fields.size() > PostponedRuns::kFieldsPerSlice || stack_.size() > mostQueued_) [[unlikely]] {
      postponed_.add(fields);
      return;
    }
    scan(fields);
  });
}

bool SnapshotMarker::findMoreWork() {
  if (postponed_.isEmpty()) {
    const Lock lock(logMutex_);
    stack_.swap(logged_);
    return !stack_.empty();
  }
  scan(postponed_.takeSlice());
  return true;
}

bool SnapshotMarker::markSome() {
  if (stack_.empty() && !findMoreWork()) return false;
  drainMarkStack(heap_.access, stack_, kObjectsPerStretch, [this](Ref ref) { mark(ref); });
  return true;
}

double SnapshotMarker::progress(size_t expectedBytes) const {
  const auto shareOf = [this](size_t bytes) {
    return markedBytes_ >= bytes ? 1 : static_cast<double>(markedBytes_) / static_cast<double>(bytes);
  };
  return (shareOf(std::min(expectedBytes, snapshotBytes_)) + shareOf(snapshotBytes_)) / 2;
}

void SnapshotMarker::finishTracing() {
  while (markSome()) {
  }
}

ReferenceCounts SnapshotMarker::finish() {
  *heap_.access.snapshot = {};
  // The compiler and the class loaders reach objects through metadata, which no barrier sees, but they keep
  // what they find in roots.
  keepRoots();
  host_.visitGroups([this](ClassGroup& group) {
    if (!unmarkedGroups_.contains(&group)) forEachGroupRoot(group, [this](Ref root) { keep(root); });
  });
  finishTracing();
  keepWhatRunningCodeHeld();
  const ReferenceCounts references = references_.process(*this);
  unloadDead();
  return references;
}

// Code that has run since the snapshot may have stored a constant that only it held, so those survive this
// cycle. But the code goes, or a method that stays hot would keep a dead class loaded for ever.
void SnapshotMarker::keepWhatRunningCodeHeld() {
  CodeCache* cache = host_.codeCache();
  if (cache == nullptr) return;
  for (NMethod* code : cache->nmethods()) {
    if (code->lastUse() < codeEpoch_) continue;
    if (std::ranges::all_of(code->oops(), [this](Ref oop) { return isLive(oop); })) continue;
    code->visitOops([this](const Ref& oop) { keep(oop); });
    cache->unload(*code);
  }
  isTracingFromCode_ = true;
  finishTracing();
  isTracingFromCode_ = false;
}

void SnapshotMarker::unloadDead() {
  const auto clearIfDead = [this](Ref& root) {
    if (!isLive(root)) root = Ref::Null;
    return heap_.regions.holdsYoung(root);
  };
  host_.visitWeakRoots(RootScanner(clearIfDead, false));
  if (CodeCache* code = host_.codeCache()) code->unloadDead([this](Ref oop) { return isLive(oop); });

  std::vector<ClassGroup*> dead;
  host_.visitGroups([&](ClassGroup& group) {
    if (unmarkedGroups_.contains(&group)) dead.push_back(&group);
  });
  if (!dead.empty()) host_.unload(dead);
}

void SnapshotMarker::forget(RegionIndex index) {
  std::fill_n(isCovered_.begin() + index, std::max<size_t>(regionsFor(heap_.regions.used(index)), 1), 0);
}

void SnapshotMarker::scrub(size_t begin, size_t end, bool poisons) const {
  const RegionIndex index = RegionTable::indexAt(begin);
  if (!covers(index) || heap_.regions.kind(index) != RegionKind::Old) return;
  if (liveBytes_[index] == heap_.regions.used(index)) return;
  for (size_t offset = heap_.cards.objectCovering(begin); (offset = marks_.find(false, offset, end)) < end;) {
    const size_t live = marks_.find(true, offset, heap_.regions.endOfUsed(index));
    if (poisons) poison(heap_.access.base + offset, live - offset);
    writeGap(heap_, offset, live - offset);
    offset = live;
  }
}

}  // namespace demi
