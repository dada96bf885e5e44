#include <doctest/doctest.h>

#include <deque>
#include <stdexcept>

#include "runtime/threads/mapping_faults.h"
#include "tests/runtime/threads/threaded_vm.h"

namespace demi {

TEST_CASE("a pause waits for a running thread's poll, but not for a blocked thread") {
  ThreadedVm vm;
  Signal mayPoll;
  Signal isOver;
  const Actor blocked(vm, [&](JavaThread& thread) { blockUntil(thread, isOver); });
  const Actor running(vm, [&](JavaThread& thread) {
    sleepUntil([&] { return thread.isPollArmed(); });
    linger();
    mayPoll = true;
    pollUntil(thread, isOver);
  });
  vm.safepoints().stopTheWorld(nullptr, "Look", [&] {
    CHECK(mayPoll);
    CHECK(vm.safepoints().pausedThreads().size() == 2);
  });
  isOver = true;
  CHECK(vm.world.sink.count("Safepoint \"Look\"") == 1);
}

TEST_CASE("no thread resumes or attaches during a pause") {
  ThreadedVm vm;
  Signal mayResume;
  std::atomic<int> running = 0;
  bool skipsFence = false;
  SUBCASE("with its fence") {}
  SUBCASE("without its fence") { skipsFence = true; }
  Actor sleeper(vm, [&](JavaThread& thread) {
    if (skipsFence) vm.safepoints().takeOverFence(thread);
    blockUntil(thread, mayResume);
    ++running;
  });
  std::jthread newcomer([&] {
    sleepUntil(mayResume);
    JavaThread& thread = vm.threads().attach(false);
    ++running;
    vm.threads().remove(thread);
  });
  vm.safepoints().stopTheWorld(nullptr, "Look", [&] {
    mayResume = true;
    linger();
    CHECK(running == 0);
  });
  sleeper.join();
  newcomer.join();
  CHECK(running == 2);
}

TEST_CASE("a pause may nest, poll and throw") {
  ThreadedVm vm;
  const Actor pauser(vm, [&](JavaThread& thread) {
    const auto nestAndThrow = [&] {
      thread.poll();
      vm.safepoints().stopTheWorld(&thread, "Inner", [] {});
      CHECK(thread.isPollArmed());
      throw std::runtime_error("from the pause");
    };
    CHECK_THROWS_AS(vm.safepoints().stopTheWorld(&thread, "Outer", nestAndThrow), std::runtime_error);
    CHECK(thread.pollWord.get() == thread.stack.nativeLimit);
  });
}

TEST_CASE("a thread that has waited for one pause runs before the next") {
  ThreadedVm vm;
  Signal isOver;
  std::atomic<int> turns = 0;
  const Actor worker(vm, [&](JavaThread& thread) {
    for (; !isOver; ++turns) thread.poll();
  });
  int before = -1;
  for (int pause = 0; pause < 50; ++pause) {
    vm.safepoints().stopTheWorld(nullptr, "Look", [&] { CHECK(std::exchange(before, turns) < turns); });
  }
  isOver = true;
}

TEST_CASE("no pause begins while somebody reads the heap without being a thread of the VM") {
  ThreadedVm vm;
  Signal hasPaused;
  std::jthread pauser;
  vm.safepoints().withoutPauses([&] {
    pauser = std::jthread([&] { vm.safepoints().stopTheWorld(nullptr, "Look", [&] { hasPaused = true; }); });
    linger();
    CHECK_FALSE(hasPaused);
  });
  pauser.join();
  CHECK(hasPaused);
}

TEST_CASE("threads that collect at once keep their handles right") {
  ThreadedVm vm;
  std::deque<Actor> actors;
  for (int64_t number = 1; number <= 4; ++number) {
    actors.emplace_back(vm, [&vm, number](JavaThread& thread) {
      for (int round = 0; round < 5; ++round) {
        const Handle object = vm.newObject(thread);
        object.set(kValue, number);
        vm.heap().collectYoung(thread);
        CHECK(object.get<int64_t>(kValue) == number);
      }
    });
  }
}

TEST_CASE("a mapping fault stops the other threads until its thread polls") {
  ThreadedVm vm;
  std::byte* page = mapOnDemand(pageSize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS);
  noteMappedFile(vm.threads().serial(),
                 {.start = page, .size = pageSize(), .protection = PROT_READ, .isPrivate = true});
  Signal isOver;
  std::atomic<int> turns = 0;
  const Actor other(vm,
                    [&](JavaThread& thread) { pollUntil(thread, [&] { return ++turns != 0 && isOver; }); });
  Actor faulting(vm, [&](JavaThread& thread) {
    vm.safepoints().beginMappingFault(thread);
    sleepUntil([&] { return other.thread.load()->isBlocked(); });
    const int before = turns;
    linger();
    CHECK(turns == before);
    pollUntil(thread, [&] { return turns > before; });
    CHECK(thread.isPollArmed());
    CHECK(errorOf([&] { thread.meetDemands(); }) == ThreadError::MappingFault);
    CHECK_FALSE(thread.isPollArmed());
  });
  faulting.join();
  isOver = true;
  unmapFile(page, pageSize());
}

TEST_CASE("the hold stops all but exempt threads, until the VM is terminated") {
  ThreadedVm vm;
  std::atomic<int> heldTurns = 0;
  std::atomic<int> exemptTurns = 0;
  const auto countUntilTerminated = [](JavaThread& thread, std::atomic<int>& turns) {
    CHECK(errorOf([&] { pollUntil(thread, [&] { return ++turns < 0; }); }) == ThreadError::Termination);
  };
  const Actor held(vm, [&](JavaThread& thread) { countUntilTerminated(thread, heldTurns); });
  const Actor exempt(vm, [&](JavaThread& thread) {
    vm.safepoints().exemptFromHold(thread);
    countUntilTerminated(thread, exemptTurns);
  });
  sleepUntil([&] { return exemptTurns != 0; });
  vm.safepoints().holdForExit();
  sleepUntil([&] { return held.thread.load()->isBlocked(); });
  // A request needs nothing of a thread that is held.
  int heldBefore = 0;
  CHECK(vm.safepoints().request(nullptr, held.id, [&](JavaThread& /*target*/) { heldBefore = heldTurns; }));
  const int exemptBefore = exemptTurns;
  sleepUntil([&] { return exemptTurns > exemptBefore + 100; });
  CHECK(heldTurns == heldBefore);
  vm.terminate();
}

TEST_CASE("after termination, only a thread that stays in C code is not waited for") {
  ThreadedVm vm;
  Signal mayReturn;
  const Actor abroad(vm, [&](JavaThread& thread) { blockUntil(thread, mayReturn); });
  vm.terminate();
  vm.isCodeForeign = true;
  CHECK_FALSE(vm.safepoints().awaitLastUser());
  vm.isCodeForeign = false;
  mayReturn = true;
  sleepUntil([&] { return vm.safepoints().awaitLastUser(); });
  CHECK_FALSE(vm.threads().hasThreadsInUse());
}

}  // namespace demi
