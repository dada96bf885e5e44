#pragma once

#include <vector>

#include "core/model/thread.h"
#include "gc/age_census.h"
#include "gc/postponed_runs.h"
#include "gc/references.h"
#include "gc/space.h"
#include "gc/work_stealing.h"

namespace demi {

// The bytes that evacuation has copied, and those that it has made unusable on the way.
struct CopyAccount {
  Census census;
  size_t fromOld = 0;
  size_t waste = 0;
  // Small objects for which there was no room. They are intact where they were, and a full collection is due.
  size_t stranded = 0;

  size_t copied() const { return census.live.total() + fromOld; }
  size_t promoted() const { return census.promoted.total(); }
  size_t used() const { return copied() + waste; }

  void merge(const CopyAccount& other) {
    census.merge(other.census);
    fromOld += other.fromOld;
    waste += other.waste;
    stranded += other.stranded;
  }
};

// How much an evacuation has read besides the objects that it copied. None of it should grow with the old
// generation or the code cache.
struct ScanCounts {
  size_t fields = 0;  // on dirty cards, in remembered lists and in large arrays
  size_t roots = 0;
  size_t codeOops = 0;

  void merge(const ScanCounts& other) {
    fields += other.fields;
    roots += other.roots;
    codeOops += other.codeOops;
  }
};

struct EvacuationPlan {
  uint32_t tenuringThreshold = 0;
  // The age at which large arrays of primitives are promoted. They cost nothing to keep young.
  uint32_t largeThreshold = 0;
  size_t survivorBytes = 0;
  size_t bufferSize = 32 * kKB;  // what a worker takes from a space at a time
  size_t workers = 1;
  size_t mostQueued = 64 * kKB;  // fields, for each worker
  // A step of the pause that costs less than copying this much is left to the first worker.
  size_t soloBytes = 256 * kKB;
  // What is freed is overwritten, so that a stale reference to it fails at once.
  bool poisons = false;
};

// Copies live objects out of the condemned regions, roughly depth first. Its buffers, its queue and its
// counts are its own until finish(). finishTracing() and traceUntilWorthSharing() must not run beside another
// worker.
class EvacuationWorker final : public ReferenceTracer, Pinned {
 public:
  // An object that has been copied keeps its class word, with this bit, and its hash word says where it went.
  static constexpr uint32_t kForwarded = 0b1000'0000;
  // A live object that stays where it is: a large one, or one for which there was no room.
  static constexpr uint32_t kRetained = 0b0100'0000;
  static_assert((kForwarded | kRetained) == Object::kCollectorMask);

  // `spaceMutex` guards the spaces against the other workers.
  EvacuationWorker(Generations& heap, const EvacuationPlan& plan, Mutex& spaceMutex);

  // Queues those of the fields that refer to condemned objects. Nothing is copied yet.
  [[gnu::always_inline]] void enqueue(std::span<Ref> fields) {
    // In reverse, so that the first field's object is copied next to its holder.
    for (Ref* field = fields.data() + fields.size(); field-- != fields.data();) {
      const Interest interest = regions_.interestIn(*field);
      if (interest == Interest::None) continue;
      if (interest == Interest::Watched) [[unlikely]] {
        watch(field);
        continue;
      }
      prefetchForWrite(access_.decode(*field));
      queue_.push(field);
    }
  }
  // For a step that only queues: copies after all if the queue has grown too long. Other workers may do the
  // same.
  void drainIfFull();
  // These two return whether the root is young afterwards.
  bool evacuateRoot(Ref& root);
  bool updateWeakRoot(Ref& root) const;

  // Stops when the queue is empty, or returns true when it is time to share it.
  bool traceUntilWorthSharing();
  void traceInTeam(StealingTeam& team, size_t index);

  bool isLive(Ref ref) const override;
  void trace(Ref* field) override { enqueue({field, 1}); }
  void finishTracing() override;

  FieldQueue& queue() { return queue_; }
  DiscoveredReferences& references() { return references_; }
  ScanCounts& scanned() { return scanned_; }
  // Takes over the fields and references that a resting worker has found.
  void relieve(EvacuationWorker& other);
  // Those that it came across which refer into watched regions.
  std::span<Ref* const> watchedFields() const { return watchedFields_; }

  // Once, after all tracing: gives up the buffers and settles the objects that stayed, whose regions are then
  // no longer condemned.
  const CopyAccount& finish();

 private:
  enum class Company : uint8_t { Alone, InTeam };

  struct Retained {
    Object* object;
    bool isPromoted;  // only a large one can be
  };

  template <Company kCompany>
  void traceSome(size_t count);
  template <Company kCompany>
  Ref evacuate(Ref ref);
  // False if there is nothing left to queue.
  bool refillFromPostponed();
  void scan(Object* object, const Class& type);
  Object* allocateSlowly(size_t size, bool& isPromoted);
  Object* refill(AllocationBuffer& buffer, Space& space, size_t size);
  void retire(AllocationBuffer& buffer, Space& space);
  Ref retain(Object* object, Object header);
  bool keepsLargeYoung(const Class& type, uint32_t age, size_t size);
  [[gnu::noinline]] void watch(Ref* field);

  Generations& heap_;
  RegionTable& regions_;
  Mutex& spaceMutex_;
  const HeapAccess access_;
  EvacuationPlan plan_;
  AllocationBuffer survivorBuffer_;
  AllocationBuffer oldBuffer_;
  std::vector<Retained> retained_;
  std::vector<Ref*> watchedFields_;
  DiscoveredReferences references_;
  CopyAccount account_;
  ScanCounts scanned_;
  PostponedRuns postponed_;
  FieldQueue queue_;
};

}  // namespace demi
