// Class initialization (JVMS 5.5).
#include <algorithm>
#include <unordered_set>

#include "core/base/clock.h"
#include "core/base/log.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/name_strings.h"
#include "runtime/loader/resolution.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// Initializers that wait for each other never wake anyone, and termination must still get through.
constexpr int64_t kPollIntervalMillis = 20;

// Waits for any other thread that is at it. Returns the state found; if that is Linked, the job is now ours.
ClassState claim(JavaThread& thread, Class& type) {
  ClassRegistry& classes = thread.vm.classes();
  for (;; thread.poll()) {
    const BlockingScope blocking(thread);
    Lock lock(classes.stateMutex);
    const ClassState state = type.state.get();
    if (state == ClassState::Linked) {
      type.initializer = &thread;
      type.state.set(ClassState::Initializing);
    }
    if (state != ClassState::Initializing || type.initializer == &thread) return state;
    classes.stateChanged.wait(lock, deadlineAfterMillis(kPollIntervalMillis));
  }
}

// Leaves the class failed, however the initializer is left, unless told otherwise.
class InitializationScope : Pinned {
 public:
  InitializationScope(ClassRegistry& classes, Class& type) : classes_(classes), type_(type) {}
  ~InitializationScope() {
    const Lock lock(classes_.stateMutex);
    type_.initializer = nullptr;
    type_.state.set(outcome_);
    classes_.stateChanged.notifyAll();
  }
  void succeed() { outcome_ = ClassState::Initialized; }

 private:
  ClassRegistry& classes_;
  Class& type_;
  ClassState outcome_ = ClassState::Failed;
};

void assignConstants(JavaThread& thread, Class& type) {
  for (const Field& field : type.fields) {
    const auto attribute =
        field.access.isStatic() ? field.attributes.find(type.pool, "ConstantValue") : std::nullopt;
    if (!attribute) continue;
    thread.poll();
    const uint16_t index = AttributeReader(*attribute).u2();
    Slot value{};
    if (field.type == JavaType::Reference) {
      value = Slot::of(*resolveString(thread, type, index));
    } else {
      value = {isWide(field.type) ? type.pool.bits64(index) : type.pool.bits32(index)};
    }
    storeValue(thread.heap, type.mirror, field.offset, field.type, false, value);
  }
}

bool hasInstanceCode(const Class& interface) {
  return std::ranges::any_of(interface.methods, [](const Method& method) {
    return !method.access.hasAny(AccessFlags::kStatic | AccessFlags::kAbstract);
  });
}

void initializeInterfaces(JavaThread& thread, const Class& type, std::unordered_set<const Class*>& seen) {
  thread.poll();
  thread.checkNativeStack();
  for (Class* interface : type.directInterfaces) {
    if (!seen.insert(interface).second) continue;
    initializeInterfaces(thread, *interface, seen);
    if (!interface->isInitialized() && hasInstanceCode(*interface)) initializeClass(thread, *interface);
  }
}

// What later users of the class are shown as the cause: the first error's words and stack, but none of its
// objects.
void rememberFailure(JavaThread& thread, Class& type, const Handle& error) {
  const bool remembered = completes(thread, [&] {
    const Handle message = getField(error, jdk::kThrowableMessage);
    const std::string text = fmt::format("Exception {}{} [in thread \"{}\"]", error.type().javaName(),
                                         message ? ": " + abridged(thread, message) : "",
                                         abridged(thread, getField(thread.object(), jdk::kThreadName)));
    const Handle summary = newThrowable(thread, errors::kExceptionInInitializer, text);
    call(thread, jdk::kThrowableSetStackTrace, summary, call(thread, jdk::kThrowableGetStackTrace, error));
    // The VM's own record of the stack would keep the classes on it loaded.
    setField(summary, jdk::kThrowableBacktrace, Handle());
    setField(summary, jdk::kThrowableDepth, int32_t{0});
    GroupState& group = GroupState::of(type);
    const NoSafepointLock lock(group.mutex);
    group.rememberError({&type, 0}, summary);
  });
  if (!remembered) takePendingException(thread);
}

void runInitializer(JavaThread& thread, Class& type) {
  assignConstants(thread, type);
  if (!type.isInterface()) {
    if (type.super != nullptr) initializeClass(thread, *type.super);
    const auto isPending = [](const InterfaceTable* table) {
      return !table->interface->isInitialized() && hasInstanceCode(*table->interface);
    };
    std::unordered_set<const Class*> seen;
    if (std::ranges::any_of(type.interfaces, isPending)) initializeInterfaces(thread, type, seen);
  }
  Log& log = thread.vm.log();
  if (log.isEnabled(LogTag::ClassInit)) log.info(LogTag::ClassInit, "Initializing '{}'", type.name);
  if (Method* initializer = type.findMethod("<clinit>", "()V")) call(thread, *initializer);
}

}  // namespace

void initializeClass(JavaThread& thread, Class& type) {
  notePossibleSafepoint();
  if (type.isInitialized()) return;
  linkClass(thread, type);
  thread.checkNativeStack();
  const ClassState state = claim(thread, type);
  if (state == ClassState::Failed) {
    throwObject(thread, newThrowable(thread, errors::kNoClassDefFound,
                                     "Could not initialize class " + type.javaName(),
                                     GroupState::of(type).errorAt(thread, {&type, 0})));
  }
  if (state != ClassState::Linked) return;

  Handle error;
  {
    InitializationScope scope(thread.vm.classes(), type);
    if (completes(thread, [&] { runInitializer(thread, type); })) {
      scope.succeed();
      thread.vm.classes().initialized.add(type);
      return;
    }
    error = takePendingException(thread);
    if (thread.vm.isBooted()) rememberFailure(thread, type, error);
  }
  if (isInstanceOf(error, errors::kError)) throwObject(thread, error);
  throwObject(thread, construct(thread, jdk::kNewExceptionInInitializer, error));
}

}  // namespace demi
