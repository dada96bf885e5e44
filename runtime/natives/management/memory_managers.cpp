// The beans of the memory managers. Those that collect are one for each kind of collection, and libraries
// tell young collections from old ones by their names.
#include "core/base/clock.h"
#include "core/base/log.h"
#include "gc/heap.h"
#include "runtime/loader/class_loading.h"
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

struct MemoryManager {
  const char* name;
  const char* action = nullptr;  // in a collector's notifications
};

constexpr size_t kCodeManager = 0;
constexpr size_t kMetadataManager = 1;
constexpr size_t kFirstCollector = 2;  // in the order of CollectionKind
constexpr auto kMemoryManagers = std::to_array<MemoryManager>({
    {.name = "CodeCacheManager"},
    {.name = "Metaspace Manager"},
    {.name = "Copy", .action = "end of minor GC"},
    {.name = "MarkSweepCompact", .action = "end of major GC"},
    {.name = "ConcurrentMarkSweep", .action = "end of concurrent GC pause"},
});

CollectionKind kindCollectedBy(size_t manager) {
  return static_cast<CollectionKind>(manager - kFirstCollector);
}

bool manages(Vm& vm, size_t manager, size_t pool) {
  if (manager == kCodeManager) return pool >= kFirstCodePool;
  if (manager == kMetadataManager) return pool == kMetadataPool;
  const CollectionKind kind = kindCollectedBy(manager);
  return collects({.kind = kind, .coversOld = kind != CollectionKind::Young || vm.heap().isConcurrent()},
                  pool);
}

Handle newManagers(JavaThread& thread) {
  // The better class is in jdk.management.
  const bool canNotify = findClass(thread, bootLoader(thread.vm), jdk::kNotifyingCollector.name()) != nullptr;
  const auto newCollector = canNotify ? jdk::kNewNotifyingCollector : jdk::kNewCollectorBean;
  std::vector<Handle> beans(kMemoryManagers.size() - (thread.vm.heap().isConcurrent() ? 0 : 1));
  for (size_t i = 0; i < beans.size(); ++i) {
    beans[i] = construct(thread, i < kFirstCollector ? jdk::kNewMemoryManager : newCollector,
                         newString(thread, kMemoryManagers[i].name));
  }
  return newObjectArray(thread, loadBootClass(thread, jdk::kMemoryManagerBean), beans);
}

size_t managerOf(JavaThread& thread, const Handle& bean) {
  return placeOfBean(thread, call(thread, jdk::kGetMemoryManagers), bean);
}

Handle selectBeans(JavaThread& thread, const Handle& beans, FunctionRef<bool(size_t)> isWanted) {
  std::vector<Handle> selected;
  for (int32_t i = 0; i < beans.length(); ++i) {
    if (isWanted(i)) selected.push_back(beans.element(i));
  }
  return newObjectArray(thread, *beans.type().component, selected);
}

Handle poolsOfManager(JavaThread& thread, const Handle& bean) {
  const size_t manager = managerOf(thread, bean);
  return selectBeans(thread, call(thread, jdk::kGetMemoryPools),
                     [&](size_t pool) { return manages(thread.vm, manager, pool); });
}

Handle managersOfPool(JavaThread& thread, const Handle& bean) {
  const size_t pool = placeOfBean(thread, call(thread, jdk::kGetMemoryPools), bean);
  return selectBeans(thread, call(thread, jdk::kGetMemoryManagers),
                     [&](size_t manager) { return manages(thread.vm, manager, pool); });
}

MemoryWatch::Collection lastCollectionBy(JavaThread& thread, const Handle& bean) {
  return thread.vm.managementState().memory.lastOf(kindCollectedBy(managerOf(thread, bean)));
}

int64_t collectionCount(JavaThread& thread, const Handle& bean) {
  return lastCollectionBy(thread, bean).number;
}
int64_t collectionMillis(JavaThread& thread, const Handle& bean) {
  return lastCollectionBy(thread, bean).totalNanos / kNanosPerMilli;
}

// A GcInfo has one attribute beyond those of its class.
void describeExtraAttribute(JavaThread& thread, BareRef /*builder*/, BareRef /*bean*/, int32_t /*count*/,
                            const Handle& names, const Handle& types, const Handle& descriptions) {
  names.setElement(0, newString(thread, "GcThreadCount"));
  types.elements<char16_t>().set(0, u'I');
  descriptions.setElement(0, newString(thread, "The threads that took part in the pause"));
}

Handle newPoolUsages(JavaThread& thread, const PoolSizes& sizes) {
  std::vector<Handle> usages(poolCount(thread.vm));
  for (size_t pool = 0; pool < usages.size(); ++pool) usages[pool] = newPoolUsage(thread, pool, sizes[pool]);
  return newObjectArray(thread, loadBootClass(thread, jdk::kMemoryUsage), usages);
}

Handle newGcInfo(JavaThread& thread, const Handle& builder, const MemoryWatch::Collection& collection) {
  const Handle workers =
      box(thread, JavaType::Int, Slot::of(static_cast<int32_t>(collection.report.workers)));
  return construct(thread, jdk::kNewGcInfo, builder, collection.number,
                   (collection.endNanos - collection.report.pauseNanos) / kNanosPerMilli,
                   collection.endNanos / kNanosPerMilli, newPoolUsages(thread, collection.before),
                   newPoolUsages(thread, collection.after),
                   newObjectArray(thread, thread.vm.jdk()[jdk::kObject], {&workers, 1}));
}

// Java offers arrays for the result, but keeps none of them.
Handle lastGcInfo(JavaThread& thread, const Handle& builder, const Handle& bean, int32_t /*count*/,
                  BareRef /*values*/, BareRef /*types*/, BareRef /*before*/, BareRef /*after*/) {
  const MemoryWatch::Collection last = lastCollectionBy(thread, bean);
  return last.number == 0 ? Handle() : newGcInfo(thread, builder, last);
}

void enableCollectionNews(JavaThread& thread, BareRef /*self*/, const Handle& bean, bool isWanted) {
  if (isWanted) requireNotifier(thread);
  thread.vm.managementState().memory.reportCollections(kindCollectedBy(managerOf(thread, bean)), isWanted);
}

}  // namespace

void announce(JavaThread& thread, const MemoryWatch::Collection& collection) {
  const size_t index = kFirstCollector + std::to_underlying(collection.report.kind);
  const MemoryManager& manager = kMemoryManagers[index];
  const Handle bean = call(thread, jdk::kGetMemoryManagers).element(index);
  const Handle info = newGcInfo(thread, callExactly(thread, jdk::kGetGcInfoBuilder, bean), collection);
  const int64_t endMillis =
      (wallClockNanos() - thread.vm.log().uptimeNanos() + collection.endNanos) / kNanosPerMilli;
  call(thread, jdk::kCreateGcNotification, bean, endMillis, newString(thread, manager.name),
       newString(thread, manager.action), newString(thread, collection.report.cause), info);
}

DEMI_NATIVES(AllMemoryManagers, "sun/management/MemoryImpl") = {
    {"getMemoryManagers0", "()[Ljava/lang/management/MemoryManagerMXBean;", kNative<newManagers>},
};

DEMI_NATIVES(PoolsManagers, "sun/management/MemoryPoolImpl") = {
    {"getMemoryManagers0", "()[Ljava/lang/management/MemoryManagerMXBean;", kNative<managersOfPool>},
};

DEMI_NATIVES(MemoryManagerBean, "sun/management/MemoryManagerImpl") = {
    {"getMemoryPools0", "()[Ljava/lang/management/MemoryPoolMXBean;", kNative<poolsOfManager>},
};

DEMI_NATIVES(CollectorBean, "sun/management/GarbageCollectorImpl") = {
    {"getCollectionCount", "()J", kNative<collectionCount>},
    {"getCollectionTime", "()J", kNative<collectionMillis>},
};

DEMI_NATIVES(NotifyingCollector, "com/sun/management/internal/GarbageCollectorExtImpl") = {
    {"setNotificationEnabled", "(Lcom/sun/management/GarbageCollectorMXBean;Z)V",
     kNative<enableCollectionNews>},
};

DEMI_NATIVES(GcInfoBuilder, "com/sun/management/internal/GcInfoBuilder") = {
    {"getNumGcExtAttributes", "(Ljava/lang/management/GarbageCollectorMXBean;)I", kReturn<1>},
    {"fillGcAttributeInfo",
     "(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/String;[C[Ljava/lang/String;)V",
     kNative<describeExtraAttribute>},
    {"getLastGcInfo0",
     "(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/Object;[C[Ljava/lang/management/MemoryUsage;"
     "[Ljava/lang/management/MemoryUsage;)Lcom/sun/management/GcInfo;",
     kNative<lastGcInfo>},
};

}  // namespace demi
