// A part of demi.hpp, which is the header to include: classes, and their methods and fields.
#pragma once

#include <demi/demi.h>

#include <array>
#include <chrono>
#include <demi/callbacks.hpp>
#include <demi/converters.hpp>
#include <demi/object.hpp>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-avoid-c-arrays): this is C++17, and takes literals
namespace demi {
inline namespace v2 {

namespace detail {

template <class Member>
std::shared_ptr<Member> own(const Link& link, Member* member, void (*release)(Member*)) {
  return {member, [link, release](Member* owned) {
            if (*link != nullptr) release(owned);
          }};
}

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class T>
inline constexpr bool kMayBeNull = std::is_pointer_v<T> || kIsOptional<T>;

template <class T>
bool isNull([[maybe_unused]] const T& argument) {
  if constexpr (kIsOptional<T>) {
    return !argument || detail::isNull(*argument);
  } else if constexpr (std::is_pointer_v<T>) {
    return argument == nullptr;
  } else {
    return false;
  }
}

// An argument's part of the descriptor for demi_choose_method.
template <class T>
std::string offerOf(bool mayBeNull) {
  std::string type = ConversionOf<T>::descriptor();
  if (mayBeNull && (type[0] == 'L' || type[0] == '[')) type.insert(type.begin(), '?');
  return type;
}

// The entry for an argument among the `objects` of demi_choose_method.
template <class T>
demi_ref objectIn([[maybe_unused]] const T& argument) {
  if constexpr (std::is_base_of_v<Object, T>) {
    return argument.ref();
  } else if constexpr (kIsOptional<T>) {
    return argument ? detail::objectIn(*argument) : demi_ref{};
  } else {
    return {};
  }
}

}  // namespace detail

// A method that has been looked up. An instance method takes its receiver before the parameters.
template <class Signature>
class Method;

template <class Result, class... Parameters>
class Method<Result(Parameters...)> {
 public:
  Method() = default;
  // Takes `method` over.
  Method(detail::Link link, demi_method* method)
      : link_(std::move(link)), method_(detail::own(link_, method, demi_release_method)) {
    findTargets(std::index_sequence_for<Parameters...>{});
  }

  // The same method with a time limit on each call. Missing it finishes the VM.
  Method within(std::chrono::milliseconds limit) const {
    Method limited = *this;
    limited.millis_ = limit.count() > 0 ? static_cast<uint64_t>(limit.count()) : 1;
    limited.budgetMicros_ = 0;
    return limited;
  }

  // The same method with a budget for each call, in place of that. Overrunning it cancels the call.
  Method withBudget(std::chrono::microseconds budget) const {
    Method limited = *this;
    limited.budgetMicros_ = budget.count() > 0 ? static_cast<uint64_t>(budget.count()) : 1;
    return limited;
  }
  // From any thread: cancels the calls that are in progress through this Method or a copy of it.
  bool cancel() const { return method_ && demi_cancel(detail::vmOf(link_), method_.get()); }

  Result operator()(const Parameters&... arguments) const { return invoke<0>(nullptr, arguments...); }
  Result operator()(const Object& receiver, const Parameters&... arguments) const {
    return invoke<1>(&receiver, arguments...);
  }

 private:
  // The signature's parameters are the method's last. If it has too few, the call will say so.
  template <size_t... kIndices>
  void findTargets(std::index_sequence<kIndices...> /*all*/) {
    const size_t count = demi_get_parameter_count(method_.get());
    if (count < targets_.size()) return;
    [[maybe_unused]] const size_t first = count - targets_.size();
    ((targets_[kIndices] =
          detail::targetFor<Parameters>(link_, demi_get_parameter_type(method_.get(), first + kIndices),
                                        demi_get_parameter_target, method_.get(), first + kIndices)),
     ...);
  }

  template <size_t kReceivers>
  Result invoke([[maybe_unused]] const Object* receiver, const Parameters&... arguments) const {
    constexpr size_t kCount = kReceivers + sizeof...(Parameters);
    detail::Values<kCount + 1> values(link_);
    if constexpr (kReceivers != 0) values.borrow(0, *receiver);
    [[maybe_unused]] size_t next = 0;
    ((values.put(kReceivers + next, arguments, targets_[next]), ++next), ...);
    detail::check(send(detail::vmOf(link_), values.at.data(), kCount, &values.at[kCount]));
    if constexpr (!std::is_void_v<Result>) return values.template take<Result>(kCount);
  }

  demi_error* send(demi_vm* vm, const demi_value* arguments, size_t count, demi_value* result) const {
    if (budgetMicros_ != 0)
      return demi_call_with_budget(vm, budgetMicros_, method_.get(), arguments, count, result);
    return millis_ == 0 ? demi_call(vm, method_.get(), arguments, count, result)
                        : demi_call_within(vm, millis_, method_.get(), arguments, count, result);
  }

  detail::Link link_;
  std::shared_ptr<demi_method> method_;
  uint64_t millis_ = 0;
  uint64_t budgetMicros_ = 0;
  std::array<detail::Target, sizeof...(Parameters)> targets_{};
};

class Field {
 public:
  // Takes `field` over.
  Field(detail::Link link, demi_field* field)
      : link_(std::move(link)), field_(detail::own(link_, field, demi_release_field)) {}

  // A static field needs no object.
  template <class T>
  T get(const Object& object = {}) const {
    detail::Values<1> value(link_);
    detail::check(demi_get_field(*link_, field_.get(), object.ref(), value.at.data()));
    return value.take<T>(0);
  }
  template <class T>
  void set(const T& content) const {
    set(Object(), content);
  }
  template <class T>
  void set(const Object& object, const T& content) const {
    detail::Values<1> value(link_);
    value.put(
        0, content,
        detail::targetFor<T>(link_, demi_get_field_type(field_.get()), demi_get_field_target, field_.get()));
    detail::check(demi_set_field(*link_, field_.get(), object.ref(), value.at[0]));
  }

 private:
  detail::Link link_;
  std::shared_ptr<demi_field> field_;
};

class Class : public Object {
 public:
  using Object::Object;

  // The signature's types choose the method, as demi_choose_method describes, and void ignores any result.
  // `descriptor` is needed only where that leaves several methods.
  template <class Signature>
  Method<Signature> method(const std::string& name, const char* descriptor = nullptr) const {
    return {link(), find(name, static_cast<Signature*>(nullptr), descriptor)};
  }
  template <class... Parameters>
  Method<Object(Parameters...)> constructor(const char* descriptor = nullptr) const {
    return {link(), find("<init>", static_cast<void (*)(Parameters...)>(nullptr), descriptor)};
  }

  Field field(const std::string& name) const {
    demi_field* found = nullptr;
    detail::check(demi_find_field(vm(), ref(), name.c_str(), &found));
    return {link(), found};
  }

  template <class Result = void, class... Arguments>
  Result callStatic(const std::string& name, const Arguments&... arguments) const {
    return methodFor<Result>(DEMI_RECEIVER_ABSENT, name, arguments...)(arguments...);
  }

  template <class... Arguments>
  Object create(const Arguments&... arguments) const {
    return methodFor<Object>(DEMI_RECEIVER_ABSENT, "<init>", arguments...)(arguments...);
  }

  // False if it threw, which has then been reported as `java` reports it.
  bool runMain(const std::vector<std::string>& arguments = {}) const {
    std::vector<const char*> texts(arguments.size());
    for (size_t i = 0; i < texts.size(); ++i) texts[i] = arguments[i].c_str();
    bool returned = false;
    detail::check(demi_run_main(vm(), ref(), texts.data(), texts.size(), &returned));
    return returned;
  }

  // Implements a native method, which is found by the function's signature, or by `descriptor`. Several
  // threads may call the function at once.
  template <class Function>
  void bind(const std::string& name, Function function, const char* descriptor = nullptr) const {
    bindAs(name, std::function(std::move(function)), false, descriptor);
  }
  // The same for a function that takes the receiver first, as an Object.
  template <class Function>
  void bindWithReceiver(const std::string& name, Function function, const char* descriptor = nullptr) const {
    bindAs(name, std::function(std::move(function)), true, descriptor);
  }

  // A new object that implements this functional interface. It costs a class, so keep it for further calls.
  template <class Function>
  Object implement(Function function) const {
    return implement({Override("", std::move(function))});
  }
  // The same for any interface: `implement({{"hasNext", [] { ... }}, {"next", counter, &Counter::next}})`.
  Object implement(std::initializer_list<Override> overrides) const {
    return {link(), detail::implement(link(), *this, overrides)};
  }

  bool isInstance(const Object& object) const {
    bool result = false;
    detail::check(demi_is_instance(vm(), object.ref(), ref(), &result));
    return result;
  }

 private:
  friend class Object;

  template <class Result, class... Parameters>
  demi_method* find(const std::string& name, Result (* /*signature*/)(Parameters...),
                    const char* descriptor) const {
    if (descriptor == nullptr) {
      const std::string offers =
          (std::string() + ... + detail::offerOf<Parameters>(detail::kMayBeNull<std::decay_t<Parameters>>));
      return choose<Result>(DEMI_RECEIVER_UNKNOWN, name, offers, nullptr);
    }
    demi_method* found = nullptr;
    detail::check(demi_find_method(vm(), ref(), name.c_str(), descriptor, &found));
    return found;
  }

  // For one call, in whose choice the classes of the arguments have a say.
  template <class Result, class... Arguments>
  Method<Result(const Arguments&...)> methodFor(demi_receiver receiver, const std::string& name,
                                                const Arguments&... arguments) const {
    const std::array<demi_ref, sizeof...(Arguments)> objects{detail::objectIn(arguments)...};
    const std::string offers = (std::string() + ... + detail::offerOf<Arguments>(detail::isNull(arguments)));
    return {link(), choose<Result>(receiver, name, offers, objects.data())};
  }

  template <class Result>
  demi_method* choose(demi_receiver receiver, const std::string& name, const std::string& offers,
                      const demi_ref* objects) const {
    std::string descriptor = "(";
    descriptor.append(offers).append(")");
    // A constructor is declared void.
    if (!std::is_void_v<Result> && name != "<init>") descriptor += detail::ConversionOf<Result>::descriptor();
    demi_method* found = nullptr;
    detail::check(
        demi_choose_method(vm(), ref(), name.c_str(), descriptor.c_str(), receiver, objects, &found));
    return found;
  }

  template <class Result, class... Parameters>
  void bindAs(const std::string& name, std::function<Result(Parameters...)> function, bool takesReceiver,
              const char* descriptor) const {
    using Binding = detail::Binding<Result, Parameters...>;
    demi_vm* owner = vm();
    const auto implied = [&](bool isLoose) {
      return detail::descriptorOf<Result, Parameters...>(isLoose).erase(1, takesReceiver ? 1 : 0);
    };
    std::string chosen = descriptor != nullptr ? descriptor : implied(false);
    // A vector suits a List only if no method takes the array.
    if (descriptor == nullptr && chosen != implied(true) && !hasMethod(name, chosen)) chosen = implied(true);
    detail::check(demi_bind(owner, ref(), name.c_str(), chosen.c_str(), Binding::run,
                            new Binding{link(), std::move(function)}, Binding::destroy));
  }

  bool hasMethod(const std::string& name, const std::string& descriptor) const {
    demi_method* found = nullptr;
    demi_error_free(demi_find_method(vm(), ref(), name.c_str(), descriptor.c_str(), &found));
    const bool isFound = found != nullptr;
    demi_release_method(found);
    return isFound;
  }
};

inline Class Object::getClass() const {
  demi_ref type{};
  detail::check(demi_class_of(vm(), ref(), &type));
  return {link(), type};
}

template <class Result, class... Arguments>
Result Object::call(const std::string& name, const Arguments&... arguments) const {
  return getClass().methodFor<Result>(DEMI_RECEIVER_PRESENT, name, arguments...)(*this, arguments...);
}

template <class T>
T Object::get(const std::string& field) const {
  return getClass().field(field).get<T>(*this);
}

template <class T>
void Object::set(const std::string& field, const T& value) const {
  getClass().field(field).set(*this, value);
}

}  // namespace v2
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces,modernize-avoid-c-arrays)
