// Nothing here is timed: a call that is not cancelled would not end.
#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

Config lateConfig() { return Config().classPath(DEMI_LATE_CLASSES).grant(DEMI_GRANT_NETWORK); }

int countIn(const Class& type, const char* field) { return type.field(field).get<int>(); }

TEST_CASE("whatever a call is stuck in, cancelling it runs finally and leaves the VM at ease") {
  for (const char* level : {"-Xint", "-XX:TieredStopAtLevel=3", "-XX:CompileThresholdScaling=0.01"}) {
    const Vm vm(lateConfig().option(level));
    const Class late = vm.findClass("Late");
    late.callStatic("holdOnAnotherThread");
    std::atomic<bool> hasBegun = false;
    late.bind("callBack", [&] { hasBegun = true; });
    const auto guarded = late.method<int(std::string)>("guarded");
    int rounds = 0;
    for (const std::string how :
         {"spin", "recurse",     "catch", "wrap",    "continue", "task",    "sleep", "wait",
          "take", "reinterrupt", "join",  "monitor", "regex",    "stream",  "pipe",  "accept",
          "read", "filter",      "fork",  "reflect", "nest",     "replace", "search"}) {
      CAPTURE(level);
      CAPTURE(how);
      hasBegun = false;
      const std::jthread canceller([&] {
        while (!hasBegun) std::this_thread::yield();
        std::this_thread::sleep_for(milliseconds(30));
        CHECK(guarded.cancel());
      });
      const Error error = errorOf([&] { guarded(how); });
      CHECK(error.kind() == DEMI_ERROR_CANCELLED);
      CHECK(mentions(error.stackTrace(), "\tat Late.guarded(Late.java:"));
      CHECK(countIn(late, "cleaned") == ++rounds);
      CHECK(countIn(late, "closed") == rounds);
      CHECK(late.callStatic<bool>("isAtEase"));
    }
    CHECK(countIn(late, "caught") == 1);
    CHECK(!vm.cancel());
  }
}

TEST_CASE("a finally that never ends is cut short too") {
  const Vm vm(lateConfig());
  const auto never = vm.findClass("Late").method<void(std::string)>("never").withBudget(milliseconds(20));
  for (const char* how : {"finally", "branch"})
    CHECK(errorOf([&] { never(how); }).kind() == DEMI_ERROR_CANCELLED);
}

TEST_CASE("a long wait for a lock takes nothing from the finally that follows") {
  const Vm vm(lateConfig());
  const Class late = vm.findClass("Late");
  late.bind("callBack", [&] { vm.cancel(); });
  CHECK(errorOf([&] { late.callStatic("lockLate"); }).kind() == DEMI_ERROR_CANCELLED);
  CHECK(countIn(late, "cleaned") == 1);
  CHECK(late.callStatic<bool>("isAtEase"));
}

TEST_CASE("the config's budget is for each call, and a call may have its own") {
  const Vm vm(lateConfig().limit(DEMI_LIMIT_CANCEL_MILLIS, 5));
  const Class late = vm.findClass("Late");
  const Error error = errorOf([&] { late.callStatic("spin"); });
  CHECK(std::string(error.what()) == "The call has overrun its budget");
  CHECK(mentions(error.stackTrace(), "budget\n\tat Late.spin(Late.java:"));
  CHECK(late.method<int64_t(int)>("recurse").withBudget(std::chrono::hours(1))(26) == (1 << 26));
  CHECK(!vm.isFinished());
}

TEST_CASE("in C, a cancelled call leaves its result alone") {
  const Vm vm(lateConfig());
  demi_method* method = nullptr;
  REQUIRE(demi_find_method(vm.get(), vm.findClass("Late").ref(), "recurse", nullptr, &method) == nullptr);
  const demi_value depth{.type = DEMI_INT, .as = {.i = 200}};
  demi_value result{};
  // Often enough for it to be compiled, and so be called the quick way.
  for (int i = 0; i < 300; ++i) {
    demi_error* error = demi_call_with_budget(vm.get(), 100, method, &depth, 1, &result);
    CHECK(demi_error_get_kind(error) == DEMI_ERROR_CANCELLED);
    demi_error_free(error);
  }
  CHECK(result.type == DEMI_VOID);
  CHECK(!demi_cancel(vm.get(), method));
  CHECK(!demi_cancel(nullptr, nullptr));
}

TEST_CASE("a budget that has run out does not reach the next call") {
  const Vm vm(lateConfig());
  const Class late = vm.findClass("Late");
  const auto add = late.method<int(int, int)>("add");
  const auto recurse = late.method<int64_t(int)>("recurse");
  for (int i = 0; i < 20'000; ++i) {
    try {
      CHECK(add.withBudget(microseconds(1))(i, 1) == i + 1);
    } catch (const Error& error) {
      CHECK(error.kind() == DEMI_ERROR_CANCELLED);
    }
    CHECK(recurse(8) == 256);
  }
}

TEST_CASE("a call inside a callback ends by itself, and with the call around it") {
  const Vm vm(lateConfig());
  const Class late = vm.findClass("Late");
  const auto never = late.method<void(std::string)>("never");
  const auto spin = late.method<void()>("spin");
  late.bind("callBack", [&] { spin(); });
  CHECK(errorOf([&] { never.withBudget(milliseconds(20))("callback"); }).kind() == DEMI_ERROR_CANCELLED);

  bool isFirst = true;
  late.bind("callBack", [&] {
    if (!std::exchange(isFirst, false)) return;
    errorOf([&] { spin.withBudget(microseconds(100))(); });
    late.method<int64_t(int)>("recurse").withBudget(std::chrono::hours(1))(3);
  });
  CHECK(errorOf([&] { never.withBudget(milliseconds(100))("callback"); }).kind() == DEMI_ERROR_CANCELLED);

  int rounds = 0;
  late.bind("callBack", [&] {
    CHECK(errorOf([&] { spin.withBudget(microseconds(100))(); }).kind() == DEMI_ERROR_CANCELLED);
    CHECK(!spin.cancel());
    if (++rounds == 10) CHECK(never.cancel());
  });
  CHECK(errorOf([&] { never("callback"); }).kind() == DEMI_ERROR_CANCELLED);
  CHECK(rounds == 10);
}

TEST_CASE("a missed deadline says where the call was") {
  const Vm vm(lateConfig());
  const Error error =
      errorOf([&] { vm.findClass("Late").method<void()>("spin").within(milliseconds(200))(); });
  CHECK(error.kind() == DEMI_ERROR_DEADLINE);
  CHECK(mentions(error.stackTrace(), "\tat Late.spin(Late.java:"));
}

TEST_CASE("System.exit can be made to end only the call") {
  const Vm vm(lateConfig().exitEndsCall().option("-Xbatch").option("-XX:CompileThresholdScaling=0.01"));
  const Class late = vm.findClass("Late");
  late.bind("callBack", [] {});
  for (int i = 0; i < 100; ++i) {
    const Error error = errorOf([&] { late.callStatic<int>("guarded", i % 2 == 0 ? "exit" : "halt"); });
    CHECK(error.kind() == DEMI_ERROR_EXIT);
    CHECK(error.exitStatus() == (i % 2 == 0 ? 7 : -8));
  }
  CHECK(late.callStatic<int>("exitOnOwnThread") == 101);
  CHECK(late.callStatic<bool>("isAtEase"));
}

TEST_CASE("ten thousand cancellations at random moments leave right answers, in flat memory") {
  const Vm vm(lateConfig().limit(DEMI_LIMIT_HEAP_BYTES, 32 << 20));
  const Class late = vm.findClass("Late");
  const auto work = late.method<void()>("work");
  std::minstd_rand random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same moments in each run
  const auto used = [&] {
    vm.collect();
    return vm.figure(DEMI_FIGURE_HEAP_USED_BYTES) + vm.figure(DEMI_FIGURE_METADATA_BYTES);
  };
  uint64_t early = 0;
  for (int round = 1; round <= 10'000; ++round) {
    REQUIRE(errorOf([&] { work.withBudget(microseconds(1 + (random() % 400)))(); }).kind() ==
            DEMI_ERROR_CANCELLED);
    if (round % 200 == 0) REQUIRE(late.callStatic<std::string>("audit") == "");
    if (round == 3000) early = used();
  }
  CHECK(used() < early + (1 << 20));
}

}  // namespace
}  // namespace demi::test
