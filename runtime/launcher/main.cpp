// The `demi` executable: all that concerns the process as a whole, which the library leaves to its host.
//
// Java's main thread is a new one, with the stack that -Xss asks for. The first thread stays behind and waits
// for signals, which every thread blocks; so no handler ever runs in the middle of the VM.
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "runtime/launcher/launcher.h"

namespace demi {
namespace {

// Nothing is buffered, and the system reclaims a VM faster than its destructor does.
[[noreturn]] void endProcess(int status) { _exit(status); }

// There is no thread to throw in: the access may be anywhere in compiled code, or in zlib.
void reportBusError(int number, siginfo_t* info, void* /*context*/) {
  if (info->si_code != BUS_ADRERR) {
    std::raise(number);
    return;
  }
  constexpr std::string_view kMessage =
      "Error: A mapped file could not be accessed: it has shrunk, or its device is full or has failed.\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  endProcess(1);
}

// Returns the signals that the program may handle. One that the parent ignores, as nohup does, stays ignored.
sigset_t takeOverSignals(const Launcher& launcher) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  struct sigaction onBusError{};
  onBusError.sa_sigaction = reportBusError;
  onBusError.sa_flags = SA_SIGINFO | SA_RESETHAND;
  sigaction(SIGBUS, &onBusError, nullptr);

  sigset_t signals;
  sigemptyset(&signals);
  if (launcher.leavesSignalsAlone()) return signals;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGWINCH}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN || number == SIGQUIT) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void takeDefaultAction(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  pthread_sigmask(SIG_BLOCK, &only, nullptr);
}

void startMainThread(Launcher& launcher) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // More than the VM lets Java use. Only the pages that are touched cost memory.
  pthread_attr_setstacksize(&attributes, (2 * launcher.stackBytes()) + (1 << 20));
  pthread_t thread{};
  const auto run = [](void* argument) -> void* { endProcess(static_cast<Launcher*>(argument)->run()); };
  if (const int error = pthread_create(&thread, &attributes, run, &launcher); error != 0) {
    std::fprintf(stderr, "Error: Could not create the main thread: %s\n", std::strerror(error));
    endProcess(1);
  }
  pthread_attr_destroy(&attributes);
}

}  // namespace
}  // namespace demi

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  demi::Launcher launcher(arguments, demi::endProcess);
  const sigset_t signals = demi::takeOverSignals(launcher);
  demi::startMainThread(launcher);
  for (;;) {
    const int number = sigwaitinfo(&signals, nullptr);
    if (number > 0 && !launcher.deliverSignal(number)) demi::takeDefaultAction(number);
  }
}
