#include "runtime/loader/foreign_binding.h"

#include "runtime/loader/group_state.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

Slot finishForeignCall(Thread& thread, ForeignFunction& function, uint64_t returned,
                       const TaggedValue* result) noexcept {
  Slot value{};
  completes(static_cast<JavaThread&>(thread), [&] { value = function.finish(thread, returned, result); });
  return value;
}

}  // namespace

ForeignSupport makeForeignSupport() {
  return {.isBlocked = offsetof(JavaThread, safepoint.isBlocked),
          .needsFence = offsetof(JavaThread, safepoint.needsFence),
          .jniGate = offsetof(JavaThread, jniGate),
          .block = [](Thread& thread) { static_cast<JavaThread&>(thread).enterBlocked(); },
          .unblock = [](Thread& thread) { static_cast<JavaThread&>(thread).leaveBlocked(); },
          .finish = finishForeignCall};
}

void bindForeignFunction(Method& method, std::unique_ptr<ForeignFunction> function) {
  MethodBody& body = method.body();
  GroupState& group = GroupState::of(*method.holder);
  const NoSafepointLock lock(group.mutex);
  body.foreignFunction.set(function.get());
  if (function) group.attachments.emplace_back(std::move(function));
}

}  // namespace demi
