#include "runtime/launcher/signals.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <csignal>
#include <string_view>

namespace demi {
namespace {

using SignalHandler = void (*)(int, siginfo_t*, void*);

struct SignalInbox {
  std::array<std::atomic<uint32_t>, NSIG> arrived{};
  // Those that the first thread is yet to unblock for itself, in case the parent has left them blocked.
  std::array<std::atomic<bool>, NSIG> newlyHandled{};
  sem_t changed{};
  pid_t process = 0;
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a signal handler has no other way
constinit SignalInbox inbox;

void unblockSignal(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
}

// The write that raised it then fails, and Java throws.
void dropSignal(int /*number*/, siginfo_t* /*info*/, void* /*context*/) {}

// Whether it came from an access to memory, which is made again if this returns, and not from a kill.
bool handlesAsFault(int number, const siginfo_t* info) {
  if (number != SIGBUS || info == nullptr || info->si_code <= 0) return false;
  if (info->si_code == BUS_ADRERR) {
    if (demi_handle_bus_error(info->si_addr)) return true;
    constexpr std::string_view kMessage =
        "Error: A mapped file could not be accessed: it has shrunk, or its device is full or has failed.\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  }
  takeDefaultAction(number);
  return true;
}

void onBusError(int number, siginfo_t* info, void* /*context*/) {
  if (!handlesAsFault(number, info)) takeDefaultAction(number);
}

void noteSignal(int number, siginfo_t* info, void* /*context*/) {
  if (handlesAsFault(number, info)) return;
  const int error = errno;
  if (getpid() == inbox.process) {
    ++inbox.arrived[number];
    sem_post(&inbox.changed);
  } else {
    // A library has forked, and the child has no Java.
    takeDefaultAction(number);
  }
  errno = error;
}

void installHandler(int number, SignalHandler handler) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(number, &action, nullptr);
  if (handler != noteSignal) return;
  inbox.newlyHandled[number] = true;
  sem_post(&inbox.changed);
}

}  // namespace

void takeOverSignals(bool dumpsOnQuit) {
  inbox.process = getpid();
  sem_init(&inbox.changed, 0, 0);
  installHandler(SIGPIPE, dropSignal);
  installHandler(SIGXFSZ, dropSignal);
  // The launcher's parent may have ignored it, and the system would then discard the exit statuses of
  // children.
  std::signal(SIGCHLD, SIG_DFL);
  installHandler(SIGBUS, onBusError);
  // A fault that is blocked ends the process.
  unblockSignal(SIGBUS);
  if (dumpsOnQuit) installHandler(SIGQUIT, noteSignal);
}

// SIG_DFL and SIG_IGN are the addresses 0 and 1, as in the API.
intptr_t exchangeSignalAction(void* /*data*/, int number, intptr_t action) {
  struct sigaction previous{};
  sigaction(number, nullptr, &previous);
  if (action != DEMI_SIGNAL_UNCHANGED)
    installHandler(number, action == DEMI_SIGNAL_JAVA ? noteSignal : std::bit_cast<SignalHandler>(action));
  return previous.sa_sigaction == noteSignal ? intptr_t{DEMI_SIGNAL_JAVA}
                                             : std::bit_cast<intptr_t>(previous.sa_sigaction);
}

int awaitSignal() {
  for (;; sem_wait(&inbox.changed)) {
    for (int number = 1; number < NSIG; ++number) {
      if (inbox.newlyHandled[number].exchange(false)) unblockSignal(number);
      if (inbox.arrived[number] == 0) continue;
      --inbox.arrived[number];
      return number;
    }
  }
}

void takeDefaultAction(int number) {
  const struct sigaction byDefault{};
  struct sigaction previous{};
  sigaction(number, &byDefault, &previous);
  unblockSignal(number);
  std::raise(number);
  sigaction(number, &previous, nullptr);
}

}  // namespace demi
