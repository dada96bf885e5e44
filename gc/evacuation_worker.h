#pragma once

#include <vector>

#include "core/model/thread.h"
#include "gc/age_census.h"
#include "gc/references.h"
#include "gc/space.h"

namespace demi {

// The bytes that evacuation has copied, and those that it has made unusable on the way.
struct CopyAccount {
  Census census;
  size_t waste = 0;

  size_t copied() const { return census.live.total(); }
  size_t promoted() const { return census.promoted.total(); }
  size_t used() const { return copied() + waste; }

  void merge(const CopyAccount& other) {
    census.merge(other.census);
    waste += other.waste;
  }
};

struct EvacuationPlan {
  uint32_t tenuringThreshold = 0;
  // The age at which large arrays of primitives are promoted. They cost nothing to keep young.
  uint32_t largeThreshold = 0;
  size_t survivorBytes = 0;
  size_t bufferSize = 32 * kKB;  // what a worker takes from a space at a time
};

// Copies live objects out of the condemned regions, depth first. Its buffers, its queue and its counts are
// its own until finish().
class EvacuationWorker final : public ReferenceTracer, Pinned {
 public:
  // An object that has been copied keeps its class word, with this bit, and its hash word says where it went.
  static constexpr uint32_t kForwarded = 0b1000'0000;
  // A live object that stays where it is: a large one, or one for which there was no room.
  static constexpr uint32_t kRetained = 0b0100'0000;
  static_assert((kForwarded | kRetained) == Object::kCollectorMask);

  EvacuationWorker(Generations& heap, const EvacuationPlan& plan);

  // Queues those of the fields that refer to condemned objects. Nothing is copied yet.
  void enqueue(std::span<Ref> fields) {
    // In reverse, so that the first field's object is copied next to its holder.
    for (Ref* field = fields.data() + fields.size(); field-- != fields.data();) {
      if (!regions_.isCondemned(*field)) continue;
      __builtin_prefetch(access_.decode(*field), 1);
      queue_.push_back(field);
    }
  }
  // These two return whether the root is young afterwards.
  bool evacuateRoot(Ref& root);
  bool updateWeakRoot(Ref& root) const;

  bool isLive(Ref ref) const override;
  void trace(Ref* field) override { enqueue({field, 1}); }
  void finishTracing() override;
  ReferenceCounts processReferences() { return references_.process(*this); }

  // Once, after all tracing: gives up the buffers and settles the objects that stayed, whose regions are then
  // no longer condemned.
  const CopyAccount& finish();
  size_t strandedBytes() const { return strandedBytes_; }

 private:
  Ref evacuate(Ref ref);
  void scan(Object* object, const Class& type);
  Object* allocateSlowly(size_t size, bool& isPromoted);
  Object* refill(AllocationBuffer& buffer, Space& space, size_t size);
  void retire(AllocationBuffer& buffer, Space& space);
  void retain(Object* object, const Class& type, size_t size);
  bool promotesLarge(const Object* object, const Class& type) const;

  Generations& heap_;
  RegionTable& regions_;
  const HeapAccess access_;
  EvacuationPlan plan_;
  AllocationBuffer survivorBuffer_;
  AllocationBuffer oldBuffer_;
  std::vector<Ref*> queue_;
  std::vector<Object*> retained_;
  DiscoveredReferences references_;
  CopyAccount account_;
  size_t strandedBytes_ = 0;
};

}  // namespace demi
