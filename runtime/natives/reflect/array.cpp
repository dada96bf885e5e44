#include "core/model/class.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/natives/reflect/values.h"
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

template <JavaType kType>
Slot getPrimitive(JavaThread& thread, const Slot* arguments) {
  const auto array = fromSlot<Handle>(thread, arguments[0]);
  const JavaType type = primitiveElementType(thread, array);
  return widenValue(thread, readElement(thread, array, arguments[1].as<int32_t>(), type), type, kType);
}

template <JavaType kType>
Slot setPrimitive(JavaThread& thread, const Slot* arguments) {
  const auto array = fromSlot<Handle>(thread, arguments[0]);
  const JavaType type = primitiveElementType(thread, array);
  const size_t offset = checkedElementOffset(thread, array, arguments[1].as<int32_t>());
  const Slot element = widenValue(thread, arguments[2], kType, type);
  storeValue(thread.heap, array.ref(), offset, type, false, element);
  return {};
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

constexpr auto kArrayMethods = std::to_array<NativeMethod>({
    {"getLength", "(Ljava/lang/Object;)I", kNative<arrayLength>},
    {"newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", kNative<newReflectedArray>},
    {"multiNewArray", "(Ljava/lang/Class;[I)Ljava/lang/Object;", kNative<newReflectedMultiArray>},
    {"get", "(Ljava/lang/Object;I)Ljava/lang/Object;", kNative<getElement>},
    {"getBoolean", "(Ljava/lang/Object;I)Z", getPrimitive<JavaType::Boolean>},
    {"getByte", "(Ljava/lang/Object;I)B", getPrimitive<JavaType::Byte>},
    {"getChar", "(Ljava/lang/Object;I)C", getPrimitive<JavaType::Char>},
    {"getShort", "(Ljava/lang/Object;I)S", getPrimitive<JavaType::Short>},
    {"getInt", "(Ljava/lang/Object;I)I", getPrimitive<JavaType::Int>},
    {"getLong", "(Ljava/lang/Object;I)J", getPrimitive<JavaType::Long>},
    {"getFloat", "(Ljava/lang/Object;I)F", getPrimitive<JavaType::Float>},
    {"getDouble", "(Ljava/lang/Object;I)D", getPrimitive<JavaType::Double>},
    {"set", "(Ljava/lang/Object;ILjava/lang/Object;)V", kNative<setElement>},
    {"setBoolean", "(Ljava/lang/Object;IZ)V", setPrimitive<JavaType::Boolean>},
    {"setByte", "(Ljava/lang/Object;IB)V", setPrimitive<JavaType::Byte>},
    {"setChar", "(Ljava/lang/Object;IC)V", setPrimitive<JavaType::Char>},
    {"setShort", "(Ljava/lang/Object;IS)V", setPrimitive<JavaType::Short>},
    {"setInt", "(Ljava/lang/Object;II)V", setPrimitive<JavaType::Int>},
    {"setLong", "(Ljava/lang/Object;IJ)V", setPrimitive<JavaType::Long>},
    {"setFloat", "(Ljava/lang/Object;IF)V", setPrimitive<JavaType::Float>},
    {"setDouble", "(Ljava/lang/Object;ID)V", setPrimitive<JavaType::Double>},
});

}  // namespace

extern constinit const NativeClass kArrayNatives{"java/lang/reflect/Array", kArrayMethods};

}  // namespace demi
