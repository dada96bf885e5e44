#include "gc/references.h"

#include "core/base/check.h"
#include "gc/object_walk.h"

namespace demi {

DiscoveredReferences::DiscoveredReferences(Generations& heap, SoftReferences softReferences)
    : heap_(heap), layout_(heap.referenceLayout), softReferences_(softReferences) {}

Ref* DiscoveredReferences::discover(Object* reference, const Class& type) {
  DEMI_ASSERT(layout_.referent != 0);
  Ref* referent = reference->at<Ref>(layout_.referent);
  // A final reference keeps its referent for the finalizer, and `next` says that it has been found dead.
  const bool isStrong =
      loadField(referent) == Ref::Null || type.strength == ReferenceStrength::Strong ||
      (type.strength == ReferenceStrength::Soft && softReferences_ == SoftReferences::Keep) ||
      (type.strength == ReferenceStrength::Final && *reference->at<Ref>(layout_.next) != Ref::Null);
  if (isStrong) return referent;
  listOf(type.strength).push_back(reference);
  return nullptr;
}

void DiscoveredReferences::takeFrom(DiscoveredReferences& other) {
  for (size_t index = 0; index < lists_.size(); ++index) {
    lists_[index].insert(lists_[index].end(), other.lists_[index].begin(), other.lists_[index].end());
    other.lists_[index].clear();
  }
}

ReferenceCounts DiscoveredReferences::process(ReferenceTracer& tracer) {
  using enum ReferenceStrength;
  ReferenceCounts counts;
  // Objects that are revived for their finalizers may lead to more references.
  while (!listOf(Soft).empty() || !listOf(Weak).empty() || !listOf(Final).empty()) {
    for (const ReferenceStrength strength : {Soft, Weak, Final}) resolve(strength, tracer, counts);
  }
  resolve(Phantom, tracer, counts);
  return counts;
}

void DiscoveredReferences::resolve(ReferenceStrength strength, ReferenceTracer& tracer,
                                   ReferenceCounts& counts) {
  const HeapAccess& access = heap_.access;
  // Nothing is revived until all have been judged, so objects that die together are finalized together.
  std::vector<Ref*> kept;
  for (Object* reference : std::exchange(listOf(strength), {})) {
    Ref* referent = reference->at<Ref>(layout_.referent);
    if (!tracer.isLive(*referent)) {
      const Ref self = access.encode(reference);
      Ref* link = reference->at<Ref>(layout_.discovered);
      access.store(link, std::exchange(heap_.pendingReferences, self));
      kept.push_back(link);
      ++counts.byStrength[std::to_underlying(strength)];
      if (strength != ReferenceStrength::Final) {
        *referent = Ref::Null;
        continue;
      }
      access.store(reference->at<Ref>(layout_.next), self);
    }
    kept.push_back(referent);
  }
  for (Ref* field : kept) tracer.trace(field);
  tracer.finishTracing();
}

}  // namespace demi
