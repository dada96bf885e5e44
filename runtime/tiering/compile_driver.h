#pragma once

#include <optional>

#include "runtime/tiering/compile_task.h"
#include "runtime/tiering/installed_code.h"

namespace demi {

class CodePressure;
class CompileLog;
class RecompilationPolicy;

// Takes a compilation from its request to installed code, on a compiler's thread. It has no state of its own,
// so the threads share one.
class CompileDriver {
 public:
  CompileDriver(Vm& vm, JitMutex& mutex, const CompileCommands& commands, CodeCache& cache,
                const Stubs& stubs, InstalledCode& installed, CodePressure& pressure,
                const RecompilationPolicy& recompilation, CompileLog& events)
      : vm_(vm),
        mutex_(mutex),
        commands_(commands),
        cache_(cache),
        stubs_(stubs),
        installed_(installed),
        pressure_(pressure),
        recompilation_(recompilation),
        events_(events) {}

  // Numbers the compilation, and makes its task in `place`.
  CompileTask& begin(const JitLock& lock, CompileId id, std::optional<CompileTask>& place) const;
  void run(CompileTask& task) const;

 private:
  void compileAndInstall(CompileTask& task) const;
  // Returns how many bytes were wanted if the cache has no room, and otherwise 0.
  size_t tryInstall(CompileTask& task, const CompiledCode& code) const;
  // For want of room. The method must get hotter before it is tried again.
  void postpone(const CompileTask& task, std::string_view reason) const;
  void endHistoryIfFull() const;

  Vm& vm_;
  JitMutex& mutex_;
  const CompileCommands& commands_;
  CodeCache& cache_;
  const Stubs& stubs_;
  InstalledCode& installed_;
  CodePressure& pressure_;
  const RecompilationPolicy& recompilation_;
  CompileLog& events_;
};

}  // namespace demi
