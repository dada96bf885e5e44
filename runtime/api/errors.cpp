#include "runtime/api/errors.h"

#include "core/classfile/modified_utf8.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/jdk/spellings.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

// Stands for an error that there was no memory to make. It is never written, nor destroyed.
demi_error* noMemoryError() {
  alignas(demi_error) static std::array<std::byte, sizeof(demi_error)> storage;
  static auto* const kError =
      new (storage.data()) demi_error{.kind = DEMI_ERROR_OUT_OF_MEMORY, .message = "Out of memory"};
  return kError;
}

demi_error_kind kindOfThrowable(const Handle& throwable) {
  if (isInstanceOf(throwable, errors::kOutOfMemory)) return DEMI_ERROR_OUT_OF_MEMORY;
  return isInstanceOf(throwable, errors::kStackOverflow) ? DEMI_ERROR_STACK_OVERFLOW : DEMI_ERROR_EXCEPTION;
}

// An error's texts are outside the heap, and the guest chooses their length.
constexpr size_t kLongestErrorText = 1'000'000;

std::string textOf(JavaThread& thread, const Handle& object) {
  const Handle text = call(thread, jdk::kObjectToString, object);
  return toShortUtf8(thread, requireNonNull(thread, text), kLongestErrorText);
}

// The throwable's own methods may fail, not least for the same lack of heap or stack. Then the VM's words
// stay.
void describe(JavaThread& thread, const Handle& throwable, demi_error& error) {
  const Handle detail = getField(throwable, jdk::kThrowableMessage);
  error.message =
      throwable.type().javaName() + (detail ? ": " + toShortUtf8(thread, detail, kLongestErrorText) : "");
  completes(thread, [&] {
    error.message = textOf(thread, throwable);
    const Handle text = construct(thread, jdk::kNewStringWriter);
    call(thread, jdk::kThrowablePrintStackTraceTo, throwable, construct(thread, jdk::kNewPrintWriter, text));
    error.stackTrace = textOf(thread, text);
  });
  thread.pendingException = Ref::Null;
}

Handle newNamedThrowable(JavaThread& thread, Loader& loader, const demi_error& error) {
  Class& type = loadClass(thread, loader, withSlashes(toModifiedUtf8(std::string_view(error.className))));
  Method* constructor = type.findMethod("<init>", jdk::kWithMessage);
  if (constructor == nullptr || !type.isConcrete() || !type.isSubtypeOf(thread.vm.jdk()[jdk::kThrowable])) {
    throwNew(thread, errors::kIllegalArgument, "{} is not a Throwable that can be made from a String",
             error.className);
  }
  initializeClass(thread, type);
  const Handle throwable = newInstanceFor(thread, *constructor);
  call(thread, *constructor, throwable, newStringFromUtf8(thread, error.detail));
  return throwable;
}

void addTrace(demi_error& error, const std::string& frames) {
  if (!frames.empty()) error.stackTrace = error.message + '\n' + frames;
}

demi_error* errorFromEndingOf(const JavaThread& thread) {
  std::unique_ptr<demi_error> error(errorFromEnding(thread.vm));
  addTrace(*error, thread.traceAtDeadline);
  return error.release();
}

demi_error* errorFromCancellation(const HostCall& call) {
  const Cancellation& state = *call.cancellation;
  auto error = std::make_unique<demi_error>(DEMI_ERROR_CANCELLED, "The call has overrun its budget");
  for (const HostCall* each = &call; each != nullptr; each = each->outer) {
    if (each->budgetEnd == HostCall::kAsked) error->message = "The call was cancelled";
  }
  if (state.exitStatus) {
    *error = {.kind = DEMI_ERROR_EXIT,
              .message = fmt::format("The call has exited with status {}", *state.exitStatus),
              .exitStatus = *state.exitStatus};
  }
  addTrace(*error, state.trace);
  return error.release();
}

}  // namespace

void refuse(std::string_view message) { throw ApiError(DEMI_ERROR_MISUSE, std::string(message)); }

void refuseNull(const char* name) { refuse(fmt::format("{} is NULL", name)); }

demi_error* errorFromCaught() noexcept {
  try {
    try {
      throw;
    } catch (const ApiError& error) {
      return new demi_error{.kind = error.kind, .message = error.message};
    } catch (const std::runtime_error& error) {
      // What the system refuses a VM that is running: a thread, or address space.
      return new demi_error{.kind = DEMI_ERROR_OUT_OF_MEMORY, .message = error.what()};
    }
  } catch (const std::exception&) {
    return noMemoryError();
  }
}

demi_error* errorFromEnding(const Vm& vm) {
  switch (vm.ending()) {
    case Vm::Ending::Exit:
      return new demi_error{.kind = DEMI_ERROR_EXIT,
                            .message = fmt::format("The VM has exited with status {}", vm.exitStatus()),
                            .exitStatus = vm.exitStatus()};
    case Vm::Ending::Deadline:
      return new demi_error{.kind = DEMI_ERROR_DEADLINE,
                            .message = "The VM was terminated when a call missed its deadline"};
    case Vm::Ending::NoMemory:
      return new demi_error{
          .kind = DEMI_ERROR_TERMINATED,
          .message = "The VM was terminated when the system had no memory for work that could not wait"};
    default: return new demi_error{.kind = DEMI_ERROR_TERMINATED, .message = "The VM was terminated"};
  }
}

demi_error* errorFromPending(demi_vm& vm, JavaThread& thread) {
  const Handle throwable(thread, std::exchange(thread.pendingException, Ref::Null));
  if (thread.isTerminating()) return errorFromEndingOf(thread);
  if (thread.hostCall->isDisturbed()) return errorFromCancellation(*thread.hostCall);
  auto error = std::make_unique<demi_error>(kindOfThrowable(throwable));
  describe(thread, throwable, *error);
  if (thread.isTerminating()) return errorFromEndingOf(thread);
  // Libraries swallow the ClassNotFoundException, and fail later in words of their own.
  if (thread.hostCall->hasMissedRawMemory)
    error->stackTrace +=
        "The call has looked for sun.misc.Unsafe or its like, which needs the grant "
        "DEMI_GRANT_RAW_MEMORY\n";
  error->thrown = std::make_shared<demi_error::Thrown>(vm.references, vm.referenceTo(throwable));
  return error.release();
}

void throwError(demi_vm& vm, JavaThread& thread, Loader& loader, demi_error* error) {
  const std::unique_ptr<demi_error, void (*)(demi_error*)> owner(error, demi_error_free);
  thread.poll();
  if (error->thrown && error->thrown->references == vm.references)
    throwObject(thread, vm.handleOf(thread, error->thrown->reference));
  if (!error->className.empty()) throwObject(thread, newNamedThrowable(thread, loader, *error));
  throwNew(thread, errors::kIllegalState, "{}", error->message);
}

}  // namespace demi

demi_error::Thrown::~Thrown() { references->release(reference); }

demi_error_kind demi_error_get_kind(const demi_error* error) {
  return error != nullptr ? error->kind : DEMI_ERROR_NONE;
}
const char* demi_error_get_message(const demi_error* error) {
  return error != nullptr ? error->message.c_str() : "";
}
const char* demi_error_get_stack_trace(const demi_error* error) {
  return error != nullptr ? error->stackTrace.c_str() : "";
}
demi_ref demi_error_get_exception(const demi_error* error) {
  return error != nullptr && error->thrown ? error->thrown->reference : demi_ref{};
}
int demi_error_get_exit_status(const demi_error* error) { return error != nullptr ? error->exitStatus : 0; }

demi_error* demi_error_copy(const demi_error* error) try {
  return error != nullptr ? new demi_error(*error) : nullptr;
} catch (...) {
  return demi::errorFromCaught();
}

void demi_error_free(demi_error* error) {
  if (error != demi::noMemoryError()) delete error;
}

demi_error* demi_error_new(const char* class_name, const char* message) try {
  const std::string name = &demi::required(class_name, "class_name");
  const std::string detail = &demi::required(message, "message");
  return new demi_error{
      .kind = DEMI_ERROR_EXCEPTION, .message = name + ": " + detail, .className = name, .detail = detail};
} catch (...) {
  return demi::errorFromCaught();
}

demi_error* demi_error_from_exception(demi_vm* vm, demi_ref throwable) {
  return demi::enterVm(vm, [&](demi::JavaThread& thread) {
    demi::throwObject(thread, vm->instanceOf(thread, throwable, demi::jdk::kThrowable));
  });
}
