#include "runtime/tiering/tiering.h"

#include <stdexcept>

#include "codecache/compiled_code.h"
#include "core/model/class_group.h"
#include "gc/heap.h"
#include "runtime/options/vm_config.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/inspection/jit_dump.h"
#include "runtime/tiering/jit.h"
#include "runtime/tiering/memory_shortage.h"
#include "runtime/tiering/runtime_calls.h"
#include "runtime/tiering/transitions.h"

namespace demi {
namespace {

Jit* makeJit(Vm& vm) {
  try {
    return new Jit(vm);
  } catch (const std::invalid_argument& error) {
    throw VmError(error.what());
  } catch (const std::runtime_error& error) {
    throw VmError(error.what());
  }
}

void stopCompiling(Jit& jit) {
  const Lock lock(jit.mutex);
  jit.quickQueue.close();
  jit.optimizingQueue.close();
}

}  // namespace

Jit::Jit(Vm& owner)
    : vm(owner),
      flags(owner.flags()),
      log(owner.log()),
      commands(flags.CompileCommand),
      cache(flags, log),
      events(*this),
      policy(*this),
      installed(*this),
      pressure(*this),
      quickQueue(*this, "Demi compiler"),
      optimizingQueue(*this, "Demi optimizer") {
  cache.setUsers(installed);
}

Jit::~Jit() {
  stopCompiling(*this);
  quickQueue.join();
  optimizingQueue.join();
}

Tiering::Tiering(Vm& vm) : jit_(makeJit(vm)) {}

Tiering::~Tiering() { delete jit_; }

CodeCache& Tiering::codeCache() { return jit_->cache; }

void Tiering::generateStubs() {
  if (!jit_->flags.CodeCacheReport.empty()) jit_->vm.heap().keepPauseHistory();
  if (!jit_->policy.isEnabled()) return;
  const StubCode code(makeUpcalls(), runtimeEntryFunctions(),
                      jit_->flags.PerfJitDump.empty() ? 0 : JitDump::kRoomAfterCode);
  const MachineCode machineCode{.bytes = {code.bytes().begin(), code.bytes().end()}};
  const StubBlob& blob = jit_->cache.addStub(BlobKind::Runtime, "stubs", machineCode, code.symbols());
  jit_->stubs = code.at(blob.entry());
  const Lock lock(jit_->mutex);
  jit_->events.addedStub(blob);
}

const void* Tiering::interpreterEntry() const { return jit_->stubs.interpreterEntry; }

void Tiering::onInvocations(JavaThread& thread, Method& method) noexcept {
  ifMemoryAllows([&] { jit_->policy.onInvocations(thread, method, CompLevel::None); });
}

bool Tiering::walkCompiledFrames(const CompiledExit& exit, FrameVisitor visit) {
  for (CompiledFrame frame(*jit_, exit); frame; frame.moveToCaller()) {
    if (!frame.walkScopes(visit)) return false;
  }
  return true;
}

void Tiering::visitFrameRoots(const CompiledExit& exit, RootVisitor visit) {
  for (CompiledFrame frame(*jit_, exit); frame; frame.moveToCaller()) {
    frame.code().debugInfo().forEachReference(
        frame.site(), [&](Location location) { visit(frame.wordAt(location).reference()); });
  }
}

void Tiering::extendHierarchy(JavaThread& thread, Class& type, FunctionRef<void()> link) {
  jit_->installed.extendHierarchy(thread, type, link);
}

void Tiering::unload(std::span<ClassGroup* const> groups, FunctionRef<void()> unlink) {
  const auto dead = std::make_shared<DeadGroups::element_type>(groups.begin(), groups.end());
  const Lock lock(jit_->mutex);
  unlink();
  if (groups.empty()) return;
  jit_->quickQueue.forget(dead);
  jit_->optimizingQueue.forget(dead);
}

uint32_t Tiering::watchCodeUse() {
  jit_->pressure.startEpoch();
  const uint32_t epoch = jit_->cache.epoch();
  jit_->installed.forEachActive([epoch](NMethod& code) { code.noteUse(epoch); });
  return epoch;
}

void Tiering::finish(bool mayPrint) {
  stopCompiling(*jit_);
  jit_->vm.threads().withoutPauses([&] {
    const Lock lock(jit_->mutex);
    jit_->events.close(mayPrint);
  });
}

}  // namespace demi
