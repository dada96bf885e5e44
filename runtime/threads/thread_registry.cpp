#include "runtime/threads/thread_registry.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "gc/heap.h"
#include "runtime/parts/vm.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/safepoints.h"

namespace demi {

ThreadRegistry::~ThreadRegistry() { forgetAttachment(serial_); }

JavaThread* ThreadRegistry::current() const { return attachedThread(serial_); }

ThreadRegistry::Entries::iterator ThreadRegistry::entryOf(const JavaThread& thread) {
  return std::ranges::find(entries_, &thread, [](const Entry& entry) { return entry.thread.get(); });
}

JavaThread& ThreadRegistry::add(Entries& made, bool isHidden) {
  JavaThread& thread = *made.front().thread;
  entries_.splice(entries_.end(), made);
  if (isHidden) return thread;
  thread.seedIdentityHashes(totalStarted_++);
  peakCount_ = std::max(peakCount_, entries_.size());
  return thread;
}

JavaThread& ThreadRegistry::attach(bool isDaemon) {
  Entries made(1);
  Entry& entry = made.front();
  entry.thread = std::make_unique<JavaThread>(vm_);
  entry.isDaemon = isDaemon;
  entry.isOfHost = true;
  entry.thread->adoptOsThread();
  entry.attachment = recordAttachment(serial_, *entry.thread);
  try {
    vm_.safepoints().enrollCaller(*entry.thread);
  } catch (const std::bad_alloc&) {
    forgetAttachment(serial_);
    throw;
  }
  const NoSafepointLock lock(mutex_);
  return add(made, false);
}

void ThreadRegistry::makeIdle(JavaThread& thread, bool isAwaited) {
  if (!isAwaited) {
    const NoSafepointLock lock(mutex_);
    entryOf(thread)->isDaemon = true;
    changed_.notifyAll();
  }
  thread.returnToHost();
}

// Once the mutex has been released, the VM may be destroyed.
void ThreadRegistry::remove(JavaThread& thread) {
  thread.jniState.reset();
  vm_.heap().retireBuffer(thread);
  forgetAttachment(serial_);
  const NoSafepointLock lock(mutex_);
  allocatedByEnded_ += thread.allocatedBytes();
  vm_.safepoints().withdraw(thread);
  const auto entry = entryOf(thread);
  if (entry->osThread.isStarted()) {
    entry->thread.reset();
    // This thread allocated it. A block that outlives its thread leaves mimalloc a segment to adopt, which
    // doubles the cost of a short-lived thread.
    entry->attachment.reset();
    finished_.splice(finished_.end(), entries_, entry);
  } else {
    entries_.erase(entry);
  }
  changed_.notifyAll();
}

JavaThread* ThreadRegistry::start(std::unique_ptr<JavaThread> thread, const StartOptions& options) {
  Entries made(1);
  Entry& entry = made.front();
  entry.thread = std::move(thread);
  entry.isDaemon = options.isDaemon;
  entry.isDormant = options.isDormant;
  // The new thread takes this lock before it does any work, so it sees all that follows.
  const NoSafepointLock lock(mutex_);
  vm_.safepoints().enrollOther(*entry.thread);
  if (entry.isDormant || options.isHeld || entry.startOsThread()) return &add(made, options.isHidden);
  vm_.safepoints().withdraw(*entry.thread);
  return nullptr;
}

void ThreadRegistry::wakeDormant() {
  const NoSafepointLock lock(mutex_);
  for (Entry& entry : entries_) {
    if (entry.isDormant) entry.isDormant = !entry.startOsThread();
  }
}

bool ThreadRegistry::wake(const JavaThread& thread) {
  const NoSafepointLock lock(mutex_);
  Entry& entry = *entryOf(thread);
  entry.isDormant = !entry.startOsThread();
  return !entry.isDormant;
}

bool ThreadRegistry::Entry::startOsThread() {
  const size_t stackSize = thread->stack.size() + ExecutionStack::kNativeReserve;
  return osThread.start<&Entry::run>(*this, {.stackSize = stackSize, .runsJava = true});
}

void ThreadRegistry::Entry::run() { thread->vm.threads().run(*this); }

void ThreadRegistry::run(Entry& entry) {
  JavaThread& thread = *entry.thread;
  thread.adoptOsThread();
  thread.leaveBlocked();
  try {
    const NoSafepointLock lock(mutex_);
    entry.attachment = recordAttachment(serial_, thread);
  } catch (const std::bad_alloc&) {
    vm_.threadHost().setPendingOutOfMemory(thread);
  }
  vm_.threadHost().run(thread);
  remove(thread);
}

// As such an OS thread ends, the destructor of a JNI library's thread-local variable may attach it again. It
// then waits for any pause, so the joiner must neither be running nor hold the mutex. It may even come here,
// and then joins nobody: it cannot join itself, and several such threads could wait for each other.
void ThreadRegistry::joinFinished(JavaThread* current) {
  notePossibleWait();
  const auto isCaller = [](const Entry& entry) { return entry.osThread.isCaller(); };
  for (;;) {
    Entries taken;
    {
      const NoSafepointLock lock(mutex_);
      if (finished_.empty() || std::ranges::any_of(finished_, isCaller)) return;
      taken.splice(taken.end(), finished_, std::prev(finished_.end()));
    }
    std::optional<BlockingScope> blocking;
    if (current != nullptr) blocking.emplace(*current);
    taken.front().osThread.join();
  }
}

uint64_t ThreadRegistry::allocatedBytes() {
  const NoSafepointLock lock(mutex_);
  uint64_t bytes = allocatedByEnded_;
  for (const Entry& entry : entries_) bytes += entry.thread->allocatedBytes();
  return bytes;
}

void ThreadRegistry::forEach(FunctionRef<void(JavaThread&)> visit) {
  const NoSafepointLock lock(mutex_);
  for (const Entry& entry : entries_) visit(*entry.thread);
}

bool ThreadRegistry::isDaemon(const JavaThread& thread) {
  const NoSafepointLock lock(mutex_);
  return entryOf(thread)->isDaemon;
}

bool ThreadRegistry::isDormant(const JavaThread& thread) {
  const NoSafepointLock lock(mutex_);
  return entryOf(thread)->isDormant;
}

bool ThreadRegistry::isOfHost(const JavaThread& thread) {
  const NoSafepointLock lock(mutex_);
  return entryOf(thread)->isOfHost;
}

bool ThreadRegistry::hasOtherNonDaemons(const JavaThread& thread) {
  const NoSafepointLock lock(mutex_);
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return !entry.isDaemon && entry.thread.get() != &thread; });
}

void ThreadRegistry::save(SnapshotWriter& out) const {
  out.put(totalStarted_);
  out.put(identityHashes_.load());
}

void ThreadRegistry::restore(SnapshotReader& in) {
  in.take(totalStarted_);
  identityHashes_ = in.take<uint32_t>();
}

bool ThreadRegistry::hasThreadsInUse() {
  const NoSafepointLock lock(mutex_);
  return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.thread->isInUse(); });
}

bool ThreadRegistry::hasAttachments() {
  const NoSafepointLock lock(mutex_);
  return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.attachment != nullptr; });
}

uint64_t ThreadRegistry::totalStarted() {
  const NoSafepointLock lock(mutex_);
  return totalStarted_;
}

size_t ThreadRegistry::peakCount(bool reset) {
  const NoSafepointLock lock(mutex_);
  if (reset) peakCount_ = entries_.size();
  return peakCount_;
}

void ThreadRegistry::awaitOtherNonDaemons(JavaThread& current) {
  const auto isAwaited = [&](const Entry& entry) {
    return !entry.isDaemon && entry.thread.get() != &current;
  };
  const BlockingScope blocking(current);
  NoSafepointLock lock(mutex_);
  while (std::ranges::any_of(entries_, isAwaited)) changed_.wait(lock);
}

void ThreadRegistry::terminateAll() {
  const NoSafepointLock lock(mutex_);
  vm_.safepoints().armForTermination();
  for (const Entry& entry : entries_) {
    entry.thread->event.unpark();
    entry.thread->permit.unpark();
    entry.thread->wakeFromIo();
  }
}

void ThreadRegistry::awaitTermination() {
  const auto isBusy = [](const Entry& entry) {
    return entry.osThread.isStarted() || entry.thread->isInUse();
  };
  std::vector<std::shared_ptr<Attachment>> idle;
  {
    NoSafepointLock lock(mutex_);
    // A host's thread says nothing when it becomes idle, since by then it may not touch the VM.
    while (std::ranges::any_of(entries_, isBusy)) changed_.wait(lock, deadlineAfterMillis(1));
    for (const Entry& entry : entries_) {
      if (entry.attachment) idle.push_back(entry.attachment);
    }
  }
  for (const auto& attachment : idle) {
    const Lock lock(attachment->mutex);
    attachment->thread = nullptr;
  }
  joinFinished(nullptr);
}

}  // namespace demi
