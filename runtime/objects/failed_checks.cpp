#include "runtime/objects/failed_checks.h"

#include "core/model/class.h"
#include "core/model/loader.h"
#include "runtime/jdk/well_known.h"
#include "runtime/loader/access.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/backtrace.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// An exception as its constructor leaves it, but without the stack trace, which would keep classes loaded.
const Ref* makePrototype(JavaThread& thread, std::string_view className) {
  const Handle exception = newThrowable(thread, className, std::nullopt);
  exception.set(thread.vm.wellKnown()[KnownField::ThrowableBacktrace], Handle());
  return thread.vm.globalRoots().add(exception.ref());
}

// As newThrowable, but the constructor runs only once in a VM, and its work is copied after that.
template <const std::string_view& kClassName>
Handle newCheckException(JavaThread& thread, std::optional<std::string_view> message) {
  struct Known {
    Published<const Ref*> prototype;
  };
  if (!thread.vm.isBooted()) return newThrowable(thread, kClassName, message);
  Published<const Ref*>& prototype = thread.vm.local<Known>().prototype;
  if (prototype.get() == nullptr) prototype.setOnce(makePrototype(thread, kClassName));

  const WellKnown& known = thread.vm.wellKnown();
  const Handle exception = cloneObject(thread, Handle(thread, *prototype.get()));
  // Being its own cause says that it has none yet.
  exception.set(known[KnownField::ThrowableCause], exception);
  if (message) exception.set(known[KnownField::ThrowableMessage], newString(thread, *message));
  fillInStackTrace(thread, exception);
  return exception;
}

std::string describeFailedCast(JavaThread& thread, const Class& from, const Class& to) {
  return fmt::format("class {} cannot be cast to class {} ({})", from.javaName(), to.javaName(),
                     describeOrigins(thread, from, to));
}

// The latest few of those messages, each of which takes longer to write than an exception takes to throw.
class CastMessages {
 public:
  std::string of(JavaThread& thread, const Class& from, const Class& to) {
    // Another class may come to lie where an unloaded one did.
    if (!from.group->isPermanent || !to.group->isPermanent) return describeFailedCast(thread, from, to);
    Entry& entry = entries_[(std::to_underlying(from.id) + std::to_underlying(to.id)) % entries_.size()];
    // Describing reaches no safepoint.
    const Lock lock(mutex_);
    if (entry.from != &from || entry.to != &to) entry = {&from, &to, describeFailedCast(thread, from, to)};
    return entry.message;
  }

 private:
  struct Entry {
    const Class* from = nullptr;
    const Class* to = nullptr;
    std::string message;
  };

  Mutex mutex_;
  std::array<Entry, 16> entries_;
};

}  // namespace

Handle newNullPointer(JavaThread& thread) {
  return newCheckException<errors::kNullPointer>(thread, std::nullopt);
}

Handle newDivisionByZero(JavaThread& thread) {
  return newCheckException<errors::kArithmetic>(thread, "/ by zero");
}

Handle newArrayIndex(JavaThread& thread, int32_t index, int32_t length) {
  return newCheckException<errors::kArrayIndex>(
      thread, fmt::format("Index {} out of bounds for length {}", index, length));
}

Handle newNegativeArraySize(JavaThread& thread, int32_t length) {
  return newCheckException<errors::kNegativeArraySize>(thread, std::to_string(length));
}

Handle newArrayStore(JavaThread& thread, const Class& valueType) {
  return newCheckException<errors::kArrayStore>(thread, valueType.javaName());
}

Handle newClassCast(JavaThread& thread, const Class& from, const Class& to) {
  return newCheckException<errors::kClassCast>(thread, thread.vm.local<CastMessages>().of(thread, from, to));
}

Handle newDoesNotImplement(JavaThread& thread, const Class& receiver, const Class& interface) {
  return newCheckException<errors::kIncompatibleClassChange>(
      thread, fmt::format("Class {} does not implement the requested interface {}", receiver.javaName(),
                          interface.javaName()));
}

}  // namespace demi
