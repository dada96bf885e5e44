#include <chrono>
#include <cstdlib>
#include <list>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

Config savedGuestConfig() { return Config().classPath(DEMI_SAVED_CLASSES); }

struct SavedFile {
  // Saves a VM of that config, after `prepare` has used its class.
  template <class Prepare>
  SavedFile(const Config& config, const Prepare& prepare) {
    const Vm vm(config);
    prepare(vm.findClass("Saved"));
    vm.saveSnapshot(path);
  }

  Config config() const { return Config().option("-XX:Snapshot=" + path); }
  std::string refusalOf(const Config& misfit) const {
    const Error error = errorOf([&] { const Vm vm(misfit); });
    CHECK(error.kind() == DEMI_ERROR_SNAPSHOT);
    CHECK(mentions(error.what(), "Cannot use the snapshot " + path));
    return error.what();
  }

  TemporaryFolder folder;
  std::string path = folder.path() + "/saved";
};

}  // namespace

TEST_CASE("VMs from one snapshot each go on from it, and so does the one that was saved") {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/saved";
  const Vm original(savedGuestConfig());
  original.findClass("Saved").callStatic<int>("next");
  original.saveSnapshot(path);
  CHECK(original.findClass("Saved").callStatic<int>("next") == 2);

  const int descriptors = openDescriptors();
  const Config config = Config().snapshot(Snapshot(path));
  std::filesystem::remove(path);
  CHECK(openDescriptors() == descriptors);
  std::array<int, 4> counts{};
  std::list<std::thread> threads;
  for (int& count : counts) {
    threads.emplace_back([&] {
      std::list<Vm> vms;
      for (int i = 0; i < 5; ++i)
        count += vms.emplace_back(config).findClass("Saved").callStatic<int>("next");
      for (const Vm& vm : vms) vm.collect();
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(counts == std::array{10, 10, 10, 10});
}

TEST_CASE("VMs that come and go beside others are relocated once for all") {
  const SavedFile saved(savedGuestConfig().option("-Xbatch"), [](const Class& type) {
    type.callStatic("startWorker");
    type.callStatic<int>("work", 1);
  });
  Transcript transcript;
  const Config config = Config().snapshot(Snapshot(saved.path));
  const Vm first(config);
  const int expected = first.findClass("Saved").callStatic<int>("work", 2);
  for (int i = 0; i < 2; ++i) CHECK(Vm(config).findClass("Saved").callStatic<int>("work", 2) == expected);
  const Vm last(Config(config).option("-Xlog:cds").onOutput(transcript.sink()));
  CHECK(mentions(transcript[DEMI_STREAM_LOG], "Using the snapshot " + saved.path + "\n"));
}

TEST_CASE("a host binds its native methods again") {
  const SavedFile saved(savedGuestConfig().option("-Xbatch"), [](const Class& type) {
    type.bind("ask", [] { return 1; });
    CHECK(type.callStatic<int>("askOften") == 50'000);
  });
  const Vm vm(saved.config());
  const Class type = vm.findClass("Saved");
  CHECK(mentions(errorOf([&] { type.callStatic<int>("askOften"); }).what(), "UnsatisfiedLinkError"));
  type.bind("ask", [] { return 2; });
  CHECK(type.callStatic<int>("askOften") == 100'000);
}

TEST_CASE("a saved thread waits for the host to bind what it calls") {
  const SavedFile saved(savedGuestConfig(), [](const Class& type) {
    type.bind("ask", [] { return 1; });
    type.callStatic("startWorker");
  });
  const Vm vm(saved.config());
  const Class type = vm.findClass("Saved");
  type.callStatic("askOnWorker");
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  type.bind("ask", [] { return 2; });
  CHECK(type.callStatic<int>("answer") == 2);
}

TEST_CASE("a VM is not saved from a callback, or while a call is in it") {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/saved";
  const Vm vm(savedGuestConfig());
  const Class type = vm.findClass("Saved");
  type.bind("ask", [&] {
    CHECK(errorOf([&] { vm.saveSnapshot(path); }).kind() == DEMI_ERROR_MISUSE);
    std::thread([&] {
      CHECK(mentions(errorOf([&] { vm.saveSnapshot(path); }).what(), "\"main\" is running"));
    }).join();
    return 0;
  });
  type.callStatic<int>("ask");
  CHECK(errorOf([&] { vm.saveSnapshot(folder.path()); }).kind() == DEMI_ERROR_SNAPSHOT);
  CHECK(errorOf([&] { const Snapshot missing(path); }).kind() == DEMI_ERROR_SNAPSHOT);
  vm.saveSnapshot(path);
}

TEST_CASE("a snapshot that does not fit a VM's limits is refused") {
  const SavedFile array(savedGuestConfig(),
                        [](const Class& type) { type.callStatic("keepArray", 20 << 20); });
  CHECK(mentions(array.refusalOf(array.config().limit(DEMI_LIMIT_HEAP_BYTES, 16 << 20)),
                 "do not fit in a heap"));
  CHECK(mentions(array.refusalOf(array.config().limit(DEMI_LIMIT_METADATA_BYTES, 1 << 18)),
                 "limit on metadata"));
  const Vm roomy(array.config().limit(DEMI_LIMIT_HEAP_BYTES, 32 << 20));
  for (int i = 0; i < 3; ++i) {
    roomy.findClass("Saved").callStatic("keep", Object());
    roomy.findClass("Saved").callStatic("keepArray", 20 << 20);
  }

  const SavedFile buffer(savedGuestConfig(), [](const Class& type) {
    type.callStatic("keepBuffer", 8 << 20);
    type.callStatic("startWorker");
  });
  for (const uint64_t most : {1, 6 << 20})
    CHECK(mentions(buffer.refusalOf(buffer.config().limit(DEMI_LIMIT_DIRECT_MEMORY_BYTES, most)),
                   "direct memory"));
  CHECK(mentions(buffer.refusalOf(buffer.config().limit(DEMI_LIMIT_THREADS, 0)), "threads are more than"));
}

TEST_CASE("a small heap takes a large object from far into a big one") {
  const SavedFile saved(savedGuestConfig().limit(DEMI_LIMIT_HEAP_BYTES, 256 << 20),
                        [](const Class& type) { type.callStatic("keepLastOf", 100); });
  const Vm vm(saved.config().limit(DEMI_LIMIT_HEAP_BYTES, 16 << 20));
  vm.findClass("Saved").callStatic("keepLastOf", 10);
  CHECK(vm.findClass("Saved").callStatic<int>("next") == 1);
}

TEST_CASE("nothing that was opened under a wider grant stays usable") {
  const Config wide = savedGuestConfig().grant(DEMI_GRANT_ALL);
  const SavedFile unsafe(wide, [](const Class& type) { type.callStatic("keepUnsafe"); });
  CHECK(mentions(unsafe.refusalOf(unsafe.config()), "DEMI_GRANT_RAW_MEMORY"));
  CHECK_NOTHROW(Vm(unsafe.config().grant(DEMI_GRANT_RAW_MEMORY)));

  const TemporaryFolder folder;
  const std::string jar = folder.path() + "/secret.jar";
  std::ofstream(jar) << "PK\5\6" << std::string(18, '\0');
  const SavedFile open(wide, [&](const Class& type) { type.callStatic("keepJar", jar); });
  const int descriptors = openDescriptors();
  CHECK(mentions(open.refusalOf(open.config()), "DEMI_GRANT_FILES"));
  CHECK_NOTHROW(Vm(open.config().grant(DEMI_GRANT_FILES)));
  CHECK(openDescriptors() == descriptors);

  const Config handle = Config().snapshot(Snapshot(open.path)).grant(DEMI_GRANT_FILES);
  std::ofstream(jar) << "changed";
  CHECK(mentions(open.refusalOf(handle), "secret.jar has changed"));

  const SavedFile foreign(wide, [](const Class& type) { CHECK(type.callStatic<bool>("mayWidenSegments")); });
  CHECK(Vm(foreign.config()).findClass("Saved").callStatic<bool>("mayWidenSegments") ==
        (Vm(wide).findClass("Saved").callStatic<int>("release") < 22));

  const SavedFile environment(
      wide, [](const Class& type) { CHECK(type.callStatic<std::string>("variable", "PATH") != "null"); });
  CHECK(Vm(environment.config()).findClass("Saved").callStatic<std::string>("variable", "PATH") == "null");
}

TEST_CASE("a VM that is saved and restored at intervals works as one that is not") {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/saved";
  const Vm steady(savedGuestConfig());
  Vm restored(savedGuestConfig());
  for (const Vm* vm : std::array<const Vm*, 2>{&steady, &restored})
    vm->findClass("Saved").callStatic("startWorker");
  for (int round = 0; round < 12; ++round) {
    CHECK(restored.findClass("Saved").callStatic<int>("work", round) ==
          steady.findClass("Saved").callStatic<int>("work", round));
    restored.saveSnapshot(path);
    Config config = Config().option("-XX:Snapshot=" + path).option("-XX:+UnlockDiagnosticVMOptions");
    if (round % 2 == 0) config.option("-XX:+RelocateSnapshot");
    if (round % 3 == 0) config.option("-XX:CollectEvery=3000").option("-XX:+VerifyAfterGC");
    if (round >= 8) config.option("-XX:+UseConcurrentGC");
    restored = Vm(config);
  }
}

TEST_CASE("a host's later VMs start from the boot snapshot, which needs no file") {
  Transcript transcript;
  const Config config = savedGuestConfig().option("-Xlog:cds").onOutput(transcript.sink());
  for (int i = 0; i < 2; ++i) CHECK(Vm(config).findClass("Saved").callStatic<int>("next") == 1);
  CHECK(mentions(transcript[DEMI_STREAM_LOG], "Using the boot snapshot in memory"));

  const TemporaryFolder folder;
  const Vm vm(Config(config).keepBootSnapshot(folder.path()));
  CHECK(mentions(transcript[DEMI_STREAM_LOG], "Using the boot snapshot " + folder.path()));
}

}  // namespace demi::test
