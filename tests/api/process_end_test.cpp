// A host's signal handlers, and its clean-up at the end of a thread or of the process.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "tests/api/support.h"

namespace demi::test {
namespace {

int absoluteIn(const Vm& vm, int value) {
  return vm.findClass("java.lang.Math").callStatic<int>("abs", value);
}

TEST_CASE("the destructor of a key may call a VM, and destroy it") {
  struct Farewell {
    std::optional<Vm> vm{guestConfig()};
    int answer = 0;
  };
  pthread_key_t key{};
  const auto atEnd = [](void* value) {
    auto& farewell = *static_cast<Farewell*>(value);
    farewell.answer = absoluteIn(*farewell.vm, -7);
    farewell.vm.reset();
  };
  REQUIRE(pthread_key_create(&key, atEnd) == 0);
  for (const bool callsBefore : {false, true}) {
    Farewell farewell;
    std::thread([&] {
      if (callsBefore) absoluteIn(*farewell.vm, 1);
      pthread_setspecific(key, &farewell);
    }).join();
    CHECK(farewell.answer == 7);
  }
  pthread_key_delete(key);
}

TEST_CASE("a forked child may use its VM at exit, and destroy it there") {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    static int answer = 0;
    std::atexit([] { _exit(answer); });
    static const Vm kVm(guestConfig());
    std::atexit([] { answer = absoluteIn(kVm, -7); });
    std::exit(1);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 7));
}

TEST_CASE("a host's handler can turn a bus error into InternalError") {
  struct sigaction action{};
  struct sigaction previous{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*number*/, siginfo_t* info, void* /*context*/) {
    if (!demi_handle_bus_error(info->si_addr)) std::abort();
  };
  sigaction(SIGBUS, &action, &previous);

  const Vm vm(Config().classPath(DEMI_MAPPER_CLASSES).grant(DEMI_GRANT_ALL).option("-Xbatch"));
  const Class mapper = vm.findClass("Mapper");
  const auto buffer = mapper.callStatic<Object>("open");
  const auto read = mapper.method<int()>("read");
  int sum = 0;
  for (int i = 0; i < 20'000; ++i) sum += read();
  CHECK(sum == 100'000);
  mapper.callStatic("shrink");
  for (int i = 0; i < 2; ++i) CHECK(mentions(errorOf(read).what(), "java.lang.InternalError"));

  void* memory = nullptr;
  size_t size = 0;
  REQUIRE(demi_get_buffer(vm.get(), buffer.ref(), &memory, &size) == nullptr);
  CHECK_FALSE(demi_handle_bus_error(memory));
  CHECK_FALSE(demi_handle_bus_error(&sum));
  sigaction(SIGBUS, &previous, nullptr);
}

}  // namespace
}  // namespace demi::test
