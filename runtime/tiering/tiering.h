#pragma once

#include <optional>
#include <span>

#include "core/base/mutex.h"
#include "core/model/root_table.h"
#include "core/model/slot.h"
#include "core/model/thread.h"
#include "runtime/interpreter/hot_code_listener.h"
#include "runtime/loader/dependent_code.h"
#include "runtime/objects/executor.h"

namespace demi {

class CodeCache;
class JavaThread;
class NMethod;
class Vm;
struct InterpreterFrame;
struct Jit;
struct ClassGroup;

// Everything that the rest of the runtime needs of compiled code.
class Tiering final : public Executor, public DependentCode, public HotCodeListener, Pinned {
 public:
  // The Vm has its flags, log and threads by now, but no heap. Throws VmError.
  explicit Tiering(Vm& vm);
  ~Tiering();

  CodeCache& codeCache();
  // Called once the heap exists, before any class is loaded. What a new method's entry cell holds comes from
  // it.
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

  Jit& jit() const { return *jit_; }

 private:
  Jit* jit_;
};

}  // namespace demi
