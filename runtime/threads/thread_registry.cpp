#include "runtime/threads/thread_registry.h"

#include <unistd.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "core/base/flags.h"
#include "core/base/machine.h"
#include "core/base/quota.h"
#include "gc/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/loader/class_loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/uncaught.h"

namespace demi {
namespace {

constexpr size_t kSmallestStack = 64 * kKB;
constexpr size_t kLargestStack = kGB;
constexpr int32_t kNormalPriority = 5;
// Reference Handler, Finalizer and Common-Cleaner, which MaxJavaThreads leaves out.
constexpr size_t kJdkServiceThreads = 3;

// A program that fits a stack of some size on HotSpot should fit here, where calls between the interpreter
// and compiled code take more room.
size_t stackSizeFor(const Flags& flags, int64_t requested) {
  const int64_t kilobytes = flags.ThreadStackSize != 0 ? flags.ThreadStackSize : Flags{}.ThreadStackSize;
  const auto size = static_cast<size_t>(requested > 0 ? requested : kilobytes * static_cast<int64_t>(kKB));
  return alignUp(2 * std::clamp(size, kSmallestStack, kLargestStack), pageSize());
}

bool onlyServesReferences(const Handle& threadObject) {
  if (isInstanceOf(threadObject, "java/lang/ref/Reference$ReferenceHandler") ||
      isInstanceOf(threadObject, "java/lang/ref/Finalizer$FinalizerThread")) {
    return true;
  }
  return isInstanceOf(threadObject, "jdk/internal/misc/InnocuousThread") &&
         isInstanceOf(getField<Handle>(threadObject, "target"), "jdk/internal/ref/CleanerImpl");
}

// Like the class library, the VM ignores what these upcalls throw.
void callQuietly(JavaThread& thread, FunctionRef<void()> upcall) {
  if (!thread.isTerminating()) completes(thread, upcall);
  thread.pendingException = Ref::Null;
}

}  // namespace

void reportUncaught(JavaThread& thread) {
  const Handle uncaught(thread, std::exchange(thread.pendingException, Ref::Null));
  if (!uncaught) return;
  callQuietly(thread, [&] {
    call(thread,
         jdkMethod(thread, "java/lang/Thread", "dispatchUncaughtException", "(Ljava/lang/Throwable;)V"),
         thread.object(), uncaught);
  });
}

ThreadRegistry::ThreadRegistry(Vm& vm) : vm_(vm), serial_(newVmSerial()) {}

ThreadRegistry::~ThreadRegistry() {
  forgetAttachment(serial_);
  for (const JavaThread* thread : threads_) delete thread;
}

// So that nothing fails for lack of memory once a thread runs, least of all its ending.
void ThreadRegistry::makeRoomForThread() {
  threads_.reserve(std::bit_ceil(threads_.size() + 1));
  finished_.reserve(std::bit_ceil(finished_.size() + osThreads_ + dormant_.size() + 1));
}

void ThreadRegistry::add(JavaThread& thread) {
  resetPollWord(thread);
  threads_.push_back(&thread);
  if (&thread == undertaker_) return;
  thread.hashSeed_ = threadsEver_++ << 40;
  peakCount_ = std::max(peakCount_, threads_.size());
}

void ThreadRegistry::placeStackLimit(JavaThread& thread) {
  const Lock lock(mutex_);
  thread.placeStackLimit();
  resetPollWord(thread);
}

// The limit on threads stands for stacks of the usual size. What a thread asks for beyond that is memory
// outside the heap like any other. The size is only a hint, so one that asks for too much gets half of what
// is left.
std::unique_ptr<JavaThread> ThreadRegistry::newThreadWithStack(int64_t requestedBytes) {
  constexpr size_t kStacksPerThread = 2;  // for compiled frames, and for interpreted ones
  Quota& quota = vm_.nativeMemory();
  const size_t usual = stackSizeFor(vm_.flags(), 0);
  size_t size = stackSizeFor(vm_.flags(), requestedBytes);
  const bool isCharged = size > usual && quota.limit() != Quota::kUnlimited;
  if (isCharged) {
    const size_t affordable = (quota.limit() - quota.used()) / 2 / kStacksPerThread;
    size = std::min(size, usual + alignDown(affordable, pageSize()));
  }
  if (!leavesMargin(kStacksPerThread * size, kStacksPerThread * size)) throw std::bad_alloc();
  auto thread = std::make_unique<JavaThread>(vm_, size);
  if (isCharged) {
    if (!quota.tryCharge(kStacksPerThread * (size - usual))) throw std::bad_alloc();
    thread->chargedStackBytes_ = kStacksPerThread * (size - usual);
  }
  return thread;
}

JavaThread& ThreadRegistry::attach(bool isDaemon) {
  auto thread = std::make_unique<JavaThread>(vm_, stackSizeFor(vm_.flags(), 0));
  thread->isDaemon_ = isDaemon;
  thread->osThreadId.set(gettid());
  thread->placeStackLimit();
  thread->hostCalls_.set(1);
  Lock lock(mutex_);
  waitBlocked(thread.get(), lock, [] { return true; });
  makeRoomForThread();
  thread->attachment_ = recordAttachment(serial_, *thread);
  add(*thread);
  return *thread.release();
}

JavaThread* ThreadRegistry::current() const { return attachedThread(serial_); }

void ThreadRegistry::makeIdle(JavaThread& thread, bool isAwaited) {
  if (!isAwaited) {
    const Lock lock(mutex_);
    thread.isDaemon_ = true;
    changed_.notifyAll();
  }
  thread.enterBlocked();
  thread.hostCalls_.set(0);
}

void ThreadRegistry::detachIdle(JavaThread& thread) {
  thread.hostCalls_.set(1);
  thread.leaveBlocked();
  detach(thread);
}

void ThreadRegistry::createThreadObject(JavaThread& thread, std::string_view name, const Handle& group) {
  Method& constructor =
      jdkMethod(thread, "java/lang/Thread", "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
  const Handle object = newInstanceFor(thread, constructor);
  // The constructor takes this from the current thread, which is the new one itself.
  setField(object, "priority", kNormalPriority);
  object.set(vm_.wellKnown()[KnownField::ThreadEetop], &thread);
  thread.threadObject = object.ref();
  call(thread, constructor, object, group, newString(thread, name));
  setField(object, "daemon", thread.isDaemon_);
  // The first boot phase adds the main thread.
  if (vm_.isBooted()) callVirtual(thread, group, "add", "(Ljava/lang/Thread;)V", object);
  thread.setStatus(ThreadStatus::Runnable);
}

void ThreadRegistry::start(JavaThread& current, const Handle& threadObject) {
  const bool isService = onlyServesReferences(threadObject);
  const uint32_t eetop = vm_.wellKnown()[KnownField::ThreadEetop];
  joinFinished(&current);
  try {
    auto thread = newThreadWithStack(getField<int64_t>(threadObject, "stackSize"));
    thread->isDaemon_ = getField<bool>(threadObject, "daemon");
    thread->threadObject = threadObject.ref();
    // The new thread begins by taking this lock, so it sees all that follows.
    const Lock lock(mutex_);
    makeRoomForThread();
    const bool staysDormant = isService && !areServicesNeeded_;
    thread->isCounted_ = !isService || serviceThreads_++ >= kJdkServiceThreads;
    const bool isAllowed = !thread->isCounted_ || countedThreads_ < vm_.flags().MaxJavaThreads;
    if (isAllowed && (staysDormant || createOsThread(*thread))) {
      if (staysDormant) dormant_.push_back(thread.get());
      if (thread->isCounted_) ++countedThreads_;
      thread->setStatus(staysDormant ? ThreadStatus::Waiting : ThreadStatus::Runnable);
      threadObject.set(eetop, thread.get());
      add(*thread.release());
      return;
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): no address space, reported as below
  }
  throwOutOfMemory(
      current, "unable to create native thread: possibly out of memory or process/resource limits reached");
}

bool ThreadRegistry::createOsThread(JavaThread& thread) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes,
                            stackSizeToAskFor(thread.stack.size() + ExecutionStack::kNativeReserve));
  pthread_t created{};
  const bool succeeded = pthread_create(&created, &attributes, threadMain, &thread) == 0;
  pthread_attr_destroy(&attributes);
  if (succeeded) ++osThreads_;
  return succeeded;
}

void* ThreadRegistry::threadMain(void* argument) {
  auto& thread = *static_cast<JavaThread*>(argument);
  thread.vm.threads().run(thread);
  return nullptr;
}

void ThreadRegistry::run(JavaThread& thread) {
  thread.osThreadId.set(gettid());
  bool isUndertaker = false;
  {
    Lock lock(mutex_);
    isUndertaker = &thread == undertaker_;
    thread.placeStackLimit();
    thread.hostCalls_.set(1);
    waitBlocked(&thread, lock, [] { return true; });
    resetPollWord(thread);
  }
  thread.setStatus(ThreadStatus::Runnable);
  completes(thread, [&] {
    {
      const Lock lock(mutex_);
      thread.attachment_ = recordAttachment(serial_, thread);
    }
    if (!isUndertaker) callVirtual(thread, thread.object(), "run", "()V");
  });
  if (isUndertaker) endDeparted(thread);
  detach(thread);

  const Lock lock(mutex_);
  --osThreads_;
  finished_.push_back(pthread_self());
  changed_.notifyAll();
}

void ThreadRegistry::endThreadObject(JavaThread& thread) {
  const Handle object = thread.object();
  reportUncaught(thread);
  callQuietly(thread, [&] { call(thread, jdkMethod(thread, "java/lang/Thread", "exit", "()V"), object); });
  while (!thread.stack.heldLocks().empty()) tryExitMonitor(thread, thread.stack.heldLocks().back().object);

  const auto die = [&] {
    thread.setStatus(ThreadStatus::Terminated);
    const Lock lock(mutex_);
    if (std::exchange(thread.isCounted_, false)) --countedThreads_;
    object.set<JavaThread*>(vm_.wellKnown()[KnownField::ThreadEetop], nullptr);
  };
  callQuietly(thread, [&] {
    const MonitorScope joiners(thread, object);
    die();
    notifyMonitor(thread, object.ref(), true);
  });
  if (thread.isTerminating()) die();
}

void ThreadRegistry::detach(JavaThread& thread) {
  if (thread.threadObject != Ref::Null) endThreadObject(thread);
  remove(thread);
}

void ThreadRegistry::remove(JavaThread& thread) {
  thread.jniState.reset();
  vm_.heap().retireBuffer(thread);
  forgetAttachment(serial_);
  const Lock lock(mutex_);
  endMappingFault(thread);
  std::erase(threads_, &thread);
  delete &thread;
  blocked_.notifyOne();
  changed_.notifyAll();
}

// The destructor of a JNI library's key may attach such a thread again, and then waits for any pause.
void ThreadRegistry::joinFinished(JavaThread* current) {
  const auto takeOne = [this]() -> std::optional<pthread_t> {
    const Lock lock(mutex_);
    if (finished_.empty()) return std::nullopt;
    const pthread_t thread = finished_.back();
    finished_.pop_back();
    return thread;
  };
  while (const auto thread = takeOne()) {
    std::optional<BlockingScope> blocking;
    if (current != nullptr) blocking.emplace(*current);
    pthread_join(*thread, nullptr);
  }
}

void ThreadRegistry::awaitPendingReferences(JavaThread& current) {
  while (!vm_.heap().hasPendingReferences()) {
    // No pause can come between the test above and this thread's blocking, so it misses no wake-up.
    referenceHandler_ = &current;
    {
      const BlockingScope blocking(current);
      current.event.park(kNoDeadline);
    }
    referenceHandler_ = nullptr;
    current.poll();
  }
}

void ThreadRegistry::wakeServiceThreads() {
  const Lock lock(mutex_);
  areServicesNeeded_ = true;
  if (referenceHandler_ != nullptr) referenceHandler_->event.unpark();
  // One that the system refuses now is tried again after the next collection.
  std::erase_if(dormant_, [this](JavaThread* thread) { return createOsThread(*thread); });
}

void ThreadRegistry::ifAlive(const Handle& threadObject, FunctionRef<void(JavaThread&)> action) {
  const NoSafepointScope noSafepoint;
  const Lock lock(mutex_);
  if (auto* thread = threadObject.get<JavaThread*>(vm_.wellKnown()[KnownField::ThreadEetop])) action(*thread);
}

void ThreadRegistry::interrupt(const Handle& threadObject) {
  ifAlive(threadObject, [](JavaThread& thread) {
    thread.event.unpark();
    thread.permit.unpark();
  });
}

std::vector<Handle> ThreadRegistry::liveThreadObjects(JavaThread& current) {
  std::vector<Handle> objects;
  const Lock lock(mutex_);
  for (const JavaThread* thread : threads_) {
    const Handle object(current, thread->threadObject);
    if (object && object.get<JavaThread*>(vm_.wellKnown()[KnownField::ThreadEetop]) != nullptr)
      objects.push_back(object);
  }
  return objects;
}

uint64_t ThreadRegistry::totalStarted() {
  const Lock lock(mutex_);
  return threadsEver_;
}

size_t ThreadRegistry::peakCount(bool reset) {
  const Lock lock(mutex_);
  if (reset) peakCount_ = threads_.size();
  return peakCount_;
}

void ThreadRegistry::awaitOtherNonDaemons(JavaThread& current) {
  Lock lock(mutex_);
  waitBlocked(&current, lock, [&] {
    return std::ranges::all_of(
        threads_, [&](const JavaThread* thread) { return thread == &current || thread->isDaemon_; });
  });
}

void ThreadRegistry::terminateAll() {
  const Lock lock(mutex_);
  changed_.notifyAll();
  for (JavaThread* thread : threads_) {
    resetPollWord(*thread);
    thread->event.unpark();
    thread->permit.unpark();
    thread->wakeFromIo();
  }
}

void ThreadRegistry::awaitTermination() {
  std::vector<std::shared_ptr<Attachment>> idle;
  {
    Lock lock(mutex_);
    // A host's thread says nothing when it leaves, since by then it may not touch the VM.
    while (osThreads_ != 0 || std::ranges::any_of(threads_, &JavaThread::isInUse)) {
      changed_.wait(lock, deadlineAfterMillis(1));
    }
    for (const JavaThread* thread : threads_) {
      if (thread->attachment_) idle.push_back(thread->attachment_);
    }
  }
  for (const auto& attachment : idle) {
    const Lock lock(attachment->mutex);
    attachment->thread = nullptr;
  }
  joinFinished(nullptr);
}

}  // namespace demi
