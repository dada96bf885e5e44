#pragma once

#include "gc/heap_host.h"

namespace demi {

struct Class;
struct Generations;

// See Heap::forEachReachable. It has marks of its own, so it does not disturb a concurrent cycle.
void visitReachable(Generations& heap, HeapHost& host, FunctionRef<bool(Ref, const Class&)> isKeeper,
                    FunctionRef<void(Ref keeper, Ref, const Class&)> visit);

}  // namespace demi
