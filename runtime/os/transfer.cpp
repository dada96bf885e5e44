#include "runtime/os/transfer.h"

#include <sys/socket.h>
#include <unistd.h>

namespace demi {

size_t Transfer::size() const {
  size_t total = 0;
  for (const iovec& buffer : buffers) total += buffer.iov_len;
  return total;
}

int64_t Transfer::run() const {
  if (buffers.size() != 1) {
    const auto count = static_cast<int>(buffers.size());
    return position < 0 ? (isWrite ? writev : readv)(descriptor, buffers.data(), count)
                        : (isWrite ? pwritev : preadv)(descriptor, buffers.data(), count, position);
  }
  const auto [start, length] = buffers.front();
  if (position < 0) return isWrite ? write(descriptor, start, length) : read(descriptor, start, length);
  return isWrite ? pwrite(descriptor, start, length, position) : pread(descriptor, start, length, position);
}

int64_t Transfer::runOnSocket() const {
  constexpr int kFlags = MSG_DONTWAIT | MSG_NOSIGNAL;
  if (buffers.size() != 1) {
    msghdr message{.msg_iov = const_cast<iovec*>(buffers.data()), .msg_iovlen = buffers.size()};
    return isWrite ? sendmsg(descriptor, &message, kFlags) : recvmsg(descriptor, &message, MSG_DONTWAIT);
  }
  const auto [start, length] = buffers.front();
  return isWrite ? send(descriptor, start, length, kFlags) : recv(descriptor, start, length, MSG_DONTWAIT);
}

std::span<const iovec> firstBytes(std::span<const iovec> buffers, size_t limit, iovec& head) {
  size_t count = 0;
  for (size_t total = 0; count < buffers.size() && (total += buffers[count].iov_len) <= limit;) ++count;
  if (count > 0) return buffers.first(count);
  head = {.iov_base = buffers.front().iov_base, .iov_len = limit};
  return {&head, 1};
}

void dropFirstBytes(std::span<iovec>& buffers, size_t count) {
  for (; !buffers.empty() && count >= buffers.front().iov_len; buffers = buffers.subspan(1))
    count -= buffers.front().iov_len;
  if (buffers.empty()) return;
  iovec& rest = buffers.front();
  rest = {.iov_base = static_cast<char*>(rest.iov_base) + count, .iov_len = rest.iov_len - count};
}

}  // namespace demi
