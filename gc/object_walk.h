#pragma once

#include "core/base/check.h"
#include "core/model/class.h"
#include "gc/heap.h"

namespace demi {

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
inline void writeGap(std::span<std::byte> gap) {
  *reinterpret_cast<Object*>(gap.data()) = {.classWord = 0, .hashWord = static_cast<uint32_t>(gap.size())};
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

}  // namespace demi
