#include "runtime/tiering/inspection/compile_log.h"

#include "codecache/disassembler.h"
#include "codecache/listing.h"
#include "core/base/clock.h"
#include "core/classfile/modified_utf8.h"
#include "core/model/method.h"
#include "gc/heap.h"
#include "gc/pause_record.h"
#include "runtime/tiering/inspection/code_history.h"
#include "runtime/tiering/inspection/jit_dump.h"
#include "runtime/tiering/jit.h"

namespace demi {
namespace {

AddressNames addressNamesFor(Method& method) {
  AddressNames names;
  const auto name = [&](const void* address, std::string text) {
    names.emplace(reinterpret_cast<uintptr_t>(address), std::move(text));
  };
  name(&method.body().invocations, "invocation counter");
  name(&method.body().backEdges, "back-edge counter");
  for (const SiteCell* cell = TieringState::of(method).cells; cell != nullptr; cell = cell->next) {
    name(cell, fmt::format("resolution cell @ {}", cell->bci));
  }
  return names;
}

}  // namespace

CompileLog::CompileLog(Jit& jit) : jit_(jit) {
  const Flags& flags = jit.flags;
  if (flags.PrintAssembly || jit.commands.printsAny()) disassembler_ = std::make_unique<Disassembler>();
  if (!flags.CodeCacheReport.empty())
    history_ = std::make_unique<CodeHistory>(jit.cache, jit.log, flags.CodeCacheReport);
  if (!flags.PerfJitDump.empty()) jitDump_ = std::make_unique<JitDump>(flags.PerfJitDump);
}

CompileLog::~CompileLog() = default;

bool CompileLog::wantsInlining() const {
  return jit_.flags.PrintInlining || !jit_.flags.CodeCacheReport.empty();
}

bool CompileLog::wantsDeoptimizations() const {
  return jit_.log.isEnabled(LogTag::Deoptimization) || !jit_.flags.CodeCacheReport.empty();
}

void CompileLog::addedStub(const StubBlob& stub) const {
  if (jitDump_) jitDump_->add(stub);
  if (jit_.flags.PrintNMethods) jit_.log.write(listStubs(stub));
}

void CompileLog::started(CompileId& id) {
  id.number = ++compilations_;
  try {
    if (history_) history_->start(id);
  } catch (const std::bad_alloc&) {
    // Records are found by their numbers, so none may be missing.
    history_.reset();
    jit_.log.warning(LogTag::CodeCache, "No memory for the code cache report");
  }
  print(id, id.method->access.isNative() && id.method->isStatic() ? "   (static)" : "", "");
}

void CompileLog::compiled(const CompileId& id, std::vector<InliningDecision> inlining) const {
  if (jit_.flags.PrintInlining && !inlining.empty() && !isClosed_) {
    // Other lines may have come since the compilation began, so the block says whose it is.
    std::string text = fmt::format("{:22}Inlining in {} {}\n", "", id.number, id.describe());
    for (const auto& [depth, bci, callee, isInlined, reason] : inlining) {
      text += fmt::format("{:{}}@ {}   {}   {}{}\n", "", 26 + (2 * depth), bci, callee,
                          isInlined ? "" : "failed to inline: ", reason);
    }
    jit_.log.write(toUtf8(text));
  }
  if (history_) history_->recordOf(id).inlining = std::move(inlining);
}

void CompileLog::bailedOut(const CompileId& id, std::string_view reason) {
  if (history_) history_->end(id, CodeHistory::Outcome::BailedOut, reason);
  print(id, "   COMPILE SKIPPED: ", fmt::format("{} (bailout {})", reason, ++bailouts_));
}

void CompileLog::discarded(const CompileId& id, std::string_view reason) const {
  if (history_) history_->end(id, CodeHistory::Outcome::Discarded, reason);
  print(id, "   discarded: ", reason);
}

void CompileLog::installed(NMethod& code) const {
  if (history_) history_->install(code);
  if (jitDump_) jitDump_->add(code);
  printListings(code);
}

void CompileLog::retired(const CompileId& id, std::string_view reason) const {
  if (history_) history_->retire(id, reason);
  print(id, "   made not entrant: ", reason);
}

void CompileLog::deoptimized(const CompileId& id, const Scope& scope, std::string_view cause) const {
  const std::string where = scope.method->qualifiedName();
  if (history_) history_->deoptimize(id, where, scope.bci, cause);
  jit_.log.info(LogTag::Deoptimization, "Deoptimizing {} of compilation {} at level {} in {} @ {}: {}",
                toUtf8(id.describe()), id.number, std::to_underlying(id.level), toUtf8(where), scope.bci,
                cause);
}

void CompileLog::sweptCache() const {
  if (history_) history_->sampleOccupancy();
}

void CompileLog::movedCode() const {
  if (!jitDump_) return;
  for (const NMethod* code : jit_.cache.nmethods()) jitDump_->add(*code);
}

bool CompileLog::isHistoryFull() const { return history_ && history_->isFull(); }

void CompileLog::endHistory() {
  const std::unique_ptr history = std::move(history_);
  if (!history || isClosed_) return;
  jit_.log.warning(LogTag::CodeCache, "The code cache report is full, and is written now instead of at exit");
  history->writeReport(jit_.vm.heap().pauseHistory());
}

void CompileLog::close(bool mayPrint) {
  if (std::exchange(isClosed_, true)) return;
  const Flags& flags = jit_.flags;
  if (flags.PrintCodeCache && mayPrint)
    jit_.log.write(jit_.cache.summary() + (flags.Verbose ? jit_.cache.details() : ""));
  if (history_) history_->writeReport(jit_.vm.heap().pauseHistory());
}

void CompileLog::print(const CompileId& id, std::string_view event, std::string_view reason) const {
  if (!jit_.flags.PrintCompilation || isClosed_) return;
  Method& method = *id.method;
  const auto mark = [](bool applies, char letter) { return applies ? letter : ' '; };
  const std::string attributes{mark(id.isOsr(), '%'), mark(method.access.isSynchronized(), 's'),
                               mark(!method.body().code.handlers.empty(), '!'),
                               mark(!jit_.flags.BackgroundCompilation, 'b'),
                               mark(method.access.isNative(), 'n')};
  jit_.log.print("{:7} {:4} {} {}       {}{}{}\n", jit_.log.uptimeNanos() / kNanosPerMilli, id.number,
                 attributes, std::to_underlying(id.level), toUtf8(id.describe()), event, reason);
}

void CompileLog::printListings(NMethod& code) const {
  const bool printsAssembly = jit_.flags.PrintAssembly || jit_.commands.prints(code.method());
  if (!printsAssembly && !jit_.flags.PrintNMethods) return;
  const Listing listing(jit_.cache, jit_.vm.heap().access(), code, addressNamesFor(code.method()));
  jit_.log.write(toUtf8((jit_.flags.PrintNMethods ? listing.contents() : "") +
                        (printsAssembly ? listing.assembly(*disassembler_) : "")));
}

}  // namespace demi
