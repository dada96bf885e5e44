#include "core/base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "core/base/cgroup.h"
#include "core/base/clock.h"
#include "core/base/descriptors.h"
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

struct MappedPages {
  size_t all = 0;
  size_t writable = 0;
};

rlim_t softLimit(int resource) {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

size_t spareUnder(int resource, size_t MappedPages::* counted) {
  const rlim_t limit = softLimit(resource);
  if (limit == RLIM_INFINITY) return SIZE_MAX;
  MappedPages pages;
  if (FILE* figures = openStdioFile("/proc/self/statm", "r")) {
    // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers
    if (std::fscanf(figures, "%zu %*u %*u %*u %*u %zu", &pages.all, &pages.writable) != 2) pages = {};
    std::fclose(figures);
  }
  return limit - std::min<size_t>(limit, pages.*counted * pageSize());
}

bool leavesMarginUnder(int resource, size_t MappedPages::* counted, size_t bytes) {
  constexpr size_t kUsualMargin = 16 * kMB;
  const size_t spare = bytes != 0 ? spareUnder(resource, counted) : SIZE_MAX;
  if (spare == SIZE_MAX) return true;
  // A collection's work lists come out of the margin, and a large heap has long ones.
  const size_t limit = softLimit(resource);
  return bytes < spare && spare - bytes >= std::clamp(kUsualMargin, limit / 32, limit / 8);
}

}  // namespace

size_t usableMemory(const Flags& flags) {
  return std::min(physicalMemory(), recentCgroupLimits(flags).memoryBytes);
}

size_t usableProcessors(const Flags& flags) {
  if (flags.ActiveProcessorCount > 0) return static_cast<size_t>(flags.ActiveProcessorCount);
  return std::min(allowedProcessors(), recentCgroupLimits(flags).processors);
}

size_t spareAddressSpace() { return spareUnder(RLIMIT_AS, &MappedPages::all); }

size_t spareWritableSpace() {
  return std::min(spareAddressSpace(), spareUnder(RLIMIT_DATA, &MappedPages::writable));
}

bool leavesMargin(size_t mapped, size_t writable) {
  return leavesMarginUnder(RLIMIT_AS, &MappedPages::all, mapped) &&
         leavesMarginUnder(RLIMIT_DATA, &MappedPages::writable, writable);
}

}  // namespace demi
