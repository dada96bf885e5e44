// The beans of java.lang.management for the runtime, classes and compilation, and sun.management's own.
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/machine.h"
#include "gc/heap.h"
#include "runtime/loader/class_registry.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"
#include "runtime/tiering/tiering.h"

namespace demi {
namespace {

Handle managementVersion(JavaThread& thread) { return newString(thread, "4.0"); }

// Diagnostic commands are not among them, so Java makes no bean for those.
void declareOptionalSupport(JavaThread& thread) {
  for (const auto feature :
       {jdk::kCurrentThreadCpuTimeSupport, jdk::kOtherThreadCpuTimeSupport, jdk::kObjectMonitorUsageSupport,
        jdk::kSynchronizerUsageSupport, jdk::kCompileTimeSupport, jdk::kContentionSupport,
        jdk::kAllocatedMemorySupport}) {
    setStatic(thread, feature, true);
  }
}

int32_t hostProcessId(JavaThread& /*thread*/) { return getpid(); }
int32_t beanProcessorCount(JavaThread& thread) {
  return static_cast<int32_t>(usableProcessors(thread.vm.flags()));
}
Handle vmArguments(JavaThread& thread) { return newStringArray(thread, thread.vm.config().options); }
int64_t uptimeMillis(JavaThread& thread) { return thread.vm.log().uptimeNanos() / kNanosPerMilli; }
int64_t startupMillis(JavaThread& thread) {
  return (wallClockNanos() - thread.vm.log().uptimeNanos()) / kNanosPerMilli;
}
int64_t compilationMillis(JavaThread& thread) {
  return thread.vm.tiering().queues().busyNanos() / kNanosPerMilli;
}

template <LogTag kTag>
bool isVerbose(JavaThread& thread) {
  return thread.vm.log().isEnabled(kTag);
}

void setVerboseGc(JavaThread& thread, BareRef /*bean*/, bool isWanted) {
  thread.vm.log().setVerbose(LogTag::Gc, isWanted);
}

void setVerboseClasses(JavaThread& thread, bool isWanted) {
  for (const LogTag tag : {LogTag::ClassLoad, LogTag::ClassUnload}) thread.vm.log().setVerbose(tag, isWanted);
}

template <auto kTally, auto kFigure>
int64_t classFigure(JavaThread& thread) {
  return static_cast<int64_t>(((thread.vm.classes().*kTally).*kFigure)());
}

int64_t safepointCount(JavaThread& thread) { return thread.vm.safepoints().pauseTotals().count; }
int64_t safepointMillis(JavaThread& thread) {
  return thread.vm.safepoints().pauseTotals().nanos / kNanosPerMilli;
}
int64_t reachingMillis(JavaThread& thread) {
  return thread.vm.safepoints().pauseTotals().reachingNanos / kNanosPerMilli;
}
int64_t runningMillis(JavaThread& thread) { return uptimeMillis(thread) - safepointMillis(thread); }

struct InternalThread {
  const char* name;
  int64_t cpuNanos;
};

// The compiler's and the collector's.
std::vector<InternalThread> internalThreads(Vm& vm) {
  std::vector<InternalThread> threads;
  const auto add = [&](const OsThread& thread) {
    if (thread.isStarted()) threads.push_back({.name = thread.name(), .cpuNanos = thread.cpuNanos()});
  };
  vm.tiering().queues().forEachThread(add);
  vm.heap().forEachThread(add);
  return threads;
}

int32_t internalThreadCount(JavaThread& thread) {
  return static_cast<int32_t>(internalThreads(thread.vm).size());
}

// Java makes a map of them, so each name is numbered among its like.
int32_t internalThreadTimes(JavaThread& thread, BareRef /*bean*/, const Handle& names, const Handle& times) {
  const std::vector threads = internalThreads(thread.vm);
  const int32_t count = std::min(names.length(), static_cast<int32_t>(threads.size()));
  for (int32_t i = 0; i < count; ++i) {
    const auto number =
        std::ranges::count(std::span(threads).first(i), threads[i].name, &InternalThread::name);
    names.setElement(i, newString(thread, fmt::format("{}#{}", threads[i].name, number)));
    times.elements<int64_t>().set(i, threads[i].cpuNanos);
  }
  return count;
}

// What HotSpot answers under -XX:-UsePerfData. Keeping these figures would slow the loading of every class.
constexpr int64_t kNotKept = -1;

}  // namespace

// The bean would keep its first answer, which is wrong in a VM from a snapshot.
DEMI_REPLACEMENTS(RuntimeTimes, "sun/management/RuntimeImpl") = {
    {"getStartTime", "()J", kNative<startupMillis>},
};

DEMI_NATIVES(RuntimeBean, "sun/management/VMManagementImpl") = {
    {"getVersion0", "()Ljava/lang/String;", kNative<managementVersion>},
    {"initOptionalSupportFields", "()V", kNative<declareOptionalSupport>},
    {"endAOTRecording", "()Z", kReturn<false>, jdk::k25 | jdk::kOptional},
    {"getProcessId", "()I", kNative<hostProcessId>},
    {"getAvailableProcessors", "()I", kNative<beanProcessorCount>},
    {"getVmArguments0", "()[Ljava/lang/String;", kNative<vmArguments>},
    {"getStartupTime", "()J", kNative<startupMillis>},
    {"getUptime0", "()J", kNative<uptimeMillis>},
    {"getTotalCompileTime", "()J", kNative<compilationMillis>},
    {"getVerboseClass", "()Z", kNative<isVerbose<LogTag::ClassLoad>>},
    {"getVerboseGC", "()Z", kNative<isVerbose<LogTag::Gc>>},
    {"getTotalClassCount", "()J", kNative<classFigure<&ClassRegistry::defined, &ClassTally::count>>},
    {"getLoadedClassSize", "()J", kNative<classFigure<&ClassRegistry::defined, &ClassTally::fileBytes>>},
    {"getUnloadedClassCount", "()J", kNative<classFigure<&ClassRegistry::unloaded, &ClassTally::count>>},
    {"getUnloadedClassSize", "()J", kNative<classFigure<&ClassRegistry::unloaded, &ClassTally::fileBytes>>},
    {"getInitializedClassCount", "()J",
     kNative<classFigure<&ClassRegistry::initialized, &ClassTally::count>>},
    {"getClassLoadingTime", "()J", kReturn<kNotKept>},
    {"getClassVerificationTime", "()J", kReturn<kNotKept>},
    {"getClassInitializationTime", "()J", kReturn<kNotKept>},
    {"getMethodDataSize", "()J", kReturn<kNotKept>},
    {"getSafepointCount", "()J", kNative<safepointCount>},
    {"getTotalSafepointTime", "()J", kNative<safepointMillis>},
    {"getSafepointSyncTime", "()J", kNative<reachingMillis>},
    {"getTotalApplicationNonStoppedTime", "()J", kNative<runningMillis>},
};

DEMI_NATIVES(ClassLoadingBean, "sun/management/ClassLoadingImpl") = {
    {"setVerboseClass", "(Z)V", kNative<setVerboseClasses>},
};

DEMI_NATIVES(VerboseGc, "sun/management/MemoryImpl") = {
    {"setVerboseGC", "(Z)V", kNative<setVerboseGc>},
};

DEMI_NATIVES(InternalThreadBean, "sun/management/HotspotThread") = {
    {"getInternalThreadCount", "()I", kNative<internalThreadCount>},
    {"getInternalThreadTimes0", "([Ljava/lang/String;[J)I", kNative<internalThreadTimes>},
};

}  // namespace demi
