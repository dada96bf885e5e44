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
#include "runtime/threads/safepoints.h"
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
    return !kOnlyDaemons || getField(platformFieldsOf(object), jdk::kThreadDaemon);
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

template <CpuClock kClock>
int64_t cpuNanosOf(const JavaThread& target) {
  constexpr int kOfOneThread = 4;
  const int osId = target.osThreadId.get();
  return osId == 0 ? 0 : clockNanos((~osId * 8) | kOfOneThread | std::to_underlying(kClock));
}

// These two give a figure of a thread, or kNotMeasured if it has ended.
using ThreadFigure = int64_t (*)(JavaThread& current, const Handle& object);

template <CpuClock kClock>
int64_t cpuNanos(JavaThread& current, const Handle& object) {
  int64_t nanos = kNotMeasured;
  current.vm.threadProtocol().ifAlive(object,
                                      [&](const JavaThread& target) { nanos = cpuNanosOf<kClock>(target); });
  return nanos;
}

// Another thread's buffer can be read only while it stands still.
int64_t allocatedBytes(JavaThread& current, const Handle& object) {
  if (object == current.object()) return static_cast<int64_t>(current.allocatedBytes());
  int64_t bytes = kNotMeasured;
  if (const std::optional id = current.vm.threadProtocol().idOf(object)) {
    current.vm.safepoints().request(&current, *id, [&](const JavaThread& target) {
      bytes = static_cast<int64_t>(target.allocatedBytes());
    });
  }
  return bytes;
}

// An id of 0 is the current thread.
template <ThreadFigure kFigure>
int64_t figureOfOne(JavaThread& thread, int64_t id) {
  if (id == 0) return kFigure(thread, thread.object());
  const std::vector objects = thread.vm.threadProtocol().liveThreadObjects(thread);
  const auto found = std::ranges::find(objects, id, idOfThread);
  return found != objects.end() ? kFigure(thread, *found) : kNotMeasured;
}

template <ThreadFigure kFigure>
void figureOfEach(JavaThread& thread, const Handle& ids, const Handle& results) {
  std::unordered_map<int64_t, Handle> objects;
  for (const Handle& object : thread.vm.threadProtocol().liveThreadObjects(thread))
    objects[idOfThread(object)] = object;
  for (int32_t i = 0; i < ids.length(); ++i) {
    thread.poll();
    const auto found = objects.find(ids.elements<int64_t>()[i]);
    const int64_t figure = found != objects.end() ? kFigure(thread, found->second) : kNotMeasured;
    results.elements<int64_t>().set(i, figure);
  }
}

int64_t allocatedByAll(JavaThread& thread) {
  uint64_t bytes = 0;
  thread.vm.safepoints().stopTheWorld(&thread, "CountAllocations",
                                      [&] { bytes = thread.vm.threads().allocatedBytes(); });
  return static_cast<int64_t>(bytes);
}

template <auto kIsOff>
bool isSwitchedOn(JavaThread& thread) {
  return !(thread.vm.managementState().*kIsOff).get();
}
template <auto kIsOff>
void switchOn(JavaThread& thread, bool isOn) {
  (thread.vm.managementState().*kIsOff).set(!isOn);
}

bool timesStalls(JavaThread& thread) { return thread.vm.threads().timesStalls.get(); }

// Java asks for the times to be reset just before it turns them on, but stalls could begin in between. So
// both are done here, in one pause.
void timeStalls(JavaThread& thread, bool isOn) {
  Safepoints& safepoints = thread.vm.safepoints();
  safepoints.stopTheWorld(&thread, "TimeStalls", [&] {
    thread.vm.threads().timesStalls.set(isOn);
    for (JavaThread* target : safepoints.pausedThreads()) {
      target->lockStalls.restartTiming();
      target->waitStalls.restartTiming();
    }
  });
}

// No code can tell the identity of an object that was never allocated, so any other of its class can stand
// in.
Handle objectLockedIn(JavaThread& thread, const HeldMonitor& monitor) {
  if (!monitor.isElided) return monitor.object;
  Class& type = classOfMirror(monitor.object);
  return type.isArray() ? newArray(thread, type, 0) : newInstance(thread, type);
}

Handle newThreadInfo(JavaThread& thread, const ThreadSnapshot& snapshot) {
  constexpr int32_t kInNativeFlag = 0x0040'0000;
  Class& object = thread.vm.jdk()[jdk::kObject];
  const Handle monitors = newObjectArray(thread, object, static_cast<int32_t>(snapshot.monitors.size()));
  const Handle depths = newPrimitiveArray(thread, JavaType::Int, monitors.length());
  for (size_t i = 0; i < snapshot.monitors.size(); ++i) {
    monitors.setElement(i, objectLockedIn(thread, snapshot.monitors[i]));
    depths.elements<int32_t>().set(i, snapshot.monitors[i].depth);
  }
  const auto millis = [&](int64_t nanos) {
    return timesStalls(thread) ? nanos / kNanosPerMilli : kNotMeasured;
  };
  return construct(thread, jdk::kNewThreadInfo, snapshot.object,
                   std::to_underlying(snapshot.status) | (snapshot.isInNative ? kInNativeFlag : 0),
                   snapshot.awaited, snapshot.owner, static_cast<int64_t>(snapshot.blockedCount),
                   millis(snapshot.blockedNanos), static_cast<int64_t>(snapshot.waitedCount),
                   millis(snapshot.waitedNanos), snapshot.trace.toStackTraceElements(thread), monitors,
                   depths, newObjectArray(thread, object, snapshot.synchronizers));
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
  const ThreadSnapshots::Details details{.maxDepth = maxDepth < 0 ? SIZE_MAX : static_cast<size_t>(maxDepth),
                                         .monitors = monitors,
                                         .synchronizers = synchronizers};
  const ThreadSnapshots snapshots(thread, details, [&](const Handle& object) {
    const auto entry = isWanted.find(idOfThread(object));
    return entry == isWanted.end() || entry->second;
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
    infos.setElement(i, newThreadInfo(thread, all[index]));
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
  const ThreadSnapshots snapshots(thread, {}, [](const Handle& /*object*/) { return false; });
  const std::vector<Handle> found = snapshots.deadlocked(kOnlyMonitors);
  return found.empty() ? Handle() : newThreadArray(thread, found);
}

}  // namespace

DEMI_NATIVES(ThreadCount, "sun/management/VMManagementImpl") = {
    {"getLiveThreadCount", "()I", kNative<liveThreadCount<false>>},
    {"getDaemonThreadCount", "()I", kNative<liveThreadCount<true>>},
    {"getPeakThreadCount", "()I", kNative<peakThreadCount>},
    {"getTotalThreadCount", "()J", kNative<startedThreadCount>},
    {"isThreadCpuTimeEnabled", "()Z", kNative<isSwitchedOn<&ManagementState::isCpuTimeOff>>},
    {"isThreadContentionMonitoringEnabled", "()Z", kNative<timesStalls>},
    {"isThreadAllocatedMemoryEnabled", "()Z", kNative<isSwitchedOn<&ManagementState::isAllocationCountOff>>},
};

DEMI_NATIVES(ThreadBean, "sun/management/ThreadImpl") = {
    {"getThreads", "()[Ljava/lang/Thread;", kNative<allLiveThreads>},
    {"resetPeakThreadCount0", "()V", kNative<resetPeakThreadCount>},
    {"setThreadCpuTimeEnabled0", "(Z)V", kNative<switchOn<&ManagementState::isCpuTimeOff>>},
    {"getThreadTotalCpuTime0", "(J)J", kNative<figureOfOne<cpuNanos<CpuClock::Total>>>},
    {"getThreadTotalCpuTime1", "([J[J)V", kNative<figureOfEach<cpuNanos<CpuClock::Total>>>},
    {"getThreadUserCpuTime0", "(J)J", kNative<figureOfOne<cpuNanos<CpuClock::User>>>},
    {"getThreadUserCpuTime1", "([J[J)V", kNative<figureOfEach<cpuNanos<CpuClock::User>>>},
    {"setThreadAllocatedMemoryEnabled0", "(Z)V", kNative<switchOn<&ManagementState::isAllocationCountOff>>},
    {"getThreadAllocatedMemory0", "(J)J", kNative<figureOfOne<allocatedBytes>>},
    {"getThreadAllocatedMemory1", "([J[J)V", kNative<figureOfEach<allocatedBytes>>},
    {"getTotalThreadAllocatedMemory", "()J", kNative<allocatedByAll>, jdk::kAll | jdk::kOptional},
    {"setThreadContentionMonitoringEnabled0", "(Z)V", kNative<timeStalls>},
    {"resetContentionTimes0", "(J)V", kDoNothing},
    {"getThreadInfo1", "([JI[Ljava/lang/management/ThreadInfo;)V", kNative<fillThreadInfos>},
    {"dumpThreads0", "([JZZI)[Ljava/lang/management/ThreadInfo;", kNative<dumpThreadInfos>},
    {"findMonitorDeadlockedThreads0", "()[Ljava/lang/Thread;", kNative<deadlockedThreads<true>>},
    {"findDeadlockedThreads0", "()[Ljava/lang/Thread;", kNative<deadlockedThreads<false>>},
};

}  // namespace demi
