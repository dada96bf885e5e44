#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/base/pinned.h"
#include "core/model/safepoint_checks.h"

namespace demi {

// What runtime/foreign/ keeps for one VM. It is here, and does not name its types, since a build may leave
// that folder out.
struct ForeignState : Pinned {
  // Once the VM is terminating: waits for the upcalls that are under way, and lets no other begin. Only then
  // is it certain that no thread of C's will join the VM.
  void endUpcalls() {
    decltype(upcalls) open;
    decltype(freedUpcalls) freed;
    const NoSafepointLock lock(mutex);
    hasEndedUpcalls = true;
    // They are destroyed after the lock has been released.
    open.swap(upcalls);
    freed.swap(freedUpcalls);
  }

  NoSafepointMutex mutex;
  std::unordered_map<int64_t, std::shared_ptr<void>> upcalls;  // by the address that C calls
  std::vector<std::shared_ptr<void>> freedUpcalls;
  bool hasEndedUpcalls = false;
};

}  // namespace demi
