#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string_view>

#include "runtime/jdk/table.h"
#include "runtime/loader/native_binder.h"

// The tables that say which C++ function is which method of the JDK. native.h tells how to write one.
namespace demi {

// A function, with the Java types of its C++ signature.
struct NativeCode {
  NativeFunction function;
  jdk::Signature signature;
};

// One row of a table. There are hundreds, so it is packed into four words.
class NativeMethod {
 public:
  // Fails to compile unless `descriptor` fits the code's signature.
  consteval NativeMethod(std::string_view name, std::string_view descriptor, const NativeCode& code,
                         jdk::Versions versions = jdk::kAll)
      : function_(code.function),
        name_(name.data()),
        descriptor_(descriptor.data()),
        nameSize_(name.size()),
        descriptorSize_(descriptor.size()),
        versions_(versions),
        fitsStatic_(fits(descriptor, code.signature, false)),
        fitsReceiver_(fits(descriptor, code.signature, true)) {
    if (!fitsStatic_ && !fitsReceiver_)
      throw std::invalid_argument("the descriptor does not fit the function");
  }

  std::string_view name() const { return {name_, nameSize_}; }
  std::string_view descriptor() const { return {descriptor_, descriptorSize_}; }
  NativeFunction function() const { return function_; }
  jdk::Versions versions() const { return versions_; }
  // Whether the function's signature is right for a method that is, or is not, static. Only the JDK knows
  // which the method is, so a unit test asks, and a build with assertions does when it binds the method.
  bool fits(bool isStatic) const { return isStatic ? fitsStatic_ : fitsReceiver_; }

 private:
  // A function takes all of the arguments, or none.
  static consteval bool fits(std::string_view descriptor, jdk::Signature given, bool hasReceiver) {
    const jdk::Signature wanted = jdk::signatureOfMethod(descriptor, hasReceiver);
    return given == wanted || given == jdk::Signature{.result = wanted.result};
  }

  NativeFunction function_;
  const char* name_;
  const char* descriptor_;
  uint16_t nameSize_;
  uint16_t descriptorSize_;
  jdk::Versions versions_;
  bool fitsStatic_;
  bool fitsReceiver_;
};

// One table. It is a constant, and costs nothing until it is searched.
struct NativeClass {
  std::string_view name;
  const std::initializer_list<NativeMethod>* methods;
};

// All the tables of a build. They are for the classes in the boot loader's modules alone, since any other
// class could have taken one of the JDK's names.
struct NativeTables {
  std::span<const NativeClass* const> natives;       // from DEMI_NATIVES
  std::span<const NativeClass* const> replacements;  // from DEMI_REPLACEMENTS

  // The function for a native method, or nullptr if there is none. Updates of the JDK take natives over from
  // later releases, so a later release's row serves a method that has none of its own.
  NativeFunction find(const Method& method, jdk::Version version) const;
  // Sets MethodBody::nativeFunction of those methods of `type` that have a replacement.
  void replaceMethodsOf(Class& type, jdk::Version version) const;
};

}  // namespace demi
