#pragma once

#include <span>

#include "core/classfile/descriptor.h"
#include "core/model/handle.h"

// All of these are possible safepoints, and throw OutOfMemoryError or NegativeArraySizeException.
namespace demi {

class JavaThread;

enum class Generation : uint8_t { Young, Old };

// Zeroed memory with a header, which the caller makes a whole object before the next safepoint.
BarePtr<Object> allocateObject(JavaThread& thread, const Class& type, size_t size, Generation generation);

// Of a concrete class; runs no constructor and initializes no class.
Handle newInstance(JavaThread& thread, Class& type, Generation generation = Generation::Young);
// What Object's constructor does: from now on the object's finalizer, if it has one, is to run when it dies.
void registerFinalizer(JavaThread& thread, const Handle& object);
Handle newArray(JavaThread& thread, Class& arrayType, int32_t length,
                Generation generation = Generation::Young);
Handle newPrimitiveArray(JavaThread& thread, JavaType element, int32_t length);
Handle newObjectArray(JavaThread& thread, Class& element, int32_t length);
Handle newObjectArray(JavaThread& thread, Class& element, std::span<const Handle> values);
Handle newByteArray(JavaThread& thread, std::span<const uint8_t> bytes);
Handle newMultiArray(JavaThread& thread, Class& arrayType, std::span<const int32_t> lengths);
// A shallow copy, as Object.clone makes once it has checked for Cloneable.
Handle cloneObject(JavaThread& thread, const Handle& original);

}  // namespace demi
