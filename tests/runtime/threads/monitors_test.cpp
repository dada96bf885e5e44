#include "runtime/threads/monitors.h"

#include <doctest/doctest.h>

#include <deque>

#include "tests/runtime/threads/threaded_vm.h"

namespace demi {
namespace {

// A VM with one object that all its threads can reach.
struct SharedLock {
  SharedLock() {
    const Actor maker(
        vm, [&](JavaThread& thread) { root = vm.world.strongRoots.add(vm.newObject(thread).ref()); });
  }

  Handle of(JavaThread& thread) const { return {thread, *root}; }
  static void awaitStatus(JavaThread& thread, const Actor& other, ThreadStatus status) {
    pollUntil(thread, [&] { return ThreadedVm::statusOf(thread, *other.thread) == status; });
  }

  ThreadedVm vm;
  const Ref* root = nullptr;
};

}  // namespace

TEST_CASE_FIXTURE(SharedLock, "a lock is reentrant, and may be released out of order") {
  const Actor owner(vm, [&](JavaThread& thread) {
    const Handle lock = of(thread);
    const Handle other = vm.newObject(thread);
    for (const Handle& object : {lock, other, lock}) enterMonitor(thread, object.ref());
    exitMonitor(thread, lock.ref());
    CHECK(holdsLock(thread, lock.ref()));
    exitMonitor(thread, lock.ref());
    CHECK_FALSE(holdsLock(thread, lock.ref()));
    CHECK((lock.object()->classWord & Object::kLockMask) == Object::kUnlocked);
    CHECK(tryExitMonitor(thread, other.ref()));
  });
}

TEST_CASE_FIXTURE(SharedLock, "only its owner may exit, wait on or notify a monitor") {
  const Actor stranger(vm, [&](JavaThread& thread) {
    CHECK(errorOf([&] { exitMonitor(thread, *root); }) == ThreadError::NotLockOwner);
    CHECK(errorOf([&] { waitOnMonitor(thread, of(thread), 1); }) == ThreadError::NotLockOwner);
    CHECK(errorOf([&] { notifyMonitor(thread, *root, true); }) == ThreadError::NotLockOwner);
  });
}

TEST_CASE_FIXTURE(SharedLock, "holding too many locks is a stack overflow") {
  const Actor greedy(vm, [&](JavaThread& thread) {
    const auto enterForEver = [&] {
      for (;;) enterMonitor(thread, *root);
    };
    CHECK(errorOf(enterForEver) == ThreadError::StackOverflow);
    CHECK(thread.stack.heldLocks().size() == thread.stack.mostLocks());
  });
}

TEST_CASE_FIXTURE(SharedLock, "contending threads take turns, while collections move the lock") {
  constexpr int kThreads = 4;
  constexpr int kTurns = 200;
  int count = 0;
  std::deque<Actor> actors;
  Signal mayBegin;
  for (int number = 0; number < kThreads; ++number) {
    actors.emplace_back(vm, [&](JavaThread& thread) {
      blockUntil(thread, mayBegin);
      for (int turn = 0; turn < kTurns; ++turn) {
        const MonitorScope lock(thread, of(thread));
        const int before = count;
        if (turn % 50 == 0) vm.heap().collectYoung(thread);
        std::this_thread::yield();
        count = before + 1;
      }
    });
  }
  mayBegin = true;
  actors.clear();
  CHECK(count == kThreads * kTurns);
}

TEST_CASE_FIXTURE(SharedLock, "notify wakes the longest waiter, and notifyAll the rest") {
  std::atomic<int> woken = 0;
  Signal isOver;
  const auto wait = [&](JavaThread& thread) {
    {
      const MonitorScope outer(thread, of(thread));
      const MonitorScope inner(thread, of(thread));
      waitOnMonitor(thread, of(thread), 0);
      CHECK(thread.stack.heldLocks().size() == 2);
      ++woken;
    }
    blockUntil(thread, isOver);
  };
  std::deque<Actor> waiters;
  for (int number = 0; number < 3; ++number) {
    const Actor& waiter = waiters.emplace_back(vm, wait);
    const Actor watcher(vm, [&](JavaThread& thread) { awaitStatus(thread, waiter, ThreadStatus::Waiting); });
  }
  const Actor notifier(vm, [&](JavaThread& thread) {
    {
      const MonitorScope lock(thread, of(thread));
      notifyMonitor(thread, *root, false);
      CHECK(ThreadedVm::statusOf(thread, *waiters[0].thread) == ThreadStatus::Blocked);
      linger();
      CHECK(woken == 0);
    }
    pollUntil(thread, [&] { return woken != 0; });
    linger();
    CHECK(woken == 1);
    {
      const MonitorScope lock(thread, of(thread));
      notifyMonitor(thread, *root, true);
    }
    pollUntil(thread, [&] { return woken == 3; });
    isOver = true;
  });
}

TEST_CASE_FIXTURE(SharedLock, "a timed wait ends by itself, with the lock") {
  const Actor waiter(vm, [&](JavaThread& thread) {
    const MonitorScope lock(thread, of(thread));
    const int64_t earliest = deadlineAfterMillis(5);
    waitOnMonitor(thread, of(thread), 5);
    CHECK(monotonicNanos() >= earliest);
    CHECK((of(thread).object()->classWord & Object::kLockMask) == Object::kLocked);
  });
}

TEST_CASE_FIXTURE(SharedLock, "an interrupt ends a wait, but does not take the place of a notification") {
  bool isNotifiedFirst = false;
  SUBCASE("alone") {}
  SUBCASE("after a notification") { isNotifiedFirst = true; }
  const Actor waiter(vm, [&](JavaThread& thread) {
    const MonitorScope lock(thread, of(thread));
    const auto error = errorOf([&] { waitOnMonitor(thread, of(thread), 0); });
    CHECK((error == ThreadError::Interrupted) == !isNotifiedFirst);
    CHECK(thread.isInterrupted(false) == isNotifiedFirst);
    CHECK(holdsLock(thread, *root));
  });
  const Actor interrupter(vm, [&](JavaThread& thread) {
    awaitStatus(thread, waiter, ThreadStatus::Waiting);
    const MonitorScope lock(thread, of(thread));
    if (isNotifiedFirst) notifyMonitor(thread, *root, false);
    ThreadedVm::interrupt(thread, *waiter.thread);
  });
}

TEST_CASE_FIXTURE(SharedLock, "termination, but not an interrupt, ends the wait for a lock") {
  Signal isHeld;
  Signal hasGivenUp;
  const Actor entrant(vm, [&](JavaThread& thread) {
    blockUntil(thread, isHeld);
    CHECK(errorOf([&] { enterMonitor(thread, *root); }) == ThreadError::Termination);
    CHECK_FALSE(holdsLock(thread, *root));
    hasGivenUp = true;
  });
  const Actor owner(vm, [&](JavaThread& thread) {
    const MonitorScope lock(thread, of(thread));
    isHeld = true;
    awaitStatus(thread, entrant, ThreadStatus::Blocked);
    ThreadedVm::interrupt(thread, *entrant.thread);
    linger();
    CHECK_FALSE(hasGivenUp);
    vm.terminate();
    blockUntil(thread, hasGivenUp);
  });
}

}  // namespace demi
