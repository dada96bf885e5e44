#pragma once

#include <optional>

#include "codecache/nmethod.h"
#include "core/model/deopt.h"
#include "runtime/tiering/tiering_state.h"

namespace demi {

class JavaThread;
struct Flags;
struct Jit;

// Decides what is compiled, at which level and when.
//
// A method that is *warm*, by the Tier3 thresholds, leaves the interpreter for level 3, or for level 2 while
// level 4 is too busy to use another profile. Once it has been *hot* under profiling, by the Tier4
// thresholds, its profile is mature and it goes to level 4. What has nothing to gain from that goes to level
// 1 and stays. A failed guess sends a method back to be profiled again, since it has begun to do something
// new.
class CompilePolicy {
 public:
  explicit CompilePolicy(Jit& jit);

  bool isEnabled() const { return highestLevel_ != CompLevel::None; }

  // A counter has reached its notifyAt in a frame at level `running`, where the interpreter is None. Both
  // may block, and the second returns better code for the loop if there is any.
  void onInvocations(JavaThread& thread, Method& method, CompLevel running);
  NMethod* onBackEdges(JavaThread& thread, Method& method, uint32_t bci, CompLevel running);

  // The rest need Jit::mutex.
  bool maySpeculate(Method& method) const;
  void onInstalled(const CompileId& id) const;
  static void onBailout(const CompileId& id);
  // Returns whether the code that trapped should go.
  bool onTrap(Method& method, Trap trap) const;
  // Its code was evicted, or found no room: it must prove itself anew, and by more each time.
  static void onEvicted(Method& method);

 private:
  struct Thresholds {
    double invocations;
    double minInvocations;
    double events;
    double backEdges;

    bool areReached(EventCounts counts, bool isOsr, double scale) const;
  };

  bool mayCompile(const Method& method) const;
  bool isTooEarly() const;
  bool isWorthConsidering(const MethodBody& body) const;
  // The level that the method, or one of its loops, should have now, if that is better than `current`.
  std::optional<CompLevel> nextLevel(Method& method, bool isOsr, CompLevel current) const;
  CompLevel levelForWarm(Method& method, bool canOptimize, CompLevel current) const;
  double scaleFor(const TieringState& state, CompLevel level) const;
  // These two return whether a task was queued.
  bool considerMethod(Method& method);
  bool considerLoop(Method& method, uint32_t bci, CompLevel running);
  void awaitIfBatch(JavaThread& thread, Method& method);

  Jit& jit_;
  CompLevel highestLevel_;
  Thresholds warm_;
  Thresholds hot_;
};

}  // namespace demi
