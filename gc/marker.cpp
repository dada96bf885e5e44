#include "gc/marker.h"

#include "core/model/loader.h"
#include "gc/generations.h"
#include "gc/object_walk.h"
#include "gc/roots.h"

namespace demi {

Marker::Marker(Generations& heap, const LiveMap& map, SoftReferences softReferences)
    : heap_(heap), map_(map), mostQueued_(mostQueuedFor(heap)), references_(heap, softReferences) {}

void Marker::keep(ClassGroup& group) {
  if (std::exchange(group.isMarked, true)) return;
  group.isKeptOnlyByCode.set(false);
  forEachGroupRoot(group, [this](Ref root) { keep(root); });
}

void Marker::markSpecial(Object* object, const Class& type) {
  if (type.kind == ClassKind::Mirror) {
    keep(*object->vmPointer<Class>()->group);
  } else if (type.kind == ClassKind::ClassLoader) {
    if (const auto* loader = object->vmPointer<Loader>()) keep(*loader->group);
  } else if (type.kind == ClassKind::Reference) {
    if (Ref* referent = references_.discover(object, type)) trace(referent);
  }
}

[[gnu::always_inline]] inline void Marker::mark(Ref ref) {
  if (map_.isMarked(ref)) return;
  Object* object = heap_.access.decode(ref);
  const Class& type = heap_.access.classOf(object);
  const size_t size = sizeOf(object, type);
  map_.mark(ref, size);
  if (heap_.regions.holdsYoung(ref) && size < kLargeObjectSize) census_.live.add(object->age(), size);

  if (!type.group->isMarked) [[unlikely]]
    keep(*type.group);
  if (type.kind != ClassKind::Instance && !type.isArray()) [[unlikely]]
    markSpecial(object, type);
  forEachFieldRun(object, type, [this](std::span<Ref> fields) {
    if (stack_.size() + fields.size() > mostQueued_) [[unlikely]] {
      postponed_.add(fields);
      return;
    }
    for (const Ref field : fields) keep(field);
  });
}

void Marker::finishTracing() {
  for (;;) {
    drainMarkStack(heap_.access, stack_, SIZE_MAX, [this](Ref ref) { mark(ref); });
    if (postponed_.isEmpty()) return;
    for (const Ref field : postponed_.takeSlice()) keep(field);
  }
}

}  // namespace demi
