#pragma once

#include <optional>
#include <span>

#include "core/model/root_table.h"
#include "runtime/interpreter/hot_code_listener.h"
#include "runtime/loader/dependent_code.h"
#include "runtime/objects/executor.h"
#include "runtime/tiering/code_pressure.h"
#include "runtime/tiering/compile_commands.h"
#include "runtime/tiering/compile_driver.h"
#include "runtime/tiering/compile_log.h"
#include "runtime/tiering/compile_queue.h"
#include "runtime/tiering/deoptimization.h"
#include "runtime/tiering/installed_code.h"
#include "runtime/tiering/policy.h"
#include "runtime/tiering/recompilation_policy.h"
#include "runtime/tiering/return_addresses.h"
#include "runtime/tiering/saved_code.h"

namespace demi {

// The life of compiled code. The interpreter's counters tell the *policy* that a method is hot. It puts a
// task in a *queue*, whose thread has the *driver* compile it and *install* the code. That runs until better
// code replaces it, one of its guesses fails and its frames are *deoptimized*, *pressure* on the cache evicts
// it, or its classes are unloaded.
//
// Tiering owns those parts, hands each the others that it needs, and serves the lower floors' interfaces.
class Tiering final : public Executor, public DependentCode, public HotCodeListener, Pinned {
 public:
  // The Vm has its flags, log and safepoints by now, but no heap. The code lies at `codeAddress` if that is
  // free. Throws VmError.
  explicit Tiering(Vm& vm, uintptr_t codeAddress = 0);

  CodeCache& codeCache() { return cache_; }
  const CompileQueues& queues() const { return queues_; }
  // Stubs are the machine code that all compiled code shares. Called once the heap exists, and before any
  // class is loaded, since a new method's entry cell points at one.
  void generateStubs();

  Slot call(JavaThread& thread, Method& method, const Slot* arguments) noexcept override;
  bool walkCompiledFrames(const CompiledExit& exit, FrameVisitor visit) override;

  const void* interpreterEntry() const override;
  void extendHierarchy(JavaThread& thread, Class& type, FunctionRef<void()> link) override;
  void unload(std::span<ClassGroup* const> groups, FunctionRef<void()> unlink) override;

  void onInvocations(JavaThread& thread, Method& method) noexcept override;
  NMethod* onBackEdges(JavaThread& thread, InterpreterFrame& frame) noexcept override;
  std::optional<Slot> enterOsr(JavaThread& thread, InterpreterFrame& frame, NMethod& code) noexcept override;

  // The references in one unbroken run of compiled frames.
  void visitFrameRoots(const CompiledExit& exit, RootVisitor visit);

  // In a pause: begins an epoch of the code cache and returns it. Any nmethod that runs from now on, those on
  // stacks included, will have a lastUse() of at least that.
  uint32_t watchCodeUse();

  // At the VM's end, on a blocked thread: stops compiling, and writes the report that the flags ask for. With
  // `mayPrint`, it prints what they ask for too.
  void finish(bool mayPrint);
  // The code cache report as of now, as JSON or as a page. Pauses are kept off.
  std::string report(bool isPage);

  // On a blocked thread: waits until nothing is being compiled. In a pause: whether that still holds.
  void awaitIdleCompilers();
  bool areCompilersIdle();
  // Has a method's next call run the code that a snapshot has for it, if any. It reaches no safepoint.
  void installSavedCode(Method& method) noexcept;
  SavedCode& savedCode() { return saved_; }

  // For the functions that compiled code calls, which are given nothing but a thread.
  const Stubs& stubs() const { return stubs_; }
  ReturnAddresses& returnAddresses() { return returns_; }
  InstalledCode& installedCode() { return installed_; }
  CompilePolicy& policy() { return policy_; }
  Deoptimizer& deoptimizer() { return deoptimizer_; }

 private:
  Vm& vm_;
  // Each part uses only those declared before it.
  JitMutex mutex_;
  const CompileCommands commands_;
  CodeCache cache_;
  Stubs stubs_{};
  ReturnAddresses returns_;
  CompileLog events_;
  const RecompilationPolicy recompilation_;
  InstalledCode installed_;
  SavedCode saved_;
  Deoptimizer deoptimizer_;
  CodePressure pressure_;
  const CompileDriver driver_;
  CompileQueues queues_;
  CompilePolicy policy_;
};

}  // namespace demi
