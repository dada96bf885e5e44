#pragma once

#include <type_traits>
#include <utility>

namespace demi {

template <class Signature>
class FunctionRef;

// A borrowed callable, for parameters: it allocates nothing and must not outlive its argument.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
    requires(!std::is_same_v<Callable, FunctionRef> && std::is_invocable_v<const Callable&, Arguments...>)
  FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor): stands in for a lambda
      : callable_(&callable), call_([](const void* target, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace demi
