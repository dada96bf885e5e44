#include "runtime/vm/vm_heap_host.h"

#include "core/base/flags.h"
#include "runtime/interpreter/frame_maps.h"
#include "runtime/loader/class_registry.h"
#include "runtime/natives/management/management_state.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/objects/string_table.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/service_threads.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/safepoints.h"
#include "runtime/tiering/tiering.h"

namespace demi {

void VmHeapHost::stopTheWorld(Thread& thread, FunctionRef<void()> pause) {
  vm_.safepoints().stopTheWorld(&static_cast<JavaThread&>(thread), "Collect", [&] {
    isCollecting_ = true;
    pause();
    isCollecting_ = false;
    for (JavaThread* stopped : vm_.safepoints().pausedThreads())
      stopped->stack.mappedSlots = std::vector<bool>();
    // Java code can read all of the image through jrt:/ without defining a class.
    if (vm_.flags().LimitNativeMemory) vm_.classes().releaseImagePages();
  });
}

size_t VmHeapHost::unloadableMetadataBytes() { return vm_.classes().unloadableMetadata.used(); }

void VmHeapHost::visitThreads(FunctionRef<void(Thread&)> visit) {
  for (JavaThread* thread : vm_.safepoints().pausedThreads()) visit(*thread);
}

void VmHeapHost::visitStack(ExecutionStack& stack, const RootScanner& scan) {
  const auto visit = [&](Ref& root) { scan(root); };
  std::vector<bool> mappedOnce;
  InterpreterRoots interpreted(stack.interpreterBase, isCollecting_ ? stack.mappedSlots : mappedOnce, visit);
  walkSegments(
      stack,
      [&](InterpreterFrame& frame) {
        interpreted.add(frame);
        return true;
      },
      [&](const CompiledExit& exit) {
        vm_.tiering().visitFrameRoots(exit, visit);
        return true;
      });
  interpreted.finish();
  for (LockStack::Entry& entry : stack.heldLocks()) visit(entry.object);
  for (CheckedLock& lock : stack.checkedLocks) visit(lock.object);
}

void VmHeapHost::visitRoots(const RootScanner& scan) {
  vm_.monitors().scanRoots(scan);
  scan(vm_.globalRoots());
  if (hostRoots != nullptr) hostRoots->scan(scan);
}

void VmHeapHost::visitWeakRoots(const RootScanner& scan) {
  vm_.strings().scanRoots(scan);
  scan(vm_.weakRoots());
  vm_.tiering().savedCode().scanRoots(scan);
}

void VmHeapHost::visitGroups(FunctionRef<void(ClassGroup&)> visit) { vm_.classes().visitGroups(visit); }

void VmHeapHost::visitGroupsWithYoungRoots(FunctionRef<void(ClassGroup&)> visit) {
  vm_.classes().youngRootHolders.visit(visit);
}

CodeCache* VmHeapHost::codeCache() { return &vm_.codeCache(); }

uint32_t VmHeapHost::watchCode() { return vm_.tiering().watchCodeUse(); }

void VmHeapHost::visitActiveGroups(FunctionRef<void(ClassGroup&)> keep) {
  for (const JavaThread* thread : vm_.safepoints().pausedThreads()) {
    for (const InterpreterFrame* frame = thread->stack.topFrame; frame != nullptr; frame = frame->caller) {
      keep(*frame->method->holder->group);
    }
  }
}

void VmHeapHost::unload(std::span<ClassGroup* const> groups) { vm_.classes().unload(vm_, groups); }

void VmHeapHost::collectionBegins(const HeapSizes& sizes) {
  vm_.managementState().memory.collectionBegins(sizes);
}

void VmHeapHost::collectionEnded(const CollectionReport& report, const HeapSizes& sizes) {
  vm_.managementState().memory.collectionEnded(report, sizes);
}

void VmHeapHost::referencesBecamePending() { vm_.serviceThreads().wake(); }

void VmHeapHost::collectionFailed() { vm_.terminate(Vm::Ending::NoMemory); }

}  // namespace demi
