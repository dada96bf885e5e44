#include "core/base/descriptors.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <string>
#include <utility>

#include "core/base/process_locks.h"

namespace demi {
namespace {

// The descriptors that stand in for closed standard streams. They are shared by all the guards in the
// process, since the numbers are. Each is opened with O_PATH, and so looks closed to read, write and poll.
struct Placeholders {
  int guards = 0;
  std::array<bool, 3> isOpen{};
};

Placeholders& sharedPlaceholders() {
  static constinit Placeholders placeholders;
  return placeholders;
}

bool isAnyStandardStreamClosed() {
  std::array<pollfd, 3> streams{{{.fd = STDIN_FILENO}, {.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}}};
  return poll(streams.data(), streams.size(), 0) < 0 ||
         std::ranges::any_of(streams, [](const pollfd& stream) { return stream.revents == POLLNVAL; });
}

sigset_t signalSetOf(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

bool isSignalPending(int signal) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
}

// Takes back the signal that a write has sent to this thread. If one was pending for the thread already, the
// two have become one, which is the host's.
void withdrawSignal(int signal, bool wasPending) {
  const sigset_t only = signalSetOf({signal});
  const timespec atOnce{};
  siginfo_t info{};
  if (sigtimedwait(&only, &info, &atOnce) == signal && wasPending && !isSignalPending(signal))
    syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), signal, &info);
}

}  // namespace

StandardNumbersGuard::StandardNumbersGuard() : isHolding_(isAnyStandardStreamClosed()) {
  if (!isHolding_) return;
  Placeholders& placeholders = sharedPlaceholders();
  const Lock lock(mutexOf(SharedTable::StandardNumbers));
  ++placeholders.guards;
  int number = 0;
  while ((number = open("/", O_PATH | O_CLOEXEC)) >= 0 && number <= STDERR_FILENO)
    placeholders.isOpen[number] = true;
  if (number >= 0) close(number);
}

StandardNumbersGuard::~StandardNumbersGuard() {
  if (!isHolding_) return;
  const int error = errno;
  Placeholders& placeholders = sharedPlaceholders();
  const Lock lock(mutexOf(SharedTable::StandardNumbers));
  if (--placeholders.guards != 0) return;
  for (int number = 0; number <= STDERR_FILENO; ++number) {
    // The host may have put a stream there meanwhile, with dup2.
    if (std::exchange(placeholders.isOpen[number], false) && (fcntl(number, F_GETFL) & O_PATH) != 0)
      close(number);
  }
  errno = error;
}

int openDescriptor(const char* path, int flags, mode_t mode) {
  const StandardNumbersGuard guard;
  return open(path, flags | O_CLOEXEC, mode);
}

FILE* openStdioFile(const char* path, std::string_view mode) {
  const std::string closedOnExec = std::string(mode) + 'e';
  const StandardNumbersGuard guard;
  return std::fopen(path, closedOnExec.c_str());
}

int64_t withoutWriteSignals(int64_t expected, FunctionRef<int64_t()> write) {
  const sigset_t both = signalSetOf({SIGPIPE, SIGXFSZ});
  sigset_t previous;
  pthread_sigmask(SIG_BLOCK, &both, &previous);
  // Only a signal that the host blocks can be waiting for it.
  const bool hadPipe = sigismember(&previous, SIGPIPE) == 1 && isSignalPending(SIGPIPE);
  const bool hadSize = sigismember(&previous, SIGXFSZ) == 1 && isSignalPending(SIGXFSZ);

  const int64_t result = write();
  const int error = errno;
  // A write that has done a part of its work reports that part, and may still have raised a signal.
  const bool isShort = result >= 0 && result < expected;
  if (isShort || (result < 0 && error == EPIPE)) withdrawSignal(SIGPIPE, hadPipe);
  if (isShort || (result < 0 && error == EFBIG)) withdrawSignal(SIGXFSZ, hadSize);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  errno = error;
  return result;
}

bool writeAndFlush(FILE* stream, std::string_view text) {
  return withoutWriteSignals(1, [&] {
           const bool isBuffered = std::fwrite(text.data(), 1, text.size(), stream) == text.size();
           return std::fflush(stream) == 0 && isBuffered ? 1 : 0;
         }) == 1;
}

}  // namespace demi
