// The `demi` executable: all that concerns the process as a whole, which the library leaves to its host.
//
// Java's main thread is a new one, with the stack that -Xss asks for. The first thread, whose stack is
// whatever `ulimit -s` says, never enters the VM. It stays behind and waits for signals.
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/launcher/launcher.h"
#include "runtime/launcher/signals.h"

namespace demi {
namespace {

constexpr size_t kSpareStackBytes = size_t{1} << 20;

// Runs the atexit handlers and destructors of JNI libraries, and flushes their files. The VM is not taken
// apart, which the system does faster. Two threads must not be in exit at once, so the first one wins.
[[noreturn]] void endProcess(int status) {
  static constinit std::atomic<pid_t> exitingThread = 0;
  pid_t first = 0;
  if (exitingThread.compare_exchange_strong(first, gettid())) std::exit(status);
  // One of the handlers has called Java, and that has asked to exit again.
  if (first == gettid()) {
    std::fflush(nullptr);
    _exit(status);
  }
  for (;;) pause();
}

void raiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Returns 0 or an errno value.
template <class Work>
int startThread(pthread_t& thread, size_t stackBytes, Work& work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  const auto run = [](void* argument) -> void* {
    (*static_cast<Work*>(argument))();
    return nullptr;
  };
  const int error = pthread_create(&thread, &attributes, run, &work);
  pthread_attr_destroy(&attributes);
  return error;
}

void passOnSignal(Launcher& launcher, int number) {
  bool isHandled = false;
  auto deliver = [&] { isHandled = launcher.deliverSignal(number); };
  pthread_t thread{};
  if (startThread(thread, kSpareStackBytes, deliver) == 0) {
    pthread_join(thread, nullptr);
  } else {
    deliver();
  }
  if (!isHandled) takeDefaultAction(number);
}

}  // namespace
}  // namespace demi

int main(int argc, char** argv) {
  using namespace demi;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Launcher launcher(arguments, endProcess, exchangeSignalAction);
  takeOverSignals(!launcher.isFlagOn("ReduceSignalUsage"));
  if (launcher.isFlagOn("MaxFDLimit")) raiseDescriptorLimit();

  auto runJava = [&] { endProcess(launcher.run()); };
  pthread_t thread{};
  // More than the VM lets Java use. Only the pages that are touched cost memory.
  if (const int error = startThread(thread, (2 * launcher.stackBytes()) + kSpareStackBytes, runJava)) {
    std::fprintf(stderr, "Error: Could not create the main thread: %s\n", std::strerror(error));
    return 1;
  }
  for (;;) passOnSignal(launcher, awaitSignal());
}
