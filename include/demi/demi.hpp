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
//   uint8_t, long long                                                   byte and long too
//   std::string (as an argument also std::string_view or a literal)      a String that is not null
//   demi::Object, demi::Class (as an argument also nullptr)              any reference, or null
//   std::vector of any of these but bool                                 an array that is not null, copied
//   std::optional of a string or a vector                                the same, or null
#pragma once

#include <demi/demi.h>

#include <array>
#include <chrono>
#include <demi/converters.hpp>
#include <demi/object.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-avoid-c-arrays): this is C++17, and takes literals
namespace demi {
inline namespace v1 {

namespace detail {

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
  Method() = default;
  // Takes `method` over.
  Method(detail::Link link, demi_method* method)
      : link_(std::move(link)), method_(detail::own(link_, method, demi_release_method)) {}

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

  Result operator()(const Parameters&... arguments) const { return invoke(arguments...); }
  Result operator()(const Object& receiver, const Parameters&... arguments) const {
    return invoke(receiver, arguments...);
  }

 private:
  template <class... Arguments>
  Result invoke(const Arguments&... arguments) const {
    constexpr size_t kCount = sizeof...(Arguments);
    demi_vm* vm = detail::vmOf(link_);
    detail::Values<kCount + 1> values(vm);
    demi_value* next = values.at.data();
    ((*next++ = detail::toValue(link_, arguments)), ...);
    detail::check(send(vm, values.at.data(), kCount, next));
    if constexpr (!std::is_void_v<Result>) return detail::fromValue<Result>(link_, *next);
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
  void set(const T& content) const {
    set(Object(), content);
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

  // The signature's types choose the method. A string or a vector also suits a parameter such as Object, and
  // void ignores any result. `descriptor` is needed only where that leaves several methods.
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
    return method<Result(const Arguments&...)>(name)(arguments...);
  }

  template <class... Arguments>
  Object create(const Arguments&... arguments) const {
    return constructor<const Arguments&...>()(arguments...);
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

  bool isInstance(const Object& object) const {
    bool result = false;
    detail::check(demi_is_instance(vm(), object.ref(), ref(), &result));
    return result;
  }

 private:
  template <class Result, class... Parameters>
  demi_method* find(const std::string& name, Result (* /*signature*/)(Parameters...),
                    const char* descriptor) const {
    demi_method* found = nullptr;
    const auto attempt = [&](bool isExact) {
      std::string pattern = detail::descriptorOf<Result, Parameters...>(isExact);
      if (std::is_void_v<Result>) pattern.pop_back();
      return demi_find_method(vm(), ref(), name.c_str(), descriptor != nullptr ? descriptor : pattern.c_str(),
                              &found);
    };
    demi_error* error = attempt(false);
    if (demi_error_get_kind(error) == DEMI_ERROR_MISUSE) {
      demi_error_free(error);
      error = attempt(true);
    }
    detail::check(error);
    return found;
  }

  template <class Result, class... Parameters>
  void bindAs(const std::string& name, std::function<Result(Parameters...)> function, bool takesReceiver,
              const char* descriptor) const {
    using Binding = detail::Binding<Result, Parameters...>;
    std::string implied = detail::descriptorOf<Result, Parameters...>(true);
    if (takesReceiver) implied.erase(1, 1);
    demi_vm* owner = vm();
    detail::check(demi_bind(owner, ref(), name.c_str(), descriptor != nullptr ? descriptor : implied.c_str(),
                            Binding::run, new Binding{link(), std::move(function)},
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

// A file that Vm::saveSnapshot or -XX:SaveSnapshot has written, opened once for any number of VMs.
class Snapshot {
 public:
  explicit Snapshot(const std::string& path) {
    demi_snapshot* opened = nullptr;
    detail::check(demi_snapshot_open(path.c_str(), &opened));
    snapshot_.reset(opened, demi_snapshot_close);
  }

  const demi_snapshot* get() const { return snapshot_.get(); }

 private:
  std::shared_ptr<demi_snapshot> snapshot_;
};

class Config {
 public:
  using Output = std::function<void(demi_stream, std::string_view)>;
  using Exit = std::function<void(int status)>;

  Config() = default;
  Config(const Config& other)
      : config_(demi_config_copy(other.get()), demi_config_free), callbacks_(other.callbacks_) {}
  Config& operator=(const Config& other) {
    if (this == &other) return *this;
    config_.reset(demi_config_copy(other.get()));
    callbacks_ = other.callbacks_;
    return *this;
  }
  ~Config() = default;

  demi_config* get() const { return config_.get(); }

  Config& classPath(const std::string& path) { return apply(demi_config_add_class_path, path.c_str()); }
  Config& option(const std::string& text) { return apply(demi_config_add_option, text.c_str()); }
  Config& grant(uint32_t grants) { return apply(demi_config_grant, grants); }
  Config& allowConnect(const std::string& address) {
    return apply(demi_config_allow_connect, address.c_str());
  }
  Config& allowListen(const std::string& address) { return apply(demi_config_allow_listen, address.c_str()); }
  Config& limit(demi_limit which, uint64_t value) { return apply(demi_config_set_limit, which, value); }
  Config& ownProcess() { return apply(demi_config_own_process); }
  Config& exitEndsCall() { return apply(demi_config_exit_ends_call); }
  Config& snapshot(const Snapshot& opened) { return apply(demi_config_set_snapshot, opened.get()); }
  Config& keepBootSnapshot(const std::string& folder) {
    return apply(demi_config_keep_boot_snapshot, folder.c_str());
  }
  // These two functions must not throw.
  Config& onOutput(Output output) {
    const demi_output_callback forward = [](void* data, demi_stream stream, const char* bytes,
                                            size_t size) noexcept {
      (*static_cast<Output*>(data))(stream, {bytes, size});
    };
    return apply(demi_config_on_output, forward, keep(std::move(output)));
  }
  Config& onExit(Exit exit) {
    const demi_exit_callback forward = [](void* data, int status) noexcept {
      (*static_cast<Exit*>(data))(status);
    };
    return apply(demi_config_on_exit, forward, keep(std::move(exit)));
  }

  Config& onSignalAction(demi_signal_callback callback, void* data = nullptr) {
    return apply(demi_config_on_signal_action, callback, data);
  }

  std::string flag(const std::string& name) const {
    char* value = nullptr;
    detail::check(demi_config_get_flag(get(), name.c_str(), &value));
    return detail::takeText(value);
  }

 private:
  friend class Vm;

  template <class Function, class... Arguments>
  Config& apply(Function function, Arguments... arguments) {
    function(get(), arguments...);
    return *this;
  }
  template <class Function>
  void* keep(Function function) {
    return callbacks_.emplace_back(std::make_shared<Function>(std::move(function))).get();
  }

  std::unique_ptr<demi_config, void (*)(demi_config*)> config_{demi_config_new(), demi_config_free};
  std::vector<std::shared_ptr<void>> callbacks_;
};

inline std::string help(demi_help topic) {
  char* text = nullptr;
  detail::check(demi_get_help(topic, &text));
  return detail::takeText(text);
}

// Not to be destroyed from inside one of its own callbacks. Objects may outlive it, but are then of no use.
class Vm {
 public:
  explicit Vm(const Config& config = {}) : callbacks_(config.callbacks_) {
    detail::check(demi_create(config.get(), link_.get()));
  }
  Vm(Vm&& other) noexcept = default;
  Vm& operator=(Vm other) noexcept {
    link_.swap(other.link_);
    callbacks_.swap(other.callbacks_);
    return *this;
  }
  ~Vm() {
    if (!link_) return;
    demi_error_free(demi_destroy(get()));
    *link_ = nullptr;
  }

  demi_vm* get() const { return detail::vmOf(link_); }

  Class findClass(const std::string& name, const Object& loader = {}) const {
    return make<Class>(demi_find_class, loader.ref(), name.c_str());
  }
  Class defineClass(std::string_view bytes, const Object& loader = {}) const {
    return make<Class>(demi_define_class, loader.ref(), bytes.data(), bytes.size());
  }
  Class assemble(const std::string& fileName, std::string_view text, const Object& loader = {}) const {
    return make<Class>(demi_assemble, loader.ref(), fileName.c_str(), text.data(), text.size());
  }
  Object newLoader(const std::string& classPath = "") const {
    return make<Object>(demi_new_loader, classPath.c_str());
  }
  void closeLoader(const Object& loader) const { detail::check(demi_close_loader(get(), loader.ref())); }
  uint64_t loaderBytes(const Object& loader) const {
    uint64_t bytes = 0;
    detail::check(demi_get_loader_bytes(get(), loader.ref(), &bytes));
    return bytes;
  }
  Object newBuffer(void* memory, size_t size) const { return make<Object>(demi_new_buffer, memory, size); }
  // A string or a vector as an Object, so that it is copied only once.
  template <class T>
  Object newObject(const T& value) const {
    return {link_, detail::Converter<T>::make(link_, value)};
  }
  // For a reference from the C API, which the caller keeps.
  Object retain(demi_ref object) const { return make<Object>(demi_retain, object); }
  Object exceptionOf(const Error& error) const { return retain(demi_error_get_exception(error.get())); }

  uint64_t figure(demi_figure which) const {
    uint64_t value = 0;
    detail::check(demi_get_figure(get(), which, &value));
    return value;
  }
  std::string report(demi_report which) const {
    char* text = nullptr;
    detail::check(demi_get_report(get(), which, &text));
    return detail::takeText(text);
  }

  void collect() const { detail::check(demi_collect(get())); }
  void saveSnapshot(const std::string& path) const { detail::check(demi_save_snapshot(get(), path.c_str())); }
  void shutDown() const { detail::check(demi_shut_down(get())); }
  bool cancel() const { return demi_cancel(get(), nullptr); }
  void terminate() const { demi_terminate(get()); }
  bool isFinished() const { return demi_is_finished(get()); }
  // False if Java leaves the signal to its default action.
  bool deliverSignal(int number) const {
    bool handled = false;
    detail::check(demi_deliver_signal(get(), number, &handled));
    return handled;
  }

 private:
  template <class T, class Function, class... Arguments>
  T make(Function function, Arguments... arguments) const {
    demi_ref result{};
    detail::check(function(get(), arguments..., &result));
    return T(link_, result);
  }

  detail::Link link_ = std::make_shared<demi_vm*>(nullptr);
  std::vector<std::shared_ptr<void>> callbacks_;
};

}  // namespace v1
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces,modernize-avoid-c-arrays)
