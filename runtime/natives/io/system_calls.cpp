#include "runtime/natives/io/system_calls.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "runtime/natives/io/host_resources.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/fields.h"
#include "runtime/threads/java_thread.h"
#include "runtime/vm.h"
#include "runtime/vm_config.h"

namespace demi {
namespace {

// Returns at once for a descriptor that is not open for these events, so that the call itself reports that.
CallResult awaitReady(JavaThread& thread, int descriptor, int16_t events) {
  pollfd request{.fd = descriptor, .events = events};
  if (poll(&request, 1, 0) > 0) return {};
  const int flags = fcntl(descriptor, F_GETFL);
  if ((flags & O_NONBLOCK) != 0 || (flags & O_ACCMODE) == (events == POLLIN ? O_WRONLY : O_RDONLY)) return {};
  return awaitEvents(thread, descriptor, events, -1);
}

int64_t writeWithSigpipeBlocked(int descriptor, std::span<const iovec> buffers) {
  sigset_t sigpipe;
  sigset_t previous;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, &previous);
  const int64_t written = writev(descriptor, buffers.data(), static_cast<int>(buffers.size()));
  const int error = errno;
  if (written < 0 && error == EPIPE) {
    const timespec atOnce{};
    sigtimedwait(&sigpipe, nullptr, &atOnce);
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  errno = error;
  return written;
}

// Once poll says that a pipe is writable, it takes PIPE_BUF bytes without blocking.
CallResult writeToStream(JavaThread& thread, int descriptor, std::span<const iovec> buffers) {
  const CallResult ready = awaitReady(thread, descriptor, POLLOUT);
  if (ready.failed()) return ready;

  size_t count = 0;
  for (size_t total = 0; count < buffers.size() && (total += buffers[count].iov_len) <= PIPE_BUF;) ++count;
  while (count > 0 && buffers.front().iov_len == 0) {
    buffers = buffers.subspan(1);
    --count;
  }
  if (buffers.empty()) return {};
  const iovec head{.iov_base = buffers.front().iov_base, .iov_len = PIPE_BUF};
  const std::span<const iovec> part = count > 0 ? buffers.first(count) : std::span(&head, 1);

  const bool isSigpipeHarmless = HostResources::of(thread).hostIgnoresSigpipe();
  return systemCall(thread, [&]() -> int64_t {
    return isSigpipeHarmless ? writev(descriptor, part.data(), static_cast<int>(part.size()))
                             : writeWithSigpipeBlocked(descriptor, part);
  });
}

CallResult writeToHost(JavaThread& thread, int descriptor, std::span<const iovec> buffers) {
  return systemCall(thread, [&] {
    int64_t total = 0;
    for (const iovec& buffer : buffers) {
      thread.vm.config().onOutput(descriptor, {static_cast<const uint8_t*>(buffer.iov_base), buffer.iov_len});
      total += static_cast<int64_t>(buffer.iov_len);
    }
    return total;
  });
}

}  // namespace

CallResult systemCall(JavaThread& thread, FunctionRef<int64_t()> call) {
  // Polling comes first, so that nothing which the call acquires is lost to an unwinding.
  thread.poll();
  const BlockingScope blocking(thread);
  for (;;) {
    const int64_t value = call();
    if (value != -1) return {.value = value, .error = 0};
    if (errno != EINTR) return {.value = value, .error = errno};
  }
}

CallResult closeFile(JavaThread& thread, int descriptor) {
  HostResources& resources = HostResources::of(thread);
  const BlockingScope blocking(thread);
  return {.value = 0, .error = resources.close(descriptor)};
}

CallResult awaitAny(JavaThread& thread, std::span<pollfd> requests, int timeoutMillis) {
  std::vector<pollfd> all(requests.begin(), requests.end());
  const pollfd& wake = all.emplace_back(pollfd{.fd = thread.wakeDescriptor(), .events = POLLIN});
  const CallResult result = systemCall(thread, [&] { return poll(all.data(), all.size(), timeoutMillis); });
  thread.poll();
  if (wake.revents != 0) {
    eventfd_t wakeUps = 0;
    eventfd_read(wake.fd, &wakeUps);
    return {.value = -1, .error = EINTR};
  }
  for (size_t i = 0; i < requests.size(); ++i) requests[i].revents = all[i].revents;
  return result;
}

CallResult awaitEvents(JavaThread& thread, int descriptor, int16_t events, int timeoutMillis) {
  pollfd request{.fd = descriptor, .events = events};
  const CallResult result = awaitAny(thread, {&request, 1}, timeoutMillis);
  return {.value = request.revents, .error = result.error};
}

CallResult readSome(JavaThread& thread, int descriptor, std::span<const iovec> buffers) {
  if (HostResources::of(thread).mayBlock(descriptor)) {
    const CallResult ready = awaitReady(thread, descriptor, POLLIN);
    if (ready.failed()) return ready;
  }
  return systemCall(thread,
                    [&] { return readv(descriptor, buffers.data(), static_cast<int>(buffers.size())); });
}

bool isCapturedOutput(JavaThread& thread, int descriptor) {
  return (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) && thread.vm.config().onOutput;
}

CallResult writeSome(JavaThread& thread, int descriptor, std::span<const iovec> buffers) {
  // The host's standard input may well be open for writing too.
  if (descriptor == STDIN_FILENO && !thread.vm.config().grants.files)
    return {.value = -1, .error = kFilesNotGranted};
  if (isCapturedOutput(thread, descriptor)) return writeToHost(thread, descriptor, buffers);
  if (HostResources::of(thread).mayBlock(descriptor)) return writeToStream(thread, descriptor, buffers);
  return systemCall(thread,
                    [&] { return writev(descriptor, buffers.data(), static_cast<int>(buffers.size())); });
}

CallResult readSome(JavaThread& thread, int descriptor, void* buffer, size_t size) {
  const iovec only{.iov_base = buffer, .iov_len = size};
  return readSome(thread, descriptor, {&only, 1});
}

CallResult writeSome(JavaThread& thread, int descriptor, void* buffer, size_t size) {
  const iovec only{.iov_base = buffer, .iov_len = size};
  return writeSome(thread, descriptor, {&only, 1});
}

CallResult sizeOfFile(JavaThread& thread, int descriptor) {
  return systemCall(thread, [&]() -> int64_t {
    struct stat status{};
    if (fstat(descriptor, &status) != 0) return -1;
    if (!S_ISBLK(status.st_mode)) return status.st_size;
    uint64_t size = 0;
    return ioctl(descriptor, BLKGETSIZE64, &size) == 0 ? static_cast<int64_t>(size) : -1;
  });
}

CallResult setBlocking(JavaThread& thread, int descriptor, bool isBlocking) {
  return systemCall(thread, [&] {
    const int flags = fcntl(descriptor, F_GETFL);
    return flags < 0 ? -1 : fcntl(descriptor, F_SETFL, isBlocking ? flags & ~O_NONBLOCK : flags | O_NONBLOCK);
  });
}

int descriptorNumber(JavaThread& thread, const Handle& fileDescriptor) {
  return getField<int32_t>(requireNonNull(thread, fileDescriptor), "fd");
}

int64_t orIoException(JavaThread& thread, CallResult result) {
  if (result.failed()) throwNew(thread, errors::kIo, "{}", errorText(result.error));
  return result.value;
}

std::string_view errorText(int error) {
  return error == kFilesNotGranted ? "This VM lacks the grant DEMI_GRANT_FILES" : std::strerror(error);
}

}  // namespace demi
