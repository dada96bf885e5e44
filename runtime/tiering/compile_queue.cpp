#include "runtime/tiering/compile_queue.h"

#include <algorithm>
#include <csignal>

#include "core/base/clock.h"
#include "core/base/os_memory.h"
#include "core/model/class.h"
#include "core/model/class_group.h"
#include "runtime/tiering/compile_task.h"
#include "runtime/tiering/jit.h"

namespace demi {
namespace {

constexpr size_t kCompilerStackSize = 16 * kMB;

}  // namespace

bool CompileQueue::add(const CompileId& id) {
  if (isClosed_ || (!thread_ && !startThread())) return false;
  waiting_.push_back(
      {.id = id, .countsWhenQueued = EventCounts::of(id.method->body()), .queuedAt = monotonicNanos()});
  TieringState::of(*id.method).isQueued = true;
  added_.notifyOne();
  return true;
}

bool CompileQueue::startThread() {
  // The host's signals are for the host's threads.
  sigset_t allSignals;
  sigfillset(&allSignals);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackSizeToAskFor(kCompilerStackSize));
  pthread_attr_setsigmask_np(&attributes, &allSignals);
  const auto main = [](void* queue) -> void* {
    static_cast<CompileQueue*>(queue)->run();
    return nullptr;
  };
  if (pthread_t thread{}; pthread_create(&thread, &attributes, main, this) == 0) thread_ = thread;
  pthread_attr_destroy(&attributes);
  return thread_.has_value();
}

void CompileQueue::run() {
  pthread_setname_np(pthread_self(), threadName_);
  for (;;) {
    std::optional<CompileTask> task;
    {
      Lock lock(jit_.mutex);
      while (waiting_.empty() && !isClosed_) added_.wait(lock);
      if (isClosed_) return;
      running_ = &task.emplace(jit_, takeHottest());
    }
    task->run();
    const Lock lock(jit_.mutex);
    TieringState::of(task->method()).isQueued = false;
    running_ = nullptr;
    ended_.notifyAll();
  }
}

// The one whose counters have run fastest while it waited. The oldest wins a tie.
CompileId CompileQueue::takeHottest() {
  const int64_t now = monotonicNanos();
  const auto hottest = std::ranges::max_element(waiting_, {}, [now](const Waiting& task) {
    const EventCounts since = EventCounts::of(task.id.method->body()) - task.countsWhenQueued;
    return static_cast<double>(since.total()) / static_cast<double>(now - task.queuedAt + kNanosPerMilli);
  });
  const CompileId id = hottest->id;
  waiting_.erase(hottest);
  return id;
}

void CompileQueue::awaitTaskOf(const Method& method, Lock& lock) {
  const auto isPending = [&] {
    return (running_ != nullptr && &running_->method() == &method) ||
           std::ranges::any_of(waiting_, [&](const Waiting& task) { return task.id.method == &method; });
  };
  // Termination makes the running task end, which wakes this.
  while (!isClosed_ && !jit_.vm.isTerminating() && isPending()) ended_.wait(lock);
}

void CompileQueue::forget(const DeadGroups& groups) {
  std::erase_if(waiting_, [](const Waiting& task) { return task.id.method->holder->group->isUnloaded; });
  if (running_ != nullptr) running_->abandon(groups);
}

void CompileQueue::close() {
  isClosed_ = true;
  if (running_ != nullptr) running_->abandon(nullptr);
  added_.notifyOne();
  ended_.notifyAll();
}

void CompileQueue::join() {
  if (thread_) pthread_join(*thread_, nullptr);
  thread_.reset();
}

}  // namespace demi
