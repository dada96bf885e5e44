#include "runtime/tiering/compile_queue.h"

#include <algorithm>

#include "core/base/clock.h"
#include "core/model/class.h"
#include "core/model/class_group.h"
#include "runtime/parts/vm.h"
#include "runtime/tiering/compile_driver.h"

namespace demi {
namespace {

constexpr size_t kCompilerStackSize = 16 * kMB;
// Unloading may drop the last task, of which nobody is told.
constexpr int64_t kLongestWaitMillis = 1000;

}  // namespace

bool CompileQueue::add(const JitLock& lock, const CompileId& id) {
  const OsThread::Description description{.name = threadName_, .stackSize = kCompilerStackSize};
  if (isClosed_ || !thread_.start<&CompileQueue::run>(*this, description)) return false;
  waiting_.push_back(
      {.id = id, .countsWhenQueued = EventCounts::of(id.method->body()), .queuedAt = monotonicNanos()});
  TieringState::of(lock, *id.method).isQueued = true;
  added_.notifyOne();
  return true;
}

void CompileQueue::run() {
  for (;;) {
    std::optional<CompileTask> task;
    {
      JitLock lock(mutex_);
      while (waiting_.empty() && !isClosed_) added_.wait(lock);
      if (isClosed_) return;
      running_ = &driver_.begin(lock, takeHottest(lock), task);
    }
    const int64_t start = monotonicNanos();
    driver_.run(*task);
    const JitLock lock(mutex_);
    busyNanos_ += monotonicNanos() - start;
    TieringState::of(lock, task->method()).isQueued = false;
    running_ = nullptr;
    ended_.notifyAll();
  }
}

// The one whose counters have run fastest while it waited. The oldest wins a tie.
CompileId CompileQueue::takeHottest(const JitLock& /*lock*/) {
  const int64_t now = monotonicNanos();
  const auto hottest = std::ranges::max_element(waiting_, {}, [now](const Waiting& task) {
    const EventCounts since = EventCounts::of(task.id.method->body()) - task.countsWhenQueued;
    return static_cast<double>(since.total()) / static_cast<double>(now - task.queuedAt + kNanosPerMilli);
  });
  const CompileId id = hottest->id;
  waiting_.erase(hottest);
  return id;
}

void CompileQueue::awaitTaskOf(JitLock& lock, const Method& method) {
  const auto isPending = [&] {
    return (running_ != nullptr && &running_->method() == &method) ||
           std::ranges::any_of(waiting_, [&](const Waiting& task) { return task.id.method == &method; });
  };
  // Termination makes the running task end, which wakes this.
  while (!isClosed_ && !vm_.isTerminating() && isPending()) ended_.wait(lock);
}

// Threads that are running may keep the queue from ever being empty, so it waits for those that are there
// now.
void CompileQueue::awaitIdle(JitLock& lock) {
  for (size_t left = waiting_.size() + 1; left > 0 && !isIdle(lock) && !vm_.isTerminating(); --left)
    ended_.wait(lock, deadlineAfterMillis(kLongestWaitMillis));
}

void CompileQueue::forget(const JitLock& lock, const DeadGroups& groups) {
  std::erase_if(waiting_, [](const Waiting& task) { return task.id.method->holder->group->isUnloaded; });
  if (running_ != nullptr) running_->abandon(lock, groups);
}

void CompileQueue::close(const JitLock& lock) {
  isClosed_ = true;
  if (running_ != nullptr) running_->abandon(lock, nullptr);
  added_.notifyOne();
  ended_.notifyAll();
}

void CompileQueue::join() { thread_.join(); }

CompileQueues::CompileQueues(const Vm& vm, JitMutex& mutex, const CompileDriver& driver)
    : mutex_(mutex),
      quick_(vm, mutex, driver, "Demi compiler"),
      optimizing_(vm, mutex, driver, "Demi optimizer") {}

CompileQueues::~CompileQueues() {
  close();
  quick_.join();
  optimizing_.join();
}

void CompileQueues::awaitTaskOf(JitLock& lock, const Method& method) {
  quick_.awaitTaskOf(lock, method);
  optimizing_.awaitTaskOf(lock, method);
}

void CompileQueues::awaitIdle(JitLock& lock) {
  quick_.awaitIdle(lock);
  optimizing_.awaitIdle(lock);
}

void CompileQueues::forget(const JitLock& lock, const DeadGroups& groups) {
  quick_.forget(lock, groups);
  optimizing_.forget(lock, groups);
}

int64_t CompileQueues::busyNanos() const {
  const JitLock lock(mutex_);
  return quick_.busyNanos(lock) + optimizing_.busyNanos(lock);
}

void CompileQueues::forEachThread(OsThreadVisitor visit) const {
  const JitLock lock(mutex_);
  visit(quick_.thread(lock));
  visit(optimizing_.thread(lock));
}

void CompileQueues::close() {
  const JitLock lock(mutex_);
  quick_.close(lock);
  optimizing_.close(lock);
}

}  // namespace demi
