#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "codecache/nmethod.h"
#include "core/base/mutex.h"
#include "core/model/slot.h"
#include "runtime/objects/stack_walk.h"
#include "runtime/threads/java_thread.h"
#include "runtime/tiering/eliminated_objects.h"

namespace demi {

struct Jit;
struct SavedRegisters;

// Notes on the thread, for as long as it lives, that C++ has entered compiled code.
struct Activation : CompiledActivation, Pinned {
  explicit Activation(JavaThread& owner)
      : CompiledActivation{.outer = owner.stack.topActivation,
                           .outerExit = owner.stack.exit,
                           .interpreterTop = owner.stack.topFrame},
        thread(owner) {
    notePossibleSafepoint();
    thread.stack.topActivation = this;
  }
  ~Activation() { end(); }

  void end() {
    thread.stack.topActivation = outer;
    thread.stack.exit = outerExit;
  }

  static Activation& newestOf(JavaThread& thread) {
    return *static_cast<Activation*>(thread.stack.topActivation);
  }

  JavaThread& thread;
  // What a deoptimization leaves for whoever resumes the interpreter.
  bool hasRefilledOsrFrame = false;
  bool mustLockNewestFrame = false;
  bool hasFailedToLockMethod = false;  // the one at whose entry the newest frame is
  EliminatedObjects eliminatedObjects;
};

// The true return addresses of the frames that will be deoptimized when they are returned to, by where they
// were kept.
class RedirectedReturns {
 public:
  struct Entry {
    const void* pc;
    std::optional<const Class*> callerClass;  // the answer that findCallerClass has left with the frame
  };

  void save(const void** slot, Entry entry);
  Entry find(const void** slot) const;
  void forget(const void** slot);

 private:
  mutable Mutex mutex_;
  std::unordered_map<const void**, Entry> saved_;
};

// Walks one run of compiled frames, from the youngest. The thread is the caller, or stopped, and no safepoint
// may come while this is in use.
class CompiledFrame {
 public:
  CompiledFrame(Jit& jit, const CompiledExit& exit);

  // False once the walk has reached the call stub, whose frame only has pc() and sp().
  explicit operator bool() const { return code_ != nullptr; }
  void moveToCaller();

  const CompiledExit& exit() const { return exit_; }
  const void* pc() const { return pc_; }
  std::byte* sp() const { return exit_.sp; }
  std::byte* callerSp() const { return exit_.sp + code_->frameSize(); }
  NMethod& code() const { return *code_; }
  Site site() const { return code_->siteAt(pc_); }
  Scope innermostScope() const { return code_->debugInfo().scope(site().scope); }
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
  bool mayRedirect() const { return code_->level() != CompLevel::None; }
  void redirect();
  // The frame has no room for a note. So this redirects it, which sees to it that the note goes when it does.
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

  Jit& jit_;
  CompiledExit exit_;
  const void* pc_ = nullptr;
  NMethod* code_ = nullptr;
  bool isRedirected_ = false;
  uint8_t current_ = 0;  // in known_
  uint8_t replacedNext_ = 0;
  mutable std::array<KnownReturn, 4> known_{};
};

void forEachCompiledFrame(Jit& jit, const ExecutionStack& stack, FunctionRef<void(CompiledFrame&)> visit);
// Of every thread, in a pause.
void forEachCompiledFrame(Jit& jit, FunctionRef<void(CompiledFrame&)> visit);

}  // namespace demi
