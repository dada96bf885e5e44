#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "tests/api/support.h"

namespace demi::test {
namespace {

using UpcallFunction = int64_t (*)(int64_t);

Config foreignConfig(uint32_t grants, Transcript& transcript) {
  return Config()
      .classPath(DEMI_FOREIGN_CLASSES)
      .option("--enable-native-access=ALL-UNNAMED")
      .grant(grants)
      .onOutput(transcript.sink());
}

// JDK 17 has no java.lang.foreign.
bool lacksForeignApi() {
  static const bool kLacks =
      Vm(Config().classPath(DEMI_FOREIGN_CLASSES)).findClass("Foreign").callStatic<int32_t>("release") < 21;
  return kLacks;
}

UpcallFunction upcallTo(const Vm& vm, const char* method) {
  return reinterpret_cast<UpcallFunction>(vm.findClass("Foreign").callStatic<int64_t>("stub", method));
}

TEST_CASE("an arena shows a guest nothing of what the host has freed") {
  if (lacksForeignApi()) return;
  Transcript transcript;
  const Vm vm(foreignConfig(0, transcript));
  const Class guest = vm.findClass("Foreign");
  std::vector<std::string>(1000, std::string(1000, 's')).clear();
  CHECK(guest.callStatic<int32_t>("countUncleared") == 0);
}

TEST_CASE("each restricted method takes its grant, by any route") {
  if (lacksForeignApi()) return;
  Transcript transcript;
  for (const uint32_t grants : {0U, uint32_t{DEMI_GRANT_RAW_MEMORY}, uint32_t{DEMI_GRANT_NATIVE_LIBRARIES}}) {
    const Vm vm(foreignConfig(grants, transcript));
    const auto check = [&](const std::string& what, demi_grant needed, const std::string& name) {
      for (const std::string route : {"reflection", "handle", "reflecting handle", "proxy"}) {
        const auto outcome = vm.findClass("Foreign").callStatic<std::string>("attempt", what, route);
        INFO(what, " by ", route, ": ", outcome);
        if (grants != needed) {
          CHECK(mentions(outcome, "lacks the grant DEMI_GRANT_" + name));
        } else {
          CHECK(mentions(outcome, what == "library by path" ? "Cannot open library" : "allowed"));
        }
      }
    };
    for (const char* what : {"resize", "rescope", "resize and rescope", "target layout"})
      check(what, DEMI_GRANT_RAW_MEMORY, "RAW_MEMORY");
    for (const char* what : {"downcall", "bound downcall", "upcall", "library", "library by path", "symbol"})
      check(what, DEMI_GRANT_NATIVE_LIBRARIES, "NATIVE_LIBRARIES");
    CHECK(mentions(vm.findClass("Foreign").callStatic<std::string>("enableNativeAccess"),
                   grants == 0 ? "lacks the grant" : "allowed"));
    CHECK(vm.findClass("Foreign").callStatic<int64_t>("reachOfPointers") == 0);
  }
}

TEST_CASE("bytecode, compiled or not, and the host's own call of a restricted method take the grant too") {
  if (lacksForeignApi()) return;
  Transcript transcript;
  const Vm vm(foreignConfig(0, transcript)
                  .option("-Xbatch")
                  .option("-XX:CompileThresholdScaling=0.01")
                  .option("-XX:CompileCommand=compileonly,Widen::*"));
  const Class widen = vm.assemble("Widen.j", R"(
    .class public Widen
    .super java/lang/Object
    .method public static none()Ljava/lang/Object;
      getstatic java/lang/foreign/MemorySegment/NULL Ljava/lang/foreign/MemorySegment;
      areturn
    .end method
    .method public static run()V
      getstatic java/lang/foreign/MemorySegment/NULL Ljava/lang/foreign/MemorySegment;
      lconst_1
      invokeinterface java/lang/foreign/MemorySegment/reinterpret(J)Ljava/lang/foreign/MemorySegment; 3
      return
    .end method)");
  const std::string refusal =
      "java.lang.foreign.MemorySegment::reinterpret: This VM lacks the grant DEMI_GRANT_RAW_MEMORY";
  for (int i = 0; i < 500; ++i) REQUIRE(mentions(errorOf([&] { widen.callStatic("run"); }).what(), refusal));
  const auto none = widen.callStatic<Object>("none");
  CHECK(mentions(errorOf([&] { none.call<Object>("reinterpret", int64_t{1}); }).what(), refusal));
}

TEST_CASE("a grant does not stand in for --enable-native-access") {
  if (lacksForeignApi()) return;
  Transcript transcript;
  const Vm vm(
      Config().classPath(DEMI_FOREIGN_CLASSES).grant(DEMI_GRANT_RAW_MEMORY).onOutput(transcript.sink()));
  CHECK(vm.findClass("Foreign").callStatic<std::string>("attempt", "resize", "handle") == "allowed");
  CHECK(mentions(transcript[DEMI_STREAM_ERR], "A restricted method in java.lang.foreign.MemorySegment"));
}

TEST_CASE("arenas and stubs count against the limit of direct memory until they are closed") {
  if (lacksForeignApi()) return;
  Transcript transcript;
  const Vm vm(
      foreignConfig(DEMI_GRANT_NATIVE_LIBRARIES, transcript).limit(DEMI_LIMIT_DIRECT_MEMORY_BYTES, 4 << 20));
  const auto exhaust = [&](const char* kind, bool takesStubs, bool closes) {
    return vm.findClass("Foreign").callStatic<int32_t>("exhaust", kind, takesStubs, closes);
  };
  // The limit has an allowance of 4 MB more, which 21 keeps from arenas.
  const int32_t megabytes = exhaust("ofConfined", false, true);
  CHECK((megabytes >= 4 && megabytes < 8));
  CHECK(exhaust("ofShared", false, true) == megabytes);
  CHECK(exhaust("global", false, false) == megabytes);
  const int32_t stubs = exhaust("ofConfined", true, true);
  CHECK((stubs > 100 && stubs <= ((8 - megabytes) << 20) / 768));
  CHECK(exhaust("ofConfined", true, true) >= stubs);
}

TEST_CASE("destroying a VM frees what its arenas hold") {
  if (lacksForeignApi()) return;
  // A block as large as this is a mapping of its own.
  constexpr int64_t kSize = 40 << 20;
  Transcript transcript;
  std::optional<Vm> vm(std::in_place, foreignConfig(0, transcript));
  const int64_t middle = vm->findClass("Foreign").callStatic<int64_t>("allocate", kSize) + (kSize / 2);
  const auto isResident = [page = reinterpret_cast<void*>(middle & -int64_t{getpagesize()})] {
    unsigned char state = 0;
    return mincore(page, 1, &state) == 0 && (state & 1) != 0;
  };
  CHECK(isResident());
  vm.reset();
#ifndef __SANITIZE_ADDRESS__
  CHECK_FALSE(isResident());
#endif
}

TEST_CASE("an exception in an upcall finishes the VM, and gives C a zero") {
  if (lacksForeignApi()) return;
  for (const std::string caller : {"host", "new thread", "Java"}) {
    Transcript transcript;
    const Vm vm(foreignConfig(DEMI_GRANT_NATIVE_LIBRARIES, transcript));
    const UpcallFunction twice = upcallTo(vm, "twice");
    const UpcallFunction fail = upcallTo(vm, "fail");
    CHECK(twice(21) == 42);
    if (caller == "host") CHECK(fail(1) == 0);
    if (caller == "new thread") std::thread([&] { CHECK(fail(1) == 0); }).join();
    const Error error = errorOf([&] {
      vm.findClass("Foreign").callStatic<int64_t>("callThroughC", reinterpret_cast<int64_t>(fail),
                                                  int64_t{1});
    });
    CHECK(error.kind() == DEMI_ERROR_EXIT);
    CHECK(mentions(transcript[DEMI_STREAM_ERR], "IllegalStateException: from the upcall"));
    CHECK(twice(21) == 0);
  }
}

TEST_CASE("an upcall on a thread with too little stack finishes the VM") {
  if (lacksForeignApi()) return;
  Transcript transcript;
  const Vm vm(foreignConfig(DEMI_GRANT_NATIVE_LIBRARIES, transcript));
  UpcallFunction twice = upcallTo(vm, "twice");
  // A stack of the test's own, since the C library might hand out a larger one that it has kept.
  std::vector<char> stack(std::max<size_t>(64 << 10, PTHREAD_STACK_MIN));
  if (stack.size() > 96 << 10) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_t thread{};
  const auto run = [](void* function) {
    return reinterpret_cast<void*>((*static_cast<UpcallFunction*>(function))(21));
  };
  void* result = &thread;
  REQUIRE(pthread_attr_setstack(&attributes, stack.data(), stack.size()) == 0);
  REQUIRE(pthread_create(&thread, &attributes, run, static_cast<void*>(&twice)) == 0);
  pthread_join(thread, &result);
  pthread_attr_destroy(&attributes);
  CHECK(result == nullptr);
  CHECK(errorOf([&] { vm.findClass("Foreign"); }).kind() == DEMI_ERROR_TERMINATED);
}

TEST_CASE("C may call upcalls while their VM is destroyed, and afterwards") {
  if (lacksForeignApi()) return;
  Transcript transcript;
  std::optional<Vm> vm(std::in_place, foreignConfig(DEMI_GRANT_NATIVE_LIBRARIES, transcript));
  const UpcallFunction twice = upcallTo(*vm, "twice");
  const UpcallFunction spin = upcallTo(*vm, "spin");
  std::atomic<int> answers = 0;
  std::atomic<bool> isDestroyed = false;
  {
    const std::jthread endless([&] { CHECK(spin(1) == 0); });
    const std::jthread steady([&] {
      while (!isDestroyed) answers += twice(2) == 4 ? 1 : 0;
    });
    const std::jthread starter([&] {
      while (!isDestroyed) std::thread(twice, 2).join();
    });
    while (answers < 20'000) std::this_thread::yield();
    vm.reset();
    isDestroyed = true;
  }
  const Vm next(foreignConfig(DEMI_GRANT_NATIVE_LIBRARIES, transcript));
  CHECK(upcallTo(next, "twice")(4) == 8);
  CHECK(twice(4) == 0);
}

TEST_CASE("an upcall may close its own arena, and does nothing in a forked child") {
  if (lacksForeignApi()) return;
  Transcript transcript;
  const Vm vm(foreignConfig(DEMI_GRANT_NATIVE_LIBRARIES, transcript));
  const UpcallFunction close = upcallTo(vm, "closeOwnArena");
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(close(6)));
  int status = -1;
  CHECK((waitpid(child, &status, 0) == child && status == 0));
  CHECK(close(6) == 7);
  CHECK(close(6) == 0);
  CHECK_FALSE(vm.isFinished());

  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) CHECK_FALSE(mentions(line, " rwx"));
}

}  // namespace
}  // namespace demi::test
