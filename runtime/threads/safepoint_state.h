#pragma once

#include <cstdint>

#include "core/model/object.h"
#include "core/model/published.h"
#include "runtime/threads/host_call.h"

namespace demi {

// Names a thread without keeping it alive. No two threads of a VM ever have the same.
enum class ThreadId : uint64_t {};

// What Safepoints, which makes threads stand still, keeps for each thread. It lies in the JavaThread, so that
// blocking and resuming need no call. Only Safepoints changes it, under its lock, except where it says so.
struct SafepointState {
  // Whether the thread has just touched a mapped file that has shrunk.
  enum class Fault : uint8_t {
    None,
    Alone,        // zeros stand in for a file's pages, while the other threads go on
    StopsOthers,  // the same, while they stand still
  };
  // Whether it has to stay where it is, because the process is exiting.
  enum class Hold : uint8_t { None, Exempt, Wanted, Reached };

  ThreadId id{};
  // It touches no object. The thread itself also stores this, atomically and without the lock.
  bool isBlocked = true;
  bool needsFence = true;   // after it has stored isBlocked, and before it reads its poll word
  bool isBorrowed = false;  // another thread is working on its stack, so it may not resume
  uint32_t requests = 0;    // actions for which it has to stand still, and which have not ended
  Hold hold = Hold::None;
  Fault fault = Fault::None;
  Racy<bool> owesMappingError;  // it has had such a fault, and has yet to throw InternalError
  // The demands of other threads, which make them in requests. It takes them back itself, while it runs.
  Racy<bool> isSuspended;
  bool refusesDemands = false;
  Racy<const Ref*> stopWith;  // a global root, which holds what it is to throw
  Published<Alert> alert;
};

}  // namespace demi
