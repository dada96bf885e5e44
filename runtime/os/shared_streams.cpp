// The host's streams, such as standard input, are shared with the host, with other VMs and with other
// processes. So the VM may not set O_NONBLOCK on them, which all would see. Nor is it enough to poll first:
// another reader can take the data, or another writer the room, and the call that follows then waits where
// nothing wakes it. Linux has a way to not wait in a single call for sockets, and since 6.4 for most pipes.
// Any other pipe, and a terminal, can be opened a second time, with flags of its own.
#include "runtime/os/shared_streams.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "core/base/descriptors.h"

namespace demi {
namespace {

int64_t failWith(int error) {
  errno = error;
  return -1;
}

int64_t transferOnPipe(const Transfer& transfer) {
  return (transfer.isWrite ? pwritev2 : preadv2)(transfer.descriptor, transfer.buffers.data(),
                                                 static_cast<int>(transfer.buffers.size()), -1, RWF_NOWAIT);
}

bool isReady(const Transfer& transfer) {
  pollfd request{.fd = transfer.descriptor,
                 .events = static_cast<int16_t>(transfer.isWrite ? POLLOUT : POLLIN)};
  return poll(&request, 1, 0) > 0;
}

bool isOpenFor(const Transfer& transfer) {
  const int flags = fcntl(transfer.descriptor, F_GETFL);
  return flags >= 0 && (flags & O_ACCMODE) != (transfer.isWrite ? O_RDONLY : O_WRONLY);
}

// poll never calls a stream ready for what it is not open for.
int64_t failAsNotReady(const Transfer& transfer) { return failWith(isOpenFor(transfer) ? EAGAIN : EBADF); }

// Negative if that is not possible. It is closed again at once, since a reader would see no end of file while
// it was open.
int openPrivately(FileKind kind, const Transfer& transfer) {
  // Opening another device, or the master side of a terminal, would make a new one.
  unsigned terminalNumber = 0;
  if (kind != FileKind::Pipe &&
      (isatty(transfer.descriptor) == 0 || ioctl(transfer.descriptor, TIOCGPTN, &terminalNumber) == 0)) {
    return -1;
  }
  return openDescriptor(fmt::format("/proc/thread-self/fd/{}", transfer.descriptor).c_str(),
                        (transfer.isWrite ? O_WRONLY : O_RDONLY) | O_NONBLOCK | O_NOCTTY);
}

// The last resort. The VM's threads take turns, so that at least they cannot make each other wait. Once poll
// says that a pipe has room, that is room for PIPE_BUF bytes.
int64_t transferInTurn(Mutex& turn, Transfer transfer) {
  if (!turn.tryLock()) {
    poll(nullptr, 0, 1);
    return failWith(EAGAIN);
  }
  iovec head{};
  if (transfer.isWrite) transfer.buffers = firstBytes(transfer.buffers, PIPE_BUF, head);
  const int64_t result = isReady(transfer) ? transfer.run() : failAsNotReady(transfer);
  turn.unlock();
  return result;
}

}  // namespace

int64_t transferShared(FileKind kind, const Transfer& transfer, Mutex& turn, bool ownsProcess) {
  if (kind != FileKind::OtherStream) {
    const int64_t result = kind == FileKind::Socket ? transfer.runOnSocket() : transferOnPipe(transfer);
    // An old kernel, a named pipe or a sandbox refuses the call, and so does a file that C code has put in a
    // socket's place. Any other error is the stream's own.
    const bool isRefused = errno == EOPNOTSUPP || errno == ENOTSOCK || errno == ENOSYS || errno == EPERM ||
                           errno == EACCES || errno == EINVAL;
    if (result >= 0 || !isRefused) return result;
  }
  // Opening for each line would slow down printing, and a VM that owns its process ends along with it.
  if (transfer.isWrite && ownsProcess) return transferInTurn(turn, transfer);
  if (!isReady(transfer) || !isOpenFor(transfer)) return failAsNotReady(transfer);

  Transfer own = transfer;
  own.descriptor = openPrivately(kind, transfer);
  if (own.descriptor < 0) return transferInTurn(turn, transfer);
  const int64_t result = own.run();
  const int error = errno;
  close(own.descriptor);
  errno = error;
  return result;
}

}  // namespace demi
