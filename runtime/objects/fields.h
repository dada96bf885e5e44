#pragma once

#include "core/classfile/descriptor.h"
#include "core/model/handle.h"
#include "core/model/slot.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/objects/boot_classes.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

// Fields: the JDK's by their rows in runtime/jdk/, and any other by its offset and type.
namespace demi {

struct Loader;

inline LoadedJdk& jdkOf(const Handle& object) { return static_cast<JavaThread&>(object.thread()).vm.jdk(); }

// Where the field lies in `object`, which is not null and has such a field.
inline uint32_t fieldOffset(const Handle& object, jdk::FieldRow field) {
  if constexpr (kAssertions) {
    if (!object) LoadedJdk::failOnNull(field);
    jdkOf(object).checkField(field, object.type());
  }
  return jdkOf(object)[field];
}

template <JavaType kType>
jdk::CppType<kType> getField(const Handle& object, jdk::InstanceField<kType> field) {
  return object.get<jdk::CppType<kType>>(fieldOffset(object, field));
}
// For a long that holds a pointer, or a number that stands for an enum: getField<void*>(buffer, ...).
template <class T>
T getField(const Handle& object, jdk::InstanceField<jdk::kJavaTypeOf<T>> field) {
  return object.get<T>(fieldOffset(object, field));
}
template <class T>
void setField(const Handle& object, jdk::InstanceField<jdk::kJavaTypeOf<T>> field, const T& value) {
  object.set(fieldOffset(object, field), value);
}

// The *mirror* of a class is its java.lang.Class object, which also holds its static fields.
Handle mirrorOf(JavaThread& thread, const Class& type);
inline Class& classOfMirror(const Handle& mirror) { return *mirror.get<Class*>(Object::kVmPointerOffset); }
// The java.lang.ClassLoader object, which is null for the boot loader.
Handle javaLoaderOf(JavaThread& thread, const Loader& loader);

// The mirror that holds a static field. It loads the class, but does not initialize it.
Handle mirrorHolding(JavaThread& thread, jdk::FieldRow field);

template <JavaType kType>
jdk::CppType<kType> getStatic(JavaThread& thread, jdk::StaticField<kType> field) {
  const Handle mirror = mirrorHolding(thread, field);
  return mirror.get<jdk::CppType<kType>>(thread.vm.jdk()[field]);
}
template <class T>
void setStatic(JavaThread& thread, jdk::StaticField<jdk::kJavaTypeOf<T>> field, const T& value) {
  const Handle mirror = mirrorHolding(thread, field);
  mirror.set(thread.vm.jdk()[field], value);
}

// A field or array element of any type. Storing narrows as putfield does.
Slot loadValue(const HeapAccess& heap, BareRef object, size_t offset, JavaType type, bool isVolatile);
void storeValue(const HeapAccess& heap, BareRef object, size_t offset, JavaType type, bool isVolatile,
                Slot value);

// Through valueOf, so small values are shared. `type` is primitive and not void.
Handle box(JavaThread& thread, JavaType type, Slot value);
Slot unbox(JavaThread& thread, const Handle& box);

}  // namespace demi
