#include "runtime/threads/demands.h"

#include <utility>

#include "core/model/root_table.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

// Null if no stop is demanded.
BareRef takeStop(JavaThread& thread) {
  const Ref* root = thread.safepoint.stopWith.get();
  if (root == nullptr) return Ref::Null;
  const BareRef throwable = *root;
  thread.safepoint.stopWith.set(nullptr);
  thread.vm.globalRoots().remove(root);
  return throwable;
}

}  // namespace

void demandStop(JavaThread& current, ThreadId target, const Handle& throwable) {
  current.vm.safepoints().request(&current, target, [&](JavaThread& thread) {
    if (thread.safepoint.refusesDemands || thread.safepoint.stopWith.get() != nullptr) return;
    thread.safepoint.stopWith.set(thread.vm.globalRoots().add(throwable.ref()));
    thread.interrupt();
  });
}

void demandSuspension(JavaThread& current, ThreadId target) {
  Safepoints& safepoints = current.vm.safepoints();
  safepoints.request(&current, target, [](JavaThread& thread) {
    thread.safepoint.isSuspended.set(!thread.safepoint.refusesDemands);
  });
  for (bool isOnItsWay = target != current.id(); std::exchange(isOnItsWay, false); current.poll()) {
    safepoints.request(&current, target, [&](const JavaThread& thread) {
      isOnItsWay = thread.safepoint.isSuspended.get() && !thread.isBlocked();
    });
  }
}

void endSuspension(JavaThread& current, ThreadId target) {
  current.vm.safepoints().request(&current, target, [](JavaThread& thread) {
    thread.safepoint.isSuspended.set(false);
    thread.event.unpark();
  });
}

void refuseDemands(JavaThread& thread) {
  thread.safepoint.refusesDemands = true;
  if (!thread.hasDemands()) return;
  takeStop(thread);
  thread.safepoint.isSuspended.set(false);
  thread.vm.safepoints().disarmIfIdle(thread);
}

void JavaThread::meetDemandsSlowly() {
  if (!hasDemands() || stack.isYielding) return;
  while (safepoint.isSuspended.get() && !isTerminating()) {
    const BlockingScope blocking(*this);
    event.park(kNoDeadline);
  }
  if (isTerminating()) throwError(ThreadError::Termination);
  // Whatever is thrown while an error is being made gives way to a ready-made one.
  if (safepoint.stopWith.get() != nullptr && !isMakingError) {
    pendingException = takeStop(*this);
    vm.safepoints().disarmIfIdle(*this);
    throw PendingException{};
  }
  if (safepoint.owesMappingError.get() && pendingException == Ref::Null) {
    vm.safepoints().settleMappingFault(*this);
    throwError(ThreadError::MappingFault);
  }
}

}  // namespace demi
