#include "runtime/objects/failed_checks.h"

#include "core/model/class.h"
#include "core/model/loader.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// An exception as its constructor leaves it, but without the stack trace, which would keep classes loaded.
const Ref* makePrototype(JavaThread& thread, jdk::ErrorRow error) {
  const Handle exception = newThrowable(thread, error, std::nullopt);
  setField(exception, jdk::kThrowableBacktrace, Handle());
  return thread.vm.globalRoots().add(exception.ref());
}

jdk::ErrorRow exceptionClassOf(FailedCheck check) {
  switch (check) {
    case FailedCheck::NullPointer: return errors::kNullPointer;
    case FailedCheck::DivisionByZero: return errors::kArithmetic;
    case FailedCheck::ArrayIndex: return errors::kArrayIndex;
    case FailedCheck::NegativeArraySize: return errors::kNegativeArraySize;
    case FailedCheck::ArrayStore: return errors::kArrayStore;
    case FailedCheck::Cast: return errors::kClassCast;
    default: return errors::kIncompatibleClassChange;
  }
}

}  // namespace

Handle newCheckException(JavaThread& thread, FailedCheck check, std::optional<std::string_view> message) {
  if (!thread.vm.isBooted()) return newThrowable(thread, exceptionClassOf(check), message);
  Published<const Ref*>& prototype = thread.vm.exceptionCache().prototypes[std::to_underlying(check)];
  if (prototype.get() == nullptr) prototype.setOnce(makePrototype(thread, exceptionClassOf(check)));

  const Handle exception = cloneObject(thread, Handle(thread, *prototype.get()));
  // Being its own cause says that it has none yet.
  setField(exception, jdk::kThrowableCause, exception);
  if (message) setField(exception, jdk::kThrowableMessage, newString(thread, *message));
  fillInStackTrace(thread, exception);
  return exception;
}

Handle newNullPointer(JavaThread& thread) {
  return newCheckException(thread, FailedCheck::NullPointer, std::nullopt);
}

Handle newDivisionByZero(JavaThread& thread) {
  return newCheckException(thread, FailedCheck::DivisionByZero, "/ by zero");
}

Handle newArrayIndex(JavaThread& thread, int32_t index, int32_t length) {
  return newCheckException(thread, FailedCheck::ArrayIndex,
                           fmt::format("Index {} out of bounds for length {}", index, length));
}

Handle newNegativeArraySize(JavaThread& thread, int32_t length) {
  return newCheckException(thread, FailedCheck::NegativeArraySize, std::to_string(length));
}

Handle newArrayStore(JavaThread& thread, const Class& valueType) {
  return newCheckException(thread, FailedCheck::ArrayStore, valueType.javaName());
}

Handle newDoesNotImplement(JavaThread& thread, const Class& receiver, const Class& interface) {
  return newCheckException(thread, FailedCheck::Interface,
                           fmt::format("Class {} does not implement the requested interface {}",
                                       receiver.javaName(), interface.javaName()));
}

}  // namespace demi
