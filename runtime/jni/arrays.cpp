// JNI's functions on arrays. Those on primitives differ only in the type that they check for.
#include <algorithm>
#include <cstdlib>

#include "gc/heap.h"
#include "runtime/jni/functions.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// Of any element type, if none is given.
Handle checkedArray(JavaThread& thread, const Handle& object, std::optional<JavaType> element = {}) {
  const Class& type = requireNonNull(thread, object).type();
  if (!type.isArray() || type.elementType != element.value_or(type.elementType)) {
    throwNew(thread, errors::kIllegalArgument, "Expected another kind of array than {}", type.javaName());
  }
  return object;
}

BareSpan<uint8_t> bytesOfRegion(JavaThread& thread, const Handle& array, JavaType element, jsize start,
                                jsize count) {
  const int32_t length = checkedArray(thread, array, element).length();
  if (count < 0) throwNew(thread, errors::kArrayIndex, "Length {} is negative", count);
  if (start < 0 || start > length - count) {
    throwNew(thread, errors::kArrayIndex, "Array region {}..{} out of bounds for length {}", start,
             int64_t{start} + count, length);
  }
  const uint32_t shift = sizeShiftOf(element);
  return {array.elements<uint8_t>().data() + (static_cast<size_t>(start) << shift), static_cast<size_t>(count)
                                                                                        << shift};
}

BareSpan<uint8_t> bytesOfArray(JavaThread& thread, const Handle& array, JavaType element) {
  return bytesOfRegion(thread, array, element, 0, checkedArray(thread, array).length());
}

template <JavaType kType, class T>
struct PrimitiveArrayFunctions {
  static Handle create(JniEnvironment& env, jsize length) {
    return newPrimitiveArray(env.thread, kType, length);
  }

  static void getRegion(JniEnvironment& env, const Handle& array, jsize start, jsize count, void* buffer) {
    bytesOfRegion(env.thread, array, kType, start, count).copyTo(static_cast<uint8_t*>(buffer));
  }

  static void setRegion(JniEnvironment& env, const Handle& array, jsize start, jsize count,
                        const void* buffer) {
    bytesOfRegion(env.thread, array, kType, start, count).copyFrom(static_cast<const uint8_t*>(buffer));
  }

  static T* getElements(JniEnvironment& env, const Handle& array, jboolean* isCopy) {
    void* copy = allocateCopy(env.thread, bytesOfArray(env.thread, array, kType).size(), isCopy);
    getRegion(env, array, 0, array.length(), copy);
    return static_cast<T*>(copy);
  }

  static void releaseElements(JniEnvironment& env, const Handle& array, void* copy, jint mode) {
    if (mode != JNI_ABORT) setRegion(env, array, 0, checkedArray(env.thread, array).length(), copy);
    if (mode != JNI_COMMIT) std::free(copy);
  }
};

jsize lengthOfArray(JniEnvironment& env, const Handle& array) {
  return checkedArray(env.thread, array).length();
}

void checkStore(JavaThread& thread, const Class& element, const Handle& value) {
  if (value && !value.type().isSubtypeOf(element)) throwArrayStore(thread, value.type());
}

Handle newFilledArray(JniEnvironment& env, jsize length, Class& element, const Handle& value) {
  if (element.isPrimitive())
    throwNew(env.thread, errors::kIllegalArgument, "Expected a class of objects, but got {}",
             element.javaName());
  initializeClass(env.thread, element);
  checkStore(env.thread, element, value);
  const Handle array = newObjectArray(env.thread, element, length);
  for (jsize i = 0; value && i < length; ++i) array.setElement(i, value);
  return array;
}

size_t checkedIndex(JavaThread& thread, const Handle& array, jsize index) {
  const int32_t length = checkedArray(thread, array, JavaType::Reference).length();
  if (index < 0 || index >= length) throwArrayIndex(thread, index, length);
  return index;
}

Handle readObjectElement(JniEnvironment& env, const Handle& array, jsize index) {
  return array.element(checkedIndex(env.thread, array, index));
}

void writeObjectElement(JniEnvironment& env, const Handle& array, jsize index, const Handle& value) {
  const size_t position = checkedIndex(env.thread, array, index);
  checkStore(env.thread, *array.type().component, value);
  array.setElement(position, value);
}

void* beginCriticalArray(JNIEnv* raw, jarray reference, jboolean* isCopy) {
  JniEnvironment& env = JniEnvironment::of(raw);
  void* elements = nullptr;
  if (Heap& heap = env.thread.vm.heap(); heap.isCollectionOverdue() && env.thread.criticalRegions == 0)
    env.enter([&] { heap.catchUp(env.thread); });
  env.beginCritical();
  if (!env.enter([&] {
        elements = checkedArray(env.thread, env.handle(reference)).elements<uint8_t>().data().unchecked();
      })) {
    env.endCritical();
  }
  if (isCopy != nullptr) *isCopy = JNI_FALSE;
  return elements;
}

void endCriticalArray(JNIEnv* env, jarray /*array*/, void* /*elements*/, jint /*mode*/) {
  JniEnvironment::of(env).endCritical();
}

}  // namespace

void addArrayFunctions(JniTable& table) {
  table.GetArrayLength = kJni<lengthOfArray>;
  table.NewObjectArray = kJni<newFilledArray>;
  table.GetObjectArrayElement = kJni<readObjectElement>;
  table.SetObjectArrayElement = kJni<writeObjectElement>;
  table.GetPrimitiveArrayCritical = beginCriticalArray;
  table.ReleasePrimitiveArrayCritical = endCriticalArray;

#define DEMI_JNI_ARRAYS(Name, T)                                           \
  {                                                                        \
    using Functions = PrimitiveArrayFunctions<JavaType::Name, T>;          \
    table.New##Name##Array = kJni<Functions::create>;                      \
    table.Get##Name##ArrayRegion = kJni<Functions::getRegion>;             \
    table.Set##Name##ArrayRegion = kJni<Functions::setRegion>;             \
    table.Get##Name##ArrayElements = kJni<Functions::getElements>;         \
    table.Release##Name##ArrayElements = kJni<Functions::releaseElements>; \
  }
  DEMI_JNI_PRIMITIVES(DEMI_JNI_ARRAYS)
#undef DEMI_JNI_ARRAYS
}

}  // namespace demi
