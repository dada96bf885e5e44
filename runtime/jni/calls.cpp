// JNI's calls of methods and constructors, and its access to fields.
#include "runtime/objects/calls.h"

#include <cstdarg>

#include "runtime/jni/functions.h"
#include "runtime/loader/type_errors.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

enum class CallKind : uint8_t { Virtual, Nonvirtual, Static, Constructor };

// What the name of a JNI function says.
struct CallForm {
  CallKind kind;
  bool returnsObject;
};

constexpr size_t kMaxArgumentSlots = 256;
using JniValues = std::array<jvalue, kMaxArgumentSlots>;

template <class Member>
[[noreturn, gnu::cold]] void throwWrongTarget(JavaThread& thread, const Member& member, bool wantsStatic,
                                              BareRef object) {
  if (member.access.isStatic() != wantsStatic) {
    throwNew(thread, errors::kIncompatibleClassChange, "Expected {}static member {}.{}",
             wantsStatic ? "" : "non-", member.holder->javaName(), member.name());
  }
  if (object == Ref::Null) throwNullPointer(thread);
  throwClassCast(thread, thread.heap.classOf(object), *member.holder);
}

// The object that has the member, after checking for what the member's own use would crash on.
template <class Member>
BareRef checkedTarget(JniEnvironment& env, const Member& member, bool wantsStatic, jobject target) {
  const BareRef object = wantsStatic ? BareRef(member.holder->mirror) : env.resolve(target);
  if (member.access.isStatic() != wantsStatic ||
      (!wantsStatic &&
       (object == Ref::Null || !env.thread.heap.classOf(object).isSubtypeOf(*member.holder)))) {
    throwWrongTarget(env.thread, member, wantsStatic, object);
  }
  return object;
}

Slot callMethod(JniEnvironment& env, CallKind kind, jobject target, Method& method, const jvalue* arguments) {
  const BareRef receiver = checkedTarget(env, method, kind == CallKind::Static, target);
  std::array<Slot, kMaxArgumentSlots> slots;
  size_t next = 0;
  if (kind != CallKind::Static) slots[next++] = Slot::of(receiver);
  for (const std::string_view parameter : MethodDescriptor(method.descriptor())) {
    const JavaType type = typeOfDescriptor(parameter);
    slots[next] = env.toSlot(type, *arguments++);
    next += slotsOf(type);
  }
  Method& callee = kind == CallKind::Virtual ? env.thread.heap.classOf(receiver).select(method) : method;
  return callWithSlots(env.thread, callee, std::span(slots).first(next));
}

jvalue callConstructor(JniEnvironment& env, jobject type, Method& constructor, const jvalue* arguments) {
  jobject object = env.newLocal(allocateUninitialized(env.thread, JniReference(env, type)).ref());
  try {
    callMethod(env, CallKind::Nonvirtual, object, constructor, arguments);
  } catch (const PendingException&) {
    env.deleteReference(object, JNILocalRefType);
    throw;
  }
  return {.l = object};
}

// Hosts use CallVoidMethod to ignore any result, and then have no local reference to delete.
jvalue callWithValues(JNIEnv* raw, CallForm form, jobject target, jmethodID id, const jvalue* arguments) {
  JniEnvironment& env = JniEnvironment::of(raw);
  jvalue result{.j = 0};
  env.enter([&] {
    Method& method = methodOfId(env.thread, id);
    if (form.kind == CallKind::Constructor) {
      result = callConstructor(env, target, method, arguments);
      return;
    }
    const Slot value = callMethod(env, form.kind, target, method, arguments);
    if (form.returnsObject == (method.resultType == JavaType::Reference))
      result = env.toValue(method.resultType, value);
  });
  return result;
}

// C has promoted what is narrower than an int or a double.
jvalue callWithList(JNIEnv* env, CallForm form, jobject target, jmethodID id, va_list list) {
  if (id == nullptr) return callWithValues(env, form, target, id, nullptr);
  JniValues values;
  jvalue* next = values.data();
  for (const std::string_view parameter : MethodDescriptor(reinterpret_cast<Method*>(id)->descriptor())) {
    switch (typeOfDescriptor(parameter)) {
      case JavaType::Reference: next->l = va_arg(list, jobject); break;
      case JavaType::Long: next->j = va_arg(list, jlong); break;
      case JavaType::Float: next->f = static_cast<jfloat>(va_arg(list, jdouble)); break;
      case JavaType::Double: next->d = va_arg(list, jdouble); break;
      default: next->i = va_arg(list, jint);
    }
    ++next;
  }
  return callWithValues(env, form, target, id, values.data());
}

// Every member of the union starts at its start.
template <class T>
T memberOf([[maybe_unused]] jvalue value) {
  if constexpr (!std::is_void_v<T>) return loadUnaligned<T>(&value);
}

// The three forms of one call. `Target` is jobject or jclass, and `Ignored` a nonvirtual call's class.
template <class T, CallKind kKind, class Target, class... Ignored>
struct CallFunctions {
  static constexpr CallForm kForm{.kind = kKind, .returnsObject = std::is_same_v<T, jobject>};

  static T variadic(JNIEnv* env, Target target, Ignored... /*type*/, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    const jvalue result = callWithList(env, kForm, target, id, list);
    va_end(list);
    return memberOf<T>(result);
  }
  static T withList(JNIEnv* env, Target target, Ignored... /*type*/, jmethodID id, va_list list) {
    return memberOf<T>(callWithList(env, kForm, target, id, list));
  }
  static T withValues(JNIEnv* env, Target target, Ignored... /*type*/, jmethodID id,
                      const jvalue* arguments) {
    return memberOf<T>(callWithValues(env, kForm, target, id, arguments));
  }

  static void assign(auto& variadicEntry, auto& listEntry, auto& valuesEntry) {
    variadicEntry = variadic;
    listEntry = withList;
    valuesEntry = withValues;
  }
};

// Reads the field, or with `written` writes it.
jvalue accessField(JNIEnv* raw, bool isStatic, jobject target, jfieldID id, const jvalue* written) {
  JniEnvironment& env = JniEnvironment::of(raw);
  jvalue result{.j = 0};
  env.enter([&] {
    const Field& field = fieldOfId(env.thread, id);
    const BareRef object = checkedTarget(env, field, isStatic, target);
    const bool isVolatile = field.access.isVolatile();
    if (written != nullptr) {
      storeValue(env.thread.heap, object, field.offset, field.type, isVolatile,
                 env.toSlot(field.type, *written));
    } else {
      result =
          env.toValue(field.type, loadValue(env.thread.heap, object, field.offset, field.type, isVolatile));
    }
  });
  return result;
}

// `Target` is jclass for a static field.
template <class T, class Target>
T readField(JNIEnv* env, Target target, jfieldID id) {
  return memberOf<T>(accessField(env, std::is_same_v<Target, jclass>, target, id, nullptr));
}

template <class T, class Target>
void writeField(JNIEnv* env, Target target, jfieldID id, T value) {
  jvalue written{.j = 0};
  storeUnaligned(&written, value);
  accessField(env, std::is_same_v<Target, jclass>, target, id, &written);
}

}  // namespace

void addCallFunctions(JniTable& table) {
#define DEMI_JNI_CALL(name, ...) CallFunctions<__VA_ARGS__>::assign(table.name, table.name##V, table.name##A);
#define DEMI_JNI_CALLS(Name, T)                                                         \
  DEMI_JNI_CALL(Call##Name##Method, T, CallKind::Virtual, jobject)                      \
  DEMI_JNI_CALL(CallNonvirtual##Name##Method, T, CallKind::Nonvirtual, jobject, jclass) \
  DEMI_JNI_CALL(CallStatic##Name##Method, T, CallKind::Static, jclass)
#define DEMI_JNI_FIELDS(Name, T)            \
  table.Get##Name##Field = readField;       \
  table.Set##Name##Field = writeField;      \
  table.GetStatic##Name##Field = readField; \
  table.SetStatic##Name##Field = writeField;

  DEMI_JNI_CALL(NewObject, jobject, CallKind::Constructor, jclass)
  DEMI_JNI_CALLS(Void, void)
  DEMI_JNI_CALLS(Object, jobject)
  DEMI_JNI_PRIMITIVES(DEMI_JNI_CALLS)
  DEMI_JNI_FIELDS(Object, jobject)
  DEMI_JNI_PRIMITIVES(DEMI_JNI_FIELDS)
#undef DEMI_JNI_FIELDS
#undef DEMI_JNI_CALLS
#undef DEMI_JNI_CALL
}

}  // namespace demi
