#include "runtime/threads/java_thread.h"

#include <unistd.h>

#include <algorithm>

#include "core/base/flags.h"
#include "core/base/machine.h"
#include "core/base/os_memory.h"
#include "core/base/quota.h"
#include "gc/heap.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/os/native_stack.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/safepoints.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

constexpr size_t kSmallestStack = 64 * kKB;
constexpr size_t kLargestStack = kGB;
// A host may call from this part of the stack's size further down before the limit follows it.
constexpr size_t kStackSlipDivisor = 16;
constexpr uint32_t kMostNestedCallsFollowed = 8;
// Having the system stand in for fences can take milliseconds to set up, once in a process. So only a thread
// that has resumed this often asks for it.
constexpr uint32_t kMostFences = 500'000;

// A program that fits a stack of some size on HotSpot should fit here, where calls between the interpreter
// and compiled code take more room.
size_t stackSizeFor(const Flags& flags, int64_t requested) {
  const int64_t kilobytes = flags.ThreadStackSize != 0 ? flags.ThreadStackSize : Flags{}.ThreadStackSize;
  const auto size = static_cast<size_t>(requested > 0 ? requested : kilobytes * static_cast<int64_t>(kKB));
  return alignUp(2 * std::clamp(size, kSmallestStack, kLargestStack), pageSize());
}

}  // namespace

JavaThread::JavaThread(Vm& owner) : JavaThread(owner, stackSizeFor(owner.flags(), 0)) {}

JavaThread::JavaThread(Vm& owner, size_t stackSize) : Thread(owner.heap().access(), stackSize), vm(owner) {
  clockOffset = owner.threads().clockOffset;
}

size_t JavaThread::usualStackSize(const Flags& flags) { return stackSizeFor(flags, 0); }

JavaThread::~JavaThread() {
  if (chargedStackBytes_ != 0) vm.nativeMemory().refund(chargedStackBytes_);
}

// The limit on threads stands for stacks of the usual size. What a thread asks for beyond that is memory
// outside the heap like any other. The size is only a hint, so one that asks for too much gets half of what
// is left.
std::unique_ptr<JavaThread> JavaThread::withStackOf(Vm& vm, int64_t requestedBytes) {
  constexpr size_t kStacksPerThread = 2;  // for compiled frames, and for interpreted ones
  Quota& quota = vm.nativeMemory();
  const size_t usual = stackSizeFor(vm.flags(), 0);
  size_t size = stackSizeFor(vm.flags(), requestedBytes);
  const bool isCharged = size > usual && quota.limit() != Quota::kUnlimited;
  if (isCharged) {
    const size_t affordable = (quota.limit() - quota.used()) / 2 / kStacksPerThread;
    size = std::min(size, usual + alignDown(affordable, pageSize()));
  }
  if (!leavesMargin(kStacksPerThread * size, kStacksPerThread * size)) throw std::bad_alloc();
  std::unique_ptr<JavaThread> thread(new JavaThread(vm, size));
  if (isCharged) {
    if (!quota.tryCharge(kStacksPerThread * (size - usual))) throw std::bad_alloc();
    thread->chargedStackBytes_ = kStacksPerThread * (size - usual);
  }
  return thread;
}

void JavaThread::adoptOsThread() {
  // The host's code may attach from inside another VM's BlockingScope.
  noteResuming();
  osThreadId.set(gettid());
  placeNativeLimit();
  hostCalls_.set(1);
}

void JavaThread::placeNativeLimit() {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  const uintptr_t limit = stack.nativeLimitFor(here, stackBottom());
  growStackTo(limit - ExecutionStack::kNativeReserve);
  vm.safepoints().setNativeLimit(*this, limit);
  const bool isCutShort = here - limit != stack.size();
  lowestUsualCaller_ = isCutShort ? 0 : here - (stack.size() / kStackSlipDivisor);
}

void JavaThread::followHostDownStack() {
  // Java code and a callback that call each other without end must still overflow, on a stack without a limit
  // too.
  if (hostCalls_.get() <= kMostNestedCallsFollowed) placeNativeLimit();
}

void JavaThread::checkNativeStack() {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack.nativeLimit)
    throwError(ThreadError::StackOverflow);
}

void JavaThread::throwError(ThreadError error) {
  vm.threadHost().throwError(*this, error);
  DEMI_UNREACHABLE("an error was not thrown");
}

void JavaThread::answerPoll() {
  vm.safepoints().answerPoll(*this);
  if (isTerminating()) throwError(ThreadError::Termination);
}

void JavaThread::meetCancellationSlowly(CancellationPoint point) {
  vm.threadHost().meetCancellation(*this, point);
}

bool JavaThread::setBlockedWithFence(bool isBlocked) {
  if (!isBlocked && ++fences_ == kMostFences) vm.safepoints().takeOverFence(*this);
  __atomic_store_n(&safepoint.isBlocked, isBlocked, __ATOMIC_SEQ_CST);
  return pollWord.getInOrder() == kPollArmed;
}

void JavaThread::reportBlocked() { vm.safepoints().noteBlocked(*this); }

void JavaThread::reportRunning() { vm.safepoints().answerPoll(*this); }

bool JavaThread::isTerminating() const { return vm.isTerminating(); }

void JavaThread::setStatus(ThreadStatus status) {
  const NoSafepointScope noSafepoint;
  if (threadObject == Ref::Null) return;
  const uint32_t holder = vm.jdk()[jdk::kThreadHolder];
  const Ref fields = holder != 0 ? *heap.decode(threadObject)->at<Ref>(holder) : threadObject;
  if (fields == Ref::Null) return;
  auto* field = heap.decode(fields)->at<ThreadStatus>(vm.jdk()[jdk::kThreadStatus]);
  __atomic_store(field, &status, __ATOMIC_RELEASE);
}

void JavaThread::beginStall(ThreadStatus status) {
  const bool isForLock = status == ThreadStatus::Blocked;
  if (isForLock) waitStalls.end();
  (isForLock ? lockStalls : waitStalls).begin(vm.threads().timesStalls.get());
  setStatus(status);
}

void JavaThread::endStall() {
  lockStalls.end();
  waitStalls.end();
  setStatus(ThreadStatus::Runnable);
}

bool JavaThread::isInterrupted(bool clear) {
  const NoSafepointScope noSafepoint;
  if (threadObject == Ref::Null) return false;
  auto* flag = heap.decode(threadObject)->at<bool>(vm.jdk()[jdk::kThreadInterrupted]);
  return clear ? __atomic_exchange_n(flag, false, __ATOMIC_SEQ_CST) : __atomic_load_n(flag, __ATOMIC_SEQ_CST);
}

void JavaThread::interrupt() {
  const NoSafepointScope noSafepoint;
  if (threadObject == Ref::Null) return;
  __atomic_store_n(heap.decode(threadObject)->at<bool>(vm.jdk()[jdk::kThreadInterrupted]), true,
                   __ATOMIC_SEQ_CST);
  event.unpark();
  permit.unpark();
}

// SplitMix64, unless -XX:hashCode asks for another kind.
uint32_t JavaThread::nextIdentityHash() {
  constexpr int64_t kConstantHashes = 2;
  constexpr int64_t kCountedHashes = 3;
  const int64_t style = vm.flags().hashCode;
  if (style == kConstantHashes) return 1;
  if (style == kCountedHashes) return (vm.threads().countIdentityHash() % Object::kHashMask) + 1;
  for (;;) {
    uint64_t bits = hashSeed_ += 0x9e37'79b9'7f4a'7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
    if (const auto hash = static_cast<uint32_t>(bits >> 33)) return hash;
  }
}

Handle platformFieldsOf(const Handle& threadObject) {
  const uint32_t holder = static_cast<JavaThread&>(threadObject.thread()).vm.jdk()[jdk::kThreadHolder];
  return holder != 0 ? threadObject.get<Handle>(holder) : threadObject;
}

BlockingLock::BlockingLock(JavaThread& thread, Mutex& mutex) : mutex_(mutex) {
  notePossibleSafepoint();
  if (mutex.tryLock()) return;
  const BlockingScope blocking(thread);
  mutex.lock();
}

}  // namespace demi
