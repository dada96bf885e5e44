// The thread that tells Java's listeners of collections and thresholds.
#include "core/base/clock.h"
#include "runtime/natives/management/management_state.h"
#include "runtime/natives/management/memory_beans.h"
#include "runtime/objects/boot_classes.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"

namespace demi {
namespace {

constexpr int64_t kMillisBetweenMeasurements = 100;

// False if there is none. The two kinds take turns, since announcing one may cause more of the same.
bool announceNews(JavaThread& thread, MemoryWatch& watch) {
  const std::optional threshold = watch.takeThresholdNews();
  if (threshold) announce(thread, *threshold);
  const std::optional collection = watch.takeCollectionNews();
  if (collection) announce(thread, *collection);
  return threshold || collection;
}

void awaitNews(JavaThread& thread, MemoryWatch& watch) {
  const int64_t deadline =
      watch.needsMeasuring() ? deadlineAfterMillis(kMillisBetweenMeasurements) : kNoDeadline;
  {
    const BlockingScope blocking(thread);
    thread.event.park(deadline);
  }
  watch.measure();
}

void serveOnce(JavaThread& thread, MemoryWatch& watch) {
  const auto serve = [&] {
    if (!announceNews(thread, watch)) awaitNews(thread, watch);
  };
  // The class library has printed what a listener threw.
  if (completes(thread, serve) || !isInstanceOf(takePendingException(thread), errors::kOutOfMemory)) return;
  // That news is lost. The collections that sought room for it are news too, and would cause more without
  // end. So the rest waits for the next that another thread causes.
  thread.event.tryTakePermit();
  thread.poll();
  awaitNews(thread, watch);
}

// Only the VM's end, or a heap with no room for its Thread object, ends it.
void runNotifier(JavaThread& thread) {
  MemoryWatch& watch = thread.vm.managementState().memory;
  watch.setNotifier(&thread.event);
  completes(thread, [&] {
    ThreadProtocol& protocol = thread.vm.threadProtocol();
    protocol.createThreadObject(thread, "Notification Thread", protocol.systemGroup(thread));
    for (;; thread.poll()) serveOnce(thread, watch);
  });
  thread.pendingException = Ref::Null;
  watch.setNotifier(nullptr);
}

}  // namespace

void requireNotifier(JavaThread& thread) {
  MemoryWatch& watch = thread.vm.managementState().memory;
  if (!watch.claimNotifier()) return;
  try {
    thread.vm.threadProtocol().startOwn(thread, runNotifier);
  } catch (...) {
    watch.setNotifier(nullptr);
    throw;
  }
}

}  // namespace demi
