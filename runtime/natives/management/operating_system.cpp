// com.sun.management.UnixOperatingSystemMXBean.
#include <dirent.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <cstdlib>

#include "core/base/clock.h"
#include "runtime/natives/host.h"
#include "runtime/natives/native.h"
#include "runtime/vm.h"

namespace demi {
namespace {

template <auto kField>
int64_t systemMemory(JavaThread& /*thread*/) {
  struct sysinfo system{};
  sysinfo(&system);
  return static_cast<int64_t>(system.*kField * system.mem_unit);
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
  if (DIR* directory = opendir("/proc/self/fd")) {
    while (const dirent* entry = readdir(directory)) count += entry->d_name[0] == '.' ? 0 : 1;
    closedir(directory);
  }
  return count;
}

int64_t processCpuNanos(JavaThread& /*thread*/) { return clockNanos(CLOCK_PROCESS_CPUTIME_ID); }

// The share of time that was busy between one question and the next.
class LoadMeter {
 public:
  double update(double busy, double total) {
    const Lock lock(mutex_);
    if (total > total_) load_ = (busy - std::exchange(busy_, busy)) / (total - std::exchange(total_, total));
    return std::max(0.0, std::min(load_, 1.0));
  }

 private:
  Mutex mutex_;
  double busy_ = 0;
  double total_ = 0;
  double load_ = 0;
};

struct LoadMeters {
  LoadMeter process;
  LoadMeter system;
};

double processCpuLoad(JavaThread& thread) {
  const double available = static_cast<double>(monotonicNanos()) * availableProcessors();
  return thread.vm.local<LoadMeters>().process.update(static_cast<double>(processCpuNanos(thread)),
                                                      available);
}

double systemCpuLoad(JavaThread& thread) {
  // "cpu", and the ticks spent in: user, nice, system, idle, iowait, irq, softirq, steal.
  constexpr std::array kIsBusy{true, true, true, false, false, true, true, true};
  std::string statistics = readSystemFile("/proc/stat");
  if (!statistics.starts_with("cpu ")) return -1;
  char* next = &statistics[3];
  double busy = 0;
  double total = 0;
  for (const bool isBusy : kIsBusy) {
    const auto ticks = static_cast<double>(std::strtoull(next, &next, 10));
    busy += isBusy ? ticks : 0;
    total += ticks;
  }
  return thread.vm.local<LoadMeters>().system.update(busy, total);
}

// The other natives serve only where container metrics are in use.
constexpr auto kOperatingSystemMethods = std::to_array<NativeMethod>({
    {"initialize0", "()V", doNothing},
    {"getTotalMemorySize0", "()J", kNative<systemMemory<&sysinfo::totalram>>},
    {"getFreeMemorySize0", "()J", kNative<systemMemory<&sysinfo::freeram>>},
    {"getTotalSwapSpaceSize0", "()J", kNative<systemMemory<&sysinfo::totalswap>>},
    {"getFreeSwapSpaceSize0", "()J", kNative<systemMemory<&sysinfo::freeswap>>},
    {"getCommittedVirtualMemorySize0", "()J", kNative<virtualMemorySize>},
    {"getMaxFileDescriptorCount0", "()J", kNative<maxDescriptorCount>},
    {"getOpenFileDescriptorCount0", "()J", kNative<openDescriptorCount>},
    {"getProcessCpuTime0", "()J", kNative<processCpuNanos>},
    {"getProcessCpuLoad0", "()D", kNative<processCpuLoad>},
    {"getCpuLoad0", "()D", kNative<systemCpuLoad>},
});

}  // namespace

extern constinit const NativeClass kOperatingSystemBeanNatives{
    "com/sun/management/internal/OperatingSystemImpl", kOperatingSystemMethods};

}  // namespace demi
