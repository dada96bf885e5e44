// Method.invoke and Constructor.newInstance as calls from C++. 17 uses them until it finds a member hot and
// generates bytecode for it, and later versions only where no method handle would do.
#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/natives/reflect/conversions.h"
#include "runtime/natives/reflect/members.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

std::vector<Slot> unpackArguments(JavaThread& thread, const Handle& executable, const Handle& receiver,
                                  const Handle& arguments) {
  const Handle types = reflectedParameterTypes(executable);
  if (types.length() != (arguments ? arguments.length() : 0)) {
    throwNew(thread, errors::kIllegalArgument, "wrong number of arguments");
  }
  // The slots hold raw references, and only an argument that is refused may lead to a safepoint.
  const SafepointStamp stamp;
  std::vector<Slot> slots;
  if (receiver) slots.push_back(toSlot(receiver));
  for (int32_t i = 0; i < types.length(); ++i) {
    const Class& type = classOfMirror(types.element(i));
    const Handle argument = arguments.element(i);
    if (type.isPrimitive()) {
      slots.insert(slots.end(), slotsOf(type.elementType), unboxAndWiden(thread, argument, type.elementType));
    } else {
      if (argument && !argument.type().isSubtypeOf(type)) throwArgumentMismatch(thread);
      slots.push_back(toSlot(argument));
    }
  }
  stamp.check();
  return slots;
}

Slot callReflectively(JavaThread& thread, Method& method, std::span<const Slot> arguments) {
  try {
    return callWithSlots(thread, method, arguments);
  } catch (const PendingException&) {
    const Handle cause = takePendingException(thread);
    throwObject(thread, construct(thread, jdk::kNewInvocationTargetException, cause));
  }
}

Handle invokeReflected(JavaThread& thread, const Handle& reflected, const Handle& object,
                       const Handle& arguments) {
  Method* method = &reflectedMethod(reflected);
  initializeClass(thread, *method->holder);
  Handle receiver;
  if (!method->isStatic()) {
    receiver = requireNonNull(thread, object);
    if (!receiver.type().isSubtypeOf(*method->holder)) {
      throwNew(thread, errors::kIllegalArgument, "object is not an instance of declaring class");
    }
    method = &receiver.type().select(*method);
  }
  const Slot result =
      callReflectively(thread, *method, unpackArguments(thread, reflected, receiver, arguments));
  return toObject(thread, method->resultType, result);
}

Handle constructReflected(JavaThread& thread, const Handle& reflected, const Handle& arguments) {
  Method& constructor = reflectedMethod(reflected);
  Class& type = *constructor.holder;
  initializeClass(thread, type);
  if (!type.isConcrete() || type.kind == ClassKind::Mirror) {
    throwNew(thread, errors::kInstantiationException, "{}", type.javaName());
  }
  const Handle object = newInstance(thread, type);
  callReflectively(thread, constructor, unpackArguments(thread, reflected, object, arguments));
  return object;
}

}  // namespace

DEMI_NATIVES(MethodAccessor, "jdk/internal/reflect/NativeMethodAccessorImpl") = {
    {"invoke0", "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;",
     kNative<invokeReflected>, jdk::kUpTo21},
};

DEMI_NATIVES(ConstructorAccessor, "jdk/internal/reflect/NativeConstructorAccessorImpl") = {
    {"newInstance0", "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;",
     kNative<constructReflected>, jdk::kUpTo21},
};

DEMI_NATIVES(DirectMethodAccessor, "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor") = {
    {"invoke0", "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;",
     kNative<invokeReflected>, jdk::kSince21},
};

DEMI_NATIVES(DirectConstructorAccessor,
             "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor") = {
    {"newInstance0", "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;",
     kNative<constructReflected>, jdk::kSince21},
};

}  // namespace demi
