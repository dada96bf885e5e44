#pragma once

#include <optional>

#include "core/base/os_memory.h"

namespace demi {

// Address space that is set aside for the next pause, whose maps and work lists cannot wait or do without.
// Under RLIMIT_AS or RLIMIT_DATA, Java's threads and buffers may take all the rest. It is never touched, and
// so costs no memory; without such a limit there is none.
class Headroom : Pinned {
 public:
  // As much of what a pause may need, in a heap that holds `heapBytes`, as the limits allow.
  void reserve(size_t heapBytes) noexcept;
  void release() { memory_.reset(); }

 private:
  std::optional<VirtualMemory> memory_;
};

}  // namespace demi
