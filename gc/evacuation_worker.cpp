#include "gc/evacuation_worker.h"

#include "gc/generations.h"
#include "gc/object_walk.h"

namespace demi {
namespace {

constexpr uint32_t kOneYear = 1U << Object::kAgeShift;

// Most objects are a few words, for which a call to memcpy costs more than the copy.
[[gnu::always_inline]] inline void copyObject(Object* to, Object* from, size_t size) {
  constexpr size_t kPair = 2 * size_t{kObjectAlignment};
  constexpr size_t kMostInlineBytes = 128;
  if (size < kPair) {
    *to = *from;
  } else if (size <= kMostInlineBytes) {
    const auto copyPair = [&](size_t offset) {
      std::memcpy(to->at<std::byte>(offset), from->at<std::byte>(offset), kPair);
    };
    for (size_t offset = 0; offset + kPair < size; offset += kPair) copyPair(offset);
    copyPair(size - kPair);
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace

EvacuationWorker::EvacuationWorker(Generations& heap, const EvacuationPlan& plan)
    : heap_(heap),
      regions_(heap.regions),
      access_(heap.access),
      plan_(plan),
      references_(heap, SoftReferences::Keep) {}

// It reads the fields of the copy, which are the ones to update.
[[gnu::always_inline]] inline void EvacuationWorker::scan(Object* object, const Class& type) {
  forEachFieldRun(object, type, [this](std::span<Ref> fields) { enqueue(fields); });
  if (type.kind == ClassKind::Reference) [[unlikely]] {
    if (Ref* referent = references_.discover(object, type)) trace(referent);
  }
}

[[gnu::always_inline]] inline Ref EvacuationWorker::evacuate(Ref ref) {
  Object* from = access_.decode(ref);
  const uint32_t classWord = from->classWord;
  if ((classWord & Object::kCollectorMask) != 0)
    return (classWord & kForwarded) != 0 ? Ref{from->hashWord} : ref;

  const Class& type = *access_.classes[classWord >> Object::kClassIdShift];
  const size_t size = sizeOf(from, type);
  const uint32_t age = from->age();
  bool isPromoted = age >= plan_.tenuringThreshold;
  Object* to = (isPromoted ? oldBuffer_ : survivorBuffer_).tryAllocate(size);
  if (to == nullptr) [[unlikely]] {
    to = allocateSlowly(size, isPromoted);
    if (to == nullptr) {
      retain(from, type, size);
      return ref;
    }
  }

  copyObject(to, from, size);
  account_.census.live.add(age, size);
  if (isPromoted) {
    account_.census.promoted.add(age, size);
    heap_.cards.recordObject(access_.offsetOf(to), size);
  } else {
    to->classWord = classWord + kOneYear;
  }
  const Ref copy = access_.encode(to);
  *from = {.classWord = classWord | kForwarded, .hashWord = std::to_underlying(copy)};
  scan(to, type);
  return copy;
}

void EvacuationWorker::finishTracing() {
  while (!queue_.empty()) {
    Ref* field = queue_.back();
    queue_.pop_back();
    const Ref copy = evacuate(*field);
    *field = copy;
    if (regions_.holdsYoung(copy)) access_.barrier.markOffset(access_.offsetOf(field));
  }
}

bool EvacuationWorker::evacuateRoot(Ref& root) {
  if (regions_.isCondemned(root)) root = evacuate(root);
  return regions_.holdsYoung(root);
}

bool EvacuationWorker::isLive(Ref ref) const {
  return !regions_.isCondemned(ref) || (access_.decode(ref)->classWord & Object::kCollectorMask) != 0;
}

bool EvacuationWorker::updateWeakRoot(Ref& root) const {
  if (!isLive(root)) {
    root = Ref::Null;
  } else if (regions_.isCondemned(root) && (access_.decode(root)->classWord & kForwarded) != 0) {
    root = Ref{access_.decode(root)->hashWord};
  }
  return regions_.holdsYoung(root);
}

Object* EvacuationWorker::allocateSlowly(size_t size, bool& isPromoted) {
  if (size >= kLargeObjectSize) return nullptr;
  if (!isPromoted) {
    if (Object* to = refill(survivorBuffer_, heap_.survivors, size)) return to;
    // The survivor space is full, so all that follow are promoted early.
    plan_.tenuringThreshold = 0;
    isPromoted = true;
    if (Object* to = oldBuffer_.tryAllocate(size)) return to;
  }
  return refill(oldBuffer_, heap_.old, size);
}

Object* EvacuationWorker::refill(AllocationBuffer& buffer, Space& space, size_t size) {
  retire(buffer, space);
  // A buffer is smaller than any large object, so that the fast path need not test for one.
  DEMI_ASSERT(plan_.bufferSize < kLargeObjectSize);
  const Space::Grant grant = space.allocate(size, plan_.bufferSize);
  account_.waste += grant.skipped;
  buffer = {.top = grant.memory.data(), .end = grant.memory.data() + grant.memory.size()};
  return buffer.tryAllocate(size);
}

void EvacuationWorker::retire(AllocationBuffer& buffer, Space& space) {
  const std::span rest(buffer.top, buffer.end);
  buffer = {};
  if (space.giveBack(rest)) return;
  account_.waste += rest.size();
  writeGap(rest);
  heap_.cards.recordObject(access_.offsetOf(rest.data()), rest.size());
}

// One that holds references would be scanned whole in every pause; old, only its dirty cards are.
bool EvacuationWorker::promotesLarge(const Object* object, const Class& type) const {
  return type.kind != ClassKind::PrimitiveArray || object->age() >= plan_.largeThreshold;
}

void EvacuationWorker::retain(Object* object, const Class& type, size_t size) {
  object->classWord |= kRetained;
  retained_.push_back(object);
  if (size < kLargeObjectSize) {
    strandedBytes_ += size;
  } else if (promotesLarge(object, type)) {
    regions_.cleanCards(RegionTable::indexOf(access_.encode(object)));
  }
  scan(object, type);
}

const CopyAccount& EvacuationWorker::finish() {
  retire(survivorBuffer_, heap_.survivors);
  retire(oldBuffer_, heap_.old);
  for (Object* object : retained_) {
    object->classWord &= ~kRetained;
    const RegionIndex region = RegionTable::indexOf(access_.encode(object));
    regions_.setCondemned(region, false);
    if (!isLarge(regions_.kind(region))) continue;
    if (promotesLarge(object, access_.classOf(object))) {
      regions_.promoteLarge(region);
    } else {
      object->classWord += kOneYear;
    }
  }
  return account_;
}

}  // namespace demi
