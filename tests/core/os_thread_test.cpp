#include "core/base/os_thread.h"

#include <doctest/doctest.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string>

namespace demi {
namespace {

// What a thread finds out about itself.
struct ThreadProbe {
  void look() {
    ++runs;
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    pthread_getname_np(pthread_self(), name.data(), name.size());
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &stackSize);
    pthread_attr_destroy(&attributes);
  }

  static ThreadProbe of(const OsThread::Description& description) {
    ThreadProbe probe;
    OsThread thread;
    CHECK(thread.start<&ThreadProbe::look>(probe, description));
    thread.join();
    return probe;
  }
  bool blocks(int signal) const { return sigismember(&blocked, signal) == 1; }

  int runs = 0;
  sigset_t blocked{};
  std::array<char, 16> name{};
  size_t stackSize = 0;
};

}  // namespace

TEST_CASE("a thread blocks every signal, unless it runs Java, and its starter's mask stays as it is") {
  sigset_t onlyOne;
  sigset_t original;
  sigemptyset(&onlyOne);
  sigaddset(&onlyOne, SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &onlyOne, &original);
  const ThreadProbe helper = ThreadProbe::of({.name = "helper"});
  const ThreadProbe java = ThreadProbe::of({.name = "java", .runsJava = true});
  ThreadProbe starter;
  starter.look();
  pthread_sigmask(SIG_SETMASK, &original, nullptr);

  for (const int signal : {SIGUSR1, SIGUSR2, SIGINT, SIGTERM, SIGCHLD, SIGPIPE, SIGBUS, SIGRTMIN}) {
    CHECK(helper.blocks(signal));
    CHECK(java.blocks(signal) == (signal == SIGUSR1));
    CHECK(starter.blocks(signal) == (signal == SIGUSR1));
  }
}

TEST_CASE("a thread has the name and the stack that it is described with") {
  const ThreadProbe probe = ThreadProbe::of({.name = "Demi GC worker", .stackSize = 24 * kMB});
  CHECK(std::string(probe.name.data()) == "Demi GC worker");
  CHECK(probe.stackSize >= 24 * kMB);
}

TEST_CASE("a thread that was refused can be started later, and then only once") {
  ThreadProbe probe;
  OsThread thread;
  errno = 0;
  const bool isStarted = thread.start<&ThreadProbe::look>(probe, {.name = "huge", .stackSize = SIZE_MAX / 4});
  const int error = errno;
  CHECK_FALSE(isStarted);
  CHECK(error != 0);
  CHECK(thread.start<&ThreadProbe::look>(probe, {.name = "first"}));
  CHECK(thread.start<&ThreadProbe::look>(probe, {.name = "second"}));
  thread.join();
  CHECK(probe.runs == 1);
}

}  // namespace demi
