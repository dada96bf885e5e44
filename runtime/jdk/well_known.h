#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "core/classfile/descriptor.h"
#include "core/model/object.h"
#include "core/model/published.h"
#include "runtime/jdk/layouts.h"

// What the VM itself knows of JDK 17's classes. Everything else that depends on the version is in the
// natives.
// clang-format off
#define DEMI_KNOWN_CLASSES(CLASS) \
  CLASS(Object,             "java/lang/Object") \
  CLASS(Class,              "java/lang/Class") \
  CLASS(String,             "java/lang/String") \
  CLASS(Cloneable,          "java/lang/Cloneable") \
  CLASS(Serializable,       "java/io/Serializable") \
  CLASS(ClassLoader,        "java/lang/ClassLoader") \
  CLASS(Module,             "java/lang/Module") \
  CLASS(Thread,             "java/lang/Thread") \
  CLASS(Throwable,          "java/lang/Throwable") \
  CLASS(StackOverflowError, "java/lang/StackOverflowError") \
  CLASS(OutOfMemoryError,   "java/lang/OutOfMemoryError") \
  CLASS(Reference,          "java/lang/ref/Reference") \
  CLASS(SoftReference,      "java/lang/ref/SoftReference") \
  CLASS(WeakReference,      "java/lang/ref/WeakReference") \
  CLASS(FinalReference,     "java/lang/ref/FinalReference") \
  CLASS(PhantomReference,   "java/lang/ref/PhantomReference") \
  CLASS(MethodHandle,       "java/lang/invoke/MethodHandle") \
  CLASS(VarHandle,          "java/lang/invoke/VarHandle") \
  CLASS(LambdaForm,         "java/lang/invoke/LambdaForm") \
  CLASS(MemberName,         "java/lang/invoke/MemberName") \
  CLASS(MagicAccessor,      "jdk/internal/reflect/MagicAccessorImpl")

#define DEMI_KNOWN_FIELDS(FIELD) \
  FIELD(ClassClassLoader,    Class,        "classLoader") \
  FIELD(ClassModule,         Class,        "module") \
  FIELD(ClassComponentType,  Class,        "componentType") \
  FIELD(ClassClassData,      Class,        "classData") \
  FIELD(StringValue,         String,       "value") \
  FIELD(StringCoder,         String,       "coder") \
  FIELD(StringHash,          String,       "hash") \
  FIELD(ThreadEetop,         Thread,       "eetop") \
  FIELD(ThreadStatus,        Thread,       "threadStatus") \
  FIELD(ThreadInterrupted,   Thread,       "interrupted") \
  FIELD(ThrowableMessage,    Throwable,    "detailMessage") \
  FIELD(ThrowableCause,      Throwable,    "cause") \
  FIELD(ThrowableBacktrace,  Throwable,    "backtrace") \
  FIELD(ThrowableDepth,      Throwable,    "depth") \
  FIELD(ReferenceReferent,   Reference,    "referent") \
  FIELD(ReferenceNext,       Reference,    "next") \
  FIELD(ReferenceDiscovered, Reference,    "discovered") \
  FIELD(MethodHandleForm,    MethodHandle, "form") \
  FIELD(LambdaFormVmentry,   LambdaForm,   "vmentry")
// clang-format on

namespace demi {

struct Class;
using jdk::kMirrorProtectionDomainOffset;
using jdk::kMirrorSignersOffset;

#define DEMI_KNOWN_ENUMERATOR(name, ...) name,
enum class KnownClass : uint8_t { DEMI_KNOWN_CLASSES(DEMI_KNOWN_ENUMERATOR) Count };
enum class KnownField : uint8_t { DEMI_KNOWN_FIELDS(DEMI_KNOWN_ENUMERATOR) Count };
#undef DEMI_KNOWN_ENUMERATOR

// Filled in as the boot loader defines the classes.
class WellKnown {
 public:
  // nullptr while the class has not been loaded. Those down to Reference are loaded during the boot.
  Class* find(KnownClass known) const { return classes_[std::to_underlying(known)].get(); }
  Class& operator[](KnownClass known) const { return *find(known); }
  // 0 while the field's class has not been loaded.
  uint32_t operator[](KnownField known) const { return offsets_[std::to_underlying(known)]; }

  // int.class and int[].class for Int. There is a void.class too.
  Class& primitive(JavaType type) const { return *primitives_[std::to_underlying(type)]; }
  Class& primitiveArray(JavaType element) const;

  static std::string_view nameOf(KnownClass known);
  // KnownClass::Count for any other name.
  static KnownClass named(std::string_view name);
  // Throws VmError if the class lacks a field, which means that this is not JDK 17.
  void record(KnownClass known, Class& type);
  void recordPrimitive(Class& type);

 private:
  std::array<Published<Class*>, std::to_underlying(KnownClass::Count)> classes_{};
  std::array<uint32_t, std::to_underlying(KnownField::Count)> offsets_{};
  std::array<Class*, std::to_underlying(JavaType::Void) + 1> primitives_{};
};

}  // namespace demi
