#pragma once

#include <pthread.h>

#include <memory>
#include <optional>
#include <vector>

#include "codecache/nmethod.h"
#include "core/base/mutex.h"
#include "runtime/tiering/tiering_state.h"

namespace demi {

class CompileTask;
struct Jit;
struct ClassGroup;

// Unloaded groups of classes, which are deleted when the last compilation that might be reading them has
// ended.
using DeadGroups = std::shared_ptr<std::vector<std::unique_ptr<ClassGroup>>>;

// Waiting compilations, and the thread that runs them, which starts with the first. A method has at most one
// task at a time. All but join() need Jit::mutex.
class CompileQueue : Pinned {
 public:
  CompileQueue(Jit& jit, const char* threadName) : jit_(jit), threadName_(threadName) {}

  // False if the queue has been closed, or its thread cannot be started just now.
  bool add(const CompileId& id);
  size_t length() const { return waiting_.size(); }
  void awaitTaskOf(const Method& method, Lock& lock);

  // Drops the tasks of these groups' methods, and abandons the running one, whatever it is.
  void forget(const DeadGroups& groups);
  void close();
  void join();

 private:
  struct Waiting {
    CompileId id;
    EventCounts countsWhenQueued;
    int64_t queuedAt;
  };

  bool startThread();
  void run();
  CompileId takeHottest();

  Jit& jit_;
  const char* threadName_;
  std::optional<pthread_t> thread_;
  Condition added_;
  Condition ended_;
  std::vector<Waiting> waiting_;
  CompileTask* running_ = nullptr;
  bool isClosed_ = false;
};

}  // namespace demi
