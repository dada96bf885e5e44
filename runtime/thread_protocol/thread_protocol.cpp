#include "runtime/thread_protocol/thread_protocol.h"

#include <fmt/core.h>
#include <unistd.h>

#include "core/base/descriptors.h"
#include "core/base/flags.h"
#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "core/classfile/byte_reader.h"
#include "core/model/class.h"
#include "core/model/root_table.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/options/vm_config.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/service_threads.h"
#include "runtime/threads/demands.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

constexpr int32_t kNormalPriority = 5;
constexpr std::string_view kNoNativeThread =
    "unable to create native thread: possibly out of memory or process/resource limits reached";

JavaThread* threadOf(const Handle& threadObject) {
  return getField<JavaThread*>(threadObject, jdk::kThreadEetop);
}

// Only 17 can stop a thread before it has started.
bool isStillborn(const Handle& threadObject) {
  return jdkOf(threadObject).version() == jdk::Version::Jdk17 &&
         getField(threadObject, jdk::kThreadStillborn);
}

// The JDK starts such a thread after the child that it is to wait for, which is too late to refuse. So there
// may be one for each descriptor, as there may be one child, before they count as other threads do.
bool isProcessReaper(JavaThread& current, const Handle& threadObject) {
  constexpr std::string_view kName = "process reaper";
  const Handle name = getField(threadObject, jdk::kThreadName);
  return current.vm.config().grants.processes && name && toShortUtf8(current, name, kName.size()) == kName;
}

// A carrier starts the thread that times the waits of virtual threads, and if refused tries again for ever.
// Between two virtual threads it runs only the JDK's own code.
bool isTimerOfCarrier(JavaThread& current, const Handle& threadObject) {
  return isInstanceOf(Handle(current, current.currentThread), jdk::kCarrierThread) &&
         !isInstanceOf(threadObject, jdk::kCarrierThread);
}

// Like the class library, the VM ignores what these upcalls throw. False unless the upcall returned.
bool callQuietly(JavaThread& thread, FunctionRef<void()> upcall) {
  const bool hasReturned = !thread.isTerminating() && completes(thread, upcall);
  thread.pendingException = Ref::Null;
  return hasReturned;
}

// JNI lets a thread end while it holds locks.
void releaseLocks(JavaThread& thread) {
  while (!thread.stack.heldLocks().empty()) tryExitMonitor(thread, thread.stack.heldLocks().back().object);
}

// In HotSpot's words. It runs no Java code, since the handler may have failed for want of heap or stack.
void printHandlerFailure(JavaThread& thread, const Handle& thrown) {
  // The copy counts towards no limit, and Java code chooses the name.
  constexpr size_t kLongestName = 4096;
  const Handle name = getField(thread.object(), jdk::kThreadName);
  const std::string text =
      fmt::format("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                  thrown.type().javaName(), name ? toShortUtf8(thread, name, kLongestName) : "");
  const BlockingScope blocking(thread);
  if (const auto& onOutput = thread.vm.config().onOutput) {
    onOutput(STDERR_FILENO, asBytes(text));
  } else {
    writeAndFlush(stderr, text);
  }
}

}  // namespace

void reportUncaught(JavaThread& thread) {
  const Handle uncaught(thread, std::exchange(thread.pendingException, Ref::Null));
  if (!uncaught) return;
  callQuietly(thread, [&] {
    try {
      callExactly(thread, jdk::kThreadDispatchUncaughtException, thread.object(), uncaught);
    } catch (const PendingException&) {
      printHandlerFailure(thread, takePendingException(thread));
    }
  });
}

void ThreadProtocol::createMainThread(JavaThread& thread) {
  const Handle system = construct(thread, jdk::kNewSystemThreadGroup);
  const Handle main = construct(thread, jdk::kNewThreadGroup, system, newString(thread, "main"));
  mainGroup_ = vm_.globalRoots().add(main.ref());
  createThreadObject(thread, "main");
}

void ThreadProtocol::createThreadObject(JavaThread& thread, std::string_view name, const Handle& group) {
  const Handle chosenGroup = group ? group : Handle(thread, *mainGroup_);
  const Handle object = newInstanceFor(thread, jdkMethod(thread, jdk::kNewThread));
  const bool is17 = vm_.jdk().version() == jdk::Version::Jdk17;
  // That constructor takes this from the current thread, which is the new one itself.
  if (is17) setField(object, jdk::kThreadPriority, kNormalPriority);
  setField(object, jdk::kThreadEetop, &thread);
  setThreadObject(thread, object.ref());
  call(thread, jdk::kNewThread, object, chosenGroup, newString(thread, name));
  setField(platformFieldsOf(object), jdk::kThreadDaemon, vm_.threads().isDaemon(thread));
  // The first boot phase adds the main thread.
  if (is17 && vm_.isBooted()) call(thread, jdk::kThreadGroupAdd, chosenGroup, object);
  thread.setStatus(ThreadStatus::Runnable);
}

Handle ThreadProtocol::systemGroup(JavaThread& current) const {
  return getField(Handle(current, *mainGroup_), jdk::kThreadGroupParent);
}

void ThreadProtocol::setThreadObject(JavaThread& thread, BareRef object) {
  const NoSafepointLock lock(mutex_);
  thread.setObject(object);
}

// Shutting down does not wait for the thread. But its Thread object says that it is no daemon, since the
// threads that it starts inherit that.
JavaThread* ThreadProtocol::attachHostThread() {
  JavaThread& thread = vm_.threads().attach(false);
  const bool isNamed = completes(thread, [&] {
    createThreadObject(thread, "host");
    const Handle loader = call(thread, jdk::kGetSystemClassLoader);
    setField(thread.object(), jdk::kThreadContextClassLoader, loader);
  });
  if (!isNamed) {
    thread.pendingException = Ref::Null;
    detach(thread);
    return nullptr;
  }
  vm_.threads().makeIdle(thread, false);
  return &thread;
}

void ThreadProtocol::detach(JavaThread& thread) {
  if (thread.threadObject != Ref::Null) endThreadObject(thread);
  vm_.threads().remove(thread);
}

void ThreadProtocol::detachIdle(JavaThread& thread) {
  thread.enterFromHost();
  detach(thread);
}

void ThreadProtocol::start(JavaThread& current, const Handle& threadObject) {
  vm_.threads().joinFinished(&current);
  if (!tryStart(current, threadObject)) throwOutOfMemory(current, kNoNativeThread);
}

void ThreadProtocol::startOwn(JavaThread& current, void (*work)(JavaThread&)) {
  auto made = JavaThread::withStackOf(vm_, 0);
  made->ownWork = work;
  if (vm_.threads().start(std::move(made), {.isDaemon = true}) == nullptr)
    throwOutOfMemory(current, kNoNativeThread);
}

bool ThreadProtocol::tryStart(JavaThread& current, const Handle& threadObject) try {
  const bool isService = ServiceThreads::includes(threadObject);
  const ThreadRegistry::StartOptions options{
      .isDaemon = getField(platformFieldsOf(threadObject), jdk::kThreadDaemon),
      .isDormant = isService && !vm_.serviceThreads().areNeeded()};
  auto made = JavaThread::withStackOf(vm_, getField(platformFieldsOf(threadObject), jdk::kThreadStackSize));
  made->setObject(threadObject.ref());
  const bool isReaper = isProcessReaper(current, threadObject);
  const bool isTimer = isTimerOfCarrier(current, threadObject);
  // The new thread begins by taking this lock, so it sees all that follows.
  const NoSafepointLock lock(mutex_);
  const bool isFreeReaper = isReaper && std::ssize(freeReapers_) < vm_.flags().MaxJavaDescriptors;
  if (isFreeReaper) freeReapers_.reserve(freeReapers_.size() + 1);
  made->isCounted = isService ? serviceThreadsEver_++ >= ServiceThreads::kStartedByJdk : !isFreeReaper;
  if (isTimer && !std::exchange(hasTimer_, true)) made->isCounted = false;
  if (made->isCounted && countedThreads_ >= vm_.flags().MaxJavaThreads) return false;
  JavaThread* thread = vm_.threads().start(std::move(made), options);
  if (thread == nullptr) return false;
  if (thread->isCounted) ++countedThreads_;
  if (isFreeReaper) freeReapers_.push_back(thread);
  thread->setStatus(options.isDormant ? ThreadStatus::Waiting : ThreadStatus::Runnable);
  setField(threadObject, jdk::kThreadEetop, thread);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void ThreadProtocol::run(JavaThread& thread) {
  {
    const NoSafepointLock lock(mutex_);
    thread.hasBegun = true;
    if (!thread.resumption) thread.setStatus(ThreadStatus::Runnable);
  }
  if (thread.resumption) {
    thread.resumption->run(thread);
    thread.resumption.reset();
    endThreadObject(thread);
    return;
  }
  if (thread.ownWork != nullptr) {
    thread.pendingException = Ref::Null;
    callQuietly(thread, [&] { thread.ownWork(thread); });
    if (thread.threadObject != Ref::Null) endThreadObject(thread);
    return;
  }
  if (thread.threadObject != Ref::Null) {
    if (thread.pendingException == Ref::Null && !isStillborn(thread.object()))
      completes(thread, [&] { call(thread, jdk::kThreadRun, thread.object()); });
    endThreadObject(thread);
    return;
  }
  // A thread without an object was started to end those that the host's threads have left behind.
  for (;;) {
    setThreadObject(thread, undertaker_.takeNext());
    if (thread.threadObject == Ref::Null) return;
    endThreadObject(thread);
  }
}

void ThreadProtocol::depart(JavaThread& thread) {
  thread.enterFromHost();
  refuseDemands(thread);
  thread.pendingException = Ref::Null;
  if (thread.threadObject == Ref::Null || thread.isTerminating()) {
    detach(thread);
    return;
  }
  releaseLocks(thread);
  markDead(thread);
  vm_.threads().joinFinished(&thread);
  const BareRef object = thread.threadObject;
  setThreadObject(thread, Ref::Null);
  undertaker_.handOver(thread, object);
  vm_.threads().remove(thread);
}

void ThreadProtocol::endThreadObject(JavaThread& thread) {
  const Handle object = thread.object();
  reportUncaught(thread);
  refuseDemands(thread);
  callQuietly(thread, [&] { callExactly(thread, jdk::kThreadExit, object); });
  releaseLocks(thread);
  // Thread.join waits on the object's monitor.
  const auto wakeJoiners = [&] {
    const MonitorScope joiners(thread, object);
    markDead(thread);
    notifyMonitor(thread, object.ref(), true);
  };
  // Queuing for a lock takes memory, but taking a free one does not. So without any, the thread keeps trying.
  while (!callQuietly(thread, wakeJoiners)) {
    // Termination wakes the joiners itself.
    if (thread.isTerminating()) return markDead(thread);
    const BlockingScope blocking(thread);
    thread.event.park(deadlineAfterMillis(1));
  }
}

void ThreadProtocol::markDead(JavaThread& thread) {
  thread.setStatus(ThreadStatus::Terminated);
  const NoSafepointLock lock(mutex_);
  if (std::exchange(thread.isCounted, false)) --countedThreads_;
  std::erase(freeReapers_, &thread);
  setField<JavaThread*>(thread.object(), jdk::kThreadEetop, nullptr);
}

void ThreadProtocol::ifAlive(const Handle& threadObject, FunctionRef<void(JavaThread&)> action) {
  const NoSafepointLock lock(mutex_);
  if (JavaThread* thread = threadOf(threadObject)) action(*thread);
}

std::optional<ThreadId> ThreadProtocol::idOf(const Handle& threadObject) {
  std::optional<ThreadId> id;
  ifAlive(threadObject, [&](const JavaThread& thread) { id = thread.id(); });
  return id;
}

void ThreadProtocol::interrupt(const Handle& threadObject) {
  ifAlive(threadObject, [](JavaThread& thread) {
    thread.event.unpark();
    thread.permit.unpark();
  });
}

std::vector<Handle> ThreadProtocol::liveThreadObjects(JavaThread& current) {
  std::vector<Handle> objects;
  const NoSafepointLock lock(mutex_);
  vm_.threads().forEach([&](const JavaThread& thread) {
    const Handle object(current, thread.threadObject);
    if (object && threadOf(object) != nullptr && getField(object, jdk::kThreadTid) != 0 &&
        platformFieldsOf(object))
      objects.push_back(object);
  });
  return objects;
}

void ThreadProtocol::save(SnapshotWriter& out) const {
  out.put(*mainGroup_);
  out.put(nextThreadId_);
  out.put(serviceThreadsEver_);
  out.put(hasTimer_);
}

void ThreadProtocol::restore(SnapshotReader& in) {
  mainGroup_ = vm_.globalRoots().add(in.take<SavedRef>());
  in.take(nextThreadId_);
  in.take(serviceThreadsEver_);
  in.take(hasTimer_);
}

void ThreadProtocol::adoptSaved(JavaThread& thread, const Handle& threadObject) {
  const NoSafepointLock lock(mutex_);
  thread.setObject(threadObject.ref());
  setField(threadObject, jdk::kThreadEetop, &thread);
  if (thread.isCounted) ++countedThreads_;
}

}  // namespace demi
