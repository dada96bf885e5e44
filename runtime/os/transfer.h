#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <span>

namespace demi {

// One read or write, as the system takes it.
struct Transfer {
  int descriptor;
  std::span<const iovec> buffers;
  int64_t position;  // negative for the current one
  bool isWrite;

  size_t size() const;
  // Makes the plainest system call that will do.
  int64_t run() const;
  // For a socket. It neither waits nor raises SIGPIPE, whatever the socket's flags.
  int64_t runOnSocket() const;
};

// At most `limit` bytes from the front of `buffers`, whose first is not empty. The result may point at
// `head`.
std::span<const iovec> firstBytes(std::span<const iovec> buffers, size_t limit, iovec& head);

// Takes `count` bytes off the front of `buffers`, and then any buffers that are empty.
void dropFirstBytes(std::span<iovec>& buffers, size_t count);

}  // namespace demi
