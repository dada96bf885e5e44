#include "runtime/objects/allocation.h"

#include <algorithm>

#include "core/model/class.h"
#include "gc/heap.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/class_source.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

void checkLength(JavaThread& thread, int32_t length) {
  if (length < 0) throwNew(thread, errors::kNegativeArraySize, "{}", length);
}

Handle newNestedArray(JavaThread& thread, Class& arrayType, std::span<const int32_t> lengths) {
  const Handle array = newArray(thread, arrayType, lengths.front());
  for (int32_t i = 0; lengths.size() > 1 && i < lengths.front(); ++i) {
    thread.poll();
    array.setElement(i, newNestedArray(thread, *arrayType.component, lengths.subspan(1)));
  }
  return array;
}

}  // namespace

BarePtr<Object> allocateObject(JavaThread& thread, const Class& type, size_t size, Generation generation) {
  notePossibleSafepoint();
  Heap& heap = thread.vm.heap();
  BarePtr object(generation == Generation::Old ? heap.allocateOld(thread, size)
                                               : thread.buffer.tryAllocate(size));
  if (!object && generation == Generation::Young) object = BarePtr(heap.allocate(thread, size));
  if (!object) throwOutOfMemory(thread, kJavaHeapSpace);
  object->classWord = Object::newClassWord(type.id);
  return object;
}

Handle newInstance(JavaThread& thread, Class& type, Generation generation) {
  return {thread, thread.heap.refTo(allocateObject(thread, type, type.instanceSize, generation))};
}

void registerFinalizer(JavaThread& thread, const Handle& object) {
  if (object.type().hasFinalizer) call(thread, jdk::kFinalizerRegister, object);
}

Handle newArray(JavaThread& thread, Class& arrayType, int32_t length, Generation generation) {
  checkLength(thread, length);
  if (length > Array::kMaxLength) throwOutOfMemory(thread, "Requested array size exceeds VM limit");
  const BarePtr object =
      allocateObject(thread, arrayType, Array::sizeFor(length, arrayType.elementShift), generation);
  const NoSafepointScope noSafepoint;
  static_cast<Array*>(object.raw(noSafepoint))->length = length;
  return {thread, thread.heap.refTo(object)};
}

Handle newPrimitiveArray(JavaThread& thread, JavaType element, int32_t length) {
  return newArray(thread, thread.vm.jdk().primitiveArray(element), length);
}

Handle newObjectArray(JavaThread& thread, Class& element, int32_t length) {
  return newArray(thread, thread.vm.classSource().arrayOf(thread, element), length);
}

Handle newObjectArray(JavaThread& thread, Class& element, std::span<const Handle> values) {
  const Handle array = newObjectArray(thread, element, static_cast<int32_t>(values.size()));
  for (size_t i = 0; i < values.size(); ++i) array.setElement(i, values[i]);
  return array;
}

Handle newByteArray(JavaThread& thread, std::span<const uint8_t> bytes) {
  const Handle array = newPrimitiveArray(thread, JavaType::Byte,
                                         static_cast<int32_t>(std::min<size_t>(bytes.size(), INT32_MAX)));
  array.elements<uint8_t>().copyFrom(bytes.data());
  return array;
}

Handle newMultiArray(JavaThread& thread, Class& arrayType, std::span<const int32_t> lengths) {
  for (const int32_t length : lengths) checkLength(thread, length);
  return newNestedArray(thread, arrayType, lengths);
}

Handle cloneObject(JavaThread& thread, const Handle& original) {
  const Class& type = original.type();
  const size_t size = sizeOf(original.object(), type);
  const BarePtr copy = allocateObject(thread, type, size, Generation::Young);
  {
    const NoSafepointScope noSafepoint;
    std::memcpy(copy.raw(noSafepoint) + 1, original.object().raw(noSafepoint) + 1, size - sizeof(Object));
    if (type.kind != ClassKind::PrimitiveArray) thread.heap.afterBulkStore(copy.raw(noSafepoint), size);
  }
  const Handle clone(thread, thread.heap.refTo(copy));
  registerFinalizer(thread, clone);
  return clone;
}

}  // namespace demi
