#pragma once

#include <atomic>
#include <deque>

#include "core/base/function_ref.h"
#include "core/base/mutex.h"
#include "core/base/os_thread.h"

namespace demi {

// The threads that help in pauses. Each is created when it is first wanted.
class WorkerPool : Pinned {
 public:
  WorkerPool() = default;
  ~WorkerPool();

  // Runs job(0) on this thread, and job(1) to job(workers - 1) on helpers. A helper that has not begun when
  // job(0) returns is not waited for and never begins, so job(0) must be able to finish all the work alone.
  // If any job throws std::bad_alloc, so does this, once all have ended.
  void run(size_t workers, FunctionRef<void(size_t)> job);
  void forEachThread(OsThreadVisitor visit) const {
    for (const OsThread& helper : helpers_) visit(helper);
  }

 private:
  void serve();
  void runJob(size_t worker) noexcept;

  Mutex mutex_;
  Condition wanted_;
  Condition finished_;
  const FunctionRef<void(size_t)>* job_ = nullptr;
  size_t nextWorker_ = 0;
  size_t workers_ = 0;
  size_t running_ = 0;
  std::atomic<bool> hasFailed_ = false;
  bool isEnding_ = false;
  std::deque<OsThread> helpers_;
};

}  // namespace demi
