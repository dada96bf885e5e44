#include "runtime/natives/files/transfers.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>

#include "runtime/natives/files/waiting.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/options/vm_config.h"
#include "runtime/os/shared_streams.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

bool isCapturedOutput(JavaThread& thread, int descriptor) {
  return (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) && thread.vm.config().onOutput;
}

// The host's standard input may well be open for writing too.
bool refusesWrites(JavaThread& thread, int descriptor) {
  return descriptor == STDIN_FILENO && !thread.vm.config().grants.files;
}

CallResult writeToHost(JavaThread& thread, int descriptor, std::span<const iovec> buffers) {
  int64_t total = 0;
  for (const iovec& buffer : buffers) {
    systemCall(thread, [&] {
      thread.vm.config().onOutput(descriptor, {static_cast<const uint8_t*>(buffer.iov_base), buffer.iov_len});
      return 0;
    });
    total += static_cast<int64_t>(buffer.iov_len);
  }
  return {.value = total, .error = 0};
}

// A terminal can be set so that a read gives up after a while, of which poll knows nothing.
int readTimeoutMillis(int descriptor) {
  constexpr int kMillisPerUnit = 100;
  termios settings{};
  const bool givesUp =
      tcgetattr(descriptor, &settings) == 0 && (settings.c_lflag & ICANON) == 0 && settings.c_cc[VMIN] == 0;
  return givesUp ? kMillisPerUnit * settings.c_cc[VTIME] : -1;
}

// One system call that moves something, after as many waits as that takes. `isRest` says that earlier ones
// have moved a part.
CallResult transferOnce(JavaThread& thread, const OpenFile& file, const Transfer& transfer, bool isRest) {
  const bool isShared = file.mayBlockInSystem() && file.isStream() && transfer.position == kAtCurrentPosition;
  const auto attempt = [&] {
    if (!isShared) return transfer.run();
    return transferShared(file.kind, transfer, thread.vm.hostResources().turnAt(transfer.descriptor),
                          thread.vm.config().ownsProcess);
  };
  const auto size = static_cast<int64_t>(transfer.size());
  const auto attemptQuietly = [&] {
    if (file.isOwned && file.kind == FileKind::Socket) return transfer.runOnSocket();
    return transfer.isWrite ? growingCall(thread, size, attempt) : attempt();
  };
  for (;;) {
    const CallResult result = systemCall(thread, attemptQuietly);
    if (result.error != EAGAIN) return result;
    if (file.isOwned ? !file.isBlocking : (fcntl(transfer.descriptor, F_GETFL) & O_NONBLOCK) != 0)
      return result;
    const bool mayTimeOut = !transfer.isWrite && file.kind == FileKind::OtherStream;
    const CallResult events = awaitEvents(thread, transfer.descriptor, transfer.isWrite ? POLLOUT : POLLIN,
                                          mayTimeOut ? readTimeoutMillis(transfer.descriptor) : -1);
    // The thread may have been woken because the socket's output was shut down, which only a write can tell.
    // One that moved something would let the caller go on, and wait again.
    if (events.error == EINTR && file.isOwned && file.kind == FileKind::Socket && transfer.isWrite) {
      const CallResult last =
          systemCall(thread, [&] { return send(transfer.descriptor, "", 0, MSG_DONTWAIT | MSG_NOSIGNAL); });
      return last.error == EPIPE ? last : events;
    }
    if (events.failed() || events.value == 0) return events;
    // A socket reports an error once, and this call will return its part. So that is left to the next.
    if (isRest && (events.value & POLLERR) != 0) return {};
  }
}

size_t largestTransfer(FileKind kind, bool isWrite) {
  if (kind == FileKind::Endless) return kLargestDeviceTransfer;
  return kind == FileKind::Stored && !isWrite ? kLargestStoredRead : SIZE_MAX;
}

// Goes on for as long as one blocking system call would have.
CallResult transferAll(JavaThread& thread, int descriptor, std::span<iovec> buffers, int64_t position,
                       bool isWrite) {
  const OpenFile file = thread.vm.hostResources().describe(descriptor);
  int64_t total = 0;
  for (dropFirstBytes(buffers, 0); !buffers.empty();) {
    iovec head{};
    const Transfer transfer{.descriptor = descriptor,
                            .buffers = firstBytes(buffers, largestTransfer(file.kind, isWrite), head),
                            .position = position == kAtCurrentPosition ? position : position + total,
                            .isWrite = isWrite};
    const CallResult result = transferOnce(thread, file, transfer, total != 0);
    if (result.failed()) {
      if (total == 0) return result;
      break;
    }
    total += result.value;
    const bool goesOn = file.isStream() ? isWrite && file.isBlocking && result.value != 0
                                        : static_cast<size_t>(result.value) == transfer.size();
    if (!goesOn || thread.ioWaker.isWoken()) break;
    dropFirstBytes(buffers, result.value);
  }
  return {.value = total, .error = 0};
}

}  // namespace

CallResult readSome(JavaThread& thread, int descriptor, std::span<iovec> buffers, int64_t position) {
  return transferAll(thread, descriptor, buffers, position, false);
}

CallResult writeSome(JavaThread& thread, int descriptor, std::span<iovec> buffers, int64_t position) {
  // Writing at a position changes what the host has written already.
  if (position != kAtCurrentPosition ? !thread.vm.config().grants.files : refusesWrites(thread, descriptor))
    return {.value = -1, .error = kFilesNotGranted};
  if (position == kAtCurrentPosition && isCapturedOutput(thread, descriptor))
    return writeToHost(thread, descriptor, buffers);
  return transferAll(thread, descriptor, buffers, position, true);
}

CallResult readSome(JavaThread& thread, int descriptor, void* buffer, size_t size) {
  iovec only{.iov_base = buffer, .iov_len = size};
  return readSome(thread, descriptor, {&only, 1});
}

CallResult writeSome(JavaThread& thread, int descriptor, void* buffer, size_t size) {
  iovec only{.iov_base = buffer, .iov_len = size};
  return writeSome(thread, descriptor, {&only, 1});
}

OpenFile describeForWriting(JavaThread& thread, int descriptor) {
  if (refusesWrites(thread, descriptor) || isCapturedOutput(thread, descriptor))
    return {.kind = FileKind::OtherStream};
  return thread.vm.hostResources().describe(descriptor);
}

}  // namespace demi
