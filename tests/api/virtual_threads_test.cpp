// Virtual threads under a host's limits. JDK 17 has none, and there these tests only check that.
#include <chrono>

#include "tests/api/support.h"

namespace demi::test {
namespace {

Config virtualConfig() {
  return Config()
      .classPath(DEMI_VIRTUAL_CLASSES)
      .option("-Djdk.virtualThreadScheduler.parallelism=2")
      .limit(DEMI_LIMIT_THREADS, 5);
}

bool hasVirtualThreads(const Class& guest) {
  if (guest.callStatic<int>("release") >= 21) return true;
  CHECK(mentions(errorOf([&] { guest.callStatic<int>("park", 1); }).what(), "NoSuchMethodException"));
  return false;
}

}  // namespace

TEST_CASE("virtual threads are not counted as threads, and end with the VM wherever they are") {
  const Vm vm(virtualConfig());
  const Class guest = vm.findClass("Virtual");
  if (!hasVirtualThreads(guest)) return;
  CHECK(guest.callStatic<int>("park", 2000) == 2000);
  const auto neverReturn = guest.method<void()>("neverReturn").within(std::chrono::milliseconds(500));
  CHECK(errorOf(neverReturn).kind() == DEMI_ERROR_DEADLINE);
}

TEST_CASE("virtual threads count against the heap") {
  const Vm vm(virtualConfig()
                  .limit(DEMI_LIMIT_HEAP_BYTES, 8 << 20)
                  .option("-XX:+ExitOnOutOfMemoryError")
                  .onOutput([](demi_stream /*stream*/, std::string_view /*text*/) {}));
  const Class guest = vm.findClass("Virtual");
  if (!hasVirtualThreads(guest)) return;
  CHECK(errorOf([&] { guest.callStatic("fillHeap"); }).kind() == DEMI_ERROR_EXIT);
}

}  // namespace demi::test
