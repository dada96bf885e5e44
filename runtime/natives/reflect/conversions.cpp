#include "runtime/natives/reflect/conversions.h"

#include "runtime/jdk/traits.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/threads/java_thread.h"

namespace demi {

void throwArgumentMismatch(JavaThread& thread) {
  throwNew(thread, errors::kIllegalArgument, "argument type mismatch");
}

Slot widenValue(JavaThread& thread, Slot value, JavaType from, JavaType to) {
  if (!widensTo(from, to)) throwArgumentMismatch(thread);
  if (from == to) return value;
  if (from == JavaType::Float) return Slot::of(double{value.as<float>()});
  const int64_t number = from == JavaType::Long ? value.as<int64_t>() : value.as<int32_t>();
  if (to == JavaType::Float) return Slot::of(static_cast<float>(number));
  if (to == JavaType::Double) return Slot::of(static_cast<double>(number));
  return to == JavaType::Long ? Slot::of(number) : value;
}

Slot unboxAndWiden(JavaThread& thread, const Handle& object, JavaType to) {
  if (!object) throwNew(thread, errors::kIllegalArgument);
  const JavaType from = boxedTypeOf(object.type());
  if (from == JavaType::Reference) throwArgumentMismatch(thread);
  return widenValue(thread, unbox(thread, object), from, to);
}

Handle toObject(JavaThread& thread, JavaType type, Slot value) {
  if (type == JavaType::Void) return {};
  return type == JavaType::Reference ? Handle(thread, value.as<BareRef>()) : box(thread, type, value);
}

}  // namespace demi
