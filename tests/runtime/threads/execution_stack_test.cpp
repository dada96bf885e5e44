#include "core/model/execution_stack.h"

#include <doctest/doctest.h>

#include "runtime/threads/monitors.h"
#include "tests/runtime/threads/threaded_vm.h"

namespace demi {
namespace {

size_t countHandles(const ExecutionStack& stack) {
  size_t count = 0;
  Handle::visitAll(stack, [&](Ref /*ref*/) { ++count; });
  return count;
}

// NOLINTNEXTLINE(misc-no-recursion): until the check throws
[[gnu::noinline]] size_t recurse(JavaThread& thread) {
  return errorOf([&] { thread.checkNativeStack(); }) == ThreadError::StackOverflow ? 0 : recurse(thread) + 1;
}

}  // namespace

TEST_CASE("a native limit gives the whole size, unless that would eat into the reserve") {
  const ExecutionStack stack(kMB);
  constexpr uintptr_t kBottom = 64 * kMB;
  CHECK(stack.nativeLimitFor(kBottom + (8 * kMB), kBottom) == kBottom + (7 * kMB));
  CHECK(stack.nativeLimitFor(kBottom + kMB, kBottom) == kBottom + ExecutionStack::kNativeReserve);
  CHECK(stack.nativeLimitFor(kMB / 2, 0) == ExecutionStack::kNativeReserve);
}

TEST_CASE("a lock stack keeps its entries as it grows, and admits no more than the most") {
  ExecutionStack stack(64 * kKB);
  for (uint32_t count = 1; count <= stack.mostLocks(); ++count) {
    stack.growLockStack(1);
    REQUIRE(stack.locks.next < stack.locks.limit);
    *stack.locks.next++ = {.object = Ref{count}};
  }
  // A deoptimization may need more room, which compiled code must not use.
  stack.growLockStack(10);
  CHECK(stack.locks.next == stack.locks.limit);
  CHECK(stack.heldLocks().front().object == Ref{1});
  CHECK(std::to_underlying(stack.heldLocks().back().object) == stack.mostLocks());
}

TEST_CASE("a stack keeps its handles and locks while its thread runs another") {
  ThreadedVm vm;
  const Actor carrier(vm, [&](JavaThread& thread) {
    const Handle object = vm.newObject(thread);
    enterMonitor(thread, object.ref());
    ExecutionStack aside(64 * kKB);
    std::swap(thread.stack, aside);
    CHECK(countHandles(aside) == 1);
    CHECK(aside.heldLocks().size() == 1);
    CHECK(countHandles(thread.stack) == 0);
    CHECK_FALSE(holdsLock(thread, object.ref()));
    CHECK(thread.stack.interpreterLimit - thread.stack.interpreterBase == 64 * kKB / sizeof(Slot));
    std::swap(thread.stack, aside);
    CHECK(tryExitMonitor(thread, object.ref()));
  });
}

TEST_CASE("a thread that the VM starts has all the native stack that it was promised") {
  ThreadedVm vm;
  vm.startedThreadsRun = [&](JavaThread& thread) {
    CHECK(thread.stack.size() == 2 * 128 * kKB);
    CHECK(thread.pollWord.get() == thread.stack.nativeLimit);
    // The C library and the thread's first frames take a little.
    const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    CHECK(here - thread.stack.nativeLimit > thread.stack.size() - (16 * kKB));
    CHECK(recurse(thread) > 100);
  };
  const Actor starter(vm, [&](JavaThread& thread) {
    CHECK(vm.threads().start(JavaThread::withStackOf(vm, 128 * kKB), {}) != nullptr);
    vm.threads().awaitOtherNonDaemons(thread);
  });
}

}  // namespace demi
