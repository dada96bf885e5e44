#pragma once

#include <vector>

#include "core/model/thread.h"
#include "gc/age_census.h"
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

struct EvacuationPlan {
  uint32_t tenuringThreshold = 0;
  // The age at which large arrays of primitives are promoted. They cost nothing to keep young.
  uint32_t largeThreshold = 0;
  size_t survivorBytes = 0;
  size_t bufferSize = 32 * kKB;  // what a worker takes from a space at a time
  size_t workers = 1;
  // The first worker copies this much before it wakes the others.
  size_t soloBytes = 256 * kKB;
  // What is freed is overwritten, so that a stale reference to it fails at once.
  bool poisons = false;
};

// Copies live objects out of the condemned regions, depth first. Its buffers, its queue and its counts are
// its own until finish(). Only traceInTeam() may run beside another worker.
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
  void enqueue(std::span<Ref> fields) {
    // In reverse, so that the first field's object is copied next to its holder.
    for (Ref* field = fields.data() + fields.size(); field-- != fields.data();) {
      const Interest interest = regions_.interestIn(*field);
      if (interest == Interest::None) continue;
      if (interest == Interest::Watched) [[unlikely]] {
        watchedFields_.push_back(field);
        continue;
      }
      __builtin_prefetch(access_.decode(*field), 1);
      queue_.push(field);
    }
  }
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
  // Those that it came across which refer into watched regions.
  std::span<Ref* const> watchedFields() const { return watchedFields_; }

  // Once, after all tracing: gives up the buffers and settles the objects that stayed, whose regions are then
  // no longer condemned.
  const CopyAccount& finish();

 private:
  enum class Company : uint8_t { Alone, InTeam };

  template <Company kCompany>
  void traceSome(size_t count);
  template <Company kCompany>
  Ref evacuate(Ref ref);
  void scan(Object* object, const Class& type);
  Object* allocateSlowly(size_t size, bool& isPromoted);
  Object* refill(AllocationBuffer& buffer, Space& space, size_t size);
  void retire(AllocationBuffer& buffer, Space& space);
  Ref retain(Object* object, Object header);
  bool promotesLarge(Object header) const;

  Generations& heap_;
  RegionTable& regions_;
  Mutex& spaceMutex_;
  const HeapAccess access_;
  EvacuationPlan plan_;
  AllocationBuffer survivorBuffer_;
  AllocationBuffer oldBuffer_;
  std::vector<Object*> retained_;
  std::vector<Ref*> watchedFields_;
  DiscoveredReferences references_;
  CopyAccount account_;
  FieldQueue queue_;
};

}  // namespace demi
