// Calls from Java into the host.
#include "runtime/api/callbacks.h"

#include "runtime/api/hosted_vm.h"
#include "runtime/loader/foreign_binding.h"

namespace demi {
namespace {

static_assert(sizeof(demi_value) == sizeof(TaggedValue) && sizeof(demi_type) == sizeof(TaggedValue::tag) &&
              offsetof(demi_value, as) == offsetof(TaggedValue, bits));
static_assert(TaggedValue::tagOf(JavaType::Boolean) == DEMI_BOOLEAN &&
              TaggedValue::tagOf(JavaType::Int) == DEMI_INT &&
              TaggedValue::tagOf(JavaType::Reference) == DEMI_REF);

// The result of a callback and then its arguments, whose references end with the call.
class CallbackValues : Pinned {
 public:
  CallbackValues(demi_vm& vm, demi_value* room) : vm_(vm), first_(room), end_(room) {}
  ~CallbackValues() {
    if (first_ != end_ && first_->type == DEMI_REF) vm_.references->release(first_->as.ref);
    for (const demi_value* argument = first_ + 1; argument < end_; ++argument) {
      if (argument->type == DEMI_REF) vm_.references->releaseArgument(argument->as.ref);
    }
  }

  void add(demi_value value) { *end_++ = value; }

 private:
  demi_vm& vm_;
  demi_value* first_;
  demi_value* end_;
};

class HostFunction final : public ForeignFunction {
 public:
  HostFunction(demi_vm& vm, const Method& method, HostSignature signature, demi_callback callback,
               HostData data)
      : ForeignFunction(Convention::Host, reinterpret_cast<const void*>(callback), {&vm, data.get()}),
        vm_(vm),
        method_(method),
        signature_(std::move(signature)),
        callback_(callback),
        data_(std::move(data)) {}

  Slot call(Thread& current, const Slot* arguments) override {
    auto& thread = static_cast<JavaThread&>(current);
    const size_t count = signature_.parameters.size();
    auto* result = static_cast<demi_value*>(__builtin_alloca((count + 1) * sizeof(demi_value)));
    return blamingHost(thread, [&] {
      CallbackValues values(vm_, result);
      values.add({.type = signature_.result.type, .as = {.j = 0}});
      for (const DeclaredType& parameter : signature_.parameters) {
        values.add(parameter.give(vm_, *arguments));
        arguments += parameter.isWide() ? 2 : 1;
      }
      demi_error* error = nullptr;
      {
        const BlockingScope blocking(thread);
        error = callback_(&vm_, data_.get(), result + 1, count, result);
      }
      return takeOutcome(thread, error, *result);
    });
  }

  Slot finish(Thread& current, uint64_t returned, const TaggedValue* result) override {
    auto& thread = static_cast<JavaThread&>(current);
    return blamingHost(thread, [&] {
      demi_value value;
      CallbackValues values(vm_, &value);
      values.add(loadUnaligned<demi_value>(result));
      return takeOutcome(thread, std::bit_cast<demi_error*>(returned), value);
    });
  }

 private:
  Slot takeOutcome(JavaThread& thread, demi_error* error, const demi_value& result) const {
    if (error != nullptr) throwError(vm_, thread, *method_.holder->loader, error);
    thread.poll();
    return signature_.result.accept(vm_, thread, result, "The result");
  }

  template <class Action>
  Slot blamingHost(JavaThread& thread, const Action& action) const {
    try {
      return action();
    } catch (const ApiError& error) {
      throwNew(thread, errors::kIllegalState, "The host's {}: {}", method_.sourceName(), error.message);
    }
  }

  demi_vm& vm_;
  const Method& method_;
  HostSignature signature_;
  demi_callback callback_;
  HostData data_;
};

}  // namespace

void bindCallback(demi_vm& vm, JavaThread& thread, Method& method, demi_callback callback, HostData data) {
  HostSignature signature = HostSignature::of(thread, method, !method.isStatic());
  bindForeignFunction(
      method, std::make_unique<HostFunction>(vm, method, std::move(signature), callback, std::move(data)));
}

}  // namespace demi

demi_error* demi_bind(demi_vm* vm, demi_ref type, const char* name, const char* descriptor,
                      demi_callback callback, void* data, void (*free_data)(void* data)) {
  using namespace demi;
  HostData owned = ownHostData(data, free_data);
  return enterVm(vm, [&](JavaThread& thread) {
    if (callback == nullptr) refuse("callback is NULL");
    Method& method = matchMethod(thread, vm->classOf(thread, type), &required(name, "name"), descriptor);
    if (!method.access.isNative()) refuse(method.sourceName() + " is not native");
    // The compiler knows what the JDK's own natives do, and would not ask.
    if (method.holder->isTrusted || method.holder->isInBootModule)
      refuse(method.sourceName() + " belongs to the JDK");
    bindCallback(*vm, thread, method, callback, std::move(owned));
  });
}
