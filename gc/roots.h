#pragma once

#include "gc/heap_host.h"

namespace demi {

struct Generations;

// The roots that are strong in every collection: the threads', the host's own and the pending references.
void scanStrongRoots(Generations& heap, HeapHost& host, const RootScanner& scan);
// The oops of all nmethods, or of those that may hold young objects.
void scanCodeRoots(HeapHost& host, const RootScanner& scan);
// What a live loader keeps alive, by value: a mirror is updated when it moves.
void forEachLoaderRoot(Loader& loader, FunctionRef<void(Ref)> visit);

}  // namespace demi
