// RMI asks for a full collection when there has been none for a while, so that remote objects are let go.
#include "core/base/clock.h"
#include "gc/heap.h"
#include "runtime/natives/native.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

int64_t millisSinceFullCollection(JavaThread& thread) {
  return (monotonicNanos() - thread.vm.heap().lastFullCollectionNanos()) / kNanosPerMilli;
}

}  // namespace

DEMI_NATIVES(RmiCollector, "sun/rmi/transport/GC") = {
    {"maxObjectInspectionAge", "()J", kNative<millisSinceFullCollection>},
};

}  // namespace demi
