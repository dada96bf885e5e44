#pragma once

#include <string_view>

#include "core/classfile/descriptor.h"
#include "core/model/handle.h"
#include "core/model/slot.h"

// The JDK's fields by name, for natives. Hot paths use WellKnown's offsets instead.
namespace demi {

class JavaThread;
struct Loader;

// Searches `type` and its superclasses, but only the JDK's own, so that no user's field can hide the one
// meant.
uint32_t jdkFieldOffset(const Class& type, std::string_view name);

template <class T>
T getField(const Handle& object, std::string_view name) {
  return object.get<T>(jdkFieldOffset(object.type(), name));
}
template <class T>
void setField(const Handle& object, std::string_view name, const T& value) {
  object.set(jdkFieldOffset(object.type(), name), value);
}

// The java.lang.Class object, which also holds the static fields: mirrorOf(t, c).get<T>(jdkFieldOffset(c,
// name)).
Handle mirrorOf(JavaThread& thread, const Class& type);
inline Class& classOfMirror(const Handle& mirror) { return *mirror.get<Class*>(Object::kVmPointerOffset); }
// The java.lang.ClassLoader object, which is null for the boot loader.
Handle javaLoaderOf(JavaThread& thread, const Loader& loader);

// A field or array element of any type. Storing narrows as putfield does.
Slot loadValue(const HeapAccess& heap, BareRef object, size_t offset, JavaType type, bool isVolatile);
void storeValue(const HeapAccess& heap, BareRef object, size_t offset, JavaType type, bool isVolatile,
                Slot value);

// Through valueOf, so small values are shared. `type` is primitive and not void.
Handle box(JavaThread& thread, JavaType type, Slot value);
// The primitive type that `type` boxes, or Reference if it is no box.
JavaType boxedTypeOf(const Class& type);
Slot unbox(JavaThread& thread, const Handle& box);
// "java/lang/Integer" for Int.
std::string_view boxClassName(JavaType type);

}  // namespace demi
