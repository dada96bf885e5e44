#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

TEST_CASE("termination ends threads that wait for each other's classes") {
  for (const char* how : {"initializing", "loading"}) {
    CAPTURE(std::string(how));
    const Vm vm(Config().classPath(DEMI_STUCK_CLASSES));
    const Class stuck = vm.findClass("Stuck");
    const std::jthread stopper([&] {
      while (!stuck.callStatic<bool>("areStuck")) std::this_thread::yield();
      // Time to begin waiting. The outcome is the same without it.
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      vm.terminate();
    });
    CHECK(errorOf([&] { stuck.callStatic(how); }).kind() == DEMI_ERROR_TERMINATED);
  }
}

}  // namespace
}  // namespace demi::test
