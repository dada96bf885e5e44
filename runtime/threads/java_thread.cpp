#include "runtime/threads/java_thread.h"

#include <algorithm>
#include <atomic>

#include "core/base/clock.h"
#include "core/base/flags.h"
#include "core/base/quota.h"
#include "gc/heap.h"
#include "runtime/jdk/well_known.h"
#include "runtime/objects/exceptions.h"
#include "runtime/os/native_stack.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/thread_registry.h"

namespace demi {
namespace {

// A host may call from this part of the stack's size further down before the limit follows it.
constexpr size_t kStackSlipDivisor = 16;
constexpr uint32_t kMostNestedCallsFollowed = 8;
// Shifting can take milliseconds, once in a process, so only a thread that crosses over this often does it.
constexpr uint32_t kFencesBeforeShifting = 500'000;

}  // namespace

JavaThread::JavaThread(Vm& owner, size_t stackSize) : Thread(owner.heap().access(), stackSize), vm(owner) {}

JavaThread::~JavaThread() {
  if (chargedStackBytes_ != 0) vm.nativeMemory().refund(chargedStackBytes_);
}

void JavaThread::placeStackLimit() {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  const bool hasWholeSize = stack.placeNativeLimit(here, stackBottom());
  growStackTo(stack.nativeLimit - ExecutionStack::kNativeReserve);
  lowestUsualCaller_ = hasWholeSize ? here - (stack.size() / kStackSlipDivisor) : 0;
}

void JavaThread::followHostDownStack() {
  // Java code and a callback that call each other without end must still overflow, on a stack without a limit
  // too.
  if (hostCalls_.get() <= kMostNestedCallsFollowed) vm.threads().placeStackLimit(*this);
}

void JavaThread::answerPoll() {
  awaitPauseEnd();
  if (isTerminating()) throwTermination(*this);
}

void JavaThread::throwMappingError() {
  vm.threads().settleMappingFault(*this);
  throwNew(*this, errors::kInternal, "a fault occurred in a recent unsafe memory access operation");
}

bool JavaThread::setBlockedWithFence(bool isBlocked) {
  if (!isBlocked && ++fences_ == kFencesBeforeShifting) vm.threads().shiftFenceToPauses(*this);
  __atomic_store_n(&isBlocked_, isBlocked, __ATOMIC_SEQ_CST);
  return pollWord.getInOrder() == kPollArmed;
}

void JavaThread::reportBlocked() { vm.threads().noteBlocked(*this); }

void JavaThread::awaitPauseEnd() { vm.threads().awaitPauseEnd(*this); }

void JavaThread::checkNativeStack() {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack.nativeLimit) throwStackOverflow(*this);
}

bool JavaThread::isTerminating() const { return vm.isTerminating(); }

void JavaThread::setStatus(ThreadStatus status) {
  const NoSafepointScope noSafepoint;
  if (threadObject == Ref::Null) return;
  auto* field = heap.decode(threadObject)->at<ThreadStatus>(vm.wellKnown()[KnownField::ThreadStatus]);
  __atomic_store(field, &status, __ATOMIC_RELEASE);
}

bool JavaThread::isInterrupted(bool clear) {
  const NoSafepointScope noSafepoint;
  if (threadObject == Ref::Null) return false;
  auto* flag = heap.decode(threadObject)->at<bool>(vm.wellKnown()[KnownField::ThreadInterrupted]);
  return clear ? __atomic_exchange_n(flag, false, __ATOMIC_SEQ_CST) : __atomic_load_n(flag, __ATOMIC_SEQ_CST);
}

// SplitMix64. Each thread starts at its own place in the sequence, the same in every run.
uint32_t JavaThread::nextIdentityHash() {
  constexpr int64_t kConstantHashes = 2;
  constexpr int64_t kCountedHashes = 3;
  struct HashCount {
    std::atomic<uint32_t> value;
  };
  const int64_t style = vm.flags().hashCode;
  if (style == kConstantHashes) return 1;
  if (style == kCountedHashes) return (vm.local<HashCount>().value++ % Object::kHashMask) + 1;
  for (;;) {
    uint64_t bits = hashSeed_ += 0x9e37'79b9'7f4a'7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
    if (const auto hash = static_cast<uint32_t>(bits >> 33)) return hash;
  }
}

BlockingLock::BlockingLock(JavaThread& thread, Mutex& mutex) : mutex_(mutex) {
  notePossibleSafepoint();
  if (mutex.tryLock()) return;
  const BlockingScope blocking(thread);
  mutex.lock();
}

}  // namespace demi
