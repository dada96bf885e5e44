#pragma once

#include <cstdint>

#include "core/model/published.h"

namespace demi {

// Names a thread without keeping it alive. No two threads of a VM ever have the same.
enum class ThreadId : uint64_t {};

// What Safepoints keeps for each thread; safepoints.h explains the terms. It lies in the JavaThread, so that
// blocking and resuming need no call. Only Safepoints changes it, under its lock, except where it says so.
struct SafepointState {
  enum class Fault : uint8_t {
    None,
    Alone,        // zeros stand in for a file's pages, while the other threads go on
    StopsOthers,  // the same, while they stand still
  };
  enum class Hold : uint8_t { None, Exempt, Wanted, Reached };

  ThreadId id{};
  bool isBlocked = true;  // the thread itself also stores this, atomically and without the lock
  bool needsFence = true;
  bool isBorrowed = false;
  uint32_t requests = 0;  // how many have not been answered in full
  Hold hold = Hold::None;
  Fault fault = Fault::None;
  Racy<bool> owesMappingError;
};

}  // namespace demi
