#pragma once

#include <optional>

#include "codecache/nmethod.h"
#include "runtime/tiering/installed_code.h"
#include "runtime/tiering/thresholds.h"

namespace demi {

class CompileCommands;
class CompileQueues;
class JavaThread;
class SavedCode;
class Vm;

// Decides what is compiled, at which level and when.
//
// A method that is warm (see Thresholds) leaves the interpreter for level 3, whose code fills in a profile,
// or for level 2 while level 4 is too busy to use another. Once it has been hot under profiling, its profile
// is *mature* and it goes to level 4. What has nothing to gain from that goes to level 1 and stays.
class CompilePolicy {
 public:
  CompilePolicy(const Vm& vm, JitMutex& mutex, const CompileCommands& commands, InstalledCode& installed,
                SavedCode& saved, CompileQueues& queues);

  bool isEnabled() const { return highestLevel_ != CompLevel::None; }

  // A counter has reached its notifyAt in a frame at level `running`, where the interpreter is None. Both
  // may block, and the second returns better code for the loop if there is any.
  void onInvocations(JavaThread& thread, Method& method, CompLevel running);
  NMethod* onBackEdges(JavaThread& thread, Method& method, uint32_t bci, CompLevel running);

 private:
  bool mayCompile(const Method& method) const;
  bool isTooEarly() const;
  bool isWorthConsidering(const MethodBody& body) const;
  // The level that the method, or one of its loops, should have now, if that is better than `current`.
  std::optional<CompLevel> nextLevel(const JitLock& lock, Method& method, bool isOsr,
                                     CompLevel current) const;
  CompLevel levelForWarm(const JitLock& lock, Method& method, bool canOptimize, CompLevel current) const;
  double scaleFor(const JitLock& lock, const TieringState& state, CompLevel level) const;
  // These two return whether a task was queued.
  bool considerMethod(const JitLock& lock, Method& method);
  bool considerLoop(const JitLock& lock, Method& method, uint32_t bci, CompLevel running);
  void awaitIfBatch(JavaThread& thread, Method& method);

  const Vm& vm_;
  const Flags& flags_;
  JitMutex& mutex_;
  const CompileCommands& commands_;
  InstalledCode& installed_;
  SavedCode& saved_;
  CompileQueues& queues_;
  CompLevel highestLevel_;
  Thresholds warm_;
  Thresholds hot_;
};

}  // namespace demi
