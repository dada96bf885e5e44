#include "tests/api/support.h"

namespace demi::test {
namespace {

Config monitoredConfig() { return Config().classPath(DEMI_MONITORED_CLASSES); }

}  // namespace

TEST_CASE("the management beans need no grant and no thread of the guest's") {
  Transcript transcript;
  const Vm vm(monitoredConfig()
                  .limit(DEMI_LIMIT_THREADS, 0)
                  .limit(DEMI_LIMIT_DIRECT_MEMORY_BYTES, 1)
                  .onOutput(transcript.sink()));
  const Class monitored = vm.findClass("Monitored");
  CHECK(monitored.callStatic<std::string>("unreadableAttributes") == "[]");
  monitored.callStatic("hearOfCollection");
  monitored.callStatic("collectVerbosely");
  CHECK(mentions(transcript[DEMI_STREAM_LOG], "Pause Full (System.gc())"));
}

TEST_CASE("a guest without files cannot turn heap dumps on") {
  const Vm vm(monitoredConfig());
  const Error error =
      errorOf([&] { vm.findClass("Monitored").callStatic("setFlag", "HeapDumpOnOutOfMemoryError", "true"); });
  CHECK(mentions(error.what(), "is not writeable"));
}

TEST_CASE("a guest with files can turn heap dumps on") {
  Transcript transcript;
  const Vm vm(monitoredConfig().grant(DEMI_GRANT_FILES).option("-Xmx16m").onOutput(transcript.sink()));
  const Class monitored = vm.findClass("Monitored");
  monitored.callStatic("setFlag", "HeapDumpOnOutOfMemoryError", "true");
  monitored.callStatic("setFlag", "HeapDumpPath", "/dev/null/set.hprof");
  CHECK(mentions(errorOf([&] { monitored.callStatic("askTooMuch"); }).what(), "OutOfMemoryError"));
  CHECK(mentions(transcript[DEMI_STREAM_LOG], "Dumping heap to /dev/null/set.hprof"));
}

}  // namespace demi::test
