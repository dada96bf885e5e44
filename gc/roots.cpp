#include "gc/roots.h"

#include "codecache/code_cache.h"
#include "core/model/class.h"
#include "core/model/class_group.h"
#include "core/model/handle.h"
#include "gc/generations.h"

namespace demi {

void scanThreadRoots(HeapHost& host, Thread& thread, const RootScanner& scan) {
  scan(thread.threadObject);
  scan(thread.currentThread);
  scan(thread.scopedValueCache);
  scan(thread.pendingException);
  Handle::visitAll(thread.stack, scan);
  host.visitStack(thread.stack, scan);
}

void scanGlobalRoots(Generations& heap, HeapHost& host, const RootScanner& scan) {
  host.visitRoots(scan);
  scan(heap.pendingReferences);
}

void scanStrongRoots(Generations& heap, HeapHost& host, const RootScanner& scan) {
  host.visitThreads([&](Thread& thread) { scanThreadRoots(host, thread, scan); });
  scanGlobalRoots(heap, host, scan);
}

void scanCodeRoots(HeapHost& host, const RootScanner& scan) {
  if (CodeCache* cache = host.codeCache()) cache->visitAllOops([&](Ref& oop) { scan(oop); });
}

void forEachGroupRoot(ClassGroup& group, FunctionRef<void(Ref)> visit) {
  group.roots.visitAll([&](const Ref& root) { visit(root); });
  for (const Class* type : group.classes) visit(type->mirror);
}

}  // namespace demi
