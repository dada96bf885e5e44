#pragma once

#include <sys/uio.h>

#include <span>

#include "core/base/bits.h"
#include "runtime/natives/files/system_calls.h"
#include "runtime/natives/resources/host_resources.h"

// Reading and writing. No system call here waits for a stream: the thread waits apart from the call, where it
// can be woken, and then gets EINTR. Nor does one take long, but for a write to a stored file, which is
// always one call so that it does not mix with another writer's.
namespace demi {

// The most that one call reads from a stored file, and moves to or from a device such as /dev/urandom.
inline constexpr size_t kLargestStoredRead = 64 * kMB;
inline constexpr size_t kLargestDeviceTransfer = kMB;

inline constexpr int64_t kAtCurrentPosition = -1;

// Like preadv and pwritev on a blocking descriptor, unless Java has asked for one that is not. They use up
// `buffers`.
CallResult readSome(JavaThread& thread, int descriptor, std::span<iovec> buffers,
                    int64_t position = kAtCurrentPosition);
CallResult writeSome(JavaThread& thread, int descriptor, std::span<iovec> buffers,
                     int64_t position = kAtCurrentPosition);
CallResult readSome(JavaThread& thread, int descriptor, void* buffer, size_t size);
CallResult writeSome(JavaThread& thread, int descriptor, void* buffer, size_t size);

// What a write meets. VmConfig::onOutput, and a refusal, count as streams.
OpenFile describeForWriting(JavaThread& thread, int descriptor);

}  // namespace demi
