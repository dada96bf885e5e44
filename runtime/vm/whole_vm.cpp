#include "runtime/vm/whole_vm.h"

#include <unistd.h>

#include <memory>
#include <optional>
#include <system_error>

#include "core/base/descriptors.h"
#include "core/base/log.h"
#include "core/base/quota.h"
#include "core/classfile/byte_reader.h"
#include "gc/heap.h"
#include "runtime/invoke/linking_state.h"
#include "runtime/jdk/fresh.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/jni/jni_state.h"
#include "runtime/loader/boot_class_source.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/type_errors.h"
#include "runtime/natives/files/readable_paths.h"
#include "runtime/natives/internal/foreign_state.h"
#include "runtime/natives/internal/signal.h"
#include "runtime/natives/internal/system_props.h"
#include "runtime/natives/lang/fdlibm.h"
#include "runtime/natives/lang/process_table.h"
#include "runtime/natives/management/management_state.h"
#include "runtime/natives/net/network_state.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/natives/resources/native_blocks.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exception_cache.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/objects/string_table.h"
#include "runtime/options/flag_reports.h"
#include "runtime/options/vm_config.h"
#include "runtime/snapshot/fresh_properties.h"
#include "runtime/snapshot/restoring.h"
#include "runtime/snapshot/saving.h"
#include "runtime/thread_protocol/service_threads.h"
#include "runtime/thread_protocol/thread_protocol.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/monitor_table.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/tiering.h"
#include "runtime/vm/boot.h"
#include "runtime/vm/boot_snapshot.h"
#include "runtime/vm/out_of_memory.h"
#include "runtime/vm/vm_heap_host.h"
#include "runtime/vm/vm_native_binder.h"
#include "runtime/vm/vm_thread_host.h"

namespace demi {
namespace {

size_t nativeMemoryLimit(const Flags& flags, const Heap& heap) {
  // So that a program that has all of its limit in direct buffers can still read files and jars.
  constexpr size_t kAllowance = 4 * kMB;
  if (!flags.LimitNativeMemory) return Quota::kUnlimited;
  // The class library takes the same default for direct buffers.
  return (flags.MaxDirectMemorySize != 0 ? flags.MaxDirectMemorySize : heap.maxBytes()) + kAllowance;
}

void namingSnapshot(std::string_view name, FunctionRef<void()> step) try {
  step();
} catch (const SnapshotError& error) {
  throw SnapshotError(fmt::format("Cannot use the snapshot {}: {}", name, error.what()));
}

// Before a training run is spent.
void refuseHopelessSaving(const Flags& flags) try {
  requireSavableFlags(flags);
} catch (const SnapshotError& error) {
  throw VmError(fmt::format("Cannot save the snapshot {}: {}", flags.SaveSnapshot, error.what()));
}

// The handlers of signals shut down without System.exit, and the JDK's launchers call it when they fail.
void requireExitByProgram(JavaThread& thread) {
  bool isInExit = false;
  bool isOfLauncher = false;
  walkStack(thread.vm, thread.stack, [&](const JavaFrame& frame) {
    const Class& holder = *frame.method->holder;
    isInExit |= jdk::kRuntimeClass.matches(holder);
    isOfLauncher = jdk::isOfLauncher(holder);
    return jdk::kShutdown.matches(holder) || jdk::kRuntimeClass.matches(holder) ||
           jdk::kSystem.matches(holder);
  });
  if (!isInExit) throw SnapshotError("a signal has ended the program");
  if (isOfLauncher) throw SnapshotError("the program has failed");
}

// nullptr for a part that has not been made yet.
template <class Part>
Part* addressOfPart(Part& part) {
  return &part;
}
template <class Part>
Part* addressOfPart(Part* part) {
  return part;
}
template <class Part>
Part* addressOfPart(std::optional<Part>& part) {
  return part ? &*part : nullptr;
}

}  // namespace

// It has a member for each row of DEMI_VM_PARTS, of the same name. Each may use those above it until it is
// destroyed.
struct WholeVm::OwnedParts {
  OwnedParts(Vm& vm, VmConfig settings)
      : config(std::move(settings)),
        log(config.log != nullptr ? *config.log : standardOutput),
        snapshot(config.snapshot ? std::make_unique<SnapshotCopy>(*config.snapshot, flags.RelocateSnapshot)
                                 : nullptr),
        classes(config.flags, snapshot ? snapshot->imageAddress() : 0),
        strings(classes.metadata),
        heapHost(vm),
        safepoints(vm, serial),
        threads(vm, serial),
        threadProtocol(vm),
        serviceThreads(vm),
        hostResources(vm, static_cast<size_t>(config.flags.MaxJavaDescriptors)),
        managementState(vm, config.flags) {}

  VmConfig config;
  const Flags& flags = config.flags;
  LogSink standardOutput;
  Log log;
  std::unique_ptr<SnapshotCopy> snapshot;
  std::optional<Quota> nativeMemory;
  LoadedJdk jdk{static_cast<jdk::Version>(config.javaRelease)};
  ClassRegistry classes;
  BootClassSource classSource;
  CastMessages castMessages;
  RootTable globalRoots;
  RootTable weakRoots;
  StringTable strings;
  ExceptionCache exceptionCache;
  LinkingState linkingState;
  MonitorTable monitors;
  VmHeapHost heapHost;
  std::optional<Heap> heap;
  const uint64_t serial = newVmSerial();
  VmThreadHost threadHost;
  Safepoints safepoints;
  ThreadRegistry threads;
  ThreadProtocol threadProtocol;
  ServiceThreads serviceThreads;
  std::optional<Tiering> tiering;
  std::optional<Tiering>& executor = tiering;
  std::optional<Tiering>& dependentCode = tiering;
  std::optional<Tiering>& hotCodeListener = tiering;
  CodeCache* codeCache = nullptr;  // which `tiering` owns
  HostResources hostResources;
  NativeBlocks nativeBlocks;
  ReadablePaths readablePaths;
  NetworkState networkState;
  ProcessTable processTable;
  PropertySources propertySources;
  Fdlibm fdlibm;
  SignalActions signalActions;
  ManagementState managementState;
  ForeignState foreignState;
  VmNativeBinder nativeBinder{jdk.version(), config.grants};
  OutOfMemoryActions outOfMemory;
  JniState jni;
  FirstStreams firstStreams;
};

WholeVm::WholeVm(VmConfig config) {
  try {
    if (!config.flags.SaveSnapshot.empty()) refuseHopelessSaving(config.flags);
    chooseSnapshot(config);
    makeParts(std::move(config));
  } catch (const std::invalid_argument& error) {
    throw VmError(error.what());
  } catch (const std::system_error& error) {
    throw VmError(error.what());
  } catch (const NoAddressSpace& error) {
    throw VmError(error.what());
  }
}

void WholeVm::chooseSnapshot(VmConfig& config) {
  const std::string name = config.snapshot ? config.snapshot->name() : config.flags.Snapshot;
  if (name.empty()) {
    std::expected boot = bootSnapshotFor(config);
    if (boot) config.snapshot = std::move(*boot);
    if (!boot) whyBootsPlainly_ = std::move(boot.error());
    return;
  }
  namingSnapshot(name, [&] {
    if (config.snapshot) config.snapshot->origin().requireSameFiles();
    if (!config.snapshot) config.snapshot = std::make_shared<SnapshotFile>(name);
    if (config.snapshot->origin().isBoot) throw SnapshotError("it is a boot snapshot");
    config.snapshot->origin().requireSameJdk(config);
    config.snapshot->origin().adapt(config);
  });
}

// The JIT and the heap use other parts while they are being made, so they come afterwards.
void WholeVm::makeParts(VmConfig config) {
  owned_ = std::make_unique<OwnedParts>(*this, std::move(config));
  connectParts();
  owned_->codeCache =
      &owned_->tiering.emplace(*this, owned_->snapshot ? owned_->snapshot->codeAddress() : 0).codeCache();
  connectParts();
  const Heap& made = owned_->heap.emplace(flags(), log(), heapHost(),
                                          owned_->snapshot ? this->config().snapshot->header().heapSpan : 0);
  owned_->config.flags.MaxHeapSize = made.maxBytes();
  owned_->nativeMemory.emplace(nativeMemoryLimit(flags(), made));
  connectParts();
  tiering().generateStubs();
}

void WholeVm::connectParts(){
#define DEMI_CONNECT_PART(keyword, Type, qualifier, name) parts_.name = addressOfPart(owned_->name);
    DEMI_VM_PARTS(DEMI_CONNECT_PART)
#undef DEMI_CONNECT_PART
}

WholeVm::~WholeVm() {
  terminate();
  foreignState().endUpcalls();
  threads().awaitTermination();
  try {
    if (isBooted()) tiering().finish(false);
    // NOLINTNEXTLINE(bugprone-empty-catch): the report is lost, but all else is freed
  } catch (const std::bad_alloc&) {
  }
  // Trimming goes over the host's own blocks too, which is worth it only for a VM that has taken much.
  constexpr size_t kWorthTrimming = 16 * kMB;
  const bool hasTakenMuch = classes().metadata.used() + nativeMemory().peak() >= kWorthTrimming;
  owned_.reset();
  if (hasTakenMuch) trimAllocators();
}

JavaThread& WholeVm::boot() {
  if (const std::string text = announceFlags(config()); !text.empty()) log().write(text);
  JavaThread& main = threads().attach(false);
  try {
    start(main);
    log().noteStarted();
    if (config().startsManagementAgent) startManagementAgent(main);
  } catch (...) {
    terminate();
    threadProtocol().detach(main);
    throw;
  }
  return main;
}

void WholeVm::start(JavaThread& main) {
  if (!owned_->snapshot) {
    log().info(LogTag::Cds, "Not using the boot snapshot: {}", whyBootsPlainly_);
    bootClassLibrary(main);
    booted_.set(true);
    return;
  }
  try {
    namingSnapshot(config().snapshot->name(), [&] {
      runOrFailToStart(main, [&] { owned_->snapshot->restore(main, [this] { booted_.set(true); }); });
    });
  } catch (...) {
    booted_.set(false);
    throw;
  }
}

void WholeVm::noteEndOfMain(bool hasReturned) {
  hasMainReturned_.set(hasReturned);
  hasMainEnded_.set(true);
}

void WholeVm::saveSnapshotIfAsked(JavaThread& thread) {
  const std::string& path = flags().SaveSnapshot;
  if (path.empty() || saver_.get() != 0 || saver_.setOnce(gettid()) != gettid()) return;
  try {
    const bool isExiting = thread.stack.hasFrames();
    if (isExiting) requireExitByProgram(thread);
    // A host need not have a main method.
    if (!isExiting && !hasMainReturned_.get() && (hasMainEnded_.get() || config().ownsProcess))
      throw SnapshotError("the program has neither returned from main nor called System.exit");
    const std::unique_ptr snapshot = takeSnapshot(thread, {.isExiting = isExiting});
    const BlockingScope blocking(thread);
    snapshot->writeTo(path);
  } catch (const std::exception& error) {
    hasFailedToSave_.set(true);
    const std::string line = fmt::format("Error: Cannot save the snapshot {}: {}\n", path, error.what());
    const BlockingScope blocking(thread);
    if (config().onOutput) return config().onOutput(STDERR_FILENO, asBytes(line));
    writeAndFlush(stderr, line);
  }
}

bool WholeVm::shutDown() {
  if (JavaThread* main = threads().current()) {
    main->enterFromHost();
    // Unless it has to end first, the thread goes on in the snapshot, with its thread-local values.
    if (!isTerminating() && !threads().hasOtherNonDaemons(*main))
      completes(*main, [&] { saveSnapshotIfAsked(*main); });
    threadProtocol().detach(*main);
  }
  JavaThread& closer = threads().attach(false);
  threads().awaitOtherNonDaemons(closer);
  if (!isTerminating()) completes(closer, [&] { saveSnapshotIfAsked(closer); });
  // Only this class can hold hooks, and most programs never touch it.
  if (const Class* hooks = jdk().find(jdk::kShutdown);
      !isTerminating() && hooks != nullptr && hooks->isInitialized()) {
    completes(closer, [&] {
      threadProtocol().createThreadObject(closer, "DestroyJavaVM");
      call(closer, jdk::kShutdownShutdown);
    });
  }
  if (hasFailedToSave_.get() && !isTerminating()) completes(closer, [&] { halt(closer, 0); });
  const bool isFirst = !isTerminating() && printReports(closer);
  if (isFirst && !config().ownsProcess) terminate(Ending::Exit);
  // The host must not end the process under a thread that has begun to.
  if (!isFirst) completes(closer, [&] { awaitEnding(closer); });
  threadProtocol().detach(closer);
  if (isFirst && config().ownsProcess) safepoints().holdForExit();
  return isFirst;
}

void WholeVm::exitAndUnwind(JavaThread& thread, int status) {
  if (status == 0 && hasFailedToSave_.get()) status = 1;
  if (printReports(thread)) {
    exitStatus_.set(status);
    if (config().onExit) {
      // The host may call exit(), whose handlers may use the VM, or wait for threads that do.
      const BlockingScope blocking(thread);
      if (config().ownsProcess) safepoints().holdForExit();
      config().onExit(status);
    }
    terminate(Ending::Exit);
  }
  awaitEnding(thread);
}

// Unless the VM has ended, another thread got to print the reports, and is about to end it.
void WholeVm::awaitEnding(JavaThread& thread) const {
  for (;; thread.poll()) {
    const BlockingScope blocking(thread);
    if (!isTerminating()) thread.event.park(kNoDeadline);
  }
}

void WholeVm::unwindThreads() {
  threads().terminateAll();
  hostResources().stopAllReading();
}

bool WholeVm::printReports(JavaThread& thread) {
  if (reporter_.setOnce(gettid()) != gettid()) return false;
  const BlockingScope blocking(thread);
  tiering().finish(true);
  return true;
}

void WholeVm::actOnOutOfMemory(JavaThread& thread, std::string_view what) { outOfMemory().act(thread, what); }

}  // namespace demi
