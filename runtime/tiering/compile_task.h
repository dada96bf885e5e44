#pragma once

#include "compiler/compiler.h"
#include "runtime/tiering/compile_queue.h"
#include "runtime/tiering/inspection/compile_log.h"

namespace demi {

// One task on a compiler thread, from the request to the installed code, and the compiler's view of the VM
// meanwhile.
class CompileTask final : public CompilerHost {
 public:
  // These two need Jit::mutex.
  CompileTask(Jit& jit, const CompileId& id);
  // It may have seen classes that are now dead, so it ends at the next chance. They stay readable until then.
  void abandon(const DeadGroups& groups);

  void run();
  Method& method() const { return *id_.method; }

  const Flags& flags() override;
  Log& log() override;
  const Stubs& stubs() override;
  const HeapAccess& heap() override;
  const Ref* objectAt(const Ref* place) override;
  const Ref* readReference(const Ref* object, size_t offset) override;
  uint64_t readBits(const Ref* object, size_t offset, uint32_t sizeShift) override;
  Class* findLoadedClass(Loader& loader, std::string_view name) override;
  Class* findBootClass(std::string_view name) override;
  Class* classWithId(ClassId id) override;
  ResolutionCell& cellAt(Method& method, uint32_t bci) override;
  bool countsAsCaller(const Method& method) override;
  void checkStillWanted() override;
  bool mayInline(Method& callee) override;
  void noteInlining(uint32_t depth, uint32_t bci, Method& callee, bool isInlined,
                    const char* reason) override;

 private:
  // Thrown through the compiler.
  struct Abandoned {};

  // Runs `action` while no pause does, unless the compilation has been abandoned.
  void betweenPauses(FunctionRef<void()> action);
  const Ref* rootFor(BareRef object);
  void compileAndInstall();
  void endHistoryIfFull();
  void reportDiscarded(std::string_view reason);
  // Returns how many bytes were wanted if the cache has no room, and otherwise 0.
  size_t tryInstall(const CompiledCode& code);

  Jit& jit_;
  CompileId id_;
  CompileRequest request_;
  std::vector<const Ref*> roots_;
  std::vector<InliningDecision> inlining_;
  Published<bool> isAbandoned_;
  std::vector<DeadGroups> deadGroups_;
};

}  // namespace demi
