// Numbers, lists, records and typed buffers, between the forms that the host and Java have them in.
#include <algorithm>

#include "runtime/api/hosted_vm.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/internal/direct_buffer.h"
#include "runtime/natives/reflect/conversions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

JavaType valueTypeOf(const demi_type& type) {
  const JavaType checked = javaTypeOf(type);
  if (checked == JavaType::Void) refuse("That is no type of a value");
  return checked;
}

Slot convertSlot(JavaThread& thread, Slot value, JavaType from, JavaType to) {
  if (from == to) return value;
  if (to == JavaType::Reference) return toSlot(box(thread, from, value));
  const bool isObject = from == JavaType::Reference;
  const Handle object = isObject ? Handle(thread, value.as<BareRef>()) : Handle();
  if (object) from = boxedTypeOf(object.type());
  if (!widensTo(from, to)) {
    const std::string_view plainName = isObject ? "null" : keywordOf(from);
    refuse(
        fmt::format("The value is {}, not {}", object ? object.type().javaName() : plainName, keywordOf(to)));
  }
  return widenValue(thread, object ? unbox(thread, object) : value, from, to);
}

size_t offsetOfElement(const Handle& array, int32_t index) {
  return Array::kDataOffset + (static_cast<size_t>(index) << array.type().elementShift);
}

Slot convertedElement(JavaThread& thread, const Handle& array, int32_t index, JavaType to) {
  thread.poll();
  const JavaType from = array.type().elementType;
  const Slot element = loadValue(thread.heap, array.ref(), offsetOfElement(array, index), from, false);
  return convertSlot(thread, element, from, to);
}

Handle elementsOf(demi_vm& vm, JavaThread& thread, demi_ref reference) {
  Handle object = vm.instanceOf(thread, reference, jdk::kObject);
  if (object.type().isArray()) return object;
  if (!isInstanceOf(object, jdk::kCollection))
    refuse(fmt::format("The object is {}, not an array or a Collection", object.type().javaName()));
  return requireNonNull(thread, call(thread, jdk::kCollectionToArray, object));
}

Handle convertedArray(JavaThread& thread, const Handle& source, JavaType to) {
  if (source.type().elementType == to) return source;
  const int32_t length = source.length();
  Handle array = to == JavaType::Reference ? newObjectArray(thread, thread.vm.jdk()[jdk::kObject], length)
                                           : newPrimitiveArray(thread, to, length);
  for (int32_t i = 0; i < length; ++i) {
    const Slot element = convertedElement(thread, source, i, to);
    storeValue(thread.heap, array.ref(), offsetOfElement(array, i), to, false, element);
  }
  return array;
}

// Java's compilers write a record's fields in the order of its components.
bool isComponent(const Field& field) { return !field.access.isStatic(); }

Handle viewOfBytes(JavaThread& thread, const Handle& bytes, JavaType element) {
  switch (element) {
    case JavaType::Char: return call(thread, jdk::kByteBufferAsChars, bytes);
    case JavaType::Short: return call(thread, jdk::kByteBufferAsShorts, bytes);
    case JavaType::Int: return call(thread, jdk::kByteBufferAsInts, bytes);
    case JavaType::Long: return call(thread, jdk::kByteBufferAsLongs, bytes);
    case JavaType::Float: return call(thread, jdk::kByteBufferAsFloats, bytes);
    case JavaType::Double: return call(thread, jdk::kByteBufferAsDoubles, bytes);
    default: return bytes;
  }
}

}  // namespace
}  // namespace demi

demi_error* demi_convert(demi_vm* vm, demi_value value, demi_type type, demi_value* converted) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(converted, "converted");
    const JavaType from = valueTypeOf(value.type);
    const JavaType to = valueTypeOf(type);
    const DeclaredType given{.type = value.type, .referenceType = &thread.vm.jdk()[jdk::kObject]};
    const Slot result = convertSlot(thread, given.accept(*vm, thread, value, "The value"), from, to);
    *converted = DeclaredType{.type = type}.give(*vm, result);
  });
}

demi_error* demi_new_list(demi_vm* vm, demi_ref array, demi_ref* list) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(list, "list");
    const Handle elements = elementsOf(*vm, thread, array);
    const Handle made = construct(thread, jdk::kNewArrayList, elements.length());
    for (int32_t i = 0; i < elements.length(); ++i) {
      const auto element =
          fromSlot<Handle>(thread, convertedElement(thread, elements, i, JavaType::Reference));
      call(thread, jdk::kCollectionAdd, made, element);
    }
    *list = vm->referenceTo(made);
  });
}

demi_error* demi_to_array(demi_vm* vm, demi_ref elements, demi_type element, demi_ref* array) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(array, "array");
    const JavaType to = valueTypeOf(element);
    *array = vm->referenceTo(convertedArray(thread, elementsOf(*vm, thread, elements), to));
  });
}

demi_error* demi_get_components(demi_vm* vm, demi_ref record, const char* class_name, demi_value* values,
                                size_t count) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    if (count != 0) required(values, "values");
    const Handle object = vm->instanceOf(thread, record, jdk::kRecord);
    const Class& type = object.type();
    if (class_name != nullptr && type.javaName() != class_name)
      refuse(fmt::format("The object is {}, not {}", type.javaName(), class_name));
    if (const size_t actual = std::ranges::count_if(type.fields, isComponent); actual != count)
      refuse(fmt::format("{} has {} components, not {}", type.javaName(), actual, count));
    for (const Field& field : type.fields) {
      if (!isComponent(field)) continue;
      const Slot value = loadValue(thread.heap, object.ref(), field.offset, field.type, false);
      *values++ = DeclaredType{.type = publicTypeOf(field.type)}.give(*vm, value);
    }
  });
}

demi_error* demi_find_canonical_constructor(demi_vm* vm, demi_ref type, demi_method** method) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(method, "method");
    Class& record = vm->classOf(thread, type);
    std::string descriptor = "(";
    for (const Field& field : record.fields) {
      if (isComponent(field)) descriptor += field.descriptor();
    }
    descriptor += ")V";
    Method* constructor = record.findMethod("<init>", descriptor);
    if (record.super != &loadBootClass(thread, jdk::kRecord) || constructor == nullptr)
      refuse(record.javaName() + " is not a record");
    linkClass(thread, record);
    *method = holdMethod(*vm, thread, record, *constructor);
  });
}

demi_error* demi_new_typed_buffer(demi_vm* vm, demi_type element, void* memory, size_t count,
                                  bool is_read_only, demi_ref* buffer) {
  using namespace demi;
  return enterVm(vm, [&](JavaThread& thread) {
    required(buffer, "buffer");
    const JavaType type = valueTypeOf(element);
    if (type == JavaType::Boolean || type == JavaType::Reference) refuse("A buffer can hold only numbers");
    const size_t width = size_t{1} << sizeShiftOf(type);
    if (count != 0 && memory == nullptr) refuseNull("memory");
    if (reinterpret_cast<uintptr_t>(memory) % width != 0) refuse("The memory is not aligned for that type");
    if (count > INT32_MAX / width) refuse("A buffer cannot reach 2 GB");

    Handle bytes = newDirectBuffer(thread, memory, static_cast<int32_t>(count * width));
    // This comes first, since it forgets the order.
    if (is_read_only) bytes = call(thread, jdk::kByteBufferAsReadOnly, bytes);
    call(thread, jdk::kByteBufferSetOrder, bytes, call(thread, jdk::kNativeByteOrder));
    *buffer = vm->referenceTo(viewOfBytes(thread, bytes, type));
  });
}
