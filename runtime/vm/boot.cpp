#include "runtime/vm/boot.h"

#include "core/base/os_memory.h"
#include "gc/heap.h"
#include "runtime/jdk/fit.h"
#include "runtime/loader/class_loading.h"
#include "runtime/loader/class_registry.h"
#include "runtime/loader/first_classes.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/snapshot/fresh_properties.h"
#include "runtime/thread_protocol/thread_protocol.h"

namespace demi {
namespace {

void requireFittingJdk(Vm& vm) {
  if (const auto misfit = jdk::findMisfit(bootImage(vm), vm.jdk().version()))
    throw JdkMisfit(fmt::format("Demi cannot run on the JDK in {}: {}", vm.flags().JavaHome, *misfit));
  vm.classes().releaseImagePages();
}

void openBootPaths(Vm& vm) {
  BootPaths& paths = vm.classes().bootPaths;
  try {
    paths.open(vm.config(), bootImage(vm), vm.log());
  } catch (const BadImage& error) {
    throw VmError(fmt::format("Cannot read the JDK's classes: {}", error.what()));
  }
  if (!paths.hasPatches()) return;
  if (const auto misfit = jdk::findMisfitOfPatches(bootImage(vm), paths, vm.jdk().version()))
    throw JdkMisfit(fmt::format("Demi cannot run on the JDK as --patch-module changes it: {}", *misfit));
}

void describeMachine(JavaThread& thread) {
  initializeBootClass(thread, jdk::kUnsafeConstants);
  setStatic(thread, jdk::kUnsafeAddressSize, int32_t{sizeof(void*)});
  setStatic(thread, jdk::kUnsafePageSize, static_cast<int32_t>(pageSize()));
  setStatic(thread, jdk::kUnsafeBigEndian, false);
  setStatic(thread, jdk::kUnsafeUnalignedAccess, true);
  setStatic(thread, jdk::kUnsafeCacheLineFlushSize, int32_t{0});
}

void runPhases(JavaThread& thread) {
  requireFittingJdk(thread.vm);
  openBootPaths(thread.vm);
  loadFirstClasses(thread);
  describeMachine(thread);
  for (const jdk::ClassRow type : {jdk::kString, jdk::kSystem, jdk::kClass})
    initializeBootClass(thread, type);
  thread.vm.threadProtocol().createMainThread(thread);
  for (const jdk::ClassRow type : {jdk::kModule, jdk::kMethod, jdk::kFinalizer}) {
    initializeBootClass(thread, type);
  }
  call(thread, jdk::kSystemInitPhase1);
  for (const jdk::ErrorRow error : {errors::kOutOfMemory, errors::kStackOverflow})
    initializeBootClass(thread, error);
  // The thread that handles references would, but it is dormant until a collection, when the heap may be
  // full.
  initializeBootClass(thread, jdk::kInternalCleaner);
  if (call(thread, jdk::kSystemInitPhase2, false, false) != 0)
    throw VmError("The module system could not start, and has written why to System.out");
  thread.vm.classes().hasBootLayer.set(true);
  call(thread, jdk::kSystemInitPhase3);
  thread.vm.firstStreams().note(thread);
}

// Without running Java code, which may be what is broken.
std::string describeThrowable(JavaThread& thread, Handle throwable) {
  constexpr int kMostCauses = 8;
  std::string text;
  for (int depth = 0; throwable && depth < kMostCauses; ++depth) {
    text += (depth == 0 ? "" : "\nCaused by: ") + throwable.type().javaName();
    if (const Handle message = getField(throwable, jdk::kThrowableMessage))
      text += ": " + toUtf8(thread, message);
    const Handle cause = getField(throwable, jdk::kThrowableCause);
    throwable = cause == throwable ? Handle{} : cause;
  }
  return text;
}

}  // namespace

void runOrFailToStart(JavaThread& thread, FunctionRef<void()> step) {
  try {
    step();
  } catch (const PendingException&) {
    const Handle error(thread, std::exchange(thread.pendingException, Ref::Null));
    throw VmError(thread.isTerminating() ? "The VM was terminated" : describeThrowable(thread, error));
  }
}

void bootClassLibrary(JavaThread& thread) {
  runOrFailToStart(thread, [&] { runPhases(thread); });
}

void startManagementAgent(JavaThread& thread) {
  runOrFailToStart(thread, [&] { call(thread, jdk::kStartManagementAgent); });
}

}  // namespace demi
