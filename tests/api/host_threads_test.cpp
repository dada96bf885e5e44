// The host's threads as they come, call and go, and the stacks of Java's.
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

Config holderConfig() { return Config().classPath(DEMI_HOLDER_CLASSES); }

[[gnu::noinline]] void runFurtherDown(size_t kilobytes, const std::function<void()>& action) {
  *static_cast<volatile char*>(__builtin_alloca(kilobytes * 1024)) = 0;
  action();
}

}  // namespace

TEST_CASE("a call has its whole stack wherever on the host's it is made") {
  const Vm vm(holderConfig().option("-Xss256k").option("-Xbatch"));
  const Class holder = vm.findClass("Holder");
  const auto descend = holder.method<int(int)>("descend");
  for (int round = 0; round < 5; ++round) CHECK(descend(4000) == 4000);
  for (const size_t kilobytes : {300, 500, 1200, 2000})
    runFurtherDown(kilobytes, [&] { CHECK(descend(4000) == 4000); });

  holder.bind("hostAction", [&] {
    int depth = 0;
    runFurtherDown(4000, [&] { depth = descend(4000); });
    return depth;
  });
  CHECK(holder.callStatic<int>("callHost") == 4000);
  CHECK(errorOf([&] { holder.callStatic("overflow"); }).kind() == DEMI_ERROR_STACK_OVERFLOW);
}

TEST_CASE("a deadline covers a thread's joining the VM") {
  const Vm vm(holderConfig());
  const Class holder = vm.findClass("Holder");
  const auto one = holder.method<int()>("one").within(std::chrono::milliseconds(30));
  holder.callStatic("hold", true);
  std::thread([&] { CHECK(errorOf(one).kind() == DEMI_ERROR_DEADLINE); }).join();
}

TEST_CASE("a guest cannot keep a host's thread from ending") {
  for (const bool holdsGroup : {true, false}) {
    CAPTURE(holdsGroup);
    const Vm vm(holderConfig());
    const Class holder = vm.findClass("Holder");
    std::thread([&] { holder.callStatic("hold", holdsGroup); }).join();
    CHECK_FALSE(holder.callStatic<bool>("isCallerAlive"));
    holder.callStatic("releaseAndAwaitCaller");

    // The VM is destroyed while this one has yet to be ended.
    std::thread([&] { holder.callStatic("hold", holdsGroup); }).join();
    CHECK(holder.callStatic<int>("one") == 1);
  }
}

TEST_CASE("a thread's stack beyond the usual size counts as direct memory") {
  const auto depthUnder = [](const Config& config, int64_t bytes) {
    const Vm vm(Config(config).option("-Xint"));
    const Class holder = vm.findClass("Holder");
    const int depth = holder.callStatic<int>("depthWithStack", bytes);
    CHECK(holder.callStatic<int>("depthWithStack", bytes) > depth / 2);
    return depth;
  };
  const int usual = depthUnder(holderConfig(), 0);
  const Config limited = holderConfig().limit(DEMI_LIMIT_DIRECT_MEMORY_BYTES, 60 << 20);
  CHECK(depthUnder(holderConfig(), 20 << 20) > 19 * usual);
  CHECK(depthUnder(limited, 4 << 20) > 3 * usual);
  CHECK(depthUnder(limited, 1 << 30) < 10 * usual);
}

}  // namespace demi::test
