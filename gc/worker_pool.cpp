#include "gc/worker_pool.h"

#include <tuple>

namespace demi {

WorkerPool::~WorkerPool() {
  const Lock lock(mutex_);
  isEnding_ = true;
  wanted_.notifyAll();
}

void WorkerPool::run(size_t workers, FunctionRef<void(size_t)> job) {
  while (helpers_.size() + 1 < workers) helpers_.emplace_back();
  {
    const Lock lock(mutex_);
    job_ = &job;
    nextWorker_ = 1;
    workers_ = workers;
  }
  for (size_t helper = 0; helper + 1 < workers; ++helper) {
    // The work does not depend on a helper that the system refuses.
    std::ignore = helpers_[helper].start<&WorkerPool::serve>(*this, {.name = "Demi GC worker"});
    wanted_.notifyOne();
  }
  runJob(0);

  Lock lock(mutex_);
  workers_ = 0;
  while (running_ != 0) finished_.wait(lock);
  if (hasFailed_) throw std::bad_alloc();
}

void WorkerPool::runJob(size_t worker) noexcept try { (*job_)(worker); } catch (const std::bad_alloc&) {
  hasFailed_ = true;
}

void WorkerPool::serve() {
  Lock lock(mutex_);
  while (!isEnding_) {
    if (nextWorker_ >= workers_) {
      wanted_.wait(lock);
      continue;
    }
    const size_t worker = nextWorker_++;
    ++running_;
    mutex_.unlock();
    runJob(worker);
    mutex_.lock();
    if (--running_ == 0) finished_.notifyOne();
  }
}

}  // namespace demi
