#pragma once

#include <memory>
#include <vector>

#include "codecache/nmethod.h"
#include "compiler/compiler.h"
#include "core/model/handle.h"
#include "runtime/jdk/jdk_for_compiler.h"
#include "runtime/parts/vm.h"
#include "runtime/tiering/inspection/inlining_decision.h"
#include "runtime/tiering/tiering_state.h"

namespace demi {

class CompileCommands;
struct ClassGroup;

// Unloaded groups of classes, which are deleted when the last compilation that might be reading them has
// ended.
using DeadGroups = std::shared_ptr<std::vector<std::unique_ptr<ClassGroup>>>;

// One compilation that is under way, and the compiler's view of the VM meanwhile. Pauses do not stop a
// compiler's thread, so it touches objects and nmethods only while it keeps pauses off, or in one of its own.
class CompileTask final : public CompilerHost {
 public:
  // Thrown through the compiler, to end a compilation that is no longer wanted.
  struct Abandoned {};

  CompileTask(Vm& vm, JitMutex& mutex, const Stubs& stubs, const CompileCommands& commands,
              const CompileId& id, bool maySpeculate, bool recordsInlining)
      : vm_(vm),
        jdk_(vm.jdk()),
        mutex_(mutex),
        stubs_(stubs),
        commands_(commands),
        id_(id),
        maySpeculate_(maySpeculate),
        recordsInlining_(recordsInlining) {}

  const CompileId& id() const { return id_; }
  Method& method() const { return *id_.method; }
  CompileRequest request() const;
  std::vector<InliningDecision> takeInlining() { return std::move(inlining_); }

  // Ends the compilation at the next chance, since it may have seen classes of `groups`, which are being
  // unloaded. It keeps them readable until then.
  void abandon(const JitLock& lock, const DeadGroups& groups);
  bool isAbandoned() const { return isAbandoned_.get(); }
  // Runs `action` while no pause does, or throws Abandoned.
  void betweenPauses(FunctionRef<void()> action);
  // Lets go of the objects that the compiler has seen.
  void releaseRoots();

  const Flags& flags() override;
  Log& log() override;
  const Stubs& stubs() override;
  const HeapAccess& heap() override;
  const KnownJdk& jdk() override;
  const Ref* objectAt(const Ref* place) override;
  const Ref* readReference(const Ref* object, size_t offset) override;
  uint64_t readBits(const Ref* object, size_t offset, uint32_t sizeShift) override;
  Class* findLoadedClass(Loader& loader, std::string_view name) override;
  Class* classWithId(ClassId id) override;
  ResolutionCell& cellAt(Method& method, uint32_t bci) override;
  void checkStillWanted() override;
  bool mayInline(Method& callee) override;
  void noteInlining(uint32_t depth, uint32_t bci, Method& callee, bool isInlined,
                    const char* reason) override;

 private:
  const Ref* rootFor(BareRef object);

  Vm& vm_;
  const JdkForCompiler jdk_;
  JitMutex& mutex_;
  const Stubs& stubs_;
  const CompileCommands& commands_;
  CompileId id_;
  bool maySpeculate_;
  bool recordsInlining_;
  std::vector<const Ref*> roots_;
  std::vector<InliningDecision> inlining_;
  Published<bool> isAbandoned_;
  std::vector<DeadGroups> deadGroups_;
};

}  // namespace demi
