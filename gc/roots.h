#pragma once

#include "gc/heap_host.h"

namespace demi {

struct Generations;

void scanThreadRoots(HeapHost& host, Thread& thread, const RootScanner& scan);
// The host's own, and the pending references.
void scanGlobalRoots(Generations& heap, HeapHost& host, const RootScanner& scan);
// Both of those, which are strong in every collection.
void scanStrongRoots(Generations& heap, HeapHost& host, const RootScanner& scan);
// The oops of all nmethods.
void scanCodeRoots(HeapHost& host, const RootScanner& scan);
// What a live group keeps alive, by value: a mirror is updated when it moves.
void forEachGroupRoot(ClassGroup& group, FunctionRef<void(Ref)> visit);

}  // namespace demi
