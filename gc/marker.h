#pragma once

#include <vector>

#include "gc/age_census.h"
#include "gc/live_map.h"
#include "gc/postponed_runs.h"
#include "gc/references.h"

namespace demi {

// Finds the live objects and groups of a full collection, and takes a census of the young ones.
class Marker final : public ReferenceTracer, Pinned {
 public:
  Marker(Generations& heap, const LiveMap& map, SoftReferences softReferences);

  // What these keep is marked by the next finishTracing().
  void keep(Ref ref) {
    if (!isLive(ref)) stack_.push_back(ref);
  }
  void keep(ClassGroup& group);

  bool isLive(Ref ref) const override { return ref == Ref::Null || map_.isMarked(ref); }
  void trace(Ref* field) override { keep(*field); }
  void finishTracing() override;
  ReferenceCounts processReferences() { return references_.process(*this); }

  const Census& census() const { return census_; }

 private:
  void mark(Ref ref);
  void markSpecial(Object* object, const Class& type);

  const Generations& heap_;
  const LiveMap& map_;
  std::vector<Ref> stack_;
  const size_t mostQueued_;
  PostponedRuns postponed_;
  DiscoveredReferences references_;
  Census census_;
};

}  // namespace demi
