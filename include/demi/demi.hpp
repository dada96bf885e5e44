// Demi for C++17 and later: demi.h with ownership and types. That header has the rules.
//
//   demi::Vm vm(demi::Config().classPath("classes"));
//   demi::Class game = vm.findClass("Game");
//   game.bind("log", [](const std::string& line) { std::puts(line.c_str()); });
//   int score = game.callStatic<int>("play", "level 1", 3);
//
// Failures are thrown as demi::Error. These C++ types stand for Java's:
//
//   bool, int8_t, char16_t, int16_t, int32_t, int64_t, float, double     the primitive types
//   std::string (as an argument also std::string_view or a literal)      String, not null
//   std::vector of a primitive type other than bool                      an array of it, copied
//   demi::Object                                                         any reference, or null
#pragma once

#include <demi/demi.h>

#include <array>
#include <chrono>
#include <cstring>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-avoid-c-arrays): this is C++17, and takes literals
namespace demi {
inline namespace v1 {

class Error : public std::runtime_error {
 public:
  // For a callback to throw into Java. Any other std::exception becomes a RuntimeException.
  Error(const std::string& className, const std::string& message)
      : Error(demi_error_new(className.c_str(), message.c_str())) {
    className_ = className;
    message_ = message;
  }
  // Takes the error over.
  explicit Error(demi_error* error)
      : std::runtime_error(demi_error_get_message(error)), error_(error, demi_error_free) {}

  demi_error_kind kind() const { return demi_error_get_kind(error_.get()); }
  const char* stackTrace() const { return demi_error_get_stack_trace(error_.get()); }
  int exitStatus() const { return demi_error_get_exit_status(error_.get()); }
  demi_ref exception() const { return demi_error_get_exception(error_.get()); }

  // What a callback of `vm` returns in order to throw this.
  demi_error* toThrowIn(demi_vm* vm) const {
    if (exception().id != 0) return demi_error_from_exception(vm, exception());
    if (!className_.empty()) return demi_error_new(className_.c_str(), message_.c_str());
    return demi_error_new("java.lang.RuntimeException", what());
  }

 private:
  std::shared_ptr<demi_error> error_;
  std::string className_;
  std::string message_;
};

class Class;

namespace detail {

inline void check(demi_error* error) {
  if (error != nullptr) throw Error(error);
}

// Null once the VM has been destroyed, so that what outlives it is harmless.
using Link = std::shared_ptr<demi_vm*>;

inline demi_vm* vmOf(const Link& link) { return link ? *link : nullptr; }

template <class T, class = void>
struct Converter;

}  // namespace detail

// A reference to a Java object, or null. Copies share one demi_ref.
class Object {
 public:
  Object() = default;
  // Takes `owned` over.
  Object(detail::Link link, demi_ref owned) : shared_(std::make_shared<Shared>(std::move(link), owned)) {}

  explicit operator bool() const { return ref().id != 0; }
  demi_ref ref() const { return shared_ ? shared_->ref : demi_ref{}; }

  Class getClass() const;
  // These look the member up on every use. Class::method gives something quicker.
  template <class Result = void, class... Arguments>
  Result call(const std::string& name, const Arguments&... arguments) const;
  template <class T>
  T get(const std::string& field) const;
  template <class T>
  void set(const std::string& field, const T& value) const;

  // A String as std::string, or an array as std::vector.
  template <class T>
  T as() const {
    return detail::Converter<T>::read(link(), ref());
  }

 protected:
  detail::Link link() const { return shared_ ? shared_->link : nullptr; }
  demi_vm* vm() const { return detail::vmOf(link()); }

 private:
  struct Shared {
    Shared(detail::Link owner, demi_ref owned) : link(std::move(owner)), ref(owned) {}
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;
    ~Shared() { demi_release(*link, ref); }

    detail::Link link;
    demi_ref ref;
  };

  std::shared_ptr<Shared> shared_;
};

namespace detail {

// For each C++ type: its demi_type and descriptor. For references also `read`, and `make`, which gives a new
// one.
template <demi_type kJavaType, char kLetter>
struct Primitive {
  static constexpr demi_type kType = kJavaType;
  static std::string descriptor() { return {kLetter}; }
};
// clang-format off
template <> struct Converter<void> : Primitive<DEMI_VOID, 'V'> {};
template <> struct Converter<bool> : Primitive<DEMI_BOOLEAN, 'Z'> {};
template <> struct Converter<int8_t> : Primitive<DEMI_BYTE, 'B'> {};
template <> struct Converter<char16_t> : Primitive<DEMI_CHAR, 'C'> {};
template <> struct Converter<int16_t> : Primitive<DEMI_SHORT, 'S'> {};
template <> struct Converter<int32_t> : Primitive<DEMI_INT, 'I'> {};
template <> struct Converter<int64_t> : Primitive<DEMI_LONG, 'J'> {};
template <> struct Converter<float> : Primitive<DEMI_FLOAT, 'F'> {};
template <> struct Converter<double> : Primitive<DEMI_DOUBLE, 'D'> {};
// clang-format on

template <class T>
struct Converter<T, std::enable_if_t<std::is_convertible_v<const T&, std::string_view>>> {
  static constexpr demi_type kType = DEMI_REF;
  static std::string descriptor() { return "Ljava/lang/String;"; }
  static demi_ref make(const Link& link, std::string_view text) {
    demi_ref string{};
    check(demi_new_string(vmOf(link), text.data(), text.size(), &string));
    return string;
  }
  static std::string read(const Link& link, demi_ref string) {
    static_assert(std::is_same_v<T, std::string>, "only a std::string can own the text");
    char* text = nullptr;
    size_t size = 0;
    check(demi_get_string(vmOf(link), string, &text, &size));
    const std::unique_ptr<char, void (*)(char*)> owner(text, demi_free);
    return {text, size};
  }
};

template <class Element>
struct Converter<std::vector<Element>> {
  static_assert(std::is_arithmetic_v<Element> && !std::is_same_v<Element, bool>);
  static constexpr demi_type kType = DEMI_REF;
  static std::string descriptor() { return "[" + Converter<Element>::descriptor(); }
  static demi_ref make(const Link& link, const std::vector<Element>& values) {
    demi_ref array{};
    check(demi_new_array(vmOf(link), Converter<Element>::kType, {}, values.size(), &array));
    check(demi_write_array(vmOf(link), array, Converter<Element>::kType, 0, values.size(), values.data()));
    return array;
  }
  static std::vector<Element> read(const Link& link, demi_ref array) {
    size_t length = 0;
    check(demi_get_length(vmOf(link), array, &length));
    std::vector<Element> values(length);
    check(demi_read_array(vmOf(link), array, Converter<Element>::kType, 0, length, values.data()));
    return values;
  }
};

template <class T>
struct Converter<T, std::enable_if_t<std::is_base_of_v<Object, T>>> {
  static constexpr demi_type kType = DEMI_REF;
  static std::string descriptor() { return "*"; }
  static demi_ref make(const Link& link, const Object& object) { return retain(link, object.ref()); }
  static T read(const Link& link, demi_ref object) { return T(link, retain(link, object)); }

 private:
  static demi_ref retain(const Link& link, demi_ref object) {
    demi_ref copy{};
    check(demi_retain(vmOf(link), object, &copy));
    return copy;
  }
};

template <class Result, class... Parameters>
std::string descriptorOf() {
  return (std::string("(") + ... + Converter<Parameters>::descriptor()) + ")" +
         Converter<Result>::descriptor();
}

template <class T>
demi_value toValue(const Link& link, const T& value) {
  demi_value result{Converter<T>::kType, {}};
  if constexpr (Converter<T>::kType == DEMI_REF) {
    result.as.ref = Converter<T>::make(link, value);
  } else {
    std::memcpy(&result.as, &value, sizeof value);
  }
  return result;
}

template <class T>
T fromValue(const Link& link, const demi_value& value) {
  if (value.type != Converter<T>::kType)
    throw Error("java.lang.ClassCastException", "The value is not of the C++ type asked for");
  if constexpr (Converter<T>::kType == DEMI_REF) {
    return Converter<T>::read(link, value.as.ref);
  } else if constexpr (!std::is_void_v<T>) {
    T result;
    std::memcpy(&result, &value.as, sizeof result);
    return result;
  }
}

// Values whose references are released at the end of the scope.
template <size_t kCount>
struct Values {
  explicit Values(demi_vm* owner) : vm(owner) {}
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;
  ~Values() {
    for (const demi_value& value : at) {
      if (value.type == DEMI_REF) demi_release(vm, value.as.ref);
    }
  }

  demi_vm* vm;
  std::array<demi_value, kCount> at{};
};

template <class Member>
std::shared_ptr<Member> own(const Link& link, Member* member, void (*release)(Member*)) {
  return {member, [link, release](Member* owned) {
            if (*link != nullptr) release(owned);
          }};
}

template <class Result, class... Parameters>
struct Binding {
  Link link;
  std::function<Result(Parameters...)> function;

  static demi_error* run(demi_vm* vm, void* data, const demi_value* arguments, size_t count,
                         demi_value* result) {
    try {
      // A receiver that the function does not take comes first.
      static_cast<Binding*>(data)->apply(arguments + (count - sizeof...(Parameters)), result,
                                         std::index_sequence_for<Parameters...>{});
      return nullptr;
    } catch (const Error& error) {
      return error.toThrowIn(vm);
    } catch (const std::exception& error) {
      return demi_error_new("java.lang.RuntimeException", error.what());
    } catch (...) {
      return demi_error_new("java.lang.RuntimeException", "A C++ exception of unknown type");
    }
  }

  template <size_t... kIndices>
  void apply([[maybe_unused]] const demi_value* arguments, [[maybe_unused]] demi_value* result,
             std::index_sequence<kIndices...> /*all*/) {
    if constexpr (std::is_void_v<Result>) {
      function(fromValue<std::decay_t<Parameters>>(link, arguments[kIndices])...);
    } else {
      *result = toValue(link, function(fromValue<std::decay_t<Parameters>>(link, arguments[kIndices])...));
    }
  }
};

}  // namespace detail

// A method that has been looked up. An instance method takes its receiver before the parameters.
template <class Signature>
class Method;

template <class Result, class... Parameters>
class Method<Result(Parameters...)> {
 public:
  // Takes `method` over.
  Method(detail::Link link, demi_method* method)
      : link_(std::move(link)), method_(detail::own(link_, method, demi_release_method)) {}

  // The same method with a time limit on each call. Missing it finishes the VM.
  Method within(std::chrono::milliseconds limit) const {
    Method limited = *this;
    limited.millis_ = limit.count() > 0 ? static_cast<uint64_t>(limit.count()) : 1;
    return limited;
  }

  Result operator()(const Parameters&... arguments) const { return invoke(arguments...); }
  Result operator()(const Object& receiver, const Parameters&... arguments) const {
    return invoke(receiver, arguments...);
  }

 private:
  template <class... Arguments>
  Result invoke(const Arguments&... arguments) const {
    constexpr size_t kCount = sizeof...(Arguments);
    detail::Values<kCount + 1> values(*link_);
    demi_value* next = values.at.data();
    ((*next++ = detail::toValue(link_, arguments)), ...);
    detail::check(millis_ == 0
                      ? demi_call(*link_, method_.get(), values.at.data(), kCount, next)
                      : demi_call_within(*link_, millis_, method_.get(), values.at.data(), kCount, next));
    return detail::fromValue<Result>(link_, *next);
  }

  detail::Link link_;
  std::shared_ptr<demi_method> method_;
  uint64_t millis_ = 0;
};

class Field {
 public:
  // Takes `field` over.
  Field(detail::Link link, demi_field* field)
      : link_(std::move(link)), field_(detail::own(link_, field, demi_release_field)) {}

  // A static field needs no object.
  template <class T>
  T get(const Object& object = {}) const {
    detail::Values<1> value(*link_);
    detail::check(demi_get_field(*link_, field_.get(), object.ref(), value.at.data()));
    return detail::fromValue<T>(link_, value.at[0]);
  }
  template <class T>
  void set(const Object& object, const T& content) const {
    detail::Values<1> value(*link_);
    value.at[0] = detail::toValue(link_, content);
    detail::check(demi_set_field(*link_, field_.get(), object.ref(), value.at[0]));
  }

 private:
  detail::Link link_;
  std::shared_ptr<demi_field> field_;
};

class Class : public Object {
 public:
  using Object::Object;

  // `descriptor` is needed only where the signature's Objects leave several methods to choose from.
  template <class Signature>
  Method<Signature> method(const std::string& name, const char* descriptor = nullptr) const {
    const std::string implied = describe(static_cast<Signature*>(nullptr));
    return {link(), find(name, descriptor != nullptr ? descriptor : implied.c_str())};
  }

  Field field(const std::string& name) const {
    demi_field* found = nullptr;
    detail::check(demi_find_field(vm(), ref(), name.c_str(), &found));
    return {link(), found};
  }

  template <class Result = void, class... Arguments>
  Result callStatic(const std::string& name, const Arguments&... arguments) const {
    return method<Result(const Arguments&...)>(name)(arguments...);
  }

  template <class... Arguments>
  Object create(const Arguments&... arguments) const {
    return method<Object(const Arguments&...)>(
        "<init>", detail::descriptorOf<void, Arguments...>().c_str())(arguments...);
  }

  // False if it threw, which has then been reported as `java` reports it.
  bool runMain(const std::vector<std::string>& arguments = {}) const {
    std::vector<const char*> texts(arguments.size());
    for (size_t i = 0; i < texts.size(); ++i) texts[i] = arguments[i].c_str();
    bool returned = false;
    detail::check(demi_run_main(vm(), ref(), texts.data(), texts.size(), &returned));
    return returned;
  }

  // Implements a native method, which is found by the function's signature.
  template <class Function>
  void bind(const std::string& name, Function function) const {
    std::function typed(std::move(function));
    const std::string descriptor = describe(typed);
    bindAs(name, descriptor, std::move(typed));
  }
  // The same for a function that takes the receiver first.
  template <class Function>
  void bindWithReceiver(const std::string& name, Function function) const {
    std::function typed(std::move(function));
    const std::string descriptor = describe(typed).erase(1, 1);
    bindAs(name, descriptor, std::move(typed));
  }

  bool isInstance(const Object& object) const {
    bool result = false;
    detail::check(demi_is_instance(vm(), object.ref(), ref(), &result));
    return result;
  }

 private:
  template <class T>
  using Plain = std::remove_cv_t<std::remove_reference_t<T>>;

  template <class Result, class... Parameters>
  static std::string describe(Result (* /*signature*/)(Parameters...)) {
    return detail::descriptorOf<Result, Plain<Parameters>...>();
  }
  template <class Signature>
  static std::string describe(const std::function<Signature>& /*function*/) {
    return describe(static_cast<Signature*>(nullptr));
  }

  demi_method* find(const std::string& name, const char* descriptor) const {
    demi_method* found = nullptr;
    detail::check(demi_find_method(vm(), ref(), name.c_str(), descriptor, &found));
    return found;
  }

  template <class Result, class... Parameters>
  void bindAs(const std::string& name, const std::string& descriptor,
              std::function<Result(Parameters...)> function) const {
    using Binding = detail::Binding<Result, Parameters...>;
    detail::check(demi_bind(vm(), ref(), name.c_str(), descriptor.c_str(), Binding::run,
                            new Binding{link(), std::move(function)},
                            [](void* data) { delete static_cast<Binding*>(data); }));
  }
};

inline Class Object::getClass() const {
  demi_ref type{};
  detail::check(demi_class_of(vm(), ref(), &type));
  return {link(), type};
}

template <class Result, class... Arguments>
Result Object::call(const std::string& name, const Arguments&... arguments) const {
  return getClass().method<Result(const Arguments&...)>(name)(*this, arguments...);
}

template <class T>
T Object::get(const std::string& field) const {
  return getClass().field(field).get<T>(*this);
}

template <class T>
void Object::set(const std::string& field, const T& value) const {
  getClass().field(field).set(*this, value);
}

class Config {
 public:
  using Output = std::function<void(demi_stream, std::string_view)>;

  Config& classPath(const std::string& path) { return apply(demi_config_add_class_path, path.c_str()); }
  Config& option(const std::string& text) { return apply(demi_config_add_option, text.c_str()); }
  Config& grant(uint32_t grants) { return apply(demi_config_grant, grants); }
  Config& limit(demi_limit which, uint64_t value) { return apply(demi_config_set_limit, which, value); }
  Config& onExit(demi_exit_callback callback, void* data) {
    return apply(demi_config_on_exit, callback, data);
  }
  // `output` must not throw.
  Config& onOutput(Output output) {
    output_ = std::make_shared<Output>(std::move(output));
    const demi_output_callback forward = [](void* data, demi_stream stream, const char* bytes, size_t size) {
      (*static_cast<Output*>(data))(stream, {bytes, size});
    };
    return apply(demi_config_on_output, forward, output_.get());
  }

 private:
  friend class Vm;

  template <class Function, class... Arguments>
  Config& apply(Function function, Arguments... arguments) {
    function(config_.get(), arguments...);
    return *this;
  }

  std::unique_ptr<demi_config, void (*)(demi_config*)> config_{demi_config_new(), demi_config_free};
  std::shared_ptr<Output> output_;
};

// Not to be destroyed from inside one of its own callbacks. Objects may outlive it, but are then of no use.
class Vm {
 public:
  explicit Vm(const Config& config = {}) : output_(config.output_) {
    detail::check(demi_create(config.config_.get(), link_.get()));
  }
  Vm(const Vm&) = delete;
  Vm& operator=(const Vm&) = delete;
  ~Vm() {
    demi_error_free(demi_destroy(get()));
    *link_ = nullptr;
  }

  demi_vm* get() const { return *link_; }

  Class findClass(const std::string& name, const Object& loader = {}) const {
    return make<Class>(demi_find_class, loader.ref(), name.c_str());
  }
  Class defineClass(std::string_view bytes, const Object& loader = {}) const {
    return make<Class>(demi_define_class, loader.ref(), bytes.data(), bytes.size());
  }
  Object newLoader(const std::string& classPath = "") const {
    return make<Object>(demi_new_loader, classPath.c_str());
  }
  Object newBuffer(void* memory, size_t size) const { return make<Object>(demi_new_buffer, memory, size); }
  // A string or a vector as an Object, for a parameter of a wider type.
  template <class T>
  Object newObject(const T& value) const {
    return {link_, detail::Converter<T>::make(link_, value)};
  }
  Object exceptionOf(const Error& error) const { return make<Object>(demi_retain, error.exception()); }

  uint64_t figure(demi_figure which) const {
    uint64_t value = 0;
    detail::check(demi_get_figure(get(), which, &value));
    return value;
  }
  std::string report(demi_report which) const {
    char* text = nullptr;
    detail::check(demi_get_report(get(), which, &text));
    return std::unique_ptr<char, void (*)(char*)>(text, demi_free).get();
  }

  void collect() const { detail::check(demi_collect(get())); }
  void shutDown() const { detail::check(demi_shut_down(get())); }
  void terminate() const { demi_terminate(get()); }

 private:
  template <class T, class Function, class... Arguments>
  T make(Function function, Arguments... arguments) const {
    demi_ref result{};
    detail::check(function(get(), arguments..., &result));
    return T(link_, result);
  }

  detail::Link link_ = std::make_shared<demi_vm*>(nullptr);
  std::shared_ptr<Config::Output> output_;
};

}  // namespace v1
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces,modernize-avoid-c-arrays)
