#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "codecache/nmethod.h"

namespace demi {

class CodeHistory;
class Disassembler;
class JitDump;
struct Jit;

// What the compiler decided about one call.
struct InliningDecision {
  uint32_t depth;
  uint32_t bci;
  std::string callee;
  bool isInlined;
  const char* reason;
};

// Hears of all that happens to compiled code, and tells whoever the flags say wants to know. It also numbers
// the compilations and counts the bailouts. Needs Jit::mutex.
class CompileLog {
 public:
  // Throws std::runtime_error if something that the flags ask for cannot be had.
  explicit CompileLog(Jit& jit);
  ~CompileLog();

  // These two need no lock.
  bool wantsInlining() const;
  bool wantsDeoptimizations() const;

  void addedStub(const StubBlob& stub) const;
  void started(CompileId& id);
  void compiled(const CompileId& id, std::vector<InliningDecision> inlining) const;
  void bailedOut(const CompileId& id, std::string_view reason);
  // The compiler did its part, but the result could not be installed.
  void discarded(const CompileId& id, std::string_view reason) const;
  void installed(NMethod& code) const;
  void retired(const CompileId& id, std::string_view reason) const;
  void deoptimized(const CompileId& id, const Scope& scope, std::string_view cause) const;
  // These two come in pauses.
  void sweptCache() const;
  void movedCode() const;

  // The history for -XX:CodeCacheReport is bounded. Ending it writes the report, and needs pauses kept off.
  bool isHistoryFull() const;
  void endHistory();

  // Writes the report, and may print the summary, which nothing then follows. Only the first call does
  // anything.
  void close(bool mayPrint);

 private:
  void print(const CompileId& id, std::string_view event, std::string_view reason) const;
  void printListings(NMethod& code) const;

  Jit& jit_;
  std::unique_ptr<CodeHistory> history_;
  std::unique_ptr<Disassembler> disassembler_;
  std::unique_ptr<JitDump> jitDump_;
  uint32_t compilations_ = 0;
  uint32_t bailouts_ = 0;
  bool isClosed_ = false;
};

}  // namespace demi
