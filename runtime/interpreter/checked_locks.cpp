#include "runtime/interpreter/checked_locks.h"

#include "runtime/jdk/loaded_jdk.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/monitors.h"

namespace demi {
namespace {

uint32_t placeOnStack(const JavaThread& thread, InterpreterFrame& frame) {
  return static_cast<uint32_t>(frame.operands() - thread.stack.interpreterBase);
}

bool holdsCheckedLocks(const JavaThread& thread, InterpreterFrame& frame) {
  return !thread.stack.checkedLocks.empty() &&
         thread.stack.checkedLocks.back().frame == placeOnStack(thread, frame);
}

bool tryExitCheckedMonitor(JavaThread& thread, InterpreterFrame& frame, BareRef object) {
  std::vector<CheckedLock>& locks = thread.stack.checkedLocks;
  const uint32_t place = placeOnStack(thread, frame);
  for (auto lock = locks.rbegin(); lock != locks.rend() && lock->frame == place; ++lock) {
    if (lock->object != object) continue;
    locks.erase(std::next(lock).base());
    return tryExitMonitor(thread, object);
  }
  return false;
}

}  // namespace

void enterCheckedMonitor(JavaThread& thread, InterpreterFrame& frame, BareRef object) {
  if (thread.stack.checkedLocks.size() >= thread.stack.mostLocks()) throwStackOverflow(thread);
  thread.stack.checkedLocks.push_back({.object = object, .frame = placeOnStack(thread, frame)});
  try {
    enterMonitor(thread, object);
  } catch (...) {
    thread.stack.checkedLocks.pop_back();
    throw;
  }
}

void exitCheckedMonitor(JavaThread& thread, InterpreterFrame& frame, BareRef object) {
  if (!tryExitCheckedMonitor(thread, frame, object)) throwNew(thread, errors::kIllegalMonitorState);
}

bool unlockForCheckedReturn(JavaThread& thread, InterpreterFrame& frame) noexcept {
  if (frame.method->access.isSynchronized() && !tryExitCheckedMonitor(thread, frame, frame.lockedObject()))
    return false;
  return !holdsCheckedLocks(thread, frame);
}

void unlockForCheckedUnwinding(JavaThread& thread, InterpreterFrame& frame) noexcept {
  const bool isInOrder = unlockForCheckedReturn(thread, frame);
  for (; holdsCheckedLocks(thread, frame); thread.stack.checkedLocks.pop_back()) {
    // A terminating VM's threads wait for no lock. This one may have lost its own in Object.wait, and would
    // search the lock stack for each in vain.
    if (!thread.isTerminating()) tryExitMonitor(thread, thread.stack.checkedLocks.back().object);
  }
  if (isInOrder) return;
  // ThreadDeath is special only where Thread.stop throws it.
  if (!thread.vm.jdk().isAtLeast(jdk::Version::Jdk21) &&
      isInstanceOf(Handle(thread, thread.pendingException), jdk::kThreadDeath))
    return;
  completes(thread, [&] {
    takePendingException(thread);
    throwNew(thread, errors::kIllegalMonitorState);
  });
}

}  // namespace demi
