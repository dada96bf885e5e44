#include "runtime/natives/resources/charges.h"

#include <algorithm>
#include <cstdlib>

#include "core/base/machine.h"
#include "core/base/quota.h"
#include "core/model/class.h"
#include "gc/heap.h"
#include "runtime/jdk/loaded_jdk.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/parts/vm.h"
#include "runtime/thread_protocol/thread_protocol.h"

namespace demi {
namespace {

// Like getStatic, but zero or null if the class has not been loaded.
template <JavaType kType>
jdk::CppType<kType> staticIfLoaded(JavaThread& thread, jdk::StaticField<kType> field) {
  const LoadedJdk& loaded = thread.vm.jdk();
  if (loaded.find(loaded.nameOf(field).holder) == nullptr) return {};
  return getStatic(thread, field);
}

// Dead references pass from the heap to the Reference Handler, and from there through a queue to the thread
// of the JDK's common cleaner. This looks at each in that order. It runs no Java code, which could be
// interrupted or need a lock that the caller's caller holds.
bool isCleaningUnderWay(JavaThread& thread) {
  if (thread.vm.heap().hasPendingReferences() ||
      staticIfLoaded(thread, jdk::kReferenceProcessPendingActive)) {
    return true;
  }
  const Handle cleaner = staticIfLoaded(thread, jdk::kCommonCleaner);
  if (!cleaner) return false;
  const Handle task = getField(cleaner, jdk::kCleanerTask);
  // One of the cleaner's own actions would wait for itself.
  if (thread.object() && getField(platformFieldsOf(thread.object()), jdk::kThreadTarget) == task)
    return false;
  if (getField(getField(task, jdk::kCleanerImplQueue), jdk::kReferenceQueueHead)) return true;
  return std::ranges::any_of(thread.vm.threadProtocol().liveThreadObjects(thread), [&](const Handle& other) {
    if (getField(platformFieldsOf(other), jdk::kThreadTarget) != task) return false;
    const auto status = getField<ThreadStatus>(platformFieldsOf(other), jdk::kThreadStatus);
    return status == ThreadStatus::Runnable || status == ThreadStatus::Blocked;
  });
}

void awaitCleaners(JavaThread& thread) {
  constexpr int64_t kNapNanos = 100'000;
  // A cleaner may be waiting for this very thread.
  constexpr int64_t kMostMillis = 2000;
  const int64_t deadline = deadlineAfterMillis(kMostMillis);
  // Work that is just being handed on is seen by neither side, so one quiet look is not enough.
  for (int quietLooks = 0; quietLooks < 2 && deadlineAfter(0) < deadline;) {
    {
      const BlockingScope blocking(thread);
      Parker().park(deadlineAfter(kNapNanos));
    }
    thread.poll();
    quietLooks = isCleaningUnderWay(thread) ? 0 : quietLooks + 1;
  }
}

// Memory must also fit the process's own limits, which are looked at once for each megabyte.
bool tryTake(JavaThread& thread, Quota& quota, size_t amount) {
  const bool startsMegabyte = &quota == &thread.vm.nativeMemory() && (quota.used() % kMB) + amount >= kMB;
  return (!startsMegabyte || leavesMargin(amount, amount)) && quota.tryCharge(amount);
}

}  // namespace

void reclaimDropped(JavaThread& thread) {
  notePossibleSafepoint();
  if (!thread.vm.isBooted()) return;
  thread.vm.heap().collectFully(thread);
  awaitCleaners(thread);
}

// What is still held after a collection is in use, and raises the thresholds in proportion. So a program that
// drops nothing pays for only a few collections. A full one must also be worth what the heap makes it cost.
void reclaimIfGrown(JavaThread& thread) {
  notePossibleSafepoint();
  HostResources& resources = thread.vm.hostResources();
  ReclaimThresholds& due = resources.reclaimThresholds();
  if (resources.heldBytes() < due.young.get()) return;
  Heap& heap = thread.vm.heap();
  heap.collectYoung(thread);
  awaitCleaners(thread);
  if (resources.heldBytes() >= std::max(due.full.get(), heap.usedBytes() / 2)) {
    reclaimDropped(thread);
    due.full.set(2 * std::max(ReclaimThresholds::kStep, resources.heldBytes()));
  }
  const size_t held = resources.heldBytes();
  due.young.set(held + std::max(ReclaimThresholds::kStep, held / 2));
}

Charge::Charge(JavaThread& thread, Quota& quota, size_t amount)
    : quota_(quota), amount_(amount), isGranted_(tryTake(thread, quota, amount)) {
  notePossibleSafepoint();
  if (isGranted_ || amount > quota.limit()) return;
  // Other threads may take what one round frees before this one gets to it.
  for (int round = 0; round < 3 && !isGranted_; ++round) {
    const size_t before = quota.used();
    reclaimDropped(thread);
    isGranted_ = tryTake(thread, quota, amount);
    if (quota.used() == before) return;
  }
}

Charge::~Charge() {
  if (isGranted_) quota_.refund(amount_);
}

void throwNativeMemoryLimit(JavaThread& thread) {
  throwOutOfMemory(thread,
                   thread.vm.nativeMemory().limit() == Quota::kUnlimited
                       ? "The process has no more memory outside the heap"
                       : "Memory outside the heap has reached its limit, DEMI_LIMIT_DIRECT_MEMORY_BYTES");
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): zeroing would cost more than a small transfer
TransferBuffer::TransferBuffer(JavaThread& thread, size_t wanted) : quota_(thread.vm.nativeMemory()) {
  // It takes at most half of what is free, so that it does not fail others that cannot do with less.
  const size_t size = std::min(wanted, (quota_.limit() - quota_.used()) / 2);
  bytes_ = std::span(small_).first(std::min(wanted, small_.size()));
  if (size <= small_.size() || !quota_.tryCharge(size)) return;
  if (auto* memory = static_cast<uint8_t*>(std::malloc(size))) {
    bytes_ = {memory, size};
  } else {
    quota_.refund(size);
  }
}

TransferBuffer::~TransferBuffer() {
  if (bytes_.data() == small_.data()) return;
  std::free(bytes_.data());
  quota_.refund(bytes_.size());
}

}  // namespace demi
