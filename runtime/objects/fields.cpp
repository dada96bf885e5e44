#include "runtime/objects/fields.h"

#include "core/model/class.h"
#include "core/model/loader.h"
#include "runtime/jdk/boxes.h"
#include "runtime/jdk/traits.h"
#include "runtime/objects/calls.h"

namespace demi {
namespace {

template <class T>
Slot loadAs(BarePtr<Object> object, size_t offset, bool isVolatile) {
  const NoSafepointScope noSafepoint;
  const T* field = object->at<T>(offset);
  return Slot::of(isVolatile ? __atomic_load_n(field, __ATOMIC_SEQ_CST)
                             : __atomic_load_n(field, __ATOMIC_ACQUIRE));
}

template <class T>
void storeAs(BarePtr<Object> object, size_t offset, bool isVolatile, T value) {
  const NoSafepointScope noSafepoint;
  if (isVolatile) {
    __atomic_store_n(object->at<T>(offset), value, __ATOMIC_SEQ_CST);
  } else {
    __atomic_store_n(object->at<T>(offset), value, __ATOMIC_RELAXED);
  }
}

}  // namespace

Handle mirrorHolding(JavaThread& thread, jdk::FieldRow field) {
  const Class& holder = loadBootClass(thread, thread.vm.jdk().nameOf(field).holder);
  if constexpr (kAssertions) thread.vm.jdk().checkField(field, holder);
  return mirrorOf(thread, holder);
}

Handle mirrorOf(JavaThread& thread, const Class& type) { return {thread, type.mirror}; }

Handle javaLoaderOf(JavaThread& thread, const Loader& loader) {
  return loader.isBoot() ? Handle{} : Handle(thread, *loader.object);
}

Slot loadValue(const HeapAccess& heap, BareRef object, size_t offset, JavaType type, bool isVolatile) {
  const BarePtr base = heap.object(object);
  switch (type) {
    case JavaType::Boolean:
    case JavaType::Byte: return loadAs<int8_t>(base, offset, isVolatile);
    case JavaType::Char: return loadAs<uint16_t>(base, offset, isVolatile);
    case JavaType::Short: return loadAs<int16_t>(base, offset, isVolatile);
    case JavaType::Long:
    case JavaType::Double: return loadAs<uint64_t>(base, offset, isVolatile);
    // It may be a referent.
    case JavaType::Reference:
      return Slot::of(heap.keepAlive(loadAs<uint32_t>(base, offset, isVolatile).as<BareRef>()));
    default: return loadAs<uint32_t>(base, offset, isVolatile);
  }
}

void storeValue(const HeapAccess& heap, BareRef object, size_t offset, JavaType type, bool isVolatile,
                Slot value) {
  const NoSafepointScope noSafepoint;
  const BarePtr base = heap.object(object);
  switch (type) {
    case JavaType::Boolean: storeAs<uint8_t>(base, offset, isVolatile, value.bits & 1); break;
    case JavaType::Byte: storeAs(base, offset, isVolatile, value.as<uint8_t>()); break;
    case JavaType::Char:
    case JavaType::Short: storeAs(base, offset, isVolatile, value.as<uint16_t>()); break;
    case JavaType::Long:
    case JavaType::Double: storeAs(base, offset, isVolatile, value.bits); break;
    case JavaType::Reference:
      (heap.*(isVolatile ? &HeapAccess::storeVolatile : &HeapAccess::store))(base->at<Ref>(offset),
                                                                             value.as<BareRef>());
      break;
    default: storeAs(base, offset, isVolatile, value.as<uint32_t>()); break;
  }
}

Handle box(JavaThread& thread, JavaType type, Slot value) {
  Method& valueOf = jdkMethod(thread, jdk::boxOf(type).valueOf);
  const std::array<Slot, 2> arguments{value};
  return fromSlot<Handle>(thread, callWithSlots(thread, valueOf, std::span(arguments).first(slotsOf(type))));
}

Slot unbox(JavaThread& thread, const Handle& box) {
  const JavaType type = boxedTypeOf(box.type());
  return loadValue(thread.heap, box.ref(), fieldOffset(box, jdk::boxOf(type).value), type, false);
}

}  // namespace demi
