#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

size_t entriesIn(const char* folder) {
  const std::filesystem::directory_iterator entries(folder);
  return static_cast<size_t>(std::distance(begin(entries), end(entries)));
}

// Those that a VM makes for itself, as opposed to the allocator's and the C library's, which are reused.
size_t mappingsOfFiles() {
  std::ifstream maps("/proc/self/maps");
  size_t count = 0;
  for (std::string line; std::getline(maps, line);) {
    // The process keeps one of the boot snapshot, which is read-only.
    if (mentions(line, "demi-snapshot") && mentions(line, " r--p ")) continue;
    count += mentions(line, "/dev/zero") || mentions(line, "memfd:") || mentions(line, "lib/modules") ? 1 : 0;
  }
  return count;
}

size_t addressSpacePages() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages;
}

// The thread library may hand out a larger stack than it was asked for, so the thread uses up the excess.
void runWithStackOf(size_t kilobytes, const std::function<void()>& action) {
  std::thread([&] {
    pthread_attr_t attributes;
    void* bottom = nullptr;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    const auto left =
        static_cast<size_t>(static_cast<char*>(__builtin_frame_address(0)) - static_cast<char*>(bottom));
    *static_cast<volatile char*>(__builtin_alloca(left - (kilobytes * 1024))) = 0;
    action();
  }).join();
}

void awaitRunning(const Class& guest) {
  const Field running = guest.field("running");
  while (!running.get<bool>()) std::this_thread::yield();
}

}  // namespace

TEST_CASE("VMs are independent, and System.exit finishes only its own") {
  Transcript transcript;
  const Vm first(guestConfig().onOutput(transcript.sink()));
  const Vm second(guestConfig());
  const Class guest = first.findClass("Guest");
  CHECK(guest.callStatic<int>("next") == 1);
  CHECK(guest.callStatic<int>("next") == 2);

  guest.callStatic("hook");
  const Error exit = errorOf([&] { guest.callStatic("exit", 7); });
  CHECK(exit.kind() == DEMI_ERROR_EXIT);
  CHECK(exit.exitStatus() == 7);
  CHECK(transcript[DEMI_STREAM_OUT] == "hook\n");
  CHECK(errorOf([&] { guest.callStatic<int>("next"); }).exitStatus() == 7);
  CHECK(second.findClass("Guest").callStatic<int>("next") == 1);
}

TEST_CASE("shutting down runs the hooks") {
  Transcript transcript;
  const Vm vm(guestConfig().onOutput(transcript.sink()));
  vm.findClass("Guest").callStatic("hook");
  vm.shutDown();
  CHECK(transcript[DEMI_STREAM_OUT] == "hook\n");
  CHECK(errorOf([&] { vm.findClass("Guest"); }).kind() == DEMI_ERROR_EXIT);
}

TEST_CASE("termination stops every kind of waiting, and cannot be caught") {
  for (const char* how : {"sleep", "wait", "park", "lock"}) {
    CAPTURE(std::string(how));
    Transcript transcript;
    const Vm vm(guestConfig().onOutput(transcript.sink()));
    const Class guest = vm.findClass("Guest");
    const std::jthread stopper([&] {
      awaitRunning(guest);
      vm.terminate();
    });
    CHECK(errorOf([&] { guest.callStatic("block", how); }).kind() == DEMI_ERROR_TERMINATED);
    CHECK(transcript[DEMI_STREAM_OUT].empty());
  }
}

TEST_CASE("termination stops loops at every level") {
  for (const char* how : {"spin", "count"}) {
    for (const char level : {'0', '1', '3', '4'}) {
      CAPTURE(std::string(how) + level);
      Transcript transcript;
      const Vm vm(guestConfig()
                      .onOutput(transcript.sink())
                      .option("-Xlog:jit+osr")
                      .option(std::string("-XX:TieredStopAtLevel=") + level));
      const Class guest = vm.findClass("Guest");
      const std::jthread stopper([&] {
        awaitRunning(guest);
        while (level != '0' && !mentions(transcript[DEMI_STREAM_LOG], std::string("at level ") + level))
          std::this_thread::yield();
        vm.terminate();
      });
      CHECK(errorOf([&] { guest.callStatic("block", how); }).kind() == DEMI_ERROR_TERMINATED);
      CHECK(transcript[DEMI_STREAM_OUT].empty());
    }
  }
}

TEST_CASE("a missed deadline finishes the VM") {
  const Vm vm(guestConfig());
  const Class guest = vm.findClass("Guest");
  CHECK(guest.method<int(int, int)>("add").within(std::chrono::minutes(10))(1, 2) == 3);
  const auto block = guest.method<void(std::string)>("block").within(std::chrono::milliseconds(30));
  CHECK(errorOf([&] { block("spin"); }).kind() == DEMI_ERROR_DEADLINE);
  CHECK(errorOf([&] { guest.callStatic<int>("next"); }).kind() == DEMI_ERROR_DEADLINE);

  const Vm limited(guestConfig().limit(DEMI_LIMIT_CALL_MILLIS, 200));
  CHECK(errorOf([&] { limited.findClass("Guest").callStatic("block", "sleep"); }).kind() ==
        DEMI_ERROR_DEADLINE);
}

TEST_CASE("each limit ends in an error that the VM survives") {
  const Vm vm(guestConfig()
                  .limit(DEMI_LIMIT_HEAP_BYTES, 16 << 20)
                  .limit(DEMI_LIMIT_CODE_CACHE_BYTES, 1 << 20)
                  .limit(DEMI_LIMIT_METADATA_BYTES, 12 << 20)
                  .limit(DEMI_LIMIT_DIRECT_MEMORY_BYTES, 1 << 20)
                  .limit(DEMI_LIMIT_THREADS, 3));
  const Class guest = vm.findClass("Guest");
  const auto runsOut = [](const Error& error, const std::string& of) {
    CHECK(error.kind() == DEMI_ERROR_OUT_OF_MEMORY);
    CHECK_MESSAGE(mentions(error.what(), of), std::string(error.what()));
  };
  runsOut(errorOf([&] { guest.callStatic("exhaustHeap"); }), "Java heap space");
  runsOut(errorOf([&] { guest.callStatic<Object>("direct", 2 << 20); }), "direct buffer memory");
  const std::string plugin = pluginBytes();
  runsOut(
      errorOf([&] { guest.callStatic("hoardClasses", std::vector<int8_t>(plugin.begin(), plugin.end())); }),
      "Metaspace");
  CHECK(guest.callStatic<int>("startSleepers", 10) == 3);
  CHECK(vm.figure(DEMI_FIGURE_CODE_CACHE_MAX_BYTES) == 1 << 20);
  CHECK(guest.callStatic<int>("add", 1, 2) == 3);
}

TEST_CASE("a thread that has little stack left gets errors") {
  const Vm vm(guestConfig());
  runWithStackOf(80, [&] {
    CHECK(errorOf([] { const Vm own; }).kind() == DEMI_ERROR_CONFIG);
    CHECK(mentions(errorOf([&] { vm.findClass("Guest"); }).what(), "too little stack"));
  });
  CHECK(vm.findClass("Guest").callStatic<int>("add", 1, 2) == 3);
}

TEST_CASE("a stack overflows into an error on a thread with 256 KB") {
  runWithStackOf(256, [] {
    const Vm vm(guestConfig().option("-Xbatch"));
    const Class guest = vm.findClass("Guest");
    // The first overflows the interpreter's stack, and later ones, compiled, the thread's own.
    for (int round = 0; round < 3; ++round)
      CHECK(errorOf([&] { guest.callStatic<int>("recurse", 0); }).kind() == DEMI_ERROR_STACK_OVERFLOW);
  });
}

TEST_CASE("a limit of no threads allows none") {
  const Vm vm(guestConfig().limit(DEMI_LIMIT_THREADS, 0));
  CHECK(vm.findClass("Guest").callStatic<int>("startSleepers", 10) == 0);
}

TEST_CASE("an exit unwinds through callbacks, and a deadline covers the describing of an exception") {
  Transcript transcript;
  const Vm vm(guestConfig().onOutput(transcript.sink()));
  const Class guest = vm.findClass("Guest");
  guest.bind("hostAction", [&] { guest.callStatic("exit", 3); });
  CHECK(errorOf([&] { guest.callStatic("attempt"); }).exitStatus() == 3);
  CHECK(transcript[DEMI_STREAM_OUT].empty());

  const Vm other(guestConfig());
  const auto fail = other.findClass("Guest").method<void()>("failEndlessly");
  CHECK(errorOf(fail.within(std::chrono::milliseconds(30))).kind() == DEMI_ERROR_DEADLINE);
}

TEST_CASE("destroying a busy VM gives back its threads, descriptors and mappings") {
  const auto cycle = [] {
    const Vm vm(guestConfig());
    const Class guest = vm.findClass("Guest");
    guest.method<int(int)>("churn").within(std::chrono::minutes(10))(100'000);
    guest.callStatic<Object>("direct", 1 << 20);
    guest.callStatic<int>("startSleepers", 3);
    vm.collect();
  };
  cycle();
  const size_t descriptors = entriesIn("/proc/self/fd");
  const size_t pages = addressSpacePages();
  for (int round = 0; round < 8; ++round) cycle();
  CHECK(entriesIn("/proc/self/fd") == descriptors);
  CHECK(mappingsOfFiles() == 0);
  // One heap left behind would be more than this. The allocator's arenas for a few more threads are less.
  CHECK(addressSpacePages() < pages + ((size_t{1} << 30) / getpagesize()));
  // A joined thread is still listed for a moment.
  for (int tries = 0; tries < 1000 && entriesIn("/proc/self/task") > 1; ++tries) usleep(1000);
  CHECK(entriesIn("/proc/self/task") == 1);
}

TEST_CASE("destroying a VM ends the calls that other threads are in") {
  demi_config* config = demi_config_new();
  demi_config_add_class_path(config, DEMI_GUEST_CLASSES);
  const auto link = std::make_shared<demi_vm*>();
  REQUIRE(demi_create(config, link.get()) == nullptr);
  demi_config_free(config);
  demi_vm* vm = *link;
  demi_ref type{};
  demi_method* block = nullptr;
  demi_value how{.type = DEMI_REF};
  REQUIRE(demi_find_class(vm, {}, "Guest", &type) == nullptr);
  REQUIRE(demi_find_method(vm, type, "block", nullptr, &block) == nullptr);
  REQUIRE(demi_new_string(vm, "spin", 4, &how.as.ref) == nullptr);

  demi_error* result = nullptr;
  std::thread caller([&] { result = demi_call(vm, block, &how, 1, nullptr); });
  const Class guest(link, type);
  awaitRunning(guest);
  CHECK(demi_destroy(std::exchange(*link, nullptr)) == nullptr);
  caller.join();
  CHECK(Error(result).kind() == DEMI_ERROR_TERMINATED);
}

TEST_CASE("a forked child makes VMs of its own, and leaves its parent's alone") {
  const Vm vm(guestConfig().option("-Xbatch"));
  const Class guest = vm.findClass("Guest");
  CHECK(guest.callStatic<int>("churn", 100'000) == 6'400'000);
  // Sanitizers' allocators are not ready for a fork while other threads run, and by now the compiler's is
  // idle.
  const pid_t child = fork();
  if (child == 0) {
    const bool isRefused = demi_error_get_kind(demi_collect(vm.get())) == DEMI_ERROR_MISUSE;
    const Vm own(guestConfig().option("-Xbatch"));
    _exit(isRefused && own.findClass("Guest").callStatic<int>("churn", 100'000) == 6'400'000 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(guest.callStatic<int>("churn", 100'000) == 6'400'000);
}

TEST_CASE("the host keeps its signals and its allocator") {
  const auto dispositions = [] {
    std::vector<std::pair<uintptr_t, int>> handlers;
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    for (int number = 1; number < SIGRTMIN - 2; ++number) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      handlers.emplace_back(reinterpret_cast<uintptr_t>(action.sa_handler), sigismember(&blocked, number));
    }
    return handlers;
  };
  const auto before = dispositions();
  const Vm vm(guestConfig());
  const Class guest = vm.findClass("Guest");
  guest.callStatic<int>("churn", 100'000);
  errorOf([&] { guest.callStatic<int>("recurse", 0); });
  CHECK(dispositions() == before);

  for (const char* symbol : {"malloc", "free", "_Znwm"}) {
    Dl_info provider{};
    REQUIRE(dladdr(dlsym(RTLD_DEFAULT, symbol), &provider) != 0);
    CHECK_FALSE(mentions(provider.dli_fname, "mimalloc"));
    CHECK_FALSE(mentions(provider.dli_fname, "libdemi"));
  }
}

}  // namespace demi::test
