// The beans of java.lang.management for the runtime, classes and memory.
#include <unistd.h>

#include "codecache/code_cache.h"
#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/machine.h"
#include "gc/heap.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/natives/native.h"
#include "runtime/natives/values.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"

namespace demi {
namespace {

constexpr int64_t kUndefinedSize = -1;

Handle managementVersion(JavaThread& thread) { return newString(thread, "4.0"); }

// The rest stay false, and Java refuses to ask for them.
void declareOptionalSupport(JavaThread& thread) {
  for (const auto feature : {jdk::kCurrentThreadCpuTimeSupport, jdk::kOtherThreadCpuTimeSupport,
                             jdk::kObjectMonitorUsageSupport, jdk::kSynchronizerUsageSupport}) {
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

template <LogTag kTag>
bool isVerbose(JavaThread& thread) {
  return thread.vm.log().isEnabled(kTag);
}

template <LogTag kTag>
void requireVerbosity(JavaThread& thread, bool isWanted) {
  if (isWanted == isVerbose<kTag>(thread)) return;
  throwNew(thread, errors::kUnsupportedOperation, "Demi's logging is chosen at start-up, with -Xlog");
}
void setVerboseGc(JavaThread& thread, BareRef /*bean*/, bool isWanted) {
  requireVerbosity<LogTag::Gc>(thread, isWanted);
}

struct MetadataTotals {
  int64_t classes = 0;  // also those since unloaded
  size_t bytes = 0;
};

MetadataTotals countMetadata(JavaThread& thread) {
  MetadataTotals totals;
  ClassRegistry& registry = thread.vm.classes();
  thread.vm.safepoints().stopTheWorld(&thread, "CountClasses", [&] {
    totals.classes = static_cast<int64_t>(registry.unloadedCount.get());
    totals.bytes = registry.metadata.used();
    registry.visitGroups([&](const ClassGroup& group) {
      for (const Class* type : group.classes)
        totals.classes += type->isArray() || type->isPrimitive() ? 0 : 1;
    });
  });
  return totals;
}

int64_t totalClassCount(JavaThread& thread) { return countMetadata(thread).classes; }
int64_t unloadedClassCount(JavaThread& thread) {
  return static_cast<int64_t>(thread.vm.classes().unloadedCount.get());
}

Handle newMemoryUsage(JavaThread& thread, size_t used, size_t committed, int64_t max) {
  // The figures are read one by one while other threads allocate, and the constructor checks their order.
  const auto limit = [&](size_t size) {
    return static_cast<int64_t>(std::min(size, static_cast<size_t>(max)));
  };
  return construct(thread, jdk::kNewMemoryUsage, kUndefinedSize, limit(used),
                   limit(std::max(used, committed)), max);
}

// Outside the heap are class metadata and compiled code.
Handle memoryUsage(JavaThread& thread, BareRef /*bean*/, bool ofHeap) {
  const Heap& heap = thread.vm.heap();
  if (ofHeap)
    return newMemoryUsage(thread, heap.usedBytes(), heap.committedBytes(),
                          static_cast<int64_t>(heap.maxBytes()));
  const size_t used = countMetadata(thread).bytes + thread.vm.codeCache().usage().used;
  return newMemoryUsage(thread, used, used, kUndefinedSize);
}

// Regions change generation as they are needed, so the heap is not divided into pools.
Handle noMemoryPools(JavaThread& thread) {
  return newObjectArray(thread, loadBootClass(thread, jdk::kMemoryPoolBean), 0);
}

Handle memoryManagers(JavaThread& thread) {
  const Handle collector = construct(thread, jdk::kNewCollectorBean, newString(thread, "Generational"));
  return newObjectArray(thread, loadBootClass(thread, jdk::kMemoryManagerBean), {&collector, 1});
}

int64_t collectionCount(JavaThread& thread) {
  return static_cast<int64_t>(thread.vm.heap().collectionCount());
}
int64_t collectionMillis(JavaThread& thread) { return thread.vm.heap().collectionNanos() / kNanosPerMilli; }

}  // namespace

DEMI_NATIVES(RuntimeBean, "sun/management/VMManagementImpl") = {
    {"getVersion0", "()Ljava/lang/String;", kNative<managementVersion>},
    {"initOptionalSupportFields", "()V", kNative<declareOptionalSupport>},
    {"getProcessId", "()I", kNative<hostProcessId>},
    {"getAvailableProcessors", "()I", kNative<beanProcessorCount>},
    {"getVmArguments0", "()[Ljava/lang/String;", kNative<vmArguments>},
    {"getStartupTime", "()J", kNative<startupMillis>},
    {"getUptime0", "()J", kNative<uptimeMillis>},
    {"getVerboseClass", "()Z", kNative<isVerbose<LogTag::ClassLoad>>},
    {"getVerboseGC", "()Z", kNative<isVerbose<LogTag::Gc>>},
    {"getTotalClassCount", "()J", kNative<totalClassCount>},
    {"getUnloadedClassCount", "()J", kNative<unloadedClassCount>},
};

DEMI_NATIVES(ClassLoadingBean, "sun/management/ClassLoadingImpl") = {
    {"setVerboseClass", "(Z)V", kNative<requireVerbosity<LogTag::ClassLoad>>},
};

DEMI_NATIVES(MemoryBean, "sun/management/MemoryImpl") = {
    {"getMemoryUsage0", "(Z)Ljava/lang/management/MemoryUsage;", kNative<memoryUsage>},
    {"getMemoryManagers0", "()[Ljava/lang/management/MemoryManagerMXBean;", kNative<memoryManagers>},
    {"setVerboseGC", "(Z)V", kNative<setVerboseGc>},
    {"getMemoryPools0", "()[Ljava/lang/management/MemoryPoolMXBean;", kNative<noMemoryPools>},
};

DEMI_NATIVES(MemoryManagerBean, "sun/management/MemoryManagerImpl") = {
    {"getMemoryPools0", "()[Ljava/lang/management/MemoryPoolMXBean;", kNative<noMemoryPools>},
};

DEMI_NATIVES(CollectorBean, "sun/management/GarbageCollectorImpl") = {
    {"getCollectionCount", "()J", kNative<collectionCount>},
    {"getCollectionTime", "()J", kNative<collectionMillis>},
};

}  // namespace demi
