#pragma once

#include "core/model/class.h"
#include "core/model/handle.h"
#include "runtime/jdk/row_types.h"

// Between the VM's members and the objects of java.lang.reflect, whose `slot` is an index in Class::fields or
// Class::methods.
namespace demi {

class JavaThread;

Field& reflectedField(const Handle& field);
// These two are for a Method or a Constructor. The array is its own, and not a copy.
Method& reflectedMethod(const Handle& executable);
Handle reflectedParameterTypes(const Handle& executable);

// These load the classes that the member mentions.
Handle newReflectedField(JavaThread& thread, Field& field);
Handle newReflectedMethod(JavaThread& thread, Method& method);

// An instance of a class of the boot loader's, for the VM to fill in. No constructor runs.
Handle newBlankObject(JavaThread& thread, jdk::ClassRow type);
Handle newClassArray(JavaThread& thread, std::span<Class* const> classes);

// The generic signature, and the bytes of the annotations attribute `name`. Null if there is none.
Handle signatureOf(JavaThread& thread, const Class& type, Attributes attributes);
Handle annotationBytes(JavaThread& thread, const Class& type, Attributes attributes, std::string_view name);
inline constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
inline constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

// For an index that nothing has checked yet. Without `tags`, any constant will do.
// Throws IllegalArgumentException.
uint16_t checkedConstant(JavaThread& thread, const Class& type, int32_t index,
                         std::initializer_list<ConstantTag> tags);

}  // namespace demi
