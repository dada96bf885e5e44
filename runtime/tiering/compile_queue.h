#pragma once

#include <vector>

#include "codecache/nmethod.h"
#include "core/base/os_thread.h"
#include "runtime/tiering/compile_task.h"

namespace demi {

class CompileDriver;

// Waiting compilations, and the thread that runs them, which starts with the first. A method has at most one
// task at a time.
class CompileQueue : Pinned {
 public:
  CompileQueue(const Vm& vm, JitMutex& mutex, const CompileDriver& driver, const char* threadName)
      : vm_(vm), mutex_(mutex), driver_(driver), threadName_(threadName) {}

  // False if the queue has been closed, or its thread cannot be started just now.
  bool add(const JitLock& lock, const CompileId& id);
  size_t length(const JitLock& /*lock*/) const { return waiting_.size(); }
  void awaitTaskOf(JitLock& lock, const Method& method);
  bool isIdle(const JitLock& /*lock*/) const {
    return running_ == nullptr && (waiting_.empty() || isClosed_);
  }
  void awaitIdle(JitLock& lock);
  // How long its finished tasks took.
  int64_t busyNanos(const JitLock& /*lock*/) const { return busyNanos_; }
  const OsThread& thread(const JitLock& /*lock*/) const { return thread_; }

  // Drops the tasks of these groups' methods, and abandons the running one, whatever it is.
  void forget(const JitLock& lock, const DeadGroups& groups);
  void close(const JitLock& lock);
  void join();

 private:
  struct Waiting {
    CompileId id;
    EventCounts countsWhenQueued;
    int64_t queuedAt;
  };

  void run();
  CompileId takeHottest(const JitLock& lock);

  const Vm& vm_;
  JitMutex& mutex_;
  const CompileDriver& driver_;
  const char* threadName_;
  OsThread thread_;
  Condition added_;
  Condition ended_;
  std::vector<Waiting> waiting_;
  CompileTask* running_ = nullptr;
  int64_t busyNanos_ = 0;
  bool isClosed_ = false;
};

// Level 4 has a queue to itself, so that a long optimizing compilation keeps no method in the interpreter.
class CompileQueues : Pinned {
 public:
  CompileQueues(const Vm& vm, JitMutex& mutex, const CompileDriver& driver);
  // Closes them, and waits for their threads.
  ~CompileQueues();

  bool add(const JitLock& lock, const CompileId& id) {
    return (id.level == CompLevel::FullOptimization ? optimizing_ : quick_).add(lock, id);
  }
  // Of the queue that serves this level.
  size_t length(const JitLock& lock, CompLevel level) const {
    return (level == CompLevel::FullOptimization ? optimizing_ : quick_).length(lock);
  }
  void awaitTaskOf(JitLock& lock, const Method& method);
  bool isIdle(const JitLock& lock) const { return quick_.isIdle(lock) && optimizing_.isIdle(lock); }
  void awaitIdle(JitLock& lock);
  void forget(const JitLock& lock, const DeadGroups& groups);
  int64_t busyNanos() const;
  void forEachThread(OsThreadVisitor visit) const;
  // Nothing is compiled from now on.
  void close();

 private:
  JitMutex& mutex_;
  CompileQueue quick_;
  CompileQueue optimizing_;
};

}  // namespace demi
