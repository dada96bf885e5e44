#pragma once

#include "core/model/bare.h"

namespace demi {

struct Class;

// The collector's write barrier, as data for the compiler. A store of a reference into the heap comes with
// this, before or after it but with no safepoint between, where `offset` is the field's own distance from the
// heap's base:
//
//   if (cards[offset >> kCardShift] == kClean) {
//     cards[offset >> kCardShift] = kDirty;
//     summary[offset >> kSummaryShift] = kDirty;
//   }
//
// The cards of young regions are never clean, so most stores write nothing more.
struct CardBarrier {
  static constexpr uint32_t kCardShift = 9;
  static constexpr uint32_t kSummaryShift = 15;
  static constexpr uint8_t kClean = 0;
  static constexpr uint8_t kDirty = 1;
  static constexpr uint8_t kYoung = 2;

  uint8_t* cards = nullptr;
  uint8_t* summary = nullptr;

  void markOffset(size_t offset) const {
    uint8_t* card = cards + (offset >> kCardShift);
    if (__atomic_load_n(card, __ATOMIC_RELAXED) != kClean) return;
    __atomic_store_n(card, kDirty, __ATOMIC_RELEASE);
    __atomic_store_n(summary + (offset >> kSummaryShift), kDirty, __ATOMIC_RELAXED);
  }
};

// Where a collector that marks while Java runs hears of references that it might otherwise miss.
class SnapshotLog {
 public:
  virtual void logCard(size_t offset) = 0;
  virtual void logReference(Ref ref) = 0;

 protected:
  ~SnapshotLog() = default;
};

// The barrier of such a collector, which marks what was reachable when it began. All cards of that snapshot
// are clean then, so the first store to each takes the card barrier's slow path, and that logs what the whole
// card held. The fast path is the same as ever, but there are three more rules:
//
//   - The card is tested before the store, also a store of null, and the slow path is HeapAccess::dirtyCard.
//   - A referent that is loaded is given to HeapAccess::keepAlive, at least while `isMarking` is not zero.
//   - So is an object that is taken from a weak root.
struct SnapshotBarrier {
  uint8_t isMarking;  // changes only in pauses
  SnapshotLog* log;
};

// How to reach one VM's objects, and the only way that C++ outside the collector stores a reference in one.
// Nothing here changes while the VM lives. The tables lie less than 2 GB below `base`, so that compiled
// code can address them from the register that holds it.
struct HeapAccess {
  std::byte* base = nullptr;
  Class** classes = nullptr;  // by ClassId
  CardBarrier barrier;
  SnapshotBarrier* snapshot = nullptr;  // if the collector has one

  BarePtr<Object> object(Ref ref) const { return BarePtr(decode(ref)); }
  BarePtr<Array> array(Ref ref) const { return BarePtr(decodeArray(ref)); }
  BareRef refTo(BarePtr<Object> object) const { return encode(object.unchecked()); }

  // The same three on raw pointers: for the collector, the interpreter's loop, and within a NoSafepointScope.
  Object* decode(Ref ref) const {
    return reinterpret_cast<Object*>(base + (static_cast<size_t>(ref) << kObjectAlignmentShift));
  }
  Array* decodeArray(Ref ref) const { return static_cast<Array*>(decode(ref)); }
  Ref encode(const Object* object) const {
    return Ref{static_cast<uint32_t>(offsetOf(object) >> kObjectAlignmentShift)};
  }
  size_t offsetOf(const void* address) const {
    return static_cast<size_t>(static_cast<const std::byte*>(address) - base);
  }

  Class& classOf(const Object* object) const { return *classes[static_cast<uint32_t>(object->classId())]; }
  Class& classOf(Ref ref) const { return classOf(decode(ref)); }

  // A release, so that a thread that races to read the field finds the object's header written.
  void store(Ref* field, Ref value) const {
    beforeStore(field);
    __atomic_store(field, &value, __ATOMIC_RELEASE);
  }
  void storeVolatile(Ref* field, Ref value) const {
    beforeStore(field);
    __atomic_store(field, &value, __ATOMIC_SEQ_CST);
  }
  // Returns what the field held.
  Ref compareAndExchange(Ref* field, Ref expected, Ref value) const {
    beforeStore(field);
    __atomic_compare_exchange(field, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return expected;
  }
  // The ranges may overlap.
  void copy(Ref* to, const Ref* from, size_t count) const;
  // The barrier for plain stores to these places, which follow with no safepoint, and publish nothing.
  void beforeStores(const Ref* first, size_t count) const {
    constexpr size_t kInCard = (size_t{1} << CardBarrier::kCardShift) / sizeof(Ref);
    for (size_t i = 0; i < count; i += kInCard) beforeStore(first + i);
    if (count != 0) beforeStore(first + count - 1);
  }
  // For a new object that may hold references and was filled in bulk, such as a clone.
  void afterBulkStore(const void* start, size_t size) const { dirtyRange(start, size); }

  // Returns `ref`, which was only weakly held, and may be null.
  Ref keepAlive(Ref ref) const {
    const NoSafepointScope noSafepoint;
    if (isMarking()) [[unlikely]]
      snapshot->log->logReference(ref);
    return ref;
  }
  // The barrier's slow path, by the card's index.
  [[gnu::cold]] void dirtyCard(size_t card) const;

 private:
  bool isMarking() const { return snapshot != nullptr && snapshot->isMarking != 0; }
  void dirtyRange(const void* start, size_t size) const;
  void beforeStore(const void* field) const {
    const size_t card = offsetOf(field) >> CardBarrier::kCardShift;
    if (__atomic_load_n(barrier.cards + card, __ATOMIC_RELAXED) == CardBarrier::kClean) dirtyCard(card);
  }
};

}  // namespace demi
