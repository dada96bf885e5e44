#include <doctest/doctest.h>

#include <random>
#include <stdexcept>

#include "tests/runtime/threads/threaded_vm.h"

namespace demi {
namespace {

// The OS thread that did the action, or 0 if none did.
int whoAnswers(Vm& vm, JavaThread* current, ThreadId target) {
  int answerer = 0;
  const bool isAnswered = vm.safepoints().request(current, target, [&](const JavaThread& thread) {
    CHECK(thread.id() == target);
    answerer = gettid();
  });
  CHECK(isAnswered == (answerer != 0));
  return answerer;
}

void awaitArmedPoll(const JavaThread& thread) {
  sleepUntil([&] { return thread.isPollArmed(); });
}

}  // namespace

TEST_CASE("a running thread answers a request at its next poll, and no other thread is stopped") {
  ThreadedVm vm;
  Signal isOver;
  const Actor bystander(vm, [&](JavaThread& thread) {
    sleepUntil([&] { return isOver || thread.isPollArmed(); });
    CHECK(isOver);
  });
  const Actor target(vm, [&](JavaThread& thread) { pollUntil(thread, isOver); });
  CHECK(whoAnswers(vm, nullptr, target.id) == target.osThreadId);
  CHECK_FALSE(target.thread.load()->isPollArmed());
  CHECK(vm.world.sink.count("Safepoint") == 0);
  isOver = true;
}

TEST_CASE("the requester answers for a blocked thread, which cannot resume meanwhile") {
  ThreadedVm vm;
  bool skipsFence = false;
  SUBCASE("with its fence") {}
  SUBCASE("without its fence") { skipsFence = true; }
  Signal mayResume;
  Signal hasResumed;
  Actor target(vm, [&](JavaThread& thread) {
    if (skipsFence) vm.safepoints().takeOverFence(thread);
    blockUntil(thread, mayResume);
    hasResumed = true;
  });
  const int requester = gettid();
  CHECK(vm.safepoints().request(nullptr, target.id, [&](JavaThread& /*target*/) {
    CHECK(gettid() == requester);
    mayResume = true;
    linger();
    CHECK_FALSE(hasResumed);
  }));
  target.join();
  CHECK(hasResumed);
}

TEST_CASE("a thread that blocks instead of polling is answered for") {
  ThreadedVm vm;
  Signal isOver;
  const Actor target(vm, [&](JavaThread& thread) {
    awaitArmedPoll(thread);
    blockUntil(thread, isOver);
  });
  CHECK(whoAnswers(vm, nullptr, target.id) == gettid());
  isOver = true;
}

TEST_CASE("a thread that ends leaves its requests unanswered, and its id is not used again") {
  ThreadedVm vm;
  Actor target(vm, awaitArmedPoll);
  CHECK(whoAnswers(vm, nullptr, target.id) == 0);
  target.join();
  Signal isOver;
  const Actor successor(vm, [&](JavaThread& thread) { blockUntil(thread, isOver); });
  CHECK(whoAnswers(vm, nullptr, target.id) == 0);
  isOver = true;
}

TEST_CASE("a thread may ask itself, and anyone from inside its own pause") {
  ThreadedVm vm;
  Signal isOver;
  const Actor other(vm, [&](JavaThread& thread) { pollUntil(thread, isOver); });
  const Actor requester(vm, [&](JavaThread& thread) {
    CHECK(whoAnswers(vm, &thread, thread.id()) == gettid());
    vm.safepoints().stopTheWorld(&thread, "Look", [&] {
      CHECK(whoAnswers(vm, &thread, thread.id()) == gettid());
      CHECK(whoAnswers(vm, &thread, other.id) == gettid());
    });
    CHECK_FALSE(thread.isPollArmed());
    isOver = true;
  });
}

TEST_CASE("two threads that ask each other are both answered") {
  constexpr int kRounds = 200;
  ThreadedVm vm;
  std::atomic<int> finished = 0;
  const auto askTheOther = [&](JavaThread& thread) {
    pollUntil(thread, [&] { return vm.safepoints().threadIds().size() == 2; });
    std::vector<ThreadId> others = vm.safepoints().threadIds();
    std::erase(others, thread.id());
    for (int round = 0; round < kRounds; ++round) CHECK(whoAnswers(vm, &thread, others.front()) != 0);
    ++finished;
    pollUntil(thread, [&] { return finished == 2; });
  };
  const Actor first(vm, askTheOther);
  const Actor second(vm, askTheOther);
}

TEST_CASE("a pause waits for an action") {
  ThreadedVm vm;
  bool isTargetBlocked = false;
  SUBCASE("on the target") {}
  SUBCASE("on a requester that is no thread of the VM") { isTargetBlocked = true; }
  Signal isActing;
  Signal hasPaused;
  const Actor target(vm, [&](JavaThread& thread) {
    isTargetBlocked ? blockUntil(thread, hasPaused) : pollUntil(thread, hasPaused);
  });
  const std::jthread pauser([&] {
    sleepUntil(isActing);
    vm.safepoints().stopTheWorld(nullptr, "Look", [&] { hasPaused = true; });
  });
  CHECK(vm.safepoints().request(nullptr, target.id, [&](JavaThread& /*target*/) {
    isActing = true;
    linger();
    CHECK_FALSE(hasPaused);
  }));
}

TEST_CASE("an action waits for a pause") {
  ThreadedVm vm;
  Signal hasActed;
  const Actor target(vm, [&](JavaThread& thread) { blockUntil(thread, hasActed); });
  std::jthread requester;
  vm.safepoints().stopTheWorld(nullptr, "Look", [&] {
    requester = std::jthread([&] { hasActed = whoAnswers(vm, nullptr, target.id) != 0; });
    linger();
    CHECK_FALSE(hasActed);
  });
}

TEST_CASE("a requester holds up no collection while it waits, and the action may use its handles") {
  ThreadedVm vm;
  Signal isOver;
  const Actor target(vm, [&](JavaThread& thread) {
    awaitArmedPoll(thread);
    vm.heap().collectYoung(thread);
    pollUntil(thread, isOver);
  });
  Actor requester(vm, [&](JavaThread& thread) {
    const Handle own = vm.newObject(thread);
    own.set(kValue, int64_t{7});
    Handle theirs;
    vm.safepoints().request(&thread, target.id, [&](const JavaThread& other) {
      CHECK(own.get<int64_t>(kValue) == 7);
      theirs = Handle(thread, other.threadObject);
    });
    vm.heap().collectYoung(thread);
    CHECK(vm.heap().collectionCount() == 2);
    CHECK(theirs == Handle(thread, target.thread.load()->threadObject));
  });
  requester.join();
  isOver = true;
}

TEST_CASE("a thread answers before it unwinds for termination") {
  ThreadedVm vm;
  const Actor target(vm, [&](JavaThread& thread) {
    awaitArmedPoll(thread);
    vm.terminate();
    CHECK(errorOf([&] { thread.poll(); }) == ThreadError::Termination);
    CHECK(thread.isPollArmed());
  });
  CHECK(whoAnswers(vm, nullptr, target.id) == target.osThreadId);
}

TEST_CASE("what an action throws goes to the requester, and ends the request") {
  ThreadedVm vm;
  Signal isOver;
  const Actor first(vm, [&](JavaThread& thread) { pollUntil(thread, isOver); });
  const Actor second(vm, [&](JavaThread& thread) { pollUntil(thread, isOver); });
  int runs = 0;
  const auto fail = [&](JavaThread& /*target*/) {
    ++runs;
    throw std::runtime_error("from the action");
  };
  CHECK_THROWS_AS(vm.safepoints().request(nullptr, std::array{first.id, second.id}, fail),
                  std::runtime_error);
  CHECK(runs == 1);
  CHECK_FALSE(first.thread.load()->isPollArmed());
  CHECK_FALSE(second.thread.load()->isPollArmed());
  isOver = true;
}

TEST_CASE("requests, pauses, blocking and ending threads exclude each other under stress") {
  constexpr size_t kThreads = 6;
  constexpr size_t kLives = 5;
  constexpr int kStepsPerLife = 100;
  // Only a running thread, an action on it or a pause touches its count, which is not atomic. The yield in
  // the middle makes any overlap lose an increment.
  std::array<int, (kThreads * kLives) + 1> counts{};
  std::array<std::atomic<int>, counts.size()> expected{};
  const auto touch = [&](const JavaThread& thread) {
    const auto index = std::to_underlying(thread.id());
    const int before = counts.at(index);
    std::this_thread::yield();
    counts.at(index) = before + 1;
    ++expected.at(index);
  };
  ThreadedVm vm;
  const auto askAll = [&](JavaThread* current) {
    size_t runs = 0;
    const size_t answers =
        vm.safepoints().request(current, vm.safepoints().threadIds(), [&](JavaThread& target) {
          ++runs;
          touch(target);
        });
    CHECK(answers == runs);
  };
  const auto step = [&](JavaThread& thread, std::minstd_rand& random) {
    touch(thread);
    switch (random() % 8) {
      case 0: askAll(&thread); break;
      case 1:
        vm.safepoints().stopTheWorld(&thread, "Look", [&] {
          for (const JavaThread* paused : vm.safepoints().pausedThreads()) touch(*paused);
        });
        break;
      case 2: vm.safepoints().request(&thread, ThreadId{random() % counts.size()}, touch); break;
      case 3: thread.poll(); break;
      default: {
        const BlockingScope blocking(thread);
        if (random() % 2 == 0) std::this_thread::yield();
      }
    }
  };
  std::atomic<size_t> finished = 0;
  std::vector<std::jthread> threads(kThreads);
  for (size_t number = 0; number < kThreads; ++number) {
    threads[number] = std::jthread([&, number] {
      std::minstd_rand random(number + 1);
      for (size_t life = 0; life < kLives; ++life) {
        JavaThread& thread = vm.threads().attach(false);
        if (number % 2 == 0) vm.safepoints().takeOverFence(thread);
        for (int i = 0; i < kStepsPerLife; ++i) step(thread, random);
        vm.threads().remove(thread);
      }
      ++finished;
    });
  }
  while (finished != kThreads) askAll(nullptr);
  threads.clear();
  for (size_t index = 1; index < counts.size(); ++index) {
    CHECK(counts.at(index) == expected.at(index));
    CHECK(counts.at(index) >= kStepsPerLife);
  }
}

}  // namespace demi
