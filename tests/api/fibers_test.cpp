// AddressSanitizer would have to be told of each change of stack, by the host as well.
#ifndef __SANITIZE_ADDRESS__

#include <ucontext.h>

#include <chrono>
#include <list>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

class Fiber {
 public:
  explicit Fiber(std::function<void()> body) : body_(std::move(body)) {
    getcontext(&own_);
    own_.uc_stack = {.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
    own_.uc_link = &resumer_;
    makecontext(&own_, run, 0);
  }
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() = default;

  // False once it has ended.
  bool resume() {
    running() = this;
    if (!isDone_) swapcontext(&resumer_, &own_);
    return !isDone_;
  }
  static void yield() { swapcontext(&running()->own_, &running()->resumer_); }

 private:
  static Fiber*& running() {
    static Fiber* fiber = nullptr;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
    return fiber;
  }
  static void run() {
    Fiber& self = *running();
    self.body_();
    self.isDone_ = true;
  }

  std::function<void()> body_;
  std::vector<char> stack_ = std::vector<char>(size_t{64} * 1024);
  ucontext_t own_{};
  ucontext_t resumer_{};
  bool isDone_ = false;
};

Config yieldingConfig() { return Config().classPath(DEMI_YIELDING_CLASSES); }

TEST_CASE("a fiber of 64 KB makes a VM, has a whole stack in it, and ends it") {
  std::optional<Vm> vm;
  const auto depth = [&] { return vm->findClass("Yielding").callStatic<int>("depth"); };
  Fiber([&] {
    vm.emplace(yieldingConfig());
    CHECK(depth() > 10'000);
    const auto spin = vm->findClass("Yielding").method<void()>("spin");
    CHECK(errorOf([&] { spin.withBudget(std::chrono::milliseconds(5))(); }).kind() == DEMI_ERROR_CANCELLED);
  }).resume();
  CHECK(depth() > 10'000);
  Fiber([&] {
    vm->shutDown();
    vm.reset();
  }).resume();
  CHECK(!vm);
}

TEST_CASE("callbacks yield to other fibers that call the same VM") {
  const Vm vm(yieldingConfig().option("-XX:CompileThresholdScaling=0.1"));
  const Class type = vm.findClass("Yielding");
  type.bind("pause", [&](int number) {
    Fiber::yield();
    const int inner = number >= 1000 ? 0 : type.callStatic<int>("work", number + 1000, 2);
    return number + inner;
  });
  int finished = 0;
  for (int round = 0; round < 3; ++round) {
    std::list<Fiber> fibers;
    for (int number = 0; number < 100; ++number) {
      fibers.emplace_back([&, number] {
        CHECK(type.callStatic<int>("work", number, 10) == (2 * number) + 1000 + 3 + 55);
        ++finished;
      });
    }
    for (bool goesOn = true; std::exchange(goesOn, false); vm.collect()) {
      for (Fiber& fiber : fibers) goesOn |= fiber.resume();
    }
  }
  CHECK(finished == 300);
}

TEST_CASE("a fiber's call that comes back by way of another VM is on the same Java thread") {
  const Vm first(yieldingConfig());
  const Vm second(yieldingConfig());
  std::vector<Object> threads;
  first.findClass("Yielding").bind("pause", [&](int number) {
    threads.push_back(first.findClass("java.lang.Thread").callStatic<Object>("currentThread"));
    return number == 4 ? 0 : second.findClass("Yielding").callStatic<int>("work", number, 1);
  });
  second.findClass("Yielding").bind("pause", [&](int number) {
    return first.findClass("Yielding").callStatic<int>("work", number + 1, 1);
  });
  Fiber([&] { CHECK(first.findClass("Yielding").callStatic<int>("work", 1, 1) == 7); }).resume();
  CHECK(std::ranges::count(threads, threads.at(0)) == 4);
}

TEST_CASE("a fiber may go on on another thread, and keeps its VM from being destroyed meanwhile") {
  const Vm vm(yieldingConfig());
  const Class type = vm.findClass("Yielding");
  type.bind("pause", [](int number) {
    Fiber::yield();
    return number;
  });
  int result = 0;
  Fiber fiber([&] { result = type.callStatic<int>("work", 50, 3); });
  CHECK(fiber.resume());
  CHECK(Error(demi_destroy(vm.get())).kind() == DEMI_ERROR_MISUSE);
  std::thread([&] { fiber.resume(); }).join();
  CHECK(result == 56);
}

}  // namespace
}  // namespace demi::test

#endif
