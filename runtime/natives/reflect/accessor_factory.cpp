// Gives reflection's accessors the handles of runtime/invoke/accessor_handles.h, on JDK 21 and later.
#include "runtime/invoke/accessor_handles.h"
#include "runtime/invoke/invoke.h"
#include "runtime/jdk/traits.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/natives/reflect/members.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

Handle handleForMethod(JavaThread& thread, const Handle& reflected, bool isSensitive) {
  Method& method = reflectedMethod(reflected);
  if (!isSensitive) return newMethodAccessorHandle(thread, method);
  // The JDK passes this handle to a class that stands in for the caller, so it must be a real one.
  const Handle access = call(thread, jdk::kGetInvokeAccess);
  const Handle type = methodTypeOf(thread, *method.holder, method.descriptor());
  const Handle name = internString(thread, method.name());
  const Handle direct = call(thread, method.isStatic() ? jdk::kFindStaticHandle : jdk::kFindVirtualHandle,
                             access, mirrorOf(thread, *method.holder), name, type);
  return call(thread, jdk::kAdaptForAccessor, direct, method.isStatic(), false);
}

Handle accessorThatMakes(JavaThread& thread, Class& type, const Handle& reflected) {
  initializeClass(thread, type);
  return construct(thread, jdk::kNewConstructorHandleAccessor, reflected,
                   newConstructorAccessorHandle(thread, type, reflectedMethod(reflected)));
}

Handle accessorForConstructor(JavaThread& thread, const Handle& reflected) {
  if (call(thread, jdk::kUseNativeAccessor, reflected))
    return call(thread, jdk::kNativeConstructorAccessor, reflected);
  return accessorThatMakes(thread, *reflectedMethod(reflected).holder, reflected);
}

Handle accessorForSerialization(JavaThread& thread, const Handle& mirror, const Handle& reflected) {
  Class& type = classOfMirror(requireNonNull(thread, mirror));
  const Class& declaring = *reflectedMethod(requireNonNull(thread, reflected)).holder;
  if (type.isInterface() || type.isPrimitive() || !type.isSubtypeOf(declaring)) {
    throwNew(thread, errors::kUnsupportedOperation, "{} not a superclass of {}",
             toModifiedUtf8(thread, call(thread, jdk::kObjectToString, reflected)), type.javaName());
  }
  return accessorThatMakes(thread, type, reflected);
}

jdk::ClassRow fieldAccessorClassFor(JavaType type) {
  switch (type) {
    case JavaType::Boolean: return jdk::kBooleanFieldAccessor;
    case JavaType::Char: return jdk::kCharacterFieldAccessor;
    case JavaType::Float: return jdk::kFloatFieldAccessor;
    case JavaType::Double: return jdk::kDoubleFieldAccessor;
    case JavaType::Byte: return jdk::kByteFieldAccessor;
    case JavaType::Short: return jdk::kShortFieldAccessor;
    case JavaType::Int: return jdk::kIntegerFieldAccessor;
    case JavaType::Long: return jdk::kLongFieldAccessor;
    default: return jdk::kObjectFieldAccessor;
  }
}

Handle accessorForField(JavaThread& thread, const Handle& reflected, bool isReadOnly) {
  Field& field = reflectedField(reflected);
  initializeClass(thread, *field.holder);
  const auto [getter, setter] = newFieldAccessorHandles(thread, field, isReadOnly);
  // The nine classes add nothing to their superclass's constructor.
  const Handle accessor = newInstance(thread, initializeBootClass(thread, fieldAccessorClassFor(field.type)));
  call(thread, jdk::kNewFieldHandleAccessor, accessor, reflected, getter, setter, isReadOnly,
       field.access.isStatic());
  return accessor;
}

// The Java method would parse all of the method's annotations, and make a proxy for each.
bool asksForItsCaller(JavaThread& thread, const Handle& reflected) {
  return isCallerSensitive(reflectedMethod(requireNonNull(thread, reflected)));
}

}  // namespace

DEMI_REPLACEMENTS(AccessorFactory, "jdk/internal/reflect/MethodHandleAccessorFactory") = {
    {"getDirectMethod", "(Ljava/lang/reflect/Method;Z)Ljava/lang/invoke/MethodHandle;",
     kNative<handleForMethod>, jdk::kSince21},
    {"newConstructorAccessor",
     "(Ljava/lang/reflect/Constructor;)Ljdk/internal/reflect/ConstructorAccessorImpl;",
     kNative<accessorForConstructor>, jdk::kSince21},
    {"newSerializableConstructorAccessor",
     "(Ljava/lang/Class;Ljava/lang/reflect/Constructor;)Ljdk/internal/reflect/ConstructorAccessorImpl;",
     kNative<accessorForSerialization>, jdk::k25},
    {"newFieldAccessor", "(Ljava/lang/reflect/Field;Z)Ljdk/internal/reflect/FieldAccessorImpl;",
     kNative<accessorForField>, jdk::kSince21},
};

DEMI_REPLACEMENTS(CallerSensitivity, "jdk/internal/reflect/Reflection") = {
    {"isCallerSensitive", "(Ljava/lang/reflect/Method;)Z", kNative<asksForItsCaller>, jdk::kSince21},
};

// Only reflection asks, to learn whether it may use handles yet. HotSpot starts java.lang.invoke in its boot.
DEMI_REPLACEMENTS(InvokeReadiness, "jdk/internal/misc/VM") = {
    {"isJavaLangInvokeInited", "()Z", kReturn<true>, jdk::kSince21},
};

}  // namespace demi
