// A part of demi.hpp, which is the header to include: C++ functions that Java calls.
#pragma once

#include <demi/demi.h>

#include <demi/converters.hpp>
#include <demi/object.hpp>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-avoid-c-arrays): this is C++17, and takes literals
namespace demi {
inline namespace v2 {

class Override;

namespace detail {

// It holds no class, since that would keep a plugin loaded for as long as the plugin has the callback.
template <class Result, class... Parameters>
struct Binding {
  Link link;
  std::function<Result(Parameters...)> function;

  static demi_error* run(demi_vm* /*vm*/, void* data, const demi_value* arguments, size_t count,
                         demi_value* result) {
    try {
      if (count < sizeof...(Parameters))
        throw Error("java.lang.IllegalStateException",
                    "The bound function has more parameters than the method");
      // A receiver that the function does not take comes first.
      static_cast<Binding*>(data)->apply(arguments + (count - sizeof...(Parameters)), result,
                                         std::index_sequence_for<Parameters...>{});
      return nullptr;
    } catch (const Error& error) {
      return demi_error_copy(error.get());
    } catch (const std::exception& error) {
      return demi_error_new("java.lang.RuntimeException", error.what());
    } catch (...) {
      return demi_error_new("java.lang.RuntimeException", "A C++ exception of unknown type");
    }
  }
  static void destroy(void* data) { delete static_cast<Binding*>(data); }

  template <size_t... kIndices>
  void apply([[maybe_unused]] const demi_value* arguments, [[maybe_unused]] demi_value* result,
             std::index_sequence<kIndices...> /*all*/) {
    const auto call = [&]() -> Result {
      return function(fromValue<std::decay_t<Parameters>>(link, arguments[kIndices])...);
    };
    if constexpr (!std::is_void_v<Result>) {
      if (result->type != DEMI_VOID) {
        *result = toValue(link, call(), targetFor<Result>(link, result->type, demi_get_result_target));
        return;
      }
    }
    call();
  }
};

// A function's types are not compared with an interface's, which are often erased to Object.
template <class Result, class... Parameters>
std::string shapeOf(const std::function<Result(Parameters...)>* /*function*/) {
  return "(" + std::string(sizeof...(Parameters), '?') + (std::is_void_v<Result> ? ")V" : ")");
}

demi_ref implement(const Link& link, const Object& interface, std::initializer_list<Override> overrides);

}  // namespace detail

// One method for Class::implement. An empty name stands for the interface's only abstract method.
// `descriptor` is needed only if several of that name have as many parameters as the function.
class Override {
 public:
  template <class Function>
  Override(std::string name, Function function, const char* descriptor = nullptr) : name_(std::move(name)) {
    keep(std::function(std::move(function)), descriptor);
  }
  // For a member function. `object` is a pointer; a std::shared_ptr keeps it for as long as Java needs it.
  template <class Pointer, class T, class Result, class... Parameters>
  Override(std::string name, Pointer object, Result (T::*member)(Parameters...),
           const char* descriptor = nullptr)
      : Override(std::move(name), callerOf<Result, Parameters...>(std::move(object), member), descriptor) {}
  template <class Pointer, class T, class Result, class... Parameters>
  Override(std::string name, Pointer object, Result (T::*member)(Parameters...) const,
           const char* descriptor = nullptr)
      : Override(std::move(name), callerOf<Result, Parameters...>(std::move(object), member), descriptor) {}

 private:
  friend demi_ref detail::implement(const detail::Link& link, const Object& interface,
                                    std::initializer_list<Override> overrides);

  template <class Result, class... Parameters, class Pointer, class Member>
  static auto callerOf(Pointer object, Member member) {
    return [object = std::move(object), member](Parameters... arguments) -> Result {
      return ((*object).*member)(std::forward<Parameters>(arguments)...);
    };
  }

  template <class Result, class... Parameters>
  void keep(std::function<Result(Parameters...)> function, const char* descriptor) {
    using Binding = detail::Binding<Result, Parameters...>;
    descriptor_ = descriptor != nullptr ? descriptor : detail::shapeOf(&function);
    callback_ = Binding::run;
    destroy_ = Binding::destroy;
    newData_ = [kept = std::move(function)](const detail::Link& link) -> void* {
      return new Binding{link, kept};
    };
  }

  std::string name_;
  std::string descriptor_;
  demi_callback callback_ = nullptr;
  void (*destroy_)(void*) = nullptr;
  std::function<void*(const detail::Link&)> newData_;
};

namespace detail {

inline demi_ref implement(const Link& link, const Object& interface,
                          std::initializer_list<Override> overrides) {
  std::vector<demi_override> methods;
  methods.reserve(overrides.size());
  try {
    for (const Override& each : overrides) {
      methods.push_back({each.name_.empty() ? nullptr : each.name_.c_str(), each.descriptor_.c_str(),
                         each.callback_, each.newData_(link), each.destroy_});
    }
  } catch (...) {
    for (const demi_override& method : methods) method.free_data(method.data);
    throw;
  }
  return newReference(link, demi_implement, interface.ref(), methods.data(), methods.size());
}

template <class T>
using FunctionOf = decltype(std::function(std::declval<T&>()));

// A function becomes an instance of whichever functional interface its place is declared with.
template <class T>
struct Conversion<T, std::enable_if_t<shapeOfType<T>() == Shape::Other && std::is_class_v<FunctionOf<T>>>>
    : ReferenceConversion<true> {
  static std::string descriptor() { return shapeOf(static_cast<FunctionOf<T>*>(nullptr)); }
  static demi_ref make(const Link& link, const T& function, const Target& target) {
    if (!target.declared)
      throw Error("java.lang.IllegalArgumentException",
                  "No interface is declared for the function here: use Class::implement");
    return implement(link, target.declared, {Override("", function)});
  }
};

}  // namespace detail
}  // namespace v2
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces,modernize-avoid-c-arrays)
