#include <unistd.h>

#include <memory>
#include <optional>
#include <system_error>

#include "core/base/log.h"
#include "core/base/quota.h"
#include "gc/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/loader/class_registry.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/string_table.h"
#include "runtime/options/flag_reports.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/tiering.h"
#include "runtime/vm/boot.h"
#include "runtime/vm/vm_heap_host.h"

namespace demi {
namespace {

size_t nativeMemoryLimit(const Flags& flags, const Heap& heap) {
  // So that a program that has all of its limit in direct buffers can still read files and jars.
  constexpr size_t kAllowance = 4 * kMB;
  if (!flags.LimitNativeMemory) return Quota::kUnlimited;
  // The class library takes the same default for direct buffers.
  return (flags.MaxDirectMemorySize != 0 ? flags.MaxDirectMemorySize : heap.maxBytes()) + kAllowance;
}

}  // namespace

// Each part may use those above it until it is destroyed.
struct Vm::Parts {
  struct Local {
    const void* key;
    std::unique_ptr<void, LocalDeleter> value;
    std::unique_ptr<Local> older;
  };

  Parts(Vm& vm, VmConfig settings)
      : config(std::move(settings)),
        log(config.log != nullptr ? *config.log : standardOutput),
        classes(config.flags),
        strings(classes.metadata),
        heapHost(vm),
        threads(vm) {}

  VmConfig config;
  LogSink standardOutput;
  Log log;
  std::optional<Quota> nativeMemory;
  WellKnown wellKnown;
  ClassRegistry classes;
  RootTable globalRoots;
  RootTable weakRoots;
  StringTable strings;
  MonitorTable monitors;
  VmHeapHost heapHost;
  std::optional<Heap> heap;
  ThreadRegistry threads;
  std::optional<Tiering> tiering;

  Mutex mutex;
  std::unique_ptr<Local> locals;
  Published<const Local*> newestLocal;  // the same, for readers without the lock
  Published<pid_t> reporter;            // the OS thread that prints the reports
};

Vm::Vm(VmConfig config) {
  try {
    auto parts = std::make_unique<Parts>(*this, std::move(config));
    parts_ = parts.get();
    wellKnown_ = &parts->wellKnown;
    threads_ = &parts->threads;
    tiering_ = &parts->tiering.emplace(*this);
    heap_ = &parts->heap.emplace(flags(), log(), parts->heapHost);
    parts->config.flags.MaxHeapSize = heap_->maxBytes();
    parts->nativeMemory.emplace(nativeMemoryLimit(flags(), *heap_));
    tiering_->generateStubs();
    parts_ = parts.release();
  } catch (const std::invalid_argument& error) {
    throw VmError(error.what());
  } catch (const std::system_error& error) {
    throw VmError(error.what());
  } catch (const NoAddressSpace& error) {
    throw VmError(error.what());
  }
}

Vm::~Vm() {
  terminate();
  threads_->awaitTermination();
  try {
    if (isBooted()) tiering_->finish(false);
    // NOLINTNEXTLINE(bugprone-empty-catch): the report is lost, but all else is freed
  } catch (const std::bad_alloc&) {
  }
  // Trimming goes over the host's own blocks too, which is worth it only for a VM that has taken much.
  constexpr size_t kWorthTrimming = 16 * kMB;
  const bool hasTakenMuch = classes().metadata.used() + nativeMemory().peak() >= kWorthTrimming;
  delete parts_;
  if (hasTakenMuch) trimAllocators();
}

JavaThread& Vm::boot() {
  if (const std::string text = announceFlags(config()); !text.empty()) log().write(text);
  JavaThread& main = threads_->attach(false);
  try {
    bootClassLibrary(main);
  } catch (...) {
    terminate();
    threads_->detach(main);
    throw;
  }
  log().noteStarted();
  booted_.set(true);
  return main;
}

bool Vm::shutDown() {
  if (JavaThread* main = threads_->current()) threads_->detachIdle(*main);
  JavaThread& closer = threads_->attach(false);
  threads_->awaitOtherNonDaemons(closer);
  // Only this class can hold hooks, and most programs never touch it.
  if (!isTerminating() && classes().boot().find("java/lang/Shutdown") != nullptr) {
    completes(closer, [&] {
      nameAttachedThread(closer, "DestroyJavaVM");
      callStatic(closer, "java/lang/Shutdown", "shutdown", "()V");
    });
  }
  const bool isFirst = !isTerminating() && printReports(closer);
  if (isFirst && !config().ownsProcess) terminate(Ending::Exit);
  // The host must not end the process under a thread that has begun to.
  if (!isFirst) completes(closer, [&] { awaitEnding(closer); });
  threads_->detach(closer);
  if (isFirst && config().ownsProcess) threads_->holdForExit();
  return isFirst;
}

void Vm::halt(JavaThread& thread, int status) {
  if (printReports(thread)) {
    exitStatus_.set(status);
    if (config().onExit) {
      // The host may call exit(), whose handlers may use the VM, or wait for threads that do.
      const BlockingScope blocking(thread);
      if (config().ownsProcess) threads_->holdForExit();
      config().onExit(status);
    }
    terminate(Ending::Exit);
  }
  awaitEnding(thread);
}

// Unless the VM has ended, another thread got to print the reports, and is about to end it.
void Vm::awaitEnding(JavaThread& thread) const {
  for (;; thread.poll()) {
    const BlockingScope blocking(thread);
    if (!isTerminating()) thread.event.park(kNoDeadline);
  }
}

void Vm::terminate(Ending reason) {
  ending_.setOnce(reason);
  threads_->terminateAll();
}

bool Vm::printReports(JavaThread& thread) {
  if (parts_->reporter.setOnce(gettid()) != gettid()) return false;
  const BlockingScope blocking(thread);
  tiering_->finish(true);
  return true;
}

const VmConfig& Vm::config() const { return parts_->config; }
const Flags& Vm::flags() const { return parts_->config.flags; }
Log& Vm::log() const { return parts_->log; }
ClassRegistry& Vm::classes() const { return parts_->classes; }
MonitorTable& Vm::monitors() const { return parts_->monitors; }
StringTable& Vm::strings() const { return parts_->strings; }
RootTable& Vm::globalRoots() const { return parts_->globalRoots; }
RootTable& Vm::weakRoots() const { return parts_->weakRoots; }
Quota& Vm::nativeMemory() const { return *parts_->nativeMemory; }

void* Vm::findLocal(const void* key, FunctionRef<void*()> create, LocalDeleter destroy) {
  const auto find = [&]() -> void* {
    const Parts::Local* local = parts_->newestLocal.get();
    while (local != nullptr && local->key != key) local = local->older.get();
    return local != nullptr ? local->value.get() : nullptr;
  };
  if (void* value = find()) return value;
  const Lock lock(parts_->mutex);
  if (void* value = find()) return value;
  parts_->locals = std::make_unique<Parts::Local>(key, std::unique_ptr<void, LocalDeleter>(create(), destroy),
                                                  std::move(parts_->locals));
  parts_->newestLocal.set(parts_->locals.get());
  return parts_->locals->value.get();
}

}  // namespace demi
