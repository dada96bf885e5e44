#pragma once

#include <optional>
#include <string_view>

#include "compiler/intrinsic_list.h"
#include "compiler/ir/memory_order.h"
#include "core/classfile/descriptor.h"

namespace demi {

struct Class;
struct Field;
struct Method;

// The parts that the JDK's classes and fields play for the compiler.
enum class ClassRole : uint8_t {
  Mirror,  // java.lang.Class
  Thread,
  Cloneable,
  MemberName,  // a method handle's name for a method; it holds the Method* where no field shows it
};
enum class FieldRole : uint8_t {
  Referent,    // what a weak, soft or phantom reference refers to, which the collector may clear
  HandleForm,  // of a method handle: its *form*, which describes what the handle does
  FormEntry,   // of a form: the MemberName of the method that does that
};

// What the JDK says of one of its methods, mostly by an annotation.
enum class MethodTrait : uint8_t {
  AlwaysInlined,
  NeverInlined,
  CallerSensitive,        // it may ask which class called it
  SkippedByCallerChecks,  // it is machinery of reflection or method handles, and so nobody's caller
  WritesFinalFields,      // it sets a field for reflection, which has decided that it may
};

// One of Unsafe's methods that take an object and an offset, and then the values that the verb needs.
struct UnsafeAccessor {
  enum class Verb : uint8_t { Get, Put, GetAndAdd, GetAndSet, CompareAndExchange, CompareAndSet };

  Verb verb;
  JavaType type;
  ir::MemoryOrder order;
};

// All that the compiler knows of the class library. It names nothing in there itself, since the names change
// with the JDK's version. None of these loads a class or waits.
class KnownJdk {
 public:
  virtual Class& arrayClassOf(JavaType primitive) const = 0;

  // These three give nullptr while the class has not been loaded.
  virtual Class* find(ClassRole role) const = 0;
  virtual const Field* find(FieldRole role) const = 0;
  // The static field whose array holds the boxes that `box`'s valueOf shares.
  virtual const Field* cacheOf(const Class& box) const = 0;

  virtual bool is(FieldRole role, const Field& field) const = 0;
  // For an instruction that has not been resolved, and so tells only the field's name.
  virtual bool mayBe(FieldRole role, std::string_view fieldName) const = 0;
  // Whether it is final, and may be trusted to keep the value that its object was constructed with.
  virtual bool isFoldableFinal(const Field& field) const = 0;
  // Whether it is promised never to change again, once it is not zero or null.
  virtual bool isStable(const Field& field) const = 0;

  virtual bool has(MethodTrait trait, const Method& method) const = 0;
  virtual std::optional<Intrinsic> intrinsicOf(const Method& method) const = 0;
  // For a method whose intrinsic is UnsafeAccess.
  virtual std::optional<UnsafeAccessor> unsafeAccessorOf(const Method& method) const = 0;

  // Whether a class of this name is part of the implementation of method handles.
  virtual bool implementsHandles(std::string_view className) const = 0;
  // Whether such a class may have a method of this name that takes any arguments (JVMS 2.9.3).
  virtual bool mayBeSignaturePolymorphic(std::string_view methodName) const = 0;
  // Whether it names the interface of memory segments.
  virtual bool isSegment(std::string_view descriptor) const = 0;

 protected:
  ~KnownJdk() = default;
};

}  // namespace demi
