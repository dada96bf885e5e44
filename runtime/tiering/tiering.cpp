#include "runtime/tiering/tiering.h"

#include <stdexcept>

#include "codecache/compiled_code.h"
#include "core/base/flags.h"
#include "core/model/class_group.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/inspection/jit_dump.h"
#include "runtime/tiering/memory_shortage.h"
#include "runtime/tiering/runtime_calls.h"
#include "runtime/tiering/transitions.h"

namespace demi {

Tiering::Tiering(Vm& vm, uintptr_t codeAddress) try
    : vm_(vm),
      commands_(vm.flags().CompileCommand),
      cache_(vm.flags(), vm.log(), codeAddress),
      returns_(cache_, stubs_),
      events_(vm.flags(), vm.log(), commands_, cache_),
      recompilation_(vm.flags()),
      installed_(mutex_, cache_, stubs_, returns_, vm.safepoints(), events_),
      saved_(vm, cache_, stubs_, installed_, recompilation_, events_),
      deoptimizer_(vm.flags(), mutex_, stubs_, returns_, installed_, recompilation_, events_),
      pressure_(vm.flags(), mutex_, cache_, installed_, vm.safepoints(), events_),
      driver_(vm, mutex_, commands_, cache_, stubs_, installed_, pressure_, recompilation_, events_),
      queues_(vm, mutex_, driver_),
      policy_(vm, mutex_, commands_, installed_, saved_, queues_) {
} catch (const std::invalid_argument& error) {
  throw VmError(error.what());
} catch (const std::runtime_error& error) {
  throw VmError(error.what());
}

void Tiering::generateStubs() {
  events_.watch(vm_.heap());
  if (!policy_.isEnabled()) return;
  const StubCode code(makeUpcalls(), runtimeEntryFunctions(),
                      vm_.flags().PerfJitDump.empty() ? 0 : JitDump::kRoomAfterCode);
  const MachineCode machineCode{.bytes = {code.bytes().begin(), code.bytes().end()}};
  const StubBlob& blob = cache_.addStub(BlobKind::Runtime, "stubs", machineCode, code.symbols());
  stubs_ = code.at(blob.entry());
  const JitLock lock(mutex_);
  events_.addedStub(lock, blob);
}

const void* Tiering::interpreterEntry() const { return stubs_.interpreterEntry; }

void Tiering::onInvocations(JavaThread& thread, Method& method) noexcept {
  ifMemoryAllows([&] { policy_.onInvocations(thread, method, CompLevel::None); });
}

bool Tiering::walkCompiledFrames(const CompiledExit& exit, FrameVisitor visit) {
  for (CompiledFrame frame(returns_, exit); frame; frame.moveToCaller()) {
    if (!frame.walkScopes(visit)) return false;
  }
  return true;
}

void Tiering::visitFrameRoots(const CompiledExit& exit, RootVisitor visit) {
  for (CompiledFrame frame(returns_, exit); frame; frame.moveToCaller()) {
    frame.code().debugInfo().forEachReference(
        frame.site(), [&](Location location) { visit(frame.wordAt(location).reference()); });
  }
}

void Tiering::extendHierarchy(JavaThread& thread, Class& type, FunctionRef<void()> link) {
  installed_.extendHierarchy(thread, type, link);
}

void Tiering::unload(std::span<ClassGroup* const> groups, FunctionRef<void()> unlink) {
  const auto dead = std::make_shared<DeadGroups::element_type>(groups.begin(), groups.end());
  const JitLock lock(mutex_);
  unlink();
  if (!groups.empty()) queues_.forget(lock, dead);
}

uint32_t Tiering::watchCodeUse() {
  pressure_.startEpoch();
  const uint32_t epoch = cache_.epoch();
  installed_.forEachActive([epoch](NMethod& code) { code.noteUse(epoch); });
  return epoch;
}

void Tiering::awaitIdleCompilers() {
  JitLock lock(mutex_);
  queues_.awaitIdle(lock);
}

bool Tiering::areCompilersIdle() {
  const JitLock lock(mutex_);
  return queues_.isIdle(lock);
}

void Tiering::installSavedCode(Method& method) noexcept {
  const JitLock lock(mutex_);
  saved_.install(lock, method);
}

void Tiering::finish(bool mayPrint) {
  queues_.close();
  vm_.safepoints().withoutPauses([&] {
    const JitLock lock(mutex_);
    events_.close(lock, mayPrint);
  });
}

std::string Tiering::report(bool isPage) {
  const JitLock lock(mutex_);
  return events_.report(lock, isPage);
}

}  // namespace demi
