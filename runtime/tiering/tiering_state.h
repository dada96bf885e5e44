#pragma once

#include "compiler/runtime_entries.h"
#include "core/model/method.h"
#include "runtime/tiering/jit_mutex.h"

namespace demi {

// A reading of a method's two counters. They wrap around, so only differences mean anything.
struct EventCounts {
  uint32_t invocations = 0;
  uint32_t backEdges = 0;

  static EventCounts of(const MethodBody& body) {
    return {.invocations = body.invocations.count.get(), .backEdges = body.backEdges.count.get()};
  }
  EventCounts operator-(EventCounts earlier) const {
    return {.invocations = invocations - earlier.invocations, .backEdges = backEdges - earlier.backEdges};
  }
  uint64_t total() const { return uint64_t{invocations} + backEdges; }
};

// Where compiled code finds what an instruction resolved to, if it was compiled before it had ever run.
struct SiteCell : ResolutionCell {
  Method* method;
  uint32_t bci;
  SiteCell* next;
};

// What tiering remembers of a method once it is warm. It lies in the arena of the method's class.
struct TieringState {
  enum class Profile : uint8_t { Wanted, Running, Mature };

  // Which compilations have bailed out.
  struct Refusals {
    bool quick = false;
    bool optimizing = false;
  };

  static TieringState& of(const JitLock& lock, Method& method);

  Refusals& refusalsFor(bool isOsr) { return isOsr ? loopRefusals : methodRefusals; }

  EventCounts warmingSince;
  EventCounts profilingSince;
  SiteCell* cells = nullptr;
  uint32_t savedCode = 0;       // where SavedCode has its nmethods, or 0
  uint32_t traps = 0;           // since the last recompilation that traps caused
  uint32_t recompilations = 0;  // that traps caused
  uint16_t osrMisses = 0;
  uint8_t evictions = 0;  // each doubles its thresholds
  Profile profile = Profile::Wanted;
  bool isQueued = false;
  Refusals methodRefusals;
  Refusals loopRefusals;
};

// The cell of the instruction at `bci`.
SiteCell& siteCellAt(const JitLock& lock, Method& method, uint32_t bci);

}  // namespace demi
