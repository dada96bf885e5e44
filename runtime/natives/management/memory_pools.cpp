// MemoryMXBean and the beans of the pools, which have the names by which libraries know HotSpot's.
#include <algorithm>

#include "codecache/code_cache.h"
#include "core/base/flags.h"
#include "gc/heap.h"
#include "runtime/natives/management/management_state.h"
#include "runtime/natives/management/memory_beans.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

using ThresholdKind = MemoryWatch::ThresholdKind;

constexpr int64_t kUndefinedSize = -1;

std::string poolName(Vm& vm, size_t pool) {
  constexpr std::array kNames{"Eden Space", "Survivor Space", "Tenured Gen", "Metaspace"};
  if (pool < kFirstCodePool) return kNames[pool];
  if (!vm.flags().SegmentedCodeCache) return "CodeCache";
  return fmt::format("CodeHeap '{}'", vm.codeCache().heaps()[pool - kFirstCodePool].name);
}

size_t initialSizeOf(Vm& vm, size_t pool) {
  const HeapSizes& heap = vm.heap().initialSizes();
  if (pool == kEdenPool) return heap.eden.committed;
  return pool == kOldPool ? heap.old.committed : 0;
}

// 0 if it has none. Any region may become old, so the young pools have no share of the heap's limit.
size_t limitOf(Vm& vm, size_t pool) {
  if (pool >= kFirstCodePool) return vm.codeCache().heaps()[pool - kFirstCodePool].size;
  if (pool == kMetadataPool) return vm.flags().MaxMetaspaceSize;
  return pool == kOldPool ? vm.heap().maxBytes() : 0;
}

// Metadata may be overdrawn, but Java insists that nothing is above its limit.
Handle newUsage(JavaThread& thread, size_t initial, SpaceSize size, size_t limit) {
  return construct(thread, jdk::kNewMemoryUsage, static_cast<int64_t>(initial),
                   static_cast<int64_t>(size.used), static_cast<int64_t>(size.committed),
                   limit == 0 ? kUndefinedSize : static_cast<int64_t>(std::max(limit, size.committed)));
}

Handle totalUsage(JavaThread& thread, BareRef /*bean*/, bool ofHeap) {
  Vm& vm = thread.vm;
  const PoolSizes sizes = vm.managementState().memory.measure();
  SpaceSize total;
  size_t initial = 0;
  for (size_t pool = 0; pool < sizes.size(); ++pool) {
    if (isHeapPool(pool) != ofHeap) continue;
    total.used += sizes[pool].used;
    total.committed += sizes[pool].committed;
    initial += initialSizeOf(vm, pool);
  }
  if (ofHeap) return newUsage(thread, initial, total, vm.heap().maxBytes());
  const size_t metadataLimit = limitOf(vm, kMetadataPool);
  const size_t limit = std::min<size_t>(metadataLimit + vm.codeCache().usage().capacity, INT64_MAX);
  return newUsage(thread, initial, total, metadataLimit == 0 ? 0 : limit);
}

// The young pools fill and empty all the time, so a threshold on their usage would say nothing.
Handle newPools(JavaThread& thread) {
  const auto thresholdIf = [](bool isSupported) { return isSupported ? 0 : kUndefinedSize; };
  std::vector<Handle> pools(poolCount(thread.vm));
  for (size_t pool = 0; pool < pools.size(); ++pool) {
    pools[pool] = construct(thread, jdk::kNewMemoryPool, newString(thread, poolName(thread.vm, pool)),
                            isHeapPool(pool), thresholdIf(pool >= kOldPool), thresholdIf(isHeapPool(pool)));
  }
  return newObjectArray(thread, loadBootClass(thread, jdk::kMemoryPoolBean), pools);
}

size_t poolOf(JavaThread& thread, const Handle& bean) {
  return placeOfBean(thread, call(thread, jdk::kGetMemoryPools), bean);
}

Handle presentUsage(JavaThread& thread, const Handle& bean) {
  const size_t pool = poolOf(thread, bean);
  return newPoolUsage(thread, pool, thread.vm.managementState().memory.measure()[pool]);
}

Handle peakUsage(JavaThread& thread, const Handle& bean) {
  const size_t pool = poolOf(thread, bean);
  return newPoolUsage(thread, pool, thread.vm.managementState().memory.peakOf(pool));
}

void resetPeakUsage(JavaThread& thread, const Handle& bean) {
  thread.vm.managementState().memory.resetPeak(poolOf(thread, bean));
}

Handle usageAfterCollection(JavaThread& thread, const Handle& bean) {
  const size_t pool = poolOf(thread, bean);
  return isHeapPool(pool) ? newPoolUsage(thread, pool, thread.vm.managementState().memory.leftIn(pool))
                          : Handle();
}

template <ThresholdKind kKind>
void setPoolThreshold(JavaThread& thread, const Handle& bean, int64_t /*previous*/, int64_t bytes) {
  if (bytes != 0) requireNotifier(thread);
  thread.vm.managementState().memory.setThreshold(poolOf(thread, bean), kKind, static_cast<size_t>(bytes));
}

}  // namespace

size_t poolCount(Vm& vm) { return kFirstCodePool + vm.codeCache().heaps().size(); }

Handle newPoolUsage(JavaThread& thread, size_t pool, SpaceSize size) {
  return newUsage(thread, initialSizeOf(thread.vm, pool), size, limitOf(thread.vm, pool));
}

size_t placeOfBean(JavaThread& thread, const Handle& beans, const Handle& bean) {
  for (int32_t i = 0; i < beans.length(); ++i) {
    if (beans.element(i) == bean) return i;
  }
  throwNew(thread, errors::kIllegalArgument, "The bean is not one of the VM's");
}

void announce(JavaThread& thread, const MemoryWatch::ThresholdNews& news) {
  const Handle pool = call(thread, jdk::kGetMemoryPools).element(news.pool);
  const Handle sensor = getField(pool, news.kind == ThresholdKind::Usage ? jdk::kMemoryPoolUsageSensor
                                                                         : jdk::kMemoryPoolCollectionSensor);
  if (news.excesses != 0)
    call(thread, jdk::kSensorTrigger, sensor, news.excesses, newPoolUsage(thread, news.pool, news.size));
  if (!news.isExceeded) call(thread, jdk::kSensorClear, sensor);
}

DEMI_NATIVES(MemoryBean, "sun/management/MemoryImpl") = {
    {"getMemoryUsage0", "(Z)Ljava/lang/management/MemoryUsage;", kNative<totalUsage>},
    {"getMemoryPools0", "()[Ljava/lang/management/MemoryPoolMXBean;", kNative<newPools>},
};

// The sensors need no keeping, since announce() takes them from the bean.
DEMI_NATIVES(MemoryPoolBean, "sun/management/MemoryPoolImpl") = {
    {"getUsage0", "()Ljava/lang/management/MemoryUsage;", kNative<presentUsage>},
    {"getPeakUsage0", "()Ljava/lang/management/MemoryUsage;", kNative<peakUsage>},
    {"resetPeakUsage0", "()V", kNative<resetPeakUsage>},
    {"getCollectionUsage0", "()Ljava/lang/management/MemoryUsage;", kNative<usageAfterCollection>},
    {"setUsageThreshold0", "(JJ)V", kNative<setPoolThreshold<ThresholdKind::Usage>>},
    {"setCollectionThreshold0", "(JJ)V", kNative<setPoolThreshold<ThresholdKind::AfterCollection>>},
    {"setPoolUsageSensor", "(Lsun/management/Sensor;)V", kDoNothing},
    {"setPoolCollectionSensor", "(Lsun/management/Sensor;)V", kDoNothing},
};

}  // namespace demi
