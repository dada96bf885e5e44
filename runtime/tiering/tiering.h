#pragma once

#include <optional>
#include <span>

#include "core/base/mutex.h"
#include "core/model/root_table.h"
#include "core/model/slot.h"
#include "core/model/thread.h"
#include "runtime/objects/stack_walk.h"

namespace demi {

class CodeCache;
class JavaThread;
class NMethod;
class Vm;
struct InterpreterFrame;
struct Jit;
struct ClassGroup;

// Everything that the rest of the runtime needs of compiled code.
class Tiering : Pinned {
 public:
  // The Vm has its flags, log and threads by now, but no heap. Throws VmError.
  explicit Tiering(Vm& vm);
  ~Tiering();

  CodeCache& codeCache();
  // Called once the heap exists, before any class is loaded. What a new method's entry cell holds comes from
  // it.
  void generateStubs();
  const void* interpreterEntry() const;

  // The interpreter's counters reached their notifyAt. The method's frame is the newest, so these may block.
  void onInvocations(JavaThread& thread, Method& method) noexcept;
  // At a loop's header. Returns code to enter there, or nullptr.
  NMethod* onBackEdges(JavaThread& thread, InterpreterFrame& frame) noexcept;

  // Calls through the method's entry cell. An exception is left pending. The references in `arguments` are
  // taken before the first safepoint.
  Slot call(JavaThread& thread, Method& method, const Slot* arguments) noexcept;
  // Runs the rest of the newest frame in `code`. If that returns or throws, it has unlocked a synchronized
  // method, and the caller pops the frame. Nothing means that it was deoptimized: go on with the thread's
  // newest frame, by first throwing the pending exception if there is one.
  std::optional<Slot> enterOsr(JavaThread& thread, InterpreterFrame& frame, NMethod& code) noexcept;

  // The frames of one CompiledActivation. False if the visitor stopped the walk.
  bool walkFrames(JavaThread& thread, const CompiledExit& exit, FrameVisitor visit);
  void visitFrameRoots(JavaThread& thread, const CompiledExit& exit, RootVisitor visit);

  // Runs `link`, which adds `type` to the hierarchy and reaches no safepoint, under the hierarchy's lock.
  // Then invalidates the code that assumed otherwise, on every stack, before it returns.
  void extendHierarchy(JavaThread& thread, Class& type, FunctionRef<void()> link);
  // In a pause. Runs `unlink`, which takes the groups' classes out of the hierarchy, under its lock, and
  // forgets all about them. Takes over the groups, to delete them once no compilation can be reading them.
  void unload(std::span<ClassGroup* const> groups, FunctionRef<void()> unlink);

  // In a pause: begins an epoch of the code cache and returns it. Any nmethod that runs from now on, those on
  // stacks included, will have a lastUse() of at least that.
  uint32_t watchCodeUse();

  // At the VM's end, on a blocked thread: stops compiling, and writes the report that the flags ask for. With
  // `mayPrint`, it prints what they ask for too.
  void finish(bool mayPrint);

  Jit& jit() const { return *jit_; }

 private:
  Jit* jit_;
};

}  // namespace demi
