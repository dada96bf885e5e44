#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <span>

namespace demi {

class JavaThread;
enum class FileKind : uint8_t;

// One read or write, as the system takes it.
struct Transfer {
  int descriptor;
  std::span<const iovec> buffers;
  int64_t position;  // negative for the current one
  bool isWrite;

  size_t size() const;
  // Makes the plainest system call that will do.
  int64_t run() const;
};

// At most `limit` bytes from the front of `buffers`, whose first is not empty. The result may point at
// `head`.
std::span<const iovec> firstBytes(std::span<const iovec> buffers, size_t limit, iovec& head);

// Transfer::run for a stream of the host's, failing with EAGAIN where that would wait. The thread is blocked.
int64_t transferShared(JavaThread& thread, FileKind kind, const Transfer& transfer);

}  // namespace demi
