// The heap is an array of regions. Threads allocate in eden, from buffers that are zeroed as they are handed
// out. A young pause (evacuation.cpp) copies what is live in eden and the survivor regions, and a full
// collection (full_collection.cpp) marks and compacts everything. The Collector chooses between them and
// sizes the generations. This file is allocation, and the way into a pause.

#include "gc/heap.h"

#include <thread>

#include "core/base/clock.h"
#include "core/base/flags.h"
#include "core/base/log.h"
#include "core/model/published.h"
#include "core/model/thread.h"
#include "gc/collector.h"
#include "gc/generations.h"
#include "gc/heap_host.h"
#include "gc/object_walk.h"
#include "gc/reachable.h"
#include "gc/references.h"

namespace demi {

class Heap::Implementation : Pinned {
 public:
  enum class Birthplace : uint8_t { Young, Old };

  Implementation(const Flags& vmFlags, Log& vmLog, HeapHost& heapHost, size_t savedSpan)
      : flags(vmFlags),
        log(vmLog),
        host(heapHost),
        limits(flags),
        heap(limits.maxBytes, selectsConcurrentCollector(flags), savedSpan),
        collector(heap, host, flags, limits, log) {
    if (flags.UseEpsilonGC) heap.eden.reset(kNoRegion, heap.regions.freeBytes());
    if (flags.AlwaysPreTouch) populate(heap.regions.makeResident(limits.initialBytes));
  }

  Object* allocate(Thread& thread, size_t size, Birthplace generation) {
    notePossibleSafepoint();
    DEMI_ASSERT(size >= Object::kHeaderSize && size % kObjectAlignment == 0);
    if (flags.CollectEvery != 0) stress(thread);
    if (collector.wantsRemark()) tryPause(thread, [this] { collector.remarkIfWanted(); });

    const Request request{.thread = thread, .size = size, .generation = generation};
    std::span<std::byte> memory;
    uint64_t failedAt = 0;
    std::vector<RegionIndex> destinations;
    {
      const NoSafepointLock lock(mutex);
      memory = tryAllocate(request);
      failedAt = collector.pauses().count();
      if (heap.eden.allowance() < kRegionSize) destinations = collector.takeDestinations();
    }
    // A new page can cost more than the copying that fills it, so the coming pause is spared the faults.
    populate(destinations);
    if (memory.empty()) {
      const auto collect = [&] {
        // Another thread's pause may have made room meanwhile.
        if (collector.pauses().count() != failedAt) memory = tryAllocate(request);
        if (memory.empty()) memory = collectAndAllocate(request);
      };
      outlastCriticalRegions(thread, [&] {
        return tryPause(thread, collect) || !(memory = allocateWithoutCollecting(request)).empty();
      });
    }
    if (memory.empty()) return nullptr;
    thread.grantedBytes += memory.size();

    if (generation == Birthplace::Young || size >= kLargeObjectSize) {
      heap.regions.zero(memory.data(), memory.size());
    } else {
      std::memset(memory.data(), 0, memory.size());
    }
    return reinterpret_cast<Object*>(memory.data());
  }

  void retireBuffer(Thread& thread) {
    heap.eden.giveBack({thread.buffer.top, thread.buffer.end});
    thread.dropBuffer();
  }

  void pause(Thread& thread, FunctionRef<void()> work) {
    outlastCriticalRegions(thread, [&] { return tryPause(thread, work); });
  }

  // A thread in a critical region is running, so a pause waits for the region's end. But if the thread
  // allocates or calls Java in there, it may stop first. Then `work` is not done, and this returns false.
  bool tryPause(Thread& thread, FunctionRef<void()> work) {
    notePossibleSafepoint();
    if (flags.UseEpsilonGC) return true;
    bool mayMove = true;
    host.stopTheWorld(thread, [&] {
      host.visitThreads([&](const Thread& stopped) { mayMove &= stopped.criticalRegions == 0; });
      if (!mayMove) return;
      const NoSafepointLock lock(mutex);
      collector.inPause([&] {
        const uint64_t before = collector.pauses().count();
        work();
        if (collector.pauses().count() == before) return;
        advanceSoftClock(heap, log.uptimeNanos() / kNanosPerMilli, flags.SoftRefLRUPolicyMSPerMB);
        isCollectionOverdue.set(false);
      });
    });
    return mayMove;
  }

  const Flags& flags;
  Log& log;
  HeapHost& host;
  const HeapLimits limits;
  Generations heap;
  Collector collector;
  const HeapSizes initialSizes = collector.sizes();
  NoSafepointMutex mutex;  // guards the regions
  Published<bool> isCollectionOverdue;

 private:
  struct Request {
    Thread& thread;
    size_t size;
    Birthplace generation;
  };

  void populate(std::span<const RegionIndex> regions) const {
    for (const RegionIndex index : regions) HeapMemory::populate({heap.regions.start(index), kRegionSize});
  }

  // The object's memory, followed by the thread's new buffer if it got one. Empty if there is no room.
  std::span<std::byte> tryAllocate(const Request& request) {
    const size_t size = request.size;
    if (size >= kLargeObjectSize) return tryAllocateLarge(request);
    if (request.generation == Birthplace::Old) {
      const std::span memory = heap.old.allocate(size, size).memory;
      if (!memory.empty()) heap.cards.recordObject(heap.access.offsetOf(memory.data()), size);
      return memory;
    }
    // A buffer is not given up for an object that would take much of the next. Under stress there are none,
    // so that every allocation is counted.
    if (size > collector.bufferSize() / 4 || flags.CollectEvery != 0)
      return heap.eden.allocate(size, size).memory;
    retireBuffer(request.thread);
    const std::span memory = heap.eden.allocate(size, collector.bufferSize()).memory;
    if (!memory.empty())
      request.thread.buffer = {.top = memory.data() + size, .end = memory.data() + memory.size()};
    return memory;
  }

  // Large objects count as eden, which the first after a pause may overdraw.
  std::span<std::byte> tryAllocateLarge(const Request& request) {
    const size_t bytes = alignUp(request.size, kRegionSize);
    if (bytes > heap.eden.allowance() && !mayOverdraw_) return {};
    const RegionKind kind =
        request.generation == Birthplace::Old ? RegionKind::OldLarge : RegionKind::YoungLarge;
    const RegionIndex index = heap.regions.claim(kind, request.size);
    if (index == kNoRegion) return {};
    heap.eden.spend(bytes);
    return {heap.regions.start(index), request.size};
  }

  std::span<std::byte> tryAllocateOverdrawing(const Request& request) {
    mayOverdraw_ = true;
    const std::span memory = tryAllocate(request);
    mayOverdraw_ = false;
    return memory;
  }

  // Eden grows by a region, after which a collection is tried again.
  std::span<std::byte> allocateWithoutCollecting(const Request& request) {
    const NoSafepointLock lock(mutex);
    isCollectionOverdue.set(true);
    heap.eden.reset(heap.eden.current(), std::max(heap.eden.allowance(), kRegionSize));
    return tryAllocateOverdrawing(request);
  }

  // Repeats `attempt` until it succeeds, but for only a second, since the region may be waiting for this
  // thread.
  static void outlastCriticalRegions(const Thread& thread, FunctionRef<bool()> attempt) {
    constexpr int kMostMillis = 1000;
    for (int waited = 0; !attempt() && thread.criticalRegions == 0 && waited < kMostMillis; ++waited)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  std::span<std::byte> collectAndAllocate(const Request& request) {
    const auto retry = [&] { return tryAllocateOverdrawing(request); };
    std::span<std::byte> memory;
    if (!collector.collectAsNeeded(GcCause::AllocationFailure)) {
      if (memory = retry(); !memory.empty()) return memory;
      collector.collectFully(GcCause::AllocationFailure);
    }
    if (!collector.isThrashing()) memory = retry();
    if (!memory.empty()) return memory;
    collector.collectFully(GcCause::LastResort);
    if (!collector.takeThrashing()) memory = retry();
    if (memory.empty() && heap.eden.allowance() == 0) collector.openReserve();
    return memory;
  }

  void stress(Thread& thread) {
    // A concurrent cycle needs time to get to its end.
    const uint64_t pausesPerFull = collector.isConcurrent() ? 128 : 8;
    const auto period = static_cast<uint64_t>(flags.CollectEvery);
    const uint64_t allocations = __atomic_add_fetch(&allocations_, 1, __ATOMIC_RELAXED);
    if (allocations % period != 0) return;
    tryPause(thread, [&] {
      if (allocations / period % pausesPerFull == 0) {
        collector.collectFully(GcCause::Stress);
      } else {
        collector.collectAsNeeded(GcCause::Stress);
      }
    });
  }

  bool mayOverdraw_ = false;
  uint64_t allocations_ = 0;
};

Heap::Heap(const Flags& flags, Log& log, HeapHost& host, size_t savedSpan)
    : self_(std::make_unique<Implementation>(flags, log, host, savedSpan)) {}

Heap::~Heap() = default;

const HeapAccess& Heap::access() const { return self_->heap.access; }

void Heap::setReferenceLayout(const ReferenceLayout& layout) { self_->heap.referenceLayout = layout; }

ClassId Heap::allocateClassId() {
  const NoSafepointScope noSafepoint;
  return self_->heap.classes.allocate();
}

void Heap::bindClass(Class& type) {
  const NoSafepointScope noSafepoint;
  self_->heap.classes.bind(type);
}

void Heap::releaseClassId(ClassId id) {
  const NoSafepointScope noSafepoint;
  self_->heap.classes.release(id);
}

Object* Heap::allocate(Thread& thread, size_t size) {
  return self_->allocate(thread, size, Implementation::Birthplace::Young);
}

Object* Heap::allocateOld(Thread& thread, size_t size) {
  return self_->allocate(thread, size, Implementation::Birthplace::Old);
}

void Heap::retireBuffer(Thread& thread) {
  const NoSafepointLock lock(self_->mutex);
  self_->retireBuffer(thread);
}

void Heap::collect(Thread& thread) {
  notePossibleSafepoint();
  if (self_->flags.DisableExplicitGC) return;
  self_->pause(thread, [this] { self_->collector.collectFully(GcCause::Explicit); });
}

void Heap::collectFully(Thread& thread) {
  self_->pause(thread, [this] { self_->collector.collectFully(GcCause::Requested); });
}

void Heap::collectYoung(Thread& thread) {
  self_->pause(thread, [this] { self_->collector.collectAsNeeded(GcCause::Requested); });
}

bool Heap::isCollectionOverdue() const { return self_->isCollectionOverdue.get(); }

void Heap::catchUp(Thread& thread) {
  self_->pause(thread, [this] {
    if (isCollectionOverdue()) self_->collector.collectAsNeeded(GcCause::AllocationFailure);
  });
  // If a region has outlasted the wait, nobody waits for it again until eden has grown further.
  self_->isCollectionOverdue.set(false);
}

void Heap::collectIfMetadataGrew(Thread& thread) {
  notePossibleSafepoint();
  Collector& collector = self_->collector;
  if (!collector.wantsPauseForMetadata()) return;
  self_->pause(thread, [&] {
    if (collector.hasTooMuchMetadata()) collector.collectAsNeeded(GcCause::ClassGrowth);
  });
}

void Heap::unloadClasses(Thread& thread, bool isLastResort) {
  const GcCause cause = isLastResort ? GcCause::LastResort : GcCause::ClassGrowth;
  self_->pause(thread, [&] { self_->collector.collectFully(cause); });
}

bool Heap::hasPendingReferences() const {
  return __atomic_load_n(reinterpret_cast<const uint32_t*>(&self_->heap.pendingReferences),
                         __ATOMIC_RELAXED) != 0;
}

Ref Heap::takePendingReferences() {
  return Ref{
      __atomic_exchange_n(reinterpret_cast<uint32_t*>(&self_->heap.pendingReferences), 0, __ATOMIC_RELAXED)};
}

bool Heap::isYoung(Ref ref) const { return self_->heap.regions.holdsYoung(ref); }

uint64_t Heap::collectionCount() const { return self_->collector.pauses().count(); }

int64_t Heap::collectionNanos() const { return self_->collector.pauses().totalNanos(); }

int64_t Heap::lastFullCollectionNanos() const { return self_->collector.lastFullEnd(); }

size_t Heap::usedBytes() const { return self_->heap.regions.usedBytes(); }

size_t Heap::committedBytes() const { return self_->collector.committedBytes(); }

size_t Heap::maxBytes() const { return self_->limits.maxBytes; }

HeapSizes Heap::sizes() const {
  const NoSafepointLock lock(self_->mutex);
  return self_->collector.sizes();
}

const HeapSizes& Heap::initialSizes() const { return self_->initialSizes; }

bool Heap::isConcurrent() const { return self_->collector.isConcurrent(); }

size_t Heap::mostWorkers() const { return self_->collector.mostWorkers(); }

void Heap::forEachThread(OsThreadVisitor visit) const { self_->collector.forEachThread(visit); }

void Heap::forEachReachable(FunctionRef<void(Ref, const Class&)> visit) {
  forEachKept([](Ref /*ref*/, const Class& /*type*/) { return false; },
              [&](Ref /*keeper*/, Ref ref, const Class& type) { visit(ref, type); });
}

void Heap::forEachKept(FunctionRef<bool(Ref, const Class&)> isKeeper,
                       FunctionRef<void(Ref, Ref, const Class&)> visit) {
  visitReachable(self_->heap, self_->host, isKeeper, visit);
}

bool Heap::afterFullCollection(Thread& thread, FunctionRef<bool()> isWanted, FunctionRef<void()> action) {
  bool hasPaused = false;
  self_->pause(thread, [&] {
    hasPaused = true;
    if (!isWanted()) return;
    self_->collector.collectFully(GcCause::Requested);
    action();
  });
  return hasPaused;
}

void Heap::forEachObject(FunctionRef<void(Object*, const Class&)> visit) const {
  const RegionTable& regions = self_->heap.regions;
  for (RegionIndex index = 1; index < regions.limit(); ++index) {
    if (regions.kind(index) == RegionKind::Old || regions.kind(index) == RegionKind::OldLarge)
      forEachOldObject(access(), RegionTable::offsetOf(index), regions.endOfUsed(index), visit);
  }
}

size_t Heap::span() const { return RegionTable::offsetOf(self_->heap.regions.limit()); }

void Heap::keepIn(SnapshotWriter& out) const { keepHeap(self_->heap, out); }

void Heap::save(SnapshotWriter& out) const { saveHeap(self_->heap, out); }

bool Heap::restore(SnapshotReader& in, SavedPageMapper map) {
  if (!restoreHeap(self_->heap, in, map)) return false;
  self_->collector.noteRestoredHeap();
  if (self_->flags.UseEpsilonGC) self_->heap.eden.reset(kNoRegion, self_->heap.regions.freeBytes());
  return true;
}

void Heap::keepPauseHistory() {
  const NoSafepointLock lock(self_->mutex);
  self_->collector.pauses().keepHistory();
}

std::vector<PauseRecord> Heap::pauseHistory() const {
  const NoSafepointLock lock(self_->mutex);
  return self_->collector.pauses().history();
}

}  // namespace demi
