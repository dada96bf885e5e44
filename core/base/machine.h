#pragma once

#include <cstddef>

// How much of the machine this process may use. Both keep within its cgroup, unless -XX:-UseContainerSupport.
namespace demi {

struct Flags;

size_t usableMemory(const Flags& flags);
// How many of its threads can run at once, unless -XX:ActiveProcessorCount says.
size_t usableProcessors(const Flags& flags);

}  // namespace demi
