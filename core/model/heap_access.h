#pragma once

#include "core/model/object.h"

namespace demi {

struct Class;

// The collector's write barrier, as data for the compiler. A store of a reference into the heap is followed
// by this, where `offset` is the field's own distance from the heap's base:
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
    __atomic_store_n(card, kDirty, __ATOMIC_RELAXED);
    __atomic_store_n(summary + (offset >> kSummaryShift), kDirty, __ATOMIC_RELAXED);
  }
};

// How to reach one VM's objects, and the only way that C++ outside the collector stores a reference in one.
// Nothing here changes while the VM lives. The three tables lie less than 2 GB below `base`, so that compiled
// code can address them from the register that holds it.
struct HeapAccess {
  std::byte* base = nullptr;
  Class** classes = nullptr;  // by ClassId
  CardBarrier barrier;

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
    __atomic_store(field, &value, __ATOMIC_RELEASE);
    barrier.markOffset(offsetOf(field));
  }
  void storeVolatile(Ref* field, Ref value) const {
    __atomic_store(field, &value, __ATOMIC_SEQ_CST);
    barrier.markOffset(offsetOf(field));
  }
  // Returns what the field held.
  Ref compareAndExchange(Ref* field, Ref expected, Ref value) const {
    if (__atomic_compare_exchange(field, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
      barrier.markOffset(offsetOf(field));
    }
    return expected;
  }
  // The ranges may overlap.
  void copy(Ref* to, const Ref* from, size_t count) const;
  // For memory that may hold references and was filled in bulk, such as a clone.
  void afterBulkStore(const void* start, size_t size) const;
};

}  // namespace demi
