#pragma once

#include <array>
#include <cstring>

#include "core/model/class.h"
#include "runtime/jdk/rows.h"
#include "runtime/jni/environment.h"

// The JNIEnv function table, and the adapter that lets its entries be written as plain runtime code.
namespace demi {

// A library may have been compiled against a newer jni.h than Demi was, so the functions that came after 17
// are placed by their index.
struct JniTable : JNINativeInterface_ {
  template <size_t kIndex, class Function>
  struct Entry {
    using Pointer = Function*;
  };
  static constexpr Entry<234, jboolean(JNIEnv*, jobject)> kIsVirtualThread{};
  static constexpr Entry<235, jlong(JNIEnv*, jstring)> kGetStringUtfLengthAsLong{};

  template <size_t kIndex, class Function>
  void set(Entry<kIndex, Function> /*entry*/, Entry<kIndex, Function>::Pointer function) {
    static_assert((kIndex + 1) * sizeof(void*) <= sizeof(JniTable));
    std::memcpy(reinterpret_cast<std::byte*>(this) + (kIndex * sizeof(void*)), static_cast<void*>(&function),
                sizeof(void*));
  }

  std::array<void*, 2> roomForNewerEntries;
};

void addCallFunctions(JniTable& table);
void addClassFunctions(JniTable& table);
void addObjectFunctions(JniTable& table);
void addStringFunctions(JniTable& table);
void addArrayFunctions(JniTable& table);

// TYPE(the name in a function's name, the C type)
#define DEMI_JNI_PRIMITIVES(TYPE) \
  TYPE(Boolean, jboolean)         \
  TYPE(Byte, jbyte)               \
  TYPE(Char, jchar)               \
  TYPE(Short, jshort)             \
  TYPE(Int, jint)                 \
  TYPE(Long, jlong)               \
  TYPE(Float, jfloat)             \
  TYPE(Double, jdouble)

// A jobject argument, which becomes whatever the function that receives it asks for.
class JniReference {
 public:
  JniReference(JniEnvironment& env, jobject reference) : env_(env), reference_(reference) {}

  operator jobject() const { return reference_; }
  operator Handle() const { return env_.handle(reference_); }
  // Throws unless it is a java.lang.Class.
  operator Class&() const;

 private:
  JniEnvironment& env_;
  jobject reference_;
};

// Throws NullPointerException for a null pointer or ID.
template <class T>
T& required(JavaThread& thread, T* pointer) {
  if (pointer == nullptr) throwNullPointer(thread);
  return *pointer;
}
inline Method& methodOfId(JavaThread& thread, jmethodID id) {
  return required(thread, reinterpret_cast<Method*>(id));
}
inline Field& fieldOfId(JavaThread& thread, jfieldID id) {
  return required(thread, reinterpret_cast<Field*>(id));
}

// Throws NullPointerException or ClassCastException unless `object` is an instance of the JDK's class `type`.
void requireInstance(JavaThread& thread, const Handle& object, jdk::ClassRow type);
// AllocObject.
Handle allocateUninitialized(JavaThread& thread, Class& type);
// Memory that foreign code gives back through a Release function, which frees it.
void* allocateCopy(JavaThread& thread, size_t size, jboolean* isCopy);

// Converts to any entry of the table. `function` takes the JniEnvironment and then the entry's arguments.
// A Handle that it returns becomes a local reference. If it throws, the
// entry returns `kFailure`.
template <auto function, int kFailure = 0>
class JniEntry {
  template <class Result, class... Parameters>
  using Pointer = Result (*)(JNIEnv*, Parameters...);

 public:
  template <class Result, class... Parameters>
  constexpr operator Pointer<Result, Parameters...>() const {
    return call<Result, Parameters...>;
  }

 private:
  template <class T>
  static auto adapt(JniEnvironment& env, T argument) {
    if constexpr (std::is_convertible_v<T, jobject>) {
      return JniReference(env, argument);
    } else {
      return argument;
    }
  }

  template <class Result, class... Parameters>
  static Result call(JNIEnv* raw, Parameters... arguments) {
    JniEnvironment& env = JniEnvironment::of(raw);
    const auto run = [&] { return function(env, adapt(env, arguments)...); };
    if constexpr (std::is_void_v<Result>) {
      env.enter(FunctionRef<void()>(run));
    } else {
      Result result{};
      if constexpr (kFailure != 0) result = kFailure;
      env.enter(FunctionRef<void()>([&] {
        if constexpr (std::is_same_v<decltype(run()), Handle>) {
          result = static_cast<Result>(env.newLocal(run().ref()));
        } else {
          result = run();
        }
      }));
      return result;
    }
  }
};

template <auto function>
inline constexpr JniEntry<function> kJni;
// For functions that return a status.
template <auto function>
inline constexpr JniEntry<function, JNI_ERR> kJniStatus;

}  // namespace demi
