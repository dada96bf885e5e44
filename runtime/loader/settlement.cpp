#include "runtime/loader/settlement.h"

#include "runtime/loader/metadata_limit.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

Handle causeOf(const Handle& throwable) {
  const Handle cause = getField(throwable, jdk::kThrowableCause);
  return cause == throwable ? Handle() : cause;
}

// A copy with the same class and message. It leads to no stack, and so keeps no caller's class loaded.
Handle bareCopyOf(JavaThread& thread, const Handle& throwable, const Handle& cause) {
  // A program would notice its finalizer running once more.
  if (!throwable || throwable.type().hasFinalizer) return throwable;
  const Handle copy = cloneObject(thread, throwable);
  setField(copy, jdk::kThrowableBacktrace, Handle());
  setField(copy, jdk::kThrowableDepth, int32_t{0});
  setField(copy, jdk::kThrowableCause, cause);
  setField(copy, jdk::kThrowableStackTrace, getStatic(thread, jdk::kThrowableUnassignedStack));
  setField(copy, jdk::kThrowableSuppressedExceptions, getStatic(thread, jdk::kThrowableSuppressedSentinel));
  return copy;
}

Handle bareCopyWithCause(JavaThread& thread, const Handle& error) {
  return bareCopyOf(thread, error, bareCopyOf(thread, causeOf(error), {}));
}

// A new error like the first, so that its stack trace is this attempt's.
[[noreturn]] void throwAgain(JavaThread& thread, const Handle& first) {
  const Handle error = bareCopyWithCause(thread, first);
  if (error != first) {
    fillInStackTrace(thread, error);
    if (const Handle cause = causeOf(error); cause != causeOf(first)) fillInStackTrace(thread, cause);
  }
  throwObject(thread, error);
}

}  // namespace

Settlement::Settlement(JavaThread& thread, Class& from, uint16_t index)
    : thread_(thread), from_(from), site_(&from, index) {}

Settlement::Settlement(JavaThread& thread, Method& caller, uint32_t bci, uint16_t index)
    : thread_(thread),
      from_(*caller.holder),
      site_(index != 0 ? GroupState::Site(caller.holder, index) : GroupState::Site(&caller, bci)),
      caller_(&caller.body()),
      bci_(bci) {}

bool Settlement::hasSucceeded() const {
  if (caller_ != nullptr) return caller_->dynamicLinkAt(bci_) != nullptr;
  return from_.resolved[static_cast<uint16_t>(site_.second)].get() != nullptr;
}

bool Settlement::attempt(FunctionRef<void()> resolve) const {
  GroupState& group = GroupState::of(from_);
  if (const Handle first = group.errorAt(thread_, site_)) throwAgain(thread_, first);
  requireRoomToRun(thread_, from_);
  try {
    resolve();
    return true;
  } catch (const PendingException&) {
    if (!isInstanceOf(Handle(thread_, thread_.pendingException), errors::kLinkage)) throw;
  }

  const Handle error = takePendingException(thread_);
  const Handle record = bareCopyWithCause(thread_, error);
  {
    const NoSafepointLock lock(group.mutex);
    if (hasSucceeded()) return false;
    group.rememberError(site_, record);
  }
  const Handle first = group.errorAt(thread_, site_);
  if (first == record) throwObject(thread_, error);
  if (first) throwAgain(thread_, first);
  // Another thread has succeeded without a value, so the loader now has the classes that this one missed.
  resolve();
  return true;
}

void Settlement::succeed(FunctionRef<void()> publish) const {
  GroupState& group = GroupState::of(from_);
  {
    const NoSafepointLock lock(group.mutex);
    if (hasSucceeded()) return;
    const auto error = group.errors.find(site_);
    if (error == group.errors.end() || error->second == nullptr) {
      publish();
      return;
    }
  }
  throwAgain(thread_, group.errorAt(thread_, site_));
}

void Settlement::succeedWithoutValue() const {
  // The JDK's classes name only each other, so all threads fare alike.
  if (from_.isTrusted) return;
  GroupState& group = GroupState::of(from_);
  succeed([&] {
    if (group.errors.emplace(site_, nullptr).second) group.tables.add(kTableEntryBytes);
  });
}

}  // namespace demi
