// The files that a VM and its plugins leave behind.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

std::string scratchFile(const std::string& name) {
  return std::filesystem::temp_directory_path() / ("demi-" + std::to_string(getpid()) + "-" + name);
}

bool isOpenInProcess(const std::string& path) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed;
    if (mentions(std::filesystem::read_symlink(entry, closed), path)) return true;
  }
  return false;
}

}  // namespace

TEST_CASE("a reloaded plugin has its new resources, and its old jar is closed") {
  const std::string jar = scratchFile("plugin.jar");
  const Vm vm(Config().classPath(DEMI_HOLDER_CLASSES).grant(DEMI_GRANT_FILES));
  const Class holder = vm.findClass("Holder");
  for (const std::string version : {"one", "two", "three"}) {
    holder.callStatic("pack", jar, version);
    CHECK(holder.callStatic<std::string>("resource", vm.newLoader(jar)) == version);
  }
  for (int tries = 0; tries < 1000 && isOpenInProcess(jar); ++tries) {
    vm.collect();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  CHECK_FALSE(isOpenInProcess(jar));
  std::filesystem::remove(jar);
}

TEST_CASE("a report's file is left alone until the VM ends, in whichever way") {
  const std::string report = scratchFile("report.json");
  const Config config = guestConfig().option("-XX:CodeCacheReport=" + report);
  {
    const Vm vm(config);
    CHECK_FALSE(std::filesystem::exists(report));
  }
  CHECK(firstLineOf(report).starts_with(R"({"version":1)"));

  std::ofstream(report) << "earlier\n";
  {
    const Vm vm(config);
    vm.terminate();
    CHECK(firstLineOf(report) == "earlier");
  }
  CHECK(firstLineOf(report).ends_with("]}"));
  std::filesystem::remove(report);
}

}  // namespace demi::test
