#include "runtime/tiering/eliminated_objects.h"

#include "core/model/class.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/tiering/compiled_frame.h"

namespace demi {

void EliminatedObjects::read(JavaThread& thread, const CompiledFrame& frame) {
  for (const EliminatedObject& object : frame.code().debugInfo().objects(frame.site())) {
    descriptions_.push_back(
        {.type = object.type, .mirror = mirrorOf(thread, *object.type), .length = object.length});
    for (const auto& [offset, type, location] : object.parts) {
      Part part{.offset = offset, .type = type, .eliminated = -1};
      if (location.kind == Location::Kind::Object) {
        part.eliminated = location.value;
      } else if (type == JavaType::Reference) {
        part.reference = Handle(thread, frame.valueAt(location).as<Ref>());
      } else {
        part.primitive = frame.valueAt(location);
      }
      descriptions_.back().parts.push_back(part);
    }
  }
}

Handle EliminatedObjects::make(JavaThread& thread, const Description& description,
                               const std::vector<Handle>& earlier) {
  Class& type = *description.type;
  const Handle object =
      type.isArray() ? newArray(thread, type, description.length) : newInstance(thread, type);
  for (const Part& part : description.parts) {
    if (part.type == JavaType::Reference) {
      object.set(part.offset,
                 part.eliminated >= 0 ? earlier[static_cast<size_t>(part.eliminated)] : part.reference);
    } else {
      storeValue(thread.heap, object.ref(), part.offset, part.type, false, part.primitive);
    }
  }
  return object;
}

void EliminatedObjects::materialize(JavaThread& thread) noexcept {
  if (descriptions_.empty()) return;
  const std::vector descriptions = std::exchange(descriptions_, {});
  const std::vector slots = std::exchange(slots_, {});
  const Handle exception(thread, std::exchange(thread.pendingException, Ref::Null));
  completes(thread, [&] {
    std::vector<Handle> objects;
    objects.reserve(descriptions.size());
    for (const Description& description : descriptions) objects.push_back(make(thread, description, objects));
    for (const auto& [slot, index] : slots) *slot = Slot::of(objects[index].ref());
    thread.pendingException = exception.ref();
  });
}

}  // namespace demi
