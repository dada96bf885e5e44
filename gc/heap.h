#pragma once

#include <memory>
#include <vector>

#include "core/base/function_ref.h"
#include "core/base/pinned.h"
#include "core/model/heap_access.h"
#include "gc/saved_heap.h"

namespace demi {

struct Flags;
struct HeapSizes;
struct PauseRecord;
class HeapHost;
class Log;
class OsThread;
class Thread;

// The offsets of java.lang.ref.Reference's fields.
struct ReferenceLayout {
  uint32_t referent = 0;
  uint32_t next = 0;
  uint32_t discovered = 0;
  // SoftReference.get copies the static field `clock`, which collections advance, to the field `timestamp`.
  const Class* softReference = nullptr;
  uint32_t softClock = 0;
  uint32_t softTimestamp = 0;
};

// One VM's objects, their allocation and their collection. Any thread may call it; one that passes itself
// must be running. The functions that allocate objects or collect are possible safepoints.
class Heap : Pinned {
 public:
  // Throws std::invalid_argument for sizes that contradict each other, and NoAddressSpace.
  // Both say why. The arguments outlive it; `host` is not called before the first pause.
  Heap(const Flags& flags, Log& log, HeapHost& host, size_t savedSpan = 0);
  // Before any class is freed, since the collector's own threads may be reading them.
  ~Heap();

  const HeapAccess& access() const;
  // Before the first Reference is allocated.
  void setReferenceLayout(const ReferenceLayout& layout);

  // ClassId::None when all are taken. These three may be called in a pause.
  ClassId allocateClassId();
  // Enters `type` in the class table under its id.
  void bindClass(Class& type);
  void releaseClassId(ClassId id);

  // For when the thread's buffer is too small. Returns `size` zeroed bytes, or nullptr if even a full
  // collection that clears soft references leaves no room. `size` is aligned. Before its next safepoint the
  // caller writes the header, and an array's length or a mirror's VM pointer. The object is young.
  Object* allocate(Thread& thread, size_t size);
  // The same in the old generation, where no young pause moves it.
  Object* allocateOld(Thread& thread, size_t size);
  // For a thread that is about to detach.
  void retireBuffer(Thread& thread);

  // System.gc(): a full collection, unless -XX:+DisableExplicitGC.
  void collect(Thread& thread);
  // The same whatever the flag says, for when the cleaners of dead objects may give back what is short.
  void collectFully(Thread& thread);
  // A young pause, or a full collection if the old generation has no room for one.
  void collectYoung(Thread& thread);
  // Whether eden has grown because a critical region put off a collection. Any thread may ask. One that is
  // about to enter a region catches up first, or else regions that overlap could put it off for ever.
  bool isCollectionOverdue() const;
  void catchUp(Thread& thread);
  // Before metadata is made. Collects if much that could be unloaded has been added since the last time.
  void collectIfMetadataGrew(Thread& thread);
  // A full collection, for when there is no room for more metadata. The last resort clears soft references.
  void unloadClasses(Thread& thread, bool isLastResort);

  // The references that collections have cleared, linked through `discovered`. The list is a root until a
  // running thread takes it.
  bool hasPendingReferences() const;
  Ref takePendingReferences();

  bool isYoung(Ref ref) const;
  // How many pauses there have been. No object moves while it stays the same.
  uint64_t collectionCount() const;
  // The length of them all together.
  int64_t collectionNanos() const;
  // By the monotonic clock: when the last full collection ended, or else when the heap was made.
  int64_t lastFullCollectionNanos() const;
  size_t usedBytes() const;
  size_t committedBytes() const;
  size_t maxBytes() const;
  // Now, which may not be in a pause, and when the heap was made.
  HeapSizes sizes() const;
  const HeapSizes& initialSizes() const;

  bool isConcurrent() const;
  // How many threads may copy in one pause.
  size_t mostWorkers() const;
  // The collector's own threads. For a running thread, since only a pause starts them.
  void forEachThread(FunctionRef<void(const OsThread&)> visit) const;
  // In a pause that collects nothing: each object that the roots and the classes lead to, other than through
  // referents. It may be dead to a concurrent cycle, so whoever keeps one calls HeapAccess::keepAlive.
  void forEachReachable(FunctionRef<void(Ref, const Class&)> visit);
  // The same, each with a *keeper* that leads to it by way of no other, or with null if the roots do. A
  // keeper is its own.
  void forEachKept(FunctionRef<bool(Ref, const Class&)> isKeeper,
                   FunctionRef<void(Ref keeper, Ref, const Class&)> visit);

  // For a snapshot: pauses, and then if `isWanted` collects fully and runs `action`. False if there can be no
  // collection. Only `action` may call the next three.
  [[nodiscard]] bool afterFullCollection(Thread& thread, FunctionRef<bool()> isWanted,
                                         FunctionRef<void()> action);
  void forEachObject(FunctionRef<void(Object*, const Class&)> visit) const;
  // No object lies past this offset. A heap that is to restore them is made with it.
  size_t span() const;
  void keepIn(SnapshotWriter& out) const;
  void save(SnapshotWriter& out) const;
  // Before anything has been allocated. False if the heap is too small.
  [[nodiscard]] bool restore(SnapshotReader& in, SavedPageMapper map);

  // Pauses are recorded only from this call on. Neither may be called in a pause.
  void keepPauseHistory();
  std::vector<PauseRecord> pauseHistory() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> self_;
};

}  // namespace demi
