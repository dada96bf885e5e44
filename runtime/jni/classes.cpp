// JNI's functions on classes, on the IDs of their members, and on their native methods.
#include "runtime/jni/functions.h"
#include "runtime/jni/native_methods.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/resolution.h"
#include "runtime/natives/reflect/members.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/stack_walk.h"

namespace demi {
namespace {

// The loader of the current native method, or of the class that is loading a library; else the system's.
Loader& loaderForForeignCode(JavaThread& thread) {
  const Class* context = nullptr;
  walkStack(thread, [&](const JavaFrame& frame) {
    context = frame.method->holder;
    return false;
  });
  if (context != nullptr && jdk::kNativeLibraries.matches(*context)) {
    const Handle loading = call(thread, jdk::kNativeLibrariesGetFromClass);
    context = loading ? &classOfMirror(loading) : nullptr;
  }
  if (context != nullptr) return *context->loader;
  return loaderOf(thread, call(thread, jdk::kGetSystemClassLoader));
}

Handle findClassByName(JniEnvironment& env, const char* text) {
  if (text == nullptr) throwNew(env.thread, errors::kNoClassDefFound, "No class name given");
  std::string_view name = text;
  // Libraries have come to rely on HotSpot's taking a descriptor too.
  if (name.starts_with('L') && name.ends_with(';')) name = classNameOf(name);
  Class& type = loadClass(env.thread, loaderForForeignCode(env.thread), name);
  initializeClass(env.thread, type);
  return mirrorOf(env.thread, type);
}

Handle defineClassFromMemory(JniEnvironment& env, const char* name, const Handle& loader, const jbyte* file,
                             jsize size) {
  if (loader) requireInstance(env.thread, loader, jdk::kClassLoader);
  if (size > 0) required(env.thread, file);
  const ClassDefinition definition{
      .file = {reinterpret_cast<const uint8_t*>(file), static_cast<size_t>(std::max(size, 0))},
      .name = name == nullptr ? "" : name,
      .source = "JNI"};
  return mirrorOf(env.thread, defineClass(env.thread, loaderOf(env.thread, loader), definition));
}

Handle superclassOf(JniEnvironment& env, const Class& type) {
  return type.isInterface() || type.super == nullptr ? Handle() : mirrorOf(env.thread, *type.super);
}

bool isAssignable(JniEnvironment& /*env*/, const Class& from, const Class& to) {
  return from.isSubtypeOf(to);
}

Handle moduleOfClass(JniEnvironment& env, const Class& type) {
  return getField(mirrorOf(env.thread, type), jdk::kClassModule);
}

// Without the leniency that the signature-polymorphic methods get, and without inherited constructors.
Method* findExactMethod(JavaThread& thread, Class& type, const char* name, const char* descriptor) {
  Method* method = lookUpMethod(type, &required(thread, name), &required(thread, descriptor));
  if (method == nullptr || method->descriptor() != descriptor) return nullptr;
  return method->name().starts_with('<') && method->holder != &type ? nullptr : method;
}

template <bool kIsStatic>
jmethodID findMethodId(JniEnvironment& env, Class& type, const char* name, const char* descriptor) {
  initializeClass(env.thread, type);
  Method* method = findExactMethod(env.thread, type, name == nullptr ? "<init>" : name, descriptor);
  if (method == nullptr || method->isStatic() != kIsStatic) {
    throwNew(env.thread, errors::kNoSuchMethod, "{}{}.{}{}", kIsStatic ? "static " : "", type.descriptor(),
             name == nullptr ? "<init>" : name, descriptor);
  }
  return reinterpret_cast<jmethodID>(method);
}

template <bool kIsStatic>
jfieldID findFieldId(JniEnvironment& env, Class& type, const char* name, const char* descriptor) {
  initializeClass(env.thread, type);
  Field* field = lookUpField(type, &required(env.thread, name), &required(env.thread, descriptor));
  if (field == nullptr || field->access.isStatic() != kIsStatic) {
    throwNew(env.thread, errors::kNoSuchField, "{}.{} {}", type.javaName(), name, descriptor);
  }
  return reinterpret_cast<jfieldID>(field);
}

template <class Id, auto reflected>
Id idOfReflected(JniEnvironment& env, const Handle& object) {
  requireInstance(env.thread, object, std::is_same_v<Id, jfieldID> ? jdk::kField : jdk::kExecutable);
  auto& member = reflected(object);
  initializeClass(env.thread, *member.holder);
  return reinterpret_cast<Id>(&member);
}

Handle reflectMethodId(JniEnvironment& env, jobject /*type*/, jmethodID id, jboolean /*isStatic*/) {
  return newReflectedMethod(env.thread, methodOfId(env.thread, id));
}

Handle reflectFieldId(JniEnvironment& env, jobject /*type*/, jfieldID id, jboolean /*isStatic*/) {
  return newReflectedField(env.thread, fieldOfId(env.thread, id));
}

jint registerMethods(JniEnvironment& env, Class& type, const JNINativeMethod* entries, jint count) {
  for (const JNINativeMethod& entry : std::span(entries, std::max(count, 0))) {
    Method* method = findExactMethod(env.thread, type, entry.name, entry.signature);
    if (method == nullptr) {
      throwNew(env.thread, errors::kNoSuchMethod, "Method {}.{}{} not found", type.javaName(), entry.name,
               entry.signature);
    }
    if (!method->access.isNative()) {
      throwNew(env.thread, errors::kNoSuchMethod, "Method '{}' is not declared as native",
               method->sourceName());
    }
    bindJniFunction(*method, entry.fnPtr);
  }
  return JNI_OK;
}

jint unregisterMethods(JniEnvironment& /*env*/, const Class& type) {
  for (Method& method : type.methods) {
    if (method.access.isNative()) bindJniFunction(method, nullptr);
  }
  return JNI_OK;
}

}  // namespace

JniReference::operator Class&() const {
  const Handle mirror = requireNonNull(env_.thread, env_.handle(reference_));
  if (mirror.type().kind != ClassKind::Mirror) {
    throwNew(env_.thread, errors::kIllegalArgument, "Expected a class, but got a {}",
             mirror.type().javaName());
  }
  return classOfMirror(mirror);
}

void addClassFunctions(JniTable& table) {
  table.FindClass = kJni<findClassByName>;
  table.DefineClass = kJni<defineClassFromMemory>;
  table.GetSuperclass = kJni<superclassOf>;
  table.IsAssignableFrom = kJni<isAssignable>;
  table.GetModule = kJni<moduleOfClass>;
  table.GetMethodID = kJni<findMethodId<false>>;
  table.GetStaticMethodID = kJni<findMethodId<true>>;
  table.GetFieldID = kJni<findFieldId<false>>;
  table.GetStaticFieldID = kJni<findFieldId<true>>;
  table.FromReflectedMethod = kJni<idOfReflected<jmethodID, reflectedMethod>>;
  table.FromReflectedField = kJni<idOfReflected<jfieldID, reflectedField>>;
  table.ToReflectedMethod = kJni<reflectMethodId>;
  table.ToReflectedField = kJni<reflectFieldId>;
  table.RegisterNatives = kJniStatus<registerMethods>;
  table.UnregisterNatives = kJniStatus<unregisterMethods>;
}

}  // namespace demi
