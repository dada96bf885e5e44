// com.sun.management.UnixOperatingSystemMXBean, and the metrics of the container.
#include <dirent.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/cgroup.h"
#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "core/base/machine.h"
#include "core/base/os_memory.h"
#include "runtime/natives/management/management_state.h"
#include "runtime/natives/native.h"
#include "runtime/options/vm_config.h"
#include "runtime/os/system_info.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

template <auto kField>
int64_t systemMemory(JavaThread& /*thread*/) {
  struct sysinfo system{};
  sysinfo(&system);
  return static_cast<int64_t>(system.*kField * system.mem_unit);
}

// The class library asks for these when it has found no limit itself. It does not look at the cgroup's
// ancestors, and may not be allowed to read files at all.
template <auto kField>
int64_t memoryWithinCgroup(JavaThread& thread) {
  return std::min(systemMemory<kField>(thread), static_cast<int64_t>(usableMemory(thread.vm.flags())));
}

bool readsCgroupFiles(JavaThread& thread) {
  return thread.vm.flags().UseContainerSupport && thread.vm.config().grants.files;
}

// A container has limits, or at least may not change its control groups.
bool isInContainer(JavaThread& /*thread*/) {
  const CgroupLimits limits = readCgroupLimits();
  struct statvfs mount{};
  return limits.memoryBytes != CgroupLimits::kNone || limits.processors != CgroupLimits::kNone ||
         (statvfs("/sys/fs/cgroup/cgroup.controllers", &mount) == 0 && (mount.f_flag & ST_RDONLY) != 0);
}

template <int kName>
int32_t machineProcessors(JavaThread& /*thread*/) {
  return static_cast<int32_t>(sysconf(kName));
}

int64_t virtualMemorySize(JavaThread& /*thread*/) {
  return static_cast<int64_t>(std::strtoull(readSystemFile("/proc/self/statm").c_str(), nullptr, 10) *
                              pageSize());
}

int64_t maxDescriptorCount(JavaThread& /*thread*/) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int64_t>(limit.rlim_cur);
}

int64_t openDescriptorCount(JavaThread& /*thread*/) {
  int64_t count = -1;  // the listing has a descriptor of its own
  const StandardNumbersGuard guard;
  if (DIR* directory = opendir("/proc/self/fd")) {
    while (const dirent* entry = readdir(directory)) count += entry->d_name[0] == '.' ? 0 : 1;
    closedir(directory);
  }
  return count;
}

int64_t processCpuNanos(JavaThread& /*thread*/) { return clockNanos(CLOCK_PROCESS_CPUTIME_ID); }

constexpr int32_t kAllProcessors = -1;

// As a share of the whole machine. In a container the class library scales it.
double processCpuLoad(JavaThread& thread) {
  const double available =
      static_cast<double>(monotonicNanos()) * machineProcessors<_SC_NPROCESSORS_ONLN>(thread);
  return thread.vm.managementState().processLoad.update(static_cast<double>(processCpuNanos(thread)),
                                                        available);
}

struct CpuTicks {
  double busy = 0;
  double total = 0;
};

std::optional<CpuTicks> readCpuTicks(int32_t processor) {
  // A line has a name, and the ticks spent in: user, nice, system, idle, iowait, irq, softirq, steal.
  constexpr std::array kIsBusy{true, true, true, false, false, true, true, true};
  std::string statistics = '\n' + readSystemFile("/proc/stat");
  const std::string name = "\ncpu" + (processor == kAllProcessors ? "" : std::to_string(processor)) + ' ';
  const size_t line = statistics.find(name);
  if (line == std::string::npos) return std::nullopt;
  char* next = &statistics[line + name.size()];
  CpuTicks sum;
  for (const bool isBusy : kIsBusy) {
    const auto ticks = static_cast<double>(std::strtoull(next, &next, 10));
    sum.busy += isBusy ? ticks : 0;
    sum.total += ticks;
  }
  return sum;
}

double processorLoad(JavaThread& thread, int32_t processor) {
  const std::optional<CpuTicks> ticks = readCpuTicks(processor);
  if (!ticks) return -1;
  ManagementState& state = thread.vm.managementState();
  const Lock lock(state.mutex);
  return state.processorLoads[processor].update(ticks->busy, ticks->total);
}

double singleCpuLoad(JavaThread& thread, BareRef /*bean*/, int32_t processor) {
  return processorLoad(thread, processor);
}

double systemCpuLoad(JavaThread& thread) { return processorLoad(thread, kAllProcessors); }

int64_t machineCpuNanos(JavaThread& /*thread*/) {
  const std::optional<CpuTicks> ticks = readCpuTicks(kAllProcessors);
  return ticks ? static_cast<int64_t>(ticks->total) * (kNanosPerSecond / sysconf(_SC_CLK_TCK)) : -1;
}

}  // namespace

DEMI_NATIVES(Cgroup, "jdk/internal/platform/CgroupMetrics") = {
    {"isUseContainerSupport", "()Z", kNative<readsCgroupFiles>},
    {"isContainerized0", "()Z", kNative<isInContainer>, jdk::kAll | jdk::kOptional},
    {"getTotalMemorySize0", "()J", kNative<systemMemory<&sysinfo::totalram>>, jdk::kAll | jdk::kOptional},
    {"getTotalSwapSize0", "()J", kNative<systemMemory<&sysinfo::totalswap>>, jdk::kAll | jdk::kOptional},
};

DEMI_NATIVES(OperatingSystemBean, "com/sun/management/internal/OperatingSystemImpl") = {
    {"initialize0", "()V", kDoNothing},
    {"getTotalMemorySize0", "()J", kNative<memoryWithinCgroup<&sysinfo::totalram>>},
    {"getFreeMemorySize0", "()J", kNative<memoryWithinCgroup<&sysinfo::freeram>>},
    {"getTotalSwapSpaceSize0", "()J", kNative<systemMemory<&sysinfo::totalswap>>},
    {"getFreeSwapSpaceSize0", "()J", kNative<systemMemory<&sysinfo::freeswap>>},
    {"getCommittedVirtualMemorySize0", "()J", kNative<virtualMemorySize>},
    {"getMaxFileDescriptorCount0", "()J", kNative<maxDescriptorCount>},
    {"getOpenFileDescriptorCount0", "()J", kNative<openDescriptorCount>},
    {"getProcessCpuTime0", "()J", kNative<processCpuNanos>},
    {"getProcessCpuLoad0", "()D", kNative<processCpuLoad>},
    {"getCpuLoad0", "()D", kNative<systemCpuLoad>},
    {"getSingleCpuLoad0", "(I)D", kNative<singleCpuLoad>},
    {"getHostTotalCpuTicks0", "()J", kNative<machineCpuNanos>},
    {"getHostOnlineCpuCount0", "()I", kNative<machineProcessors<_SC_NPROCESSORS_ONLN>>},
    {"getHostConfiguredCpuCount0", "()I", kNative<machineProcessors<_SC_NPROCESSORS_CONF>>},
};

}  // namespace demi
