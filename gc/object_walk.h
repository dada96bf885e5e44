#pragma once

#include <algorithm>

#include "core/base/check.h"
#include "core/model/class.h"
#include "gc/generations.h"
#include "gc/prefetch.h"

namespace demi {

// For a field that another thread may be storing to.
inline Ref loadField(const Ref* field) {
  Ref value = Ref::Null;
  __atomic_load(field, &value, __ATOMIC_RELAXED);
  return value;
}

// A class points back at its mirror, and that is no root.
inline void redirectMirror(Object* mirror, Ref from, Ref to) {
  Ref& place = mirror->vmPointer<Class>()->mirror;
  if (place == from && to != from) place = to;
}

// As a class id the pattern is far above any in use, and as a reference far above any object.
inline void poison(std::byte* start, size_t size) { std::memset(start, 0xdb, size); }

// Visits the strong reference fields of an object, in runs of adjacent ones. A referent is not among them.
template <class Visitor>
[[gnu::always_inline]] inline void forEachFieldRun(Object* object, const Class& type, const Visitor& visit) {
  if (type.kind == ClassKind::ReferenceArray) {
    auto* array = static_cast<Array*>(object);
    visit(std::span(array->data<Ref>(), static_cast<size_t>(array->length)));
    return;
  }
  for (const ReferenceRun run : type.references) visit(std::span(object->at<Ref>(run.offset), run.count));
  if (type.kind == ClassKind::Mirror) [[unlikely]] {
    const ReferenceRun statics = object->vmPointer<Class>()->staticReferences;
    visit(std::span(object->at<Ref>(statics.offset), statics.count));
  }
}

// The same, and the referent.
template <class Visitor>
[[gnu::always_inline]] inline void forEachFieldRun(Object* object, const Class& type,
                                                   const ReferenceLayout& layout, const Visitor& visit) {
  forEachFieldRun(object, type, visit);
  if (type.kind == ClassKind::Reference) [[unlikely]] {
    visit(std::span(object->at<Ref>(layout.referent), 1));
  }
}

// An old region can be walked from object to object. A gap in it is a header without a class, whose hash word
// is the gap's size.
inline void writeGap(const Generations& heap, size_t offset, size_t size) {
  *reinterpret_cast<Object*>(heap.access.base + offset) = {.classWord = 0,
                                                           .hashWord = static_cast<uint32_t>(size)};
  heap.cards.recordObject(offset, size);
}

// Visits the old objects that start in [from, to), where `from` is the start of an object or a gap.
template <class Visitor>
void forEachOldObject(const HeapAccess& heap, size_t from, size_t to, const Visitor& visit) {
  while (from < to) {
    auto* object = reinterpret_cast<Object*>(heap.base + from);
    if (object->classId() == ClassId::None) {
      DEMI_CHECK(object->hashWord != 0);
      from += object->hashWord;
      continue;
    }
    const Class& type = heap.classOf(object);
    from += sizeOf(object, type);
    visit(object, type);
  }
}

// Visits the old objects that overlap [begin, end), which starts at a card and lies in one region's used
// part.
template <class Visitor>
void forEachOldObjectOver(const Generations& heap, size_t begin, size_t end, const Visitor& visit) {
  const RegionIndex head = heap.regions.headOf(RegionTable::indexAt(begin));
  const bool isInLarge = isLarge(heap.regions.kind(head));
  forEachOldObject(heap.access, isInLarge ? RegionTable::offsetOf(head) : heap.cards.objectCovering(begin),
                   end, visit);
}

// The part of `fields` that lies in [begin, end).
inline std::span<Ref> fieldsWithin(const HeapAccess& heap, std::span<Ref> fields, size_t begin, size_t end) {
  Ref* from = std::max(fields.data(), reinterpret_cast<Ref*>(heap.base + begin));
  Ref* to = std::min(fields.data() + fields.size(), reinterpret_cast<Ref*>(heap.base + end));
  return {from, std::max(from, to)};
}

// Visits the reference fields in such a range, referents too.
template <class Visitor>
void forEachOldFieldRun(const Generations& heap, size_t begin, size_t end, const Visitor& visit) {
  forEachOldObjectOver(heap, begin, end, [&](Object* object, const Class& type) {
    forEachFieldRun(object, type, heap.referenceLayout,
                    [&](std::span<Ref> fields) { visit(fieldsWithin(heap.access, fields, begin, end)); });
  });
}

// An array that refers to one object a million times would put as many entries on a collection's work list,
// which is outside the heap. So once the list has this many, runs of fields are set aside whole, to be taken
// up again a slice at a time.
inline size_t mostQueuedFor(const Generations& heap) {
  constexpr size_t kLeastQueued = 64 * kKB;
  constexpr size_t kAddressBytesPerQueued = 2 * kKB;
  return std::max(heap.memory.size() / kAddressBytesPerQueued, kLeastQueued);
}

// Gives up to `most` objects from `stack` to `mark`, which may push more.
template <class Visitor>
void drainMarkStack(const HeapAccess& heap, std::vector<Ref>& stack, size_t most, const Visitor& mark) {
  drainWithPrefetch(stack, most, [&](Ref ref) { __builtin_prefetch(heap.decode(ref)); }, mark);
}

}  // namespace demi
