// Workers race for an object. Each allocates room for it in its own buffer, and then tries to swap the header
// for a forwarding one. The winner copies the rest, which no other worker reads, and a loser takes its
// allocation back. A worker that is alone uses a plain store.

#include "gc/evacuation_worker.h"

#include "gc/generations.h"
#include "gc/object_walk.h"

namespace demi {
namespace {

constexpr uint32_t kOneYear = 1U << Object::kAgeShift;
// A worker looks up from its queue after this many fields.
constexpr size_t kFieldsPerBatch = 64;
constexpr size_t kCopyPrefetchDistance = 512;
// What a queued field is expected to cost, in copied bytes.
constexpr size_t kBytesPerField = 16;
constexpr size_t kLargestYoungReferenceArray = 2 * kMB;

uint64_t* headerWordOf(Object* object) { return reinterpret_cast<uint64_t*>(object); }

Object loadHeader(Object* object) {
  return std::bit_cast<Object>(__atomic_load_n(headerWordOf(object), __ATOMIC_ACQUIRE));
}

void storeHeader(Object* object, Object header) { *headerWordOf(object) = std::bit_cast<uint64_t>(header); }

// On failure, `expected` becomes what the winner stored.
bool swapHeader(Object* object, Object& expected, Object header) {
  auto found = std::bit_cast<uint64_t>(expected);
  const bool hasWon =
      __atomic_compare_exchange_n(headerWordOf(object), &found, std::bit_cast<uint64_t>(header), false,
                                  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  expected = std::bit_cast<Object>(found);
  return hasWon;
}

// Where an object is whose header has a collector bit.
Ref placeOf(Ref ref, Object header) {
  return (header.classWord & EvacuationWorker::kForwarded) != 0 ? Ref{header.hashWord} : ref;
}

// Most objects are a few words, for which a call to memcpy costs more than the copy.
[[gnu::always_inline]] inline void copyBody(Object* to, Object* from, size_t size) {
  constexpr size_t kWord = kObjectAlignment;
  constexpr size_t kMostInlineBytes = 128;
  const auto copy = [&](size_t offset, size_t bytes) {
    std::memcpy(to->at<std::byte>(offset), from->at<std::byte>(offset), bytes);
  };
  if (size <= 2 * kWord) {
    if (size == 2 * kWord) copy(kWord, kWord);
  } else if (size <= kMostInlineBytes) {
    for (size_t offset = kWord; offset + (2 * kWord) < size; offset += 2 * kWord) copy(offset, 2 * kWord);
    copy(size - (2 * kWord), 2 * kWord);
  } else {
    copy(kWord, size - kWord);
  }
}

}  // namespace

EvacuationWorker::EvacuationWorker(Generations& heap, const EvacuationPlan& plan, Mutex& spaceMutex)
    : heap_(heap),
      regions_(heap.regions),
      spaceMutex_(spaceMutex),
      access_(heap.access),
      plan_(plan),
      references_(heap, SoftReferences::Keep) {}

// It reads the fields of the copy, which are the ones to update.
[[gnu::always_inline]] inline void EvacuationWorker::scan(Object* object, const Class& type) {
  forEachFieldRun(object, type, [this](std::span<Ref> fields) __attribute__((always_inline)) {
    if (queue_.size() + fields.size() > plan_.mostQueued) [[unlikely]] {
      postponed_.add(fields);
      return;
    }
    enqueue(fields);
  });
  if (type.kind == ClassKind::Reference) [[unlikely]] {
    Ref* referent = object->at<Ref>(heap_.referenceLayout.referent);
    if (!regions_.isCondemned(*referent) || references_.discover(object, type) != nullptr) trace(referent);
  }
}

template <EvacuationWorker::Company kCompany>
[[gnu::always_inline]] inline Ref EvacuationWorker::evacuate(Ref ref) {
  Object* from = access_.decode(ref);
  Object header = loadHeader(from);
  if ((header.classWord & Object::kCollectorMask) != 0) return placeOf(ref, header);

  const Class& type = *access_.classes[header.classWord >> Object::kClassIdShift];
  const size_t size = sizeOf(from, type);
  const uint32_t age = header.age();
  bool isPromoted = age >= plan_.tenuringThreshold;
  Object* to = (isPromoted ? oldBuffer_ : survivorBuffer_).tryAllocate(size);
  if (to == nullptr) [[unlikely]] {
    to = allocateSlowly(size, isPromoted);
    if (to == nullptr) return retain(from, header);
  }

  prefetchForWrite(to->at<std::byte>(kCopyPrefetchDistance));
  const Ref copy = access_.encode(to);
  const Object forwarding{.classWord = header.classWord | kForwarded, .hashWord = std::to_underlying(copy)};
  if constexpr (kCompany == Company::Alone) {
    storeHeader(from, forwarding);
  } else if (!swapHeader(from, header, forwarding)) [[unlikely]] {
    (isPromoted ? oldBuffer_ : survivorBuffer_).top -= size;
    return placeOf(ref, header);
  }
  storeHeader(to, {.classWord = header.classWord + (isPromoted ? 0 : kOneYear), .hashWord = header.hashWord});
  copyBody(to, from, size);

  account_.census.live.add(age, size);
  if (isPromoted) {
    account_.census.promoted.add(age, size);
    heap_.cards.recordObject(access_.offsetOf(to), size);
    if (type.kind == ClassKind::Mirror) [[unlikely]]
      redirectMirror(to, ref, copy);
  }
  scan(to, type);
  return copy;
}

template <EvacuationWorker::Company kCompany>
void EvacuationWorker::traceSome(size_t count) {
  const auto fetch = [this](const Ref* field) { prefetchForWrite(access_.decode(loadField(field))); };
  queue_.drain(count, fetch, [this](Ref* field) __attribute__((always_inline)) {
    // A field may have been queued twice, even by two workers.
    Ref ref = loadField(field);
    if (!regions_.isCondemned(ref)) return;
    ref = evacuate<kCompany>(ref);
    __atomic_store(field, &ref, __ATOMIC_RELAXED);
    if (regions_.holdsYoung(ref)) access_.barrier.markOffset(access_.offsetOf(field));
  });
}

// Enough is queued that the other workers have something to steal.
bool EvacuationWorker::refillFromPostponed() {
  while (!postponed_.isEmpty() && queue_.size() < plan_.mostQueued / 2) enqueue(postponed_.takeSlice());
  return !queue_.isEmpty();
}

void EvacuationWorker::drainIfFull() {
  if (queue_.size() > plan_.mostQueued) traceSome<Company::InTeam>(SIZE_MAX);
}

void EvacuationWorker::finishTracing() {
  while (refillFromPostponed()) traceSome<Company::Alone>(SIZE_MAX);
}

bool EvacuationWorker::traceUntilWorthSharing() {
  const size_t enough = account_.copied() + plan_.soloBytes;
  while (!queue_.isEmpty() || refillFromPostponed()) {
    if (queue_.hasEnoughToShare() && account_.copied() + (queue_.size() * kBytesPerField) >= enough)
      return true;
    traceSome<Company::Alone>(kFieldsPerBatch);
  }
  return false;
}

void EvacuationWorker::traceInTeam(StealingTeam& team, size_t index) {
  try {
    if (index != 0 && !team.steal(index)) return;
    while (!queue_.isEmpty() || refillFromPostponed() || team.refill(index)) {
      queue_.renewOffer();
      traceSome<Company::InTeam>(kFieldsPerBatch);
    }
  } catch (const std::bad_alloc&) {
    team.giveUp();
    throw;
  }
}

void EvacuationWorker::relieve(EvacuationWorker& other) {
  queue_.takeAllOf(other.queue_);
  postponed_.takeAllOf(other.postponed_);
  references_.takeFrom(other.references_);
}

void EvacuationWorker::watch(Ref* field) { watchedFields_.push_back(field); }

bool EvacuationWorker::evacuateRoot(Ref& root) {
  if (regions_.isCondemned(root)) root = evacuate<Company::InTeam>(root);
  return regions_.holdsYoung(root);
}

bool EvacuationWorker::isLive(Ref ref) const {
  return !regions_.isCondemned(ref) || (access_.decode(ref)->classWord & Object::kCollectorMask) != 0;
}

bool EvacuationWorker::updateWeakRoot(Ref& root) const {
  if (regions_.isCondemned(root)) root = isLive(root) ? placeOf(root, *access_.decode(root)) : Ref::Null;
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
  const Lock lock(spaceMutex_);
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
  writeGap(heap_, access_.offsetOf(rest.data()), rest.size());
}

// A dead array that is old keeps its young elements alive, and all that they lead to. But a young one is read
// whole in every pause, so it takes its size out of the survivor space, and a huge one is promoted at once.
bool EvacuationWorker::keepsLargeYoung(const Class& type, uint32_t age, size_t size) {
  if (type.kind == ClassKind::PrimitiveArray) return age < plan_.largeThreshold;
  if (age >= plan_.tenuringThreshold || size > kLargestYoungReferenceArray) return false;
  const Lock lock(spaceMutex_);
  if (heap_.survivors.allowance() < size) return false;
  heap_.survivors.spend(size);
  return true;
}

Ref EvacuationWorker::retain(Object* object, Object header) {
  const Ref ref = access_.encode(object);
  if (!swapHeader(object, header, {.classWord = header.classWord | kRetained, .hashWord = header.hashWord})) {
    return placeOf(ref, header);
  }
  const Class& type = access_.classOf(&header);
  const size_t size = sizeOf(object, type);
  const bool isPromoted = size >= kLargeObjectSize && !keepsLargeYoung(type, header.age(), size);
  retained_.push_back({.object = object, .isPromoted = isPromoted});
  if (isPromoted) regions_.cleanCards(RegionTable::indexOf(ref));
  if (size < kLargeObjectSize) {
    account_.stranded += size;
  } else if (type.kind == ClassKind::ReferenceArray) {
    scanned_.fields += static_cast<size_t>(static_cast<Array*>(object)->length);
  }
  scan(object, type);
  return ref;
}

const CopyAccount& EvacuationWorker::finish() {
  retire(survivorBuffer_, heap_.survivors);
  retire(oldBuffer_, heap_.old);
  for (const auto [object, isPromoted] : retained_) {
    object->classWord &= ~kRetained;
    const RegionIndex region = RegionTable::indexOf(access_.encode(object));
    regions_.setInterest(region, Interest::None);
    if (!isLarge(regions_.kind(region))) continue;
    if (isPromoted) {
      regions_.promoteLarge(region);
    } else {
      object->classWord += kOneYear;
    }
  }
  return account_;
}

}  // namespace demi
