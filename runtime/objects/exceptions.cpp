#include "runtime/objects/exceptions.h"

#include <iterator>
#include <vector>

#include "core/model/class.h"
#include "core/model/root_table.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jdk/spellings.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exception_cache.h"
#include "runtime/objects/failed_checks.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// Leaves out the constructor, for which there may be neither stack nor heap.
Handle newBareError(JavaThread& thread, jdk::ErrorRow type, std::string_view message) {
  const Handle error = newInstance(thread, thread.vm.jdk()[type]);
  if (!message.empty()) setField(error, jdk::kThrowableMessage, newString(thread, message));
  return error;
}

void setPendingError(JavaThread& thread, jdk::ErrorRow type, std::string_view message) {
  notePossibleSafepoint();
  const Ref* spare = thread.vm.exceptionCache().spareError;
  Handle error;
  if (!std::exchange(thread.isMakingError, true)) {
    completes(thread, [&] {
      error = newBareError(thread, type, message);
      thread.pendingException = Ref::Null;
      fillInStackTrace(thread, error);
    });
    thread.isMakingError = false;
  }
  thread.pendingException = error ? error.ref() : BareRef(*spare);
}

// No Java frame exists before the errors have been prepared, so this may pass straight up to the host.
void requireErrors(JavaThread& thread, const char* lack) {
  if (thread.vm.exceptionCache().spareError == nullptr) throw VmError(lack);
}

// The `finally` that undoes a binding may fail for the same lack. Java finds the right ones again on the
// stack.
void forgetScopedValues(JavaThread& thread) {
  if (!thread.vm.jdk().isAtLeast(jdk::Version::Jdk21) || thread.currentThread == Ref::Null) return;
  thread.scopedValueCache = Ref::Null;
  setField(Handle(thread, thread.currentThread), jdk::kThreadScopedValueBindings, Handle());
}

}  // namespace

Handle newErrorWithoutJava(JavaThread& thread, std::string_view message) {
  setPendingError(thread, errors::kError, message);
  return {thread, std::exchange(thread.pendingException, Ref::Null)};
}

void prepareErrors(JavaThread& thread) {
  loadBootClass(thread, errors::kOutOfMemory);
  loadBootClass(thread, errors::kStackOverflow);
  const Handle spare = newBareError(thread, errors::kOutOfMemory, kJavaHeapSpace);
  thread.vm.exceptionCache().spareError = thread.vm.globalRoots().add(spare.ref());
}

Handle newThrowable(JavaThread& thread, jdk::ErrorRow error, std::optional<std::string_view> message,
                    const Handle& cause) {
  const Class* overflow = thread.vm.jdk().find(errors::kStackOverflow);
  if (overflow == nullptr) throw VmError(fmt::format("{}: {}", withDots(error.name()), message.value_or("")));
  // In the boot's first phase, the class that does not link may be one that a constructor needs.
  if (!overflow->isInitialized() &&
      loadBootClass(thread, error).isSubtypeOf(loadBootClass(thread, errors::kLinkage))) {
    return newBareError(thread, error, message.value_or(""));
  }
  Class& type = initializeBootClass(thread, error);
  Method* constructor = type.findMethod("<init>", message ? jdk::kWithMessage : jdk::kWithoutMessage);
  // Only in a JDK that has been tampered with. A NoSuchMethodError might lack its constructor too.
  if (constructor == nullptr) return newBareError(thread, error, message.value_or(""));
  const Handle throwable = newInstanceFor(thread, *constructor);
  if (message) {
    call(thread, *constructor, throwable, newString(thread, *message));
  } else {
    call(thread, *constructor, throwable);
  }
  // Some constructors have closed the way through initCause.
  if (cause) setField(throwable, jdk::kThrowableCause, cause);
  return throwable;
}

void throwObject(JavaThread& thread, const Handle& throwable) {
  notePossibleSafepoint();
  thread.pendingException = requireNonNull(thread, throwable).ref();
  throw PendingException{};
}

void throwNew(JavaThread& thread, jdk::ErrorRow error) {
  throwObject(thread, newThrowable(thread, error, std::nullopt));
}

void throwFormatted(JavaThread& thread, jdk::ErrorRow error, fmt::string_view format,
                    fmt::format_args arguments) {
  // A message may quote a string of any length, and is put together outside the heap. This leaves room for
  // several of the longest names that a class file can hold.
  constexpr size_t kLongestMessage = 256 * kKB;
  std::string message;
  fmt::vformat_to_n(std::back_inserter(message), kLongestMessage, format, arguments);
  throwObject(thread, newThrowable(thread, error, message));
}

void throwNullPointer(JavaThread& thread) { throwObject(thread, newNullPointer(thread)); }

void throwDivisionByZero(JavaThread& thread) { throwObject(thread, newDivisionByZero(thread)); }

void throwArrayIndex(JavaThread& thread, int32_t index, int32_t length) {
  throwObject(thread, newArrayIndex(thread, index, length));
}

void throwArrayStore(JavaThread& thread, const Class& valueType) {
  throwObject(thread, newArrayStore(thread, valueType));
}

void throwDoesNotImplement(JavaThread& thread, const Class& receiver, const Class& interface) {
  throwObject(thread, newDoesNotImplement(thread, receiver, interface));
}

void throwStackOverflow(JavaThread& thread) {
  requireErrors(thread, "Too small stack");
  forgetScopedValues(thread);
  setPendingError(thread, errors::kStackOverflow, "");
  throw PendingException{};
}

void throwOutOfMemory(JavaThread& thread, std::string_view what) {
  requireErrors(thread, "Too small maximum heap");
  thread.vm.actOnOutOfMemory(thread, what);
  forgetScopedValues(thread);
  setPendingError(thread, errors::kOutOfMemory, what);
  throw PendingException{};
}

// No Java code sees what is pending from here on, so any object will do.
void throwTermination(JavaThread& thread) {
  if (thread.hostCall != nullptr && thread.vm.ending() == Vm::Ending::Deadline &&
      thread.traceAtDeadline.empty())
    completes(thread, [&] { thread.traceAtDeadline = describeStack(thread); });
  thread.pendingException = thread.vm.jdk()[jdk::kObject].mirror;
  throw PendingException{};
}

void throwThreadError(JavaThread& thread, ThreadError error) {
  switch (error) {
    case ThreadError::Termination: throwTermination(thread);
    case ThreadError::StackOverflow: throwStackOverflow(thread);
    case ThreadError::NotLockOwner:
      throwNew(thread, errors::kIllegalMonitorState, "current thread is not owner");
    case ThreadError::Interrupted: throwNew(thread, errors::kInterrupted);
    case ThreadError::MappingFault:
      throwNew(thread, errors::kInternal, "a fault occurred in {} unsafe memory access operation",
               thread.vm.jdk().isAtLeast(jdk::Version::Jdk21) ? "an" : "a recent");
  }
  DEMI_UNREACHABLE("no such error");
}

void setPendingNativeOutOfMemory(JavaThread& thread) noexcept {
  setPendingError(thread, errors::kOutOfMemory, "Out of native memory");
}

Handle takePendingException(JavaThread& thread) {
  if (thread.isTerminating()) throwTermination(thread);
  return {thread, std::exchange(thread.pendingException, Ref::Null)};
}

}  // namespace demi
