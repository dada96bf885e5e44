// Calls from Java into the host.
#include "runtime/api/hosted_vm.h"
#include "runtime/natives/foreign_function.h"

namespace demi {
namespace {

using HostData = std::unique_ptr<void, void (*)(void*)>;

class HostFunction final : public ForeignFunction {
 public:
  HostFunction(demi_vm& vm, const Method& method, Signature signature, demi_callback callback, HostData data)
      : vm_(vm),
        method_(method),
        signature_(std::move(signature)),
        callback_(callback),
        data_(std::move(data)) {
    for (const DeclaredType& parameter : signature_.parameters) hasReferences_ |= parameter.type == DEMI_REF;
    hasReferences_ |= signature_.result.type == DEMI_REF;
  }

  Slot call(JavaThread& thread, const Slot* arguments) override {
    // The result, and then the arguments.
    const size_t count = signature_.parameters.size() + 1;
    const std::span values(static_cast<demi_value*>(__builtin_alloca(count * sizeof(demi_value))), count);
    try {
      return hasReferences_ ? callAndRelease(thread, arguments, values) : callHost(thread, arguments, values);
    } catch (const ApiError& error) {
      throwNew(thread, errors::kIllegalState, "The host's {}: {}", method_.sourceName(), error.message);
    }
  }

 private:
  [[gnu::always_inline]] Slot callHost(JavaThread& thread, const Slot* arguments,
                                       std::span<demi_value> values) const {
    demi_value& result = values[0] = {.type = signature_.result.type, .as = {.j = 0}};
    demi_value* next = &result + 1;
    for (const DeclaredType& parameter : signature_.parameters) {
      *next++ = parameter.give(vm_, *arguments);
      arguments += parameter.isWide() ? 2 : 1;
    }
    demi_error* error = nullptr;
    {
      const BlockingScope blocking(thread);
      error = callback_(&vm_, data_.get(), &result + 1, values.size() - 1, &result);
    }
    if (error != nullptr) [[unlikely]]
      throwError(vm_, thread, *method_.holder->loader, error);
    thread.poll();
    return signature_.result.accept(vm_, thread, result, "The result");
  }

  Slot callAndRelease(JavaThread& thread, const Slot* arguments, std::span<demi_value> values) const {
    for (demi_value& value : values) value.type = DEMI_VOID;
    const auto release = [&] {
      for (const demi_value& value : values) {
        if (value.type == DEMI_REF) vm_.references->release(value.as.ref);
      }
    };
    try {
      const Slot result = callHost(thread, arguments, values);
      release();
      return result;
    } catch (...) {
      release();
      throw;
    }
  }

  demi_vm& vm_;
  const Method& method_;
  Signature signature_;
  demi_callback callback_;
  HostData data_;
  bool hasReferences_ = false;
};

}  // namespace
}  // namespace demi

demi_error* demi_bind(demi_vm* vm, demi_ref type, const char* name, const char* descriptor,
                      demi_callback callback, void* data, void (*free_data)(void* data)) {
  using namespace demi;
  HostData owned(data, free_data != nullptr ? free_data : +[](void*) {});
  return enterVm(vm, [&](JavaThread& thread) {
    if (callback == nullptr) refuse("callback is NULL");
    Method& method = matchMethod(thread, vm->classOf(thread, type), &required(name, "name"), descriptor);
    if (!method.access.isNative()) refuse(method.sourceName() + " is not native");
    // The compiler knows what the JDK's own natives do, and would not ask.
    if (method.holder->isTrusted) refuse(method.sourceName() + " belongs to the JDK");
    Signature signature = Signature::of(thread, method, !method.isStatic());
    bindForeignFunction(method, std::make_unique<HostFunction>(*vm, method, std::move(signature), callback,
                                                               std::move(owned)));
  });
}
