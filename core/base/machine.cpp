#include "core/base/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "core/base/cgroup.h"
#include "core/base/clock.h"
#include "core/base/flags.h"
#include "core/base/os_memory.h"

namespace demi {
namespace {

// A container can be resized while it runs, but reading its limits takes several files, and programs ask for
// the number of processors in loops. So an answer is good for a moment. Threads that race store equally good
// ones.
CgroupLimits recentCgroupLimits(const Flags& flags) {
  constexpr int64_t kLifetimeNanos = 20 * kNanosPerMilli;
  static constinit std::atomic<int64_t> expiry = 0;
  static constinit std::atomic<size_t> memoryBytes = 0;
  static constinit std::atomic<size_t> processors = 0;
  if (!flags.UseContainerSupport) return {};
  if (const int64_t now = monotonicNanos(); now >= expiry) {
    const CgroupLimits limits = readCgroupLimits();
    memoryBytes = limits.memoryBytes;
    processors = limits.processors;
    expiry = now + kLifetimeNanos;
  }
  return {.memoryBytes = memoryBytes, .processors = processors};
}

// This also reflects the cgroup's set of processors.
size_t allowedProcessors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return sysconf(_SC_NPROCESSORS_ONLN);  // more than a cpu_set_t holds
}

}  // namespace

size_t usableMemory(const Flags& flags) {
  return std::min(physicalMemory(), recentCgroupLimits(flags).memoryBytes);
}

size_t usableProcessors(const Flags& flags) {
  if (flags.ActiveProcessorCount > 0) return static_cast<size_t>(flags.ActiveProcessorCount);
  return std::min(allowedProcessors(), recentCgroupLimits(flags).processors);
}

}  // namespace demi
