#pragma once

#include <array>
#include <optional>

#include "codecache/nmethod.h"
#include "core/model/slot.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/threads/java_thread.h"
#include "runtime/tiering/eliminated_objects.h"

namespace demi {

class ReturnAddresses;
struct SavedRegisters;

// An *activation* is one call from C++ into compiled code, with the unbroken run of compiled frames that it
// leads to. This keeps one on the thread's list for as long as it lives.
struct ActivationScope : CompiledActivation, Pinned {
  explicit ActivationScope(JavaThread& owner)
      : CompiledActivation{.outer = owner.stack.topActivation,
                           .outerExit = owner.stack.exit,
                           .interpreterTop = owner.stack.topFrame},
        thread(owner) {
    notePossibleSafepoint();
    thread.stack.topActivation = this;
  }
  ~ActivationScope() { end(); }

  void end() {
    thread.stack.topActivation = outer;
    thread.stack.exit = outerExit;
  }

  static ActivationScope& newestOf(JavaThread& thread) {
    return *static_cast<ActivationScope*>(thread.stack.topActivation);
  }

  JavaThread& thread;
  // The call stub's stack pointer, for a yield to return to. Freezing the frames finds it.
  std::byte* bottom = nullptr;
  // What a deoptimization leaves for whoever resumes the interpreter.
  bool hasRefilledOsrFrame = false;
  bool mustLockNewestFrame = false;
  bool hasFailedToLockMethod = false;  // the one at whose entry the newest frame is
  EliminatedObjects eliminatedObjects;
};

// Walks one run of compiled frames, from the youngest. The thread is the caller, or stopped. Code moves at
// safepoints, so this goes stale as a bare reference does.
class CompiledFrame {
 public:
  CompiledFrame(ReturnAddresses& returns, const CompiledExit& exit);
  CompiledFrame(const JavaThread& thread, const CompiledExit& exit);

  // False once the walk has reached the call stub, whose frame only has pc() and sp().
  explicit operator bool() const { return code_ != nullptr; }
  void moveToCaller();

  const CompiledExit& exit() const { return exit_; }
  const void* pc() const { return pc_; }
  std::byte* sp() const { return exit_.sp; }
  std::byte* callerSp() const { return exit_.sp + code().frameSize(); }
  NMethod& code() const {
    stamp_.check();
    return *code_;
  }
  Site site() const { return code().siteAt(pc_); }
  Scope innermostScope() const { return code().debugInfo().scope(site().scope); }
  // Its method and those inlined at the site, innermost first. False if the visitor stopped the walk.
  bool walkScopes(FrameVisitor visit) const;

  // `location` is on the stack or in a register.
  Slot& wordAt(Location location) const;
  // Null for an eliminated object.
  Slot valueAt(Location location) const;
  const SavedRegisters& registers() const;

  // Whether it will be deoptimized when it is returned to.
  bool isRedirected() const { return isRedirected_; }
  // A native wrapper assumes nothing, and has no bytecode to go on with.
  bool mayRedirect() const { return code().level() != CompLevel::None; }
  void redirect();
  // Leaves the answer of a search for the caller's class with this frame. The frame has no room for it, so it
  // is kept with a redirection of the frame's return address, and goes when the frame does.
  void keepCallerClass(const Class* type);
  std::optional<const Class*> knownCallerClass() const;
  // For a frame that is being popped.
  void forgetRedirection();
  // For when its code moves.
  void shiftReturnAddress(ptrdiff_t distance) const;

 private:
  // A deep stack is mostly a few calls over and over, so the walk remembers the last that it has looked up.
  struct KnownReturn {
    const void* pc = nullptr;
    NMethod* code = nullptr;
    ScopeId scope = ScopeId::None;  // until it is asked for
  };

  void locate();

  ReturnAddresses& returns_;
  CompiledExit exit_;
  const void* pc_ = nullptr;
  NMethod* code_ = nullptr;
  bool isRedirected_ = false;
  uint8_t current_ = 0;  // in known_
  uint8_t replacedNext_ = 0;
  mutable std::array<KnownReturn, 4> known_{};
  [[no_unique_address]] SafepointStamp stamp_;
};

void forEachCompiledFrame(ReturnAddresses& returns, const ExecutionStack& stack,
                          FunctionRef<void(CompiledFrame&)> visit);

}  // namespace demi
