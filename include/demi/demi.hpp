// Demi for C++17 and later: demi.h with ownership and types. That header has the rules.
//
//   demi::Vm vm(demi::Config().classPath("classes"));
//   demi::Class game = vm.findClass("Game");
//   game.bind("log", [](const std::string& line) { std::puts(line.c_str()); });
//   int score = game.callStatic<int>("play", "level 1", 3);
//
// Failures are thrown as demi::Error. These C++ types stand for Java's:
//
//   bool, int8_t, char16_t, int16_t, int32_t, int64_t, float, double     the primitive types, or their boxes
//   uint8_t, long long                                                   byte and long too
//   std::string (as an argument also std::string_view or a literal)      a String that is not null
//   demi::Object, demi::Class (as an argument also nullptr)              any reference, or null
//   std::vector of any of these but bool                                 an array or a List, copied
//   std::map, std::unordered_map                                         a Map, copied
//   std::optional of any of these                                        the same, or null
//   as an argument, a lambda                                             a functional interface
//   as an argument, a std::span of numbers                               a FloatBuffer or its kin, lent
//
// Numbers widen and box as in Java. user_converters.hpp adds records and types of your own.
#pragma once

#include <demi/demi.h>

#include <array>
#include <chrono>
#include <demi/callbacks.hpp>
#include <demi/collections.hpp>
#include <demi/converters.hpp>
#include <demi/members.hpp>
#include <demi/object.hpp>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-avoid-c-arrays): this is C++17, and takes literals
namespace demi {
inline namespace v2 {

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
    demi_error* refusal = demi_destroy(get());
    // The VM then lives on, and may still call them.
    if (refusal != nullptr) static_cast<void>(new (std::nothrow) auto(std::move(callbacks_)));
    demi_error_free(refusal);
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
  // This ByteBuffer is big-endian.
  Object newBuffer(void* memory, size_t size) const { return make<Object>(demi_new_buffer, memory, size); }
  // A FloatBuffer or its kin over the numbers, in this machine's byte order, and read-only if they are const.
  template <class T>
  Object lend(T* numbers, size_t count) const {
    return {link_, detail::newTypedBuffer(link_, numbers, count)};
  }
  // A value as an Object, so that it is converted only once. `loader` finds the classes of records.
  template <class T>
  Object newObject(const T& value, const Object& loader = {}) const {
    return {link_, detail::toValue(link_, value, {DEMI_REF, false, {}, loader}).as.ref};
  }
  // The same for a vector that is to be a List, and not an array.
  template <class T>
  Object newList(const std::vector<T>& values, const Object& loader = {}) const {
    return {link_, detail::toValue(link_, values, {DEMI_REF, true, {}, loader}).as.ref};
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

}  // namespace v2
}  // namespace demi
// NOLINTEND(modernize-concat-nested-namespaces,modernize-avoid-c-arrays)
