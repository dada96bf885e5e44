#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "tests/api/support.h"

namespace demi::test {
namespace {

Config flaggedConfig() { return Config().classPath(DEMI_FLAGGED_CLASSES); }

class FlagsFolder {
 public:
  FlagsFolder() : path_(std::filesystem::temp_directory_path() / "flags-XXXXXX") {
    REQUIRE(mkdtemp(path_.data()) != nullptr);
  }
  FlagsFolder(const FlagsFolder&) = delete;
  FlagsFolder& operator=(const FlagsFolder&) = delete;
  ~FlagsFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string path(const std::string& name) const { return path_ + '/' + name; }
  size_t linesIn(const std::string& name) const {
    std::ifstream file(path(name));
    size_t count = 0;
    for (std::string line; std::getline(file, line);) ++count;
    return count;
  }

 private:
  std::string path_;
};

}  // namespace

TEST_CASE("the flags that exit on OutOfMemoryError finish only the VM") {
  for (const auto& row :
       {std::pair("-XX:+ExitOnOutOfMemoryError", 3), std::pair("-XX:+CrashOnOutOfMemoryError", 134)}) {
    Transcript transcript;
    const Vm vm(flaggedConfig().option("-Xmx16m").option(row.first).onOutput(transcript.sink()));
    const Error error = errorOf([&] { vm.findClass("Flagged").callStatic<bool>("survivesOutOfMemory"); });
    CHECK(error.kind() == DEMI_ERROR_EXIT);
    CHECK(error.exitStatus() == row.second);
    CHECK(mentions(transcript[DEMI_STREAM_LOG], " due to java.lang.OutOfMemoryError: Java heap space\n"));
  }
}

TEST_CASE("a JDK that lacks what the VM names is refused, and the host goes on") {
  const std::filesystem::path home =
      Vm().findClass("java.lang.System").callStatic<std::string>("getProperty", "java.home");
  std::string image(std::filesystem::file_size(home / "lib/modules"), '\0');
  std::ifstream(home / "lib/modules", std::ios::binary)
      .read(image.data(), static_cast<std::streamsize>(image.size()));
  // Renames a field in every class file that mentions it.
  const std::string constant("\1\0\5eetop", 8);
  for (size_t at = image.find(constant); at != std::string::npos; at = image.find(constant, at))
    image[at + constant.size() - 1] = '_';

  const FlagsFolder folder;
  std::filesystem::create_directory(folder.path("lib"));
  std::filesystem::copy(home / "release", folder.path("release"));
  std::ofstream file(folder.path("lib/modules"), std::ios::binary);
  // At its old size the image passes for the build's own, and fails when Thread is loaded. With one more byte
  // it is another JDK, and is checked first.
  for (const std::string_view part : {std::string_view(image), std::string_view("\n")}) {
    file << part << std::flush;
    const Error error = errorOf([&] { const Vm vm(Config().option("-XX:JavaHome=" + folder.path(""))); });
    CHECK(error.kind() == DEMI_ERROR_CONFIG);
    CHECK(mentions(error.what(), "java.lang.Thread has no field 'long eetop'"));
  }
  CHECK(Vm().findClass("java.lang.Math").callStatic<int>("abs", -1) == 1);
}

TEST_CASE("the host's callback gets the log whichever stream a flag asks for") {
  Transcript transcript;
  const Vm vm(
      flaggedConfig().option("-Xlog:gc").option("-XX:+DisplayVMOutputToStderr").onOutput(transcript.sink()));
  vm.collect();
  CHECK(mentions(transcript[DEMI_STREAM_LOG], "Pause Full"));
}

TEST_CASE("a deadline ends the wait for the command of OnOutOfMemoryError") {
  Transcript transcript;
  const Vm vm(flaggedConfig()
                  .option("-Xmx16m")
                  .option("-XX:OnOutOfMemoryError=exec sleep 3000")
                  .onOutput(transcript.sink()));
  const auto fill = vm.findClass("Flagged").method<bool()>("survivesOutOfMemory");
  CHECK(errorOf([&] { fill.within(std::chrono::milliseconds(200))(); }).kind() == DEMI_ERROR_DEADLINE);
}

TEST_CASE_FIXTURE(FlagsFolder, "Java code needs the grant for files to dump the heap") {
  const Vm vm(flaggedConfig());
  const Error error = errorOf([&] { vm.findClass("Flagged").callStatic("dump", path("heap.hprof")); });
  CHECK(mentions(error.what(), "DEMI_GRANT_FILES"));
  CHECK_FALSE(std::filesystem::exists(path("heap.hprof")));
}

TEST_CASE_FIXTURE(FlagsFolder, "the VMs of a process share a log file") {
  std::ofstream(path("gc.log")) << "the last run\n";
  const Config config = flaggedConfig().option("-Xlog:gc:" + path("gc.log"));
  CHECK(config.flag("PrintGC") == "false");
  CHECK(linesIn("gc.log") == 1);
  {
    const Vm first(config);
    first.findClass("Flagged").callStatic("collect");
    const Vm second(flaggedConfig().option("-Xlog:gc:" + path("./gc.log")));
    second.findClass("Flagged").callStatic("collect");
    first.findClass("Flagged").callStatic("collect");
  }
  const Vm third(flaggedConfig().option("-Xlog:gc:" + path("gc.log") + "::filecount=0"));
  third.findClass("Flagged").callStatic("collect");
  CHECK(linesIn("gc.log") == 4);
  CHECK(linesIn("gc.log.0") == 1);
  CHECK_FALSE(std::filesystem::exists(path("gc.log.1")));
}

TEST_CASE("a thread dump counts as native memory while it lasts") {
  const Vm vm(flaggedConfig().option("-Xss4m").limit(DEMI_LIMIT_DIRECT_MEMORY_BYTES, 1));
  const Class flagged = vm.findClass("Flagged");
  flagged.callStatic("startDeepThreads", 16, 20'000);
  CHECK(mentions(errorOf([&] { flagged.callStatic<int>("dumpThreads", INT32_MAX); }).what(),
                 "DEMI_LIMIT_DIRECT_MEMORY_BYTES"));
  CHECK(flagged.callStatic<int>("dumpThreads", 1000) > 16);
  CHECK(flagged.callStatic<int>("ownDepth") > 0);
}

TEST_CASE("a deadline ends a query about millions of threads") {
  const Vm vm(flaggedConfig());
  const auto query = vm.findClass("Flagged").method<void()>("askBusyThread").within(std::chrono::seconds(1));
  CHECK(errorOf([&] { query(); }).kind() == DEMI_ERROR_DEADLINE);
}

TEST_CASE("a query about millions of threads does not search the live ones for each") {
  const Vm vm(flaggedConfig());
  const Class flagged = vm.findClass("Flagged");
  flagged.callStatic("startDeepThreads", 200, 0);
  CHECK(flagged.method<int64_t()>("timeAbsentThreads").within(std::chrono::seconds(30))() == -1);
}

}  // namespace demi::test
