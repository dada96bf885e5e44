#pragma once

#include <array>
#include <utility>

#include "core/base/function_ref.h"
#include "core/model/class.h"
#include "gc/heap.h"
#include "gc/reference_set.h"

namespace demi {

struct Generations;

// What reference processing needs of a collection whose strong tracing has finished.
class ReferenceTracer {
 public:
  virtual bool isLive(Ref ref) const = 0;
  // The field is up to date, and all that it leads to is live, after the next finishTracing().
  virtual void trace(Ref* field) = 0;
  virtual void finishTracing() = 0;

  // Has `judge` see each reference once, perhaps on several threads, each with a tracer of its own.
  using Judge = FunctionRef<void(std::span<Object* const> references, ReferenceTracer& tracer)>;
  virtual void divide(std::span<Object* const> references, Judge judge) { judge(references, *this); }

 protected:
  ~ReferenceTracer() = default;
};

// How many references a collection has made pending, by ReferenceStrength.
struct ReferenceCounts {
  std::array<size_t, std::to_underlying(ReferenceStrength::Phantom) + 1> byStrength{};

  size_t of(ReferenceStrength strength) const { return byStrength[std::to_underlying(strength)]; }
  void merge(const ReferenceCounts& other) {
    for (size_t index = 0; index < byStrength.size(); ++index) byStrength[index] += other.byStrength[index];
  }
  bool isEmpty() const { return byStrength == ReferenceCounts{}.byStrength; }
};

// Keep spares those that have been used recently enough; Clear spares none.
enum class SoftReferences : uint8_t { Keep, Clear };

// At the end of a pause. Each use of a soft reference stamps it with the clock that this advances. The next
// collection clears those that have gone unused for longer than the free part of the heap allows.
void advanceSoftClock(Generations& heap, int64_t uptimeMillis, int64_t millisPerFreeMb);

// The live Reference objects whose referents one worker has not followed.
class DiscoveredReferences : Pinned {
 public:
  DiscoveredReferences(Generations& heap, SoftReferences softReferences);

  // Takes `reference` if its referent is weak, and returns nullptr. Otherwise returns the field to trace.
  Ref* discover(Object* reference, const Class& type);
  void takeFrom(DiscoveredReferences& other);
  // Decides each referent's fate, strongest first, and adds the references of dead ones to the pending list.
  ReferenceCounts process(ReferenceTracer& tracer);

 private:
  bool keepsSoftly(Object* reference) const;
  ReferenceSet& setOf(ReferenceStrength strength) { return sets_[std::to_underlying(strength)]; }
  void resolve(ReferenceStrength strength, ReferenceTracer& tracer, ReferenceCounts& counts);
  // Returns how many it made pending.
  size_t judge(std::span<Object* const> references, ReferenceStrength strength,
               ReferenceTracer& tracer) const;

  Generations& heap_;
  const ReferenceLayout layout_;
  const SoftReferences softReferences_;
  std::array<ReferenceSet, ReferenceCounts{}.byStrength.size()> sets_;
};

}  // namespace demi
