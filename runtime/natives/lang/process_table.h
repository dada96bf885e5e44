#pragma once

#include <sys/types.h>

#include <map>
#include <memory>

#include "core/model/published.h"
#include "core/model/safepoint_checks.h"

namespace demi {

// What the class library's wait for a process answers to have Java look at it now and then instead.
inline constexpr int32_t kNotAChild = -2;

// A process that the VM has started. It is an interface so that a build can leave natives/process/ out.
class ChildProcess : Pinned {
 public:
  virtual ~ChildProcess() = default;

  // False if it is gone. No other process can be hit, even if one has its id by now.
  virtual bool signal(int number) const = 0;
};

// What one VM knows of other processes.
struct ProcessTable {
  std::shared_ptr<ChildProcess> findChild(int64_t pid) {
    const NoSafepointLock lock(mutex);
    const auto found = children.find(pid);
    return found != children.end() ? found->second : nullptr;
  }

  NoSafepointMutex mutex;
  // By id, until Java has their exit status.
  std::map<int64_t, std::shared_ptr<ChildProcess>> children;
  // The start times of the children's descendants that Java has seen, by id. So a VM that may see only its
  // own processes does not lose sight of one whose parent ends.
  std::map<int64_t, int64_t> descendants;
  // The system's answer changes whenever its clock is set, and start times must not.
  Published<int64_t> bootMillis;
};

}  // namespace demi
