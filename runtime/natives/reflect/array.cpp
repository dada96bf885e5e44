#include "core/model/class.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/natives/reflect/conversions.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

constexpr int32_t kMaxArrayDimensions = 255;

const Class& checkedArrayType(JavaThread& thread, const Handle& array) {
  const Class& type = requireNonNull(thread, array).type();
  if (!type.isArray()) throwNew(thread, errors::kIllegalArgument, "Argument is not an array");
  return type;
}

JavaType primitiveElementType(JavaThread& thread, const Handle& array) {
  const Class& type = checkedArrayType(thread, array);
  if (type.kind != ClassKind::PrimitiveArray) {
    throwNew(thread, errors::kIllegalArgument, "Argument is not an array of primitive type");
  }
  return type.elementType;
}

size_t checkedElementOffset(JavaThread& thread, const Handle& array, int32_t index) {
  if (index < 0 || index >= array.length()) throwNew(thread, errors::kArrayIndex);
  return Array::kDataOffset + (static_cast<size_t>(index) << array.type().elementShift);
}

Slot readElement(JavaThread& thread, const Handle& array, int32_t index, JavaType type) {
  const size_t offset = checkedElementOffset(thread, array, index);
  return loadValue(thread.heap, array.ref(), offset, type, false);
}

int32_t arrayLength(JavaThread& thread, const Handle& array) {
  checkedArrayType(thread, array);
  return array.length();
}

Handle getElement(JavaThread& thread, const Handle& array, int32_t index) {
  const JavaType type = checkedArrayType(thread, array).elementType;
  return toObject(thread, type, readElement(thread, array, index, type));
}

void setElement(JavaThread& thread, const Handle& array, int32_t index, const Handle& value) {
  const Class& type = checkedArrayType(thread, array);
  const bool isPrimitive = type.kind == ClassKind::PrimitiveArray;
  if (isPrimitive && !value) throwNew(thread, errors::kIllegalArgument);
  const size_t offset = checkedElementOffset(thread, array, index);
  if (isPrimitive) {
    const Slot element = unboxAndWiden(thread, value, type.elementType);
    storeValue(thread.heap, array.ref(), offset, type.elementType, false, element);
  } else if (!value || value.type().isSubtypeOf(*type.component)) {
    array.set(offset, value);
  } else {
    throwNew(thread, errors::kIllegalArgument, "array element type mismatch");
  }
}

template <class T>
T getPrimitive(JavaThread& thread, const Handle& array, int32_t index) {
  const JavaType type = primitiveElementType(thread, array);
  return fromSlot<T>(thread,
                     widenValue(thread, readElement(thread, array, index, type), type, jdk::kJavaTypeOf<T>));
}

template <class T>
void setPrimitive(JavaThread& thread, const Handle& array, int32_t index, T value) {
  const JavaType type = primitiveElementType(thread, array);
  const size_t offset = checkedElementOffset(thread, array, index);
  const Slot element = widenValue(thread, Slot::of(value), jdk::kJavaTypeOf<T>, type);
  storeValue(thread.heap, array.ref(), offset, type, false, element);
}

Handle newArrayOfDimensions(JavaThread& thread, const Handle& element, std::span<const int32_t> lengths) {
  for (const int32_t length : lengths) {
    if (length < 0) throwNew(thread, errors::kNegativeArraySize, "{}", length);
  }
  Class* type = &classOfMirror(element);
  const size_t dimensions = lengths.size() + type->name.find_first_not_of('[');
  if (dimensions > kMaxArrayDimensions || (type->isPrimitive() && type->elementType == JavaType::Void)) {
    throwNew(thread, errors::kIllegalArgument);
  }
  for (size_t i = 0; i < lengths.size(); ++i) type = &arrayClassOf(thread, *type);
  return lengths.size() == 1 ? newArray(thread, *type, lengths[0]) : newMultiArray(thread, *type, lengths);
}

Handle newReflectedArray(JavaThread& thread, const Handle& element, int32_t length) {
  return newArrayOfDimensions(thread, requireNonNull(thread, element), {&length, 1});
}

Handle newReflectedMultiArray(JavaThread& thread, const Handle& element, const Handle& dimensions) {
  requireNonNull(thread, element);
  const BareSpan lengths = requireNonNull(thread, dimensions).elements<int32_t>();
  if (lengths.empty() || lengths.size() > kMaxArrayDimensions) throwNew(thread, errors::kIllegalArgument);
  return newArrayOfDimensions(thread, element, std::vector(lengths.begin(), lengths.end()));
}

}  // namespace

DEMI_NATIVES(Array, "java/lang/reflect/Array") = {
    {"getLength", "(Ljava/lang/Object;)I", kNative<arrayLength>},
    {"newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", kNative<newReflectedArray>},
    {"multiNewArray", "(Ljava/lang/Class;[I)Ljava/lang/Object;", kNative<newReflectedMultiArray>},
    {"get", "(Ljava/lang/Object;I)Ljava/lang/Object;", kNative<getElement>},
    {"getBoolean", "(Ljava/lang/Object;I)Z", kNative<getPrimitive<bool>>},
    {"getByte", "(Ljava/lang/Object;I)B", kNative<getPrimitive<int8_t>>},
    {"getChar", "(Ljava/lang/Object;I)C", kNative<getPrimitive<char16_t>>},
    {"getShort", "(Ljava/lang/Object;I)S", kNative<getPrimitive<int16_t>>},
    {"getInt", "(Ljava/lang/Object;I)I", kNative<getPrimitive<int32_t>>},
    {"getLong", "(Ljava/lang/Object;I)J", kNative<getPrimitive<int64_t>>},
    {"getFloat", "(Ljava/lang/Object;I)F", kNative<getPrimitive<float>>},
    {"getDouble", "(Ljava/lang/Object;I)D", kNative<getPrimitive<double>>},
    {"set", "(Ljava/lang/Object;ILjava/lang/Object;)V", kNative<setElement>},
    {"setBoolean", "(Ljava/lang/Object;IZ)V", kNative<setPrimitive<bool>>},
    {"setByte", "(Ljava/lang/Object;IB)V", kNative<setPrimitive<int8_t>>},
    {"setChar", "(Ljava/lang/Object;IC)V", kNative<setPrimitive<char16_t>>},
    {"setShort", "(Ljava/lang/Object;IS)V", kNative<setPrimitive<int16_t>>},
    {"setInt", "(Ljava/lang/Object;II)V", kNative<setPrimitive<int32_t>>},
    {"setLong", "(Ljava/lang/Object;IJ)V", kNative<setPrimitive<int64_t>>},
    {"setFloat", "(Ljava/lang/Object;IF)V", kNative<setPrimitive<float>>},
    {"setDouble", "(Ljava/lang/Object;ID)V", kNative<setPrimitive<double>>},
};

}  // namespace demi
