#include "runtime/tiering/compile_driver.h"

#include <new>

#include "core/model/class.h"
#include "core/model/class_group.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"
#include "runtime/tiering/code_pressure.h"
#include "runtime/tiering/compile_log.h"
#include "runtime/tiering/installed_code.h"
#include "runtime/tiering/memory_shortage.h"
#include "runtime/tiering/recompilation_policy.h"

namespace demi {

CompileTask& CompileDriver::begin(const JitLock& lock, CompileId id,
                                  std::optional<CompileTask>& place) const {
  ifMemoryAllows([&] { events_.started(lock, id); });
  return place.emplace(vm_, mutex_, stubs_, commands_, id, recompilation_.maySpeculate(lock, *id.method),
                       events_.wantsInlining());
}

void CompileDriver::run(CompileTask& task) const {
  try {
    compileAndInstall(task);
  } catch (const CompileTask::Abandoned&) {
    const JitLock lock(mutex_);
    ifMemoryAllows([&] {
      events_.discarded(lock, task.id(), vm_.isTerminating() ? "the VM is ending" : "classes were unloaded");
    });
  } catch (const std::bad_alloc&) {
    postpone(task, "out of native memory");
  }
  ifMemoryAllows([this] { endHistoryIfFull(); });
  task.releaseRoots();
}

void CompileDriver::compileAndInstall(CompileTask& task) const {
  task.checkStillWanted();
  // Compiling adds profiles and other metadata.
  if (task.method().holder->group->meter->isOverdrawn()) return postpone(task, "no room for metadata");
  const std::expected code = compile(task.request(), task);
  if (std::vector inlining = task.takeInlining(); !inlining.empty()) {
    const JitLock lock(mutex_);
    events_.compiled(lock, task.id(), std::move(inlining));
  }
  if (!code) {
    const JitLock lock(mutex_);
    events_.bailedOut(lock, task.id(), code.error().reason);
    RecompilationPolicy::onBailout(lock, task.id());
    return;
  }
  size_t wanted = tryInstall(task, *code);
  if (wanted > 0 && pressure_.makeRoom(wanted, task.id())) wanted = tryInstall(task, *code);
  if (wanted > 0) postpone(task, "no room in the code cache");
  if (!task.isAbandoned()) pressure_.afterCompilation();
}

size_t CompileDriver::tryInstall(CompileTask& task, const CompiledCode& code) const {
  size_t wanted = 0;
  task.betweenPauses([&] {
    const JitLock lock(mutex_);
    bool isValid = !task.isAbandoned();
    code.debugInfo.view().forEachDependency(
        [&](const Dependency& dependency) { isValid &= dependency.holds(); });
    if (!isValid) {
      events_.discarded(lock, task.id(), "a class was loaded that it assumed would not be");
    } else if (NMethod* nmethod = cache_.add(task.id(), code)) {
      events_.installed(lock, *nmethod);
      installed_.publish(lock, *nmethod);
      recompilation_.onInstalled(lock, task.id());
    } else {
      wanted = cache_.blockSizeFor(code);
    }
  });
  return wanted;
}

void CompileDriver::postpone(const CompileTask& task, std::string_view reason) const {
  const JitLock lock(mutex_);
  ifMemoryAllows([&] { events_.discarded(lock, task.id(), reason); });
  RecompilationPolicy::onEvicted(lock, task.method());
}

void CompileDriver::endHistoryIfFull() const {
  if (const JitLock lock(mutex_); !events_.isHistoryFull(lock)) return;
  vm_.safepoints().withoutPauses([this] {
    const JitLock lock(mutex_);
    events_.endHistory(lock);
  });
}

}  // namespace demi
