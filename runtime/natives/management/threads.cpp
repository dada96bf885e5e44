// ThreadMXBean.
#include <algorithm>
#include <unordered_map>

#include "core/base/clock.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/loader/class_loading.h"
#include "runtime/natives/management/management_state.h"
#include "runtime/natives/management/thread_snapshot.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

constexpr int64_t kNotMeasured = -1;

int64_t idOfThread(const Handle& object) { return getField(object, jdk::kThreadTid); }

Handle newThreadArray(JavaThread& thread, std::span<const Handle> objects) {
  return newObjectArray(thread, thread.vm.jdk()[jdk::kThread], objects);
}

Handle allLiveThreads(JavaThread& thread) {
  return newThreadArray(thread, thread.vm.threadProtocol().liveThreadObjects(thread));
}

template <bool kOnlyDaemons>
int32_t liveThreadCount(JavaThread& thread) {
  const auto counts = [](const Handle& object) {
    return !kOnlyDaemons || getField(object, jdk::kThreadDaemon);
  };
  return static_cast<int32_t>(
      std::ranges::count_if(thread.vm.threadProtocol().liveThreadObjects(thread), counts));
}

int64_t startedThreadCount(JavaThread& thread) {
  return static_cast<int64_t>(thread.vm.threads().totalStarted());
}

int32_t peakThreadCount(JavaThread& thread) {
  return static_cast<int32_t>(thread.vm.threads().peakCount(false));
}
void resetPeakThreadCount(JavaThread& thread) { thread.vm.threads().peakCount(true); }

// Linux's numbers for the clocks that it keeps of each thread.
enum class CpuClock : uint8_t { User = 1, Total = 2 };

// An id of 0 is the current thread.
template <CpuClock kClock>
int64_t cpuNanosOf(JavaThread& thread, int64_t id) {
  int64_t nanos = kNotMeasured;
  const auto read = [&](JavaThread& target) {
    constexpr int kOfOneThread = 4;
    const int osId = target.osThreadId.get();
    nanos = osId == 0 ? 0 : clockNanos((~osId * 8) | kOfOneThread | std::to_underlying(kClock));
  };
  if (id == 0) {
    read(thread);
    return nanos;
  }
  for (const Handle& object : thread.vm.threadProtocol().liveThreadObjects(thread)) {
    if (idOfThread(object) == id) thread.vm.threadProtocol().ifAlive(object, read);
  }
  return nanos;
}

template <CpuClock kClock>
void cpuNanosOfEach(JavaThread& thread, const Handle& ids, const Handle& results) {
  for (int32_t i = 0; i < ids.length(); ++i) {
    thread.poll();
    const int64_t nanos = cpuNanosOf<kClock>(thread, ids.elements<int64_t>()[i]);
    results.elements<int64_t>().set(i, nanos);
  }
}

bool isCpuTimeEnabled(JavaThread& thread) { return !thread.vm.managementState().isCpuTimeOff.get(); }
void enableCpuTime(JavaThread& thread, bool isOn) { thread.vm.managementState().isCpuTimeOff.set(!isOn); }

struct LockDetails {
  bool monitors = false;
  bool synchronizers = false;
};

// Only those that some thread is parked for, since nothing but the heap knows of the others.
std::vector<Handle> contendedSynchronizersOf(const ThreadSnapshot& owner,
                                             std::span<const ThreadSnapshot> all) {
  std::vector<Handle> owned;
  for (const ThreadSnapshot& other : all) {
    if (other.isParked && other.owner == owner.object && std::ranges::count(owned, other.awaited) == 0) {
      owned.push_back(other.awaited);
    }
  }
  return owned;
}

Handle newThreadInfo(JavaThread& thread, const ThreadSnapshot& snapshot, std::span<const ThreadSnapshot> all,
                     LockDetails details) {
  Class& object = thread.vm.jdk()[jdk::kObject];
  const std::vector<Handle> none;
  const Handle monitors = newObjectArray(thread, object, details.monitors ? snapshot.monitors : none);
  // The lock stack does not say which frame took a lock.
  const Handle depths = newPrimitiveArray(thread, JavaType::Int, monitors.length());
  depths.elements<int32_t>().fill(-1);
  return construct(
      thread, jdk::kNewThreadInfo, snapshot.object, std::to_underlying(snapshot.status), snapshot.awaited,
      snapshot.owner, static_cast<int64_t>(snapshot.blockedCount), kNotMeasured,
      static_cast<int64_t>(snapshot.waitedCount), kNotMeasured, snapshot.trace.toStackTraceElements(thread),
      monitors, depths,
      newObjectArray(thread, object, details.synchronizers ? contendedSynchronizersOf(snapshot, all) : none));
}

// For `ids`, with null where there is no such thread, or else for all. A negative depth is no limit.
Handle dumpThreadInfos(JavaThread& thread, const Handle& ids, bool monitors, bool synchronizers,
                       int32_t maxDepth) {
  std::unordered_map<int64_t, bool> isWanted;
  for (const Handle& object : thread.vm.threadProtocol().liveThreadObjects(thread))
    isWanted[idOfThread(object)] = !ids;
  for (int32_t i = 0; ids && i < ids.length(); ++i) {
    thread.poll();
    if (const auto entry = isWanted.find(ids.elements<int64_t>()[i]); entry != isWanted.end())
      entry->second = true;
  }
  const ThreadSnapshots snapshots(thread, [&](const Handle& object) -> size_t {
    const auto entry = isWanted.find(idOfThread(object));
    if (entry != isWanted.end() && !entry->second) return 0;
    return maxDepth < 0 ? SIZE_MAX : maxDepth;
  });

  const std::span all = snapshots.all();
  std::unordered_map<int64_t, size_t> indexes;
  for (size_t i = 0; i < all.size(); ++i) indexes[idOfThread(all[i].object)] = i;
  const Handle infos = newObjectArray(thread, loadBootClass(thread, jdk::kThreadInfo),
                                      ids ? ids.length() : static_cast<int32_t>(all.size()));
  for (int32_t i = 0; i < infos.length(); ++i) {
    thread.poll();
    size_t index = i;
    if (ids) {
      const auto found = indexes.find(ids.elements<int64_t>()[i]);
      if (found == indexes.end()) continue;
      index = found->second;
    }
    infos.setElement(
        i, newThreadInfo(thread, all[index], all, {.monitors = monitors, .synchronizers = synchronizers}));
  }
  return infos;
}

void fillThreadInfos(JavaThread& thread, const Handle& ids, int32_t maxDepth, const Handle& results) {
  const Handle infos = dumpThreadInfos(thread, ids, false, false, maxDepth);
  for (int32_t i = 0; i < infos.length(); ++i) {
    thread.poll();
    results.setElement(i, infos.element(i));
  }
}

template <bool kOnlyMonitors>
Handle deadlockedThreads(JavaThread& thread) {
  const ThreadSnapshots snapshots(thread, [](const Handle& /*object*/) { return size_t{0}; });
  const std::vector<Handle> found = snapshots.deadlocked(kOnlyMonitors);
  return found.empty() ? Handle() : newThreadArray(thread, found);
}

}  // namespace

DEMI_NATIVES(ThreadCount, "sun/management/VMManagementImpl") = {
    {"getLiveThreadCount", "()I", kNative<liveThreadCount<false>>},
    {"getDaemonThreadCount", "()I", kNative<liveThreadCount<true>>},
    {"getPeakThreadCount", "()I", kNative<peakThreadCount>},
    {"getTotalThreadCount", "()J", kNative<startedThreadCount>},
    {"isThreadCpuTimeEnabled", "()Z", kNative<isCpuTimeEnabled>},
    {"isThreadContentionMonitoringEnabled", "()Z", kReturn<false>},
    {"isThreadAllocatedMemoryEnabled", "()Z", kReturn<false>},
};

DEMI_NATIVES(ThreadBean, "sun/management/ThreadImpl") = {
    {"getThreads", "()[Ljava/lang/Thread;", kNative<allLiveThreads>},
    {"resetPeakThreadCount0", "()V", kNative<resetPeakThreadCount>},
    {"setThreadCpuTimeEnabled0", "(Z)V", kNative<enableCpuTime>},
    {"getThreadTotalCpuTime0", "(J)J", kNative<cpuNanosOf<CpuClock::Total>>},
    {"getThreadTotalCpuTime1", "([J[J)V", kNative<cpuNanosOfEach<CpuClock::Total>>},
    {"getThreadUserCpuTime0", "(J)J", kNative<cpuNanosOf<CpuClock::User>>},
    {"getThreadUserCpuTime1", "([J[J)V", kNative<cpuNanosOfEach<CpuClock::User>>},
    {"getThreadInfo1", "([JI[Ljava/lang/management/ThreadInfo;)V", kNative<fillThreadInfos>},
    {"dumpThreads0", "([JZZI)[Ljava/lang/management/ThreadInfo;", kNative<dumpThreadInfos>},
    {"findMonitorDeadlockedThreads0", "()[Ljava/lang/Thread;", kNative<deadlockedThreads<true>>},
    {"findDeadlockedThreads0", "()[Ljava/lang/Thread;", kNative<deadlockedThreads<false>>},
};

}  // namespace demi
