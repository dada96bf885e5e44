#include "runtime/support/failed_checks.h"

#include "core/model/class.h"
#include "core/model/loader.h"
#include "runtime/loader/access.h"
#include "runtime/support/calls.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "runtime/vm.h"

namespace demi {
namespace {

// As newThrowable, but it looks for the constructor only once in a VM.
template <const std::string_view& kClassName>
Handle newCheckException(JavaThread& thread, std::optional<std::string_view> message) {
  struct Known {
    Published<Method*> constructor;
  };
  if (!thread.vm.isBooted()) return newThrowable(thread, kClassName, message);
  Published<Method*>& known = thread.vm.local<Known>().constructor;
  if (known.get() == nullptr) known.set(&jdkMethod(thread, kClassName, "<init>", "(Ljava/lang/String;)V"));
  const Handle exception = newInstanceFor(thread, *known.get());
  call(thread, *known.get(), exception, message ? newString(thread, *message) : Handle());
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
    if (!from.loader->isPermanent || !to.loader->isPermanent) return describeFailedCast(thread, from, to);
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
