#include <doctest/doctest.h>

#include "tests/runtime/threads/threaded_vm.h"

namespace demi {

TEST_CASE("a thread that the VM starts is attached and running, and is waited for") {
  ThreadedVm vm;
  Signal hasRun;
  vm.startedThreadsRun = [&](JavaThread& thread) {
    CHECK(vm.threads().current() == &thread);
    CHECK(thread.osThreadId.get() == gettid());
    CHECK(thread.isInUse());
    CHECK_FALSE(thread.isBlocked());
    linger();
    hasRun = true;
  };
  const Actor starter(vm, [&](JavaThread& thread) {
    CHECK(vm.threads().start(JavaThread::withStackOf(vm, 0), {}) != nullptr);
    vm.threads().awaitOtherNonDaemons(thread);
    CHECK(hasRun);
    CHECK(vm.threads().totalStarted() == 2);
    CHECK(vm.threads().peakCount(false) == 2);
    CHECK(vm.threads().peakCount(true) == 1);
  });
}

TEST_CASE("a dormant thread takes part in pauses, but runs only once it is woken") {
  ThreadedVm vm;
  std::atomic<int> runs = 0;
  vm.startedThreadsRun = [&](JavaThread& /*thread*/) { ++runs; };
  const Actor starter(vm, [&](JavaThread& thread) {
    vm.threads().start(JavaThread::withStackOf(vm, 0), {.isDaemon = true, .isDormant = true});
    vm.threads().awaitOtherNonDaemons(thread);
    linger();
    vm.safepoints().stopTheWorld(&thread, "Wake", [&] {
      CHECK(vm.safepoints().pausedThreads().size() == 2);
      vm.threads().wakeDormant();
      linger();
      CHECK(runs == 0);
    });
    pollUntil(thread, [&] { return runs == 1; });
  });
}

TEST_CASE("a started thread that attaches again as it ends is left for another to join") {
  ThreadedVm vm;
  Signal hasTriedToJoin;
  Signal hasEnded;
  // As the destructor of a JNI library's thread-local variable may.
  const auto comeBack = [&](const void* /*value*/) {
    JavaThread& again = vm.threads().attach(true);
    vm.threads().joinFinished(&again);
    vm.threads().remove(again);
    hasTriedToJoin = true;
    linger();
    hasEnded = true;
  };
  vm.startedThreadsRun = [&](JavaThread& thread) {
    thread_local const std::shared_ptr<void> kUntilEnd(&thread, comeBack);
  };
  Actor(vm, [&](JavaThread& /*thread*/) { vm.threads().start(JavaThread::withStackOf(vm, 0), {}); }).join();
  sleepUntil(hasTriedToJoin);
  vm.threads().joinFinished(nullptr);
  CHECK(hasEnded);
  sleepUntil(hasEnded);
}

TEST_CASE("an idle thread is blocked between calls, and departs when its OS thread ends") {
  ThreadedVm vm;
  std::jthread([&] {
    JavaThread& thread = vm.threads().attach(false);
    vm.threads().makeIdle(thread, false);
    CHECK(vm.threads().isDaemon(thread));
    CHECK(thread.isBlocked());
    CHECK_FALSE(vm.threads().hasThreadsInUse());
    const HostCallScope call(thread);
    CHECK_FALSE(thread.isBlocked());
    CHECK(vm.threads().hasThreadsInUse());
  }).join();
  CHECK(vm.departures == 1);
  CHECK_FALSE(vm.threads().hasAttachments());
}

TEST_CASE("an idle thread may outlive its VM") {
  Signal isIdle;
  Signal isVmGone;
  std::jthread host;
  {
    ThreadedVm vm;
    host = std::jthread([&] {
      vm.threads().makeIdle(vm.threads().attach(false), false);
      isIdle = true;
      sleepUntil(isVmGone);
      const ThreadedVm next;
      CHECK(next.threads().current() == nullptr);
    });
    sleepUntil(isIdle);
  }
  isVmGone = true;
}

}  // namespace demi
