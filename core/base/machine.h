#pragma once

#include <cstddef>

// How much of the machine this process may use.
namespace demi {

struct Flags;

// This and the next keep within its cgroup, unless -XX:-UseContainerSupport.
size_t usableMemory(const Flags& flags);
// How many of its threads can run at once, unless -XX:ActiveProcessorCount says.
size_t usableProcessors(const Flags& flags);

// What RLIMIT_AS still lets the process map, and what RLIMIT_DATA too lets it map privately for writing.
// SIZE_MAX if there is no such limit.
size_t spareAddressSpace();
size_t spareWritableSpace();
// What Java code can ask much of, such as threads and buffers, must not take the last of either limit:
// neither the host nor the C library is ready to find none left. Whether there is still a margin after
// mapping `mapped` more bytes, and making `writable` more writable.
bool leavesMargin(size_t mapped, size_t writable);

}  // namespace demi
