#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string_view>

#include "core/classfile/descriptor.h"
#include "runtime/loader/native_binder.h"

// The tables that say which C++ function is which method of the JDK. native.h tells how to write one.
namespace demi {

// A function, with the Java types of its C++ signature.
struct NativeCode {
  NativeFunction function;
  JavaType result;
  std::span<const JavaType> parameters;  // with the receiver, if it takes one
};

// One row of a table. There are hundreds, so it is packed into four words.
class NativeMethod {
 public:
  // Fails to compile unless `descriptor` fits the code's signature.
  consteval NativeMethod(std::string_view name, std::string_view descriptor, const NativeCode& code)
      : function_(code.function),
        name_(name.data()),
        descriptor_(descriptor.data()),
        nameSize_(name.size()),
        descriptorSize_(descriptor.size()),
        fitsStatic_(fits(descriptor, code, false)),
        fitsReceiver_(fits(descriptor, code, true)) {
    if (!fitsStatic_ && !fitsReceiver_)
      throw std::invalid_argument("the descriptor does not fit the function");
  }

  std::string_view name() const { return {name_, nameSize_}; }
  std::string_view descriptor() const { return {descriptor_, descriptorSize_}; }
  NativeFunction function() const { return function_; }
  // Whether the function's signature is right for a method that is, or is not, static. Only the JDK knows
  // which the method is, so a test asks.
  bool fits(bool isStatic) const { return isStatic ? fitsStatic_ : fitsReceiver_; }

 private:
  static consteval bool fits(std::string_view descriptor, const NativeCode& code, bool hasReceiver) {
    if (typeOfDescriptor(descriptor.at(descriptor.find(')') + 1)) != code.result) return false;
    std::span rest = code.parameters;
    if (rest.empty()) return true;
    const auto take = [&](JavaType type) {
      if (rest.empty() || rest.front() != type) return false;
      rest = rest.subspan(1);
      return true;
    };
    if (hasReceiver && !take(JavaType::Reference)) return false;
    for (const std::string_view parameter : MethodDescriptor(descriptor)) {
      if (!take(typeOfDescriptor(parameter))) return false;
    }
    return rest.empty();
  }

  NativeFunction function_;
  const char* name_;
  const char* descriptor_;
  uint16_t nameSize_;
  uint16_t descriptorSize_;
  bool fitsStatic_;
  bool fitsReceiver_;
};

// One table. It is a constant, and costs nothing until it is searched.
struct NativeClass {
  std::string_view name;
  const std::initializer_list<NativeMethod>* methods;
};

// All the tables of a build. They are for the boot loader's classes alone, since any other loader could give
// a class of its own one of the JDK's names.
struct NativeTables {
  std::span<const NativeClass* const> natives;       // from DEMI_NATIVES
  std::span<const NativeClass* const> replacements;  // from DEMI_REPLACEMENTS

  // The function for a native method, or nullptr if there is none.
  NativeFunction find(const Method& method) const;
  // Sets MethodBody::nativeFunction of those methods of `type` that have a replacement.
  void replaceMethodsOf(Class& type) const;
};

}  // namespace demi
