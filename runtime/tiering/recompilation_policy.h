#pragma once

#include "core/model/deopt.h"
#include "runtime/tiering/jit_mutex.h"

namespace demi {

struct CompileId;
struct Flags;
struct Method;

// Decides what the fate of a method's code means for the method's next compilation, and notes that in its
// TieringState, where the CompilePolicy finds it.
class RecompilationPolicy {
 public:
  explicit RecompilationPolicy(const Flags& flags);

  // Whether the compiler may still guess, which it may not once too many guesses have failed.
  bool maySpeculate(const JitLock& lock, Method& method) const;
  void onInstalled(const JitLock& lock, const CompileId& id) const;
  // The compiler has refused the method, so that level is not tried again.
  static void onBailout(const JitLock& lock, const CompileId& id);
  // A guess or a check has failed. Returns whether the code should go. If so the method is profiled again,
  // since it has begun to do something new.
  bool onTrap(const JitLock& lock, Method& method, Trap trap) const;
  // Its code was evicted, or found no room: it must prove itself anew, and by more each time.
  static void onEvicted(const JitLock& lock, Method& method);

 private:
  int64_t cutoff_;
  uint32_t backEdgesAfterInstalling_;
};

}  // namespace demi
