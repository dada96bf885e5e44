#include "runtime/vm_heap_host.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/loader/class_registry.h"
#include "runtime/support/stack_walk.h"
#include "runtime/support/string_table.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/tiering.h"
#include "runtime/vm.h"

namespace demi {

void VmHeapHost::stopTheWorld(Thread& thread, FunctionRef<void()> pause) {
  vm_.threads().stopTheWorld(&static_cast<JavaThread&>(thread), "Collect", pause);
}

void VmHeapHost::visitThreads(FunctionRef<void(Thread&)> visit) {
  for (JavaThread* thread : vm_.threads().all()) visit(*thread);
}

void VmHeapHost::visitStack(Thread& thread, const RootScanner& scan) {
  auto& owner = static_cast<JavaThread&>(thread);
  const auto visit = [&](Ref& root) { scan(root); };
  walkSegments(
      owner,
      [&](InterpreterFrame& frame) {
        visitFrameRoots(frame, visit);
        return true;
      },
      [&](const CompiledExit& exit) {
        vm_.tiering().visitFrameRoots(owner, exit, visit);
        return true;
      });
  for (LockStack::Entry& entry : owner.heldLocks()) visit(entry.object);
}

void VmHeapHost::visitRoots(const RootScanner& scan) {
  vm_.monitors().visitRoots([&](Ref& root) { scan(root); });
  scan(vm_.globalRoots());
}

void VmHeapHost::visitWeakRoots(const RootScanner& scan) {
  scan(vm_.strings().roots());
  scan(vm_.weakRoots());
}

void VmHeapHost::visitLoaders(FunctionRef<void(Loader&)> visit) { vm_.classes().visitLoaders(visit); }

CodeCache* VmHeapHost::codeCache() { return &vm_.tiering().codeCache(); }

uint32_t VmHeapHost::watchCode() { return vm_.tiering().watchCodeUse(); }

void VmHeapHost::visitActiveLoaders(FunctionRef<void(Loader&)> keep) {
  for (const JavaThread* thread : vm_.threads().all()) {
    for (const InterpreterFrame* frame = thread->topFrame; frame != nullptr; frame = frame->caller) {
      keep(*frame->method->holder->loader);
    }
  }
}

void VmHeapHost::unload(std::span<Loader* const> loaders) { vm_.classes().unload(vm_, loaders); }

void VmHeapHost::referencesBecamePending() { vm_.threads().wakeServiceThreads(); }

void VmHeapHost::collectionFailed() { vm_.terminate(Vm::Ending::NoMemory); }

}  // namespace demi
