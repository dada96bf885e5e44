#include "gc/references.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/base/check.h"
#include "gc/object_walk.h"

namespace demi {

void advanceSoftClock(Generations& heap, int64_t uptimeMillis, int64_t millisPerFreeMb) {
  const ReferenceLayout& layout = heap.referenceLayout;
  if (layout.softReference == nullptr) return;
  int64_t& clock = *heap.access.decode(layout.softReference->mirror)->at<int64_t>(layout.softClock);
  // Even collections within one millisecond tell the references that were used between them from the others.
  clock += std::max<int64_t>(1, uptimeMillis - std::exchange(heap.softClockSetAt, uptimeMillis));
  const auto freeMb = static_cast<int64_t>(heap.regions.freeBytes() / kMB);
  heap.softCutoff = clock - (freeMb * std::min(millisPerFreeMb, clock));
}

DiscoveredReferences::DiscoveredReferences(Generations& heap, SoftReferences softReferences)
    : heap_(heap), layout_(heap.referenceLayout), softReferences_(softReferences) {}

bool DiscoveredReferences::keepsSoftly(Object* reference) const {
  if (softReferences_ == SoftReferences::Clear) return false;
  // Java may be running beside a concurrent marking.
  return layout_.softReference == nullptr ||
         __atomic_load_n(reference->at<int64_t>(layout_.softTimestamp), __ATOMIC_RELAXED) >= heap_.softCutoff;
}

Ref* DiscoveredReferences::discover(Object* reference, const Class& type) {
  DEMI_ASSERT(layout_.referent != 0);
  Ref* referent = reference->at<Ref>(layout_.referent);
  // A final reference keeps its referent for the finalizer, and `next` says that it has been found dead.
  const bool isStrong =
      loadField(referent) == Ref::Null || type.strength == ReferenceStrength::Strong ||
      (type.strength == ReferenceStrength::Soft && keepsSoftly(reference)) ||
      (type.strength == ReferenceStrength::Final && *reference->at<Ref>(layout_.next) != Ref::Null);
  if (isStrong) return referent;
  setOf(type.strength).add(reference);
  return nullptr;
}

void DiscoveredReferences::takeFrom(DiscoveredReferences& other) {
  for (size_t index = 0; index < sets_.size(); ++index) sets_[index].takeAllOf(other.sets_[index]);
}

ReferenceCounts DiscoveredReferences::process(ReferenceTracer& tracer) {
  using enum ReferenceStrength;
  ReferenceCounts counts;
  // Objects that are revived for their finalizers may lead to more references.
  while (!setOf(Soft).isEmpty() || !setOf(Weak).isEmpty() || !setOf(Final).isEmpty()) {
    for (const ReferenceStrength strength : {Soft, Weak, Final}) resolve(strength, tracer, counts);
  }
  resolve(Phantom, tracer, counts);
  return counts;
}

void DiscoveredReferences::resolve(ReferenceStrength strength, ReferenceTracer& tracer,
                                   ReferenceCounts& counts) {
  const ReferenceSet references = std::exchange(setOf(strength), {});
  // Tracing after each batch keeps the tracer's own work list short.
  const auto goThrough = [&](ReferenceTracer::Judge visit) {
    references.forEachBatch([&](std::span<Object* const> batch) {
      tracer.divide(batch, visit);
      tracer.finishTracing();
    });
  };
  std::atomic<size_t> pending = 0;
  goThrough(
      [&](std::span<Object* const> some, ReferenceTracer& own) { pending += judge(some, strength, own); });
  counts.byStrength[std::to_underlying(strength)] += pending;
  // Nothing is revived until all have been judged, so objects that die together are finalized together.
  if (strength != ReferenceStrength::Final || pending == 0) return;
  goThrough([&](std::span<Object* const> some, ReferenceTracer& own) {
    for (Object* reference : some) {
      if (*reference->at<Ref>(layout_.next) != Ref::Null) own.trace(reference->at<Ref>(layout_.referent));
    }
  });
}

// The references of dead objects are chained first, so that the shared list is touched once.
size_t DiscoveredReferences::judge(std::span<Object* const> references, ReferenceStrength strength,
                                   ReferenceTracer& tracer) const {
  const HeapAccess& access = heap_.access;
  const auto link = [&](Object* reference, Ref next) {
    access.store(reference->at<Ref>(layout_.discovered), next);
    tracer.trace(reference->at<Ref>(layout_.discovered));
  };
  size_t count = 0;
  Ref head = Ref::Null;
  Object* tail = nullptr;
  for (Object* reference : references) {
    Ref* referent = reference->at<Ref>(layout_.referent);
    if (tracer.isLive(*referent)) {
      tracer.trace(referent);
      continue;
    }
    if (count++ == 0) {
      tail = reference;
    } else {
      link(reference, head);
    }
    head = access.encode(reference);
    if (strength == ReferenceStrength::Final) {
      access.store(reference->at<Ref>(layout_.next), head);
    } else {
      *referent = Ref::Null;
    }
  }
  if (count != 0) link(tail, std::atomic_ref(heap_.pendingReferences).exchange(head));
  return count;
}

}  // namespace demi
