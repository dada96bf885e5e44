#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "codecache/nmethod.h"
#include "runtime/tiering/inspection/inlining_decision.h"
#include "runtime/tiering/jit_mutex.h"

namespace demi {

class CodeCache;
class CodeHistory;
class CompileCommands;
class Disassembler;
class Heap;
class JitDump;
class Log;
struct Flags;

// Hears of all that happens to compiled code, and passes it on as the flags ask: to the VM's log, and to the
// report and the file for perf that inspection/ writes. It also numbers the compilations.
class CompileLog {
 public:
  // Throws std::runtime_error if something that the flags ask for cannot be had.
  CompileLog(const Flags& flags, Log& log, const CompileCommands& commands, CodeCache& cache);
  ~CompileLog();

  // The heap is made after this is. Listings show its objects, and the report shows its pauses.
  void watch(Heap& heap);

  bool wantsInlining() const;
  bool wantsDeoptimizations() const;

  void addedStub(const JitLock& lock, const StubBlob& stub) const;
  void started(const JitLock& lock, CompileId& id);
  void compiled(const JitLock& lock, const CompileId& id, std::vector<InliningDecision> inlining) const;
  void bailedOut(const JitLock& lock, const CompileId& id, std::string_view reason);
  // The compiler did its part, but the result could not be installed.
  void discarded(const JitLock& lock, const CompileId& id, std::string_view reason) const;
  void installed(const JitLock& lock, NMethod& code) const;
  void retired(const JitLock& lock, const CompileId& id, std::string_view reason) const;
  // The newly loaded class `cause` has broken one of the code's assumptions.
  void invalidated(const JitLock& lock, const CompileId& id, const Class& cause) const;
  void deoptimized(const JitLock& lock, const CompileId& id, const Scope& scope,
                   std::string_view cause) const;
  // These two come in pauses.
  void sweptCache(const JitLock& lock) const;
  void movedCode(const JitLock& lock) const;

  // The history for -XX:CodeCacheReport is bounded. Ending it writes the report, and needs pauses kept off.
  bool isHistoryFull(const JitLock& lock) const;
  void endHistory(const JitLock& lock);
  // Without a history it has only the code that is in the cache. It too needs pauses kept off.
  std::string report(const JitLock& lock, bool isPage) const;

  // Writes the report, and may print the summary, which nothing then follows. Only the first call does
  // anything.
  void close(const JitLock& lock, bool mayPrint);

 private:
  void print(const CompileId& id, std::string_view event, std::string_view reason) const;
  void printListings(const JitLock& lock, NMethod& code) const;

  const Flags& flags_;
  Log& log_;
  const CompileCommands& commands_;
  CodeCache& cache_;
  Heap* heap_ = nullptr;
  std::unique_ptr<CodeHistory> history_;
  std::unique_ptr<Disassembler> disassembler_;
  std::unique_ptr<JitDump> jitDump_;
  uint32_t compilations_ = 0;
  uint32_t bailouts_ = 0;
  bool isClosed_ = false;
};

}  // namespace demi
