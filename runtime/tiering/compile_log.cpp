#include "runtime/tiering/compile_log.h"

#include "codecache/code_cache.h"
#include "codecache/disassembler.h"
#include "codecache/listing.h"
#include "core/base/clock.h"
#include "core/base/flags.h"
#include "core/base/log.h"
#include "core/classfile/modified_utf8.h"
#include "core/model/class.h"
#include "gc/heap.h"
#include "gc/pause_record.h"
#include "runtime/tiering/compile_commands.h"
#include "runtime/tiering/inspection/code_history.h"
#include "runtime/tiering/inspection/jit_dump.h"
#include "runtime/tiering/tiering_state.h"

namespace demi {
namespace {

AddressNames addressNamesFor(const JitLock& lock, Method& method) {
  AddressNames names;
  const auto name = [&](const void* address, std::string text) {
    names.emplace(reinterpret_cast<uintptr_t>(address), std::move(text));
  };
  name(&method.body().invocations, "invocation counter");
  name(&method.body().backEdges, "back-edge counter");
  for (const SiteCell* cell = TieringState::of(lock, method).cells; cell != nullptr; cell = cell->next) {
    name(cell, fmt::format("resolution cell @ {}", cell->bci));
  }
  return names;
}

}  // namespace

CompileLog::CompileLog(const Flags& flags, Log& log, const CompileCommands& commands, CodeCache& cache)
    : flags_(flags), log_(log), commands_(commands), cache_(cache) {
  if (flags.PrintAssembly || commands.printsAny()) disassembler_ = std::make_unique<Disassembler>();
  if (!flags.CodeCacheReport.empty())
    history_ = std::make_unique<CodeHistory>(cache, log, flags.CodeCacheReport);
  if (!flags.PerfJitDump.empty()) jitDump_ = std::make_unique<JitDump>(flags.PerfJitDump);
}

CompileLog::~CompileLog() = default;

void CompileLog::watch(Heap& heap) {
  heap_ = &heap;
  if (history_) heap.keepPauseHistory();
}

bool CompileLog::wantsInlining() const { return flags_.PrintInlining || !flags_.CodeCacheReport.empty(); }

bool CompileLog::wantsDeoptimizations() const {
  return log_.isEnabled(LogTag::Deoptimization) || !flags_.CodeCacheReport.empty();
}

void CompileLog::addedStub(const JitLock& /*lock*/, const StubBlob& stub) const {
  if (jitDump_) jitDump_->add(stub);
  if (flags_.PrintNMethods) log_.write(listStubs(stub));
}

void CompileLog::started(const JitLock& /*lock*/, CompileId& id) {
  id.number = ++compilations_;
  try {
    if (history_) history_->start(id);
  } catch (const std::bad_alloc&) {
    // Records are found by their numbers, so none may be missing.
    history_.reset();
    log_.warning(LogTag::CodeCache, "No memory for the code cache report");
  }
  print(id, id.method->access.isNative() && id.method->isStatic() ? "   (static)" : "", "");
}

void CompileLog::compiled(const JitLock& /*lock*/, const CompileId& id,
                          std::vector<InliningDecision> inlining) const {
  if (flags_.PrintInlining && !inlining.empty() && !isClosed_) {
    // Other lines may have come since the compilation began, so the block says whose it is.
    std::string text = fmt::format("{:22}Inlining in {} {}\n", "", id.number, id.describe());
    for (const auto& [depth, bci, callee, isInlined, reason] : inlining) {
      text += fmt::format("{:{}}@ {}   {}   {}{}\n", "", 26 + (2 * depth), bci, callee,
                          isInlined ? "" : "failed to inline: ", reason);
    }
    log_.write(toUtf8(text));
  }
  if (history_) history_->recordOf(id).inlining = std::move(inlining);
}

void CompileLog::bailedOut(const JitLock& /*lock*/, const CompileId& id, std::string_view reason) {
  if (history_) history_->end(id, CodeHistory::Outcome::BailedOut, reason);
  print(id, "   COMPILE SKIPPED: ", fmt::format("{} (bailout {})", reason, ++bailouts_));
}

void CompileLog::discarded(const JitLock& /*lock*/, const CompileId& id, std::string_view reason) const {
  if (history_) history_->end(id, CodeHistory::Outcome::Discarded, reason);
  print(id, "   discarded: ", reason);
}

void CompileLog::installed(const JitLock& lock, NMethod& code) const {
  if (history_) history_->install(code);
  if (jitDump_) jitDump_->add(code);
  printListings(lock, code);
}

void CompileLog::retired(const JitLock& /*lock*/, const CompileId& id, std::string_view reason) const {
  if (history_) history_->retire(id, reason);
  print(id, "   made not entrant: ", reason);
}

void CompileLog::invalidated(const JitLock& /*lock*/, const CompileId& id, const Class& cause) const {
  log_.info(LogTag::Deoptimization, "Loading {} invalidates {} at level {}", cause.javaName(), id.describe(),
            std::to_underlying(id.level));
}

void CompileLog::deoptimized(const JitLock& /*lock*/, const CompileId& id, const Scope& scope,
                             std::string_view cause) const {
  const std::string where = scope.method->qualifiedName();
  if (history_) history_->deoptimize(id, where, scope.bci, cause);
  log_.info(LogTag::Deoptimization, "Deoptimizing {} of compilation {} at level {} in {} @ {}: {}",
            toUtf8(id.describe()), id.number, std::to_underlying(id.level), toUtf8(where), scope.bci, cause);
}

void CompileLog::sweptCache(const JitLock& /*lock*/) const {
  if (history_) history_->sampleOccupancy();
}

void CompileLog::movedCode(const JitLock& /*lock*/) const {
  if (!jitDump_) return;
  for (const NMethod* code : cache_.nmethods()) jitDump_->add(*code);
}

bool CompileLog::isHistoryFull(const JitLock& /*lock*/) const { return history_ && history_->isFull(); }

void CompileLog::endHistory(const JitLock& /*lock*/) {
  const std::unique_ptr history = std::move(history_);
  if (!history || isClosed_) return;
  log_.warning(LogTag::CodeCache, "The code cache report is full, and is written now instead of at exit");
  history->writeReport(heap_->pauseHistory());
}

std::string CompileLog::report(const JitLock& /*lock*/, bool isPage) const {
  return history_ ? history_->report(heap_->pauseHistory(), isPage)
                  : CodeHistory(cache_, log_).report({}, isPage);
}

void CompileLog::close(const JitLock& /*lock*/, bool mayPrint) {
  if (std::exchange(isClosed_, true)) return;
  if (flags_.PrintCodeCache && mayPrint)
    log_.write(cache_.summary() + (flags_.Verbose ? cache_.details() : ""));
  if (history_) history_->writeReport(heap_->pauseHistory());
}

void CompileLog::print(const CompileId& id, std::string_view event, std::string_view reason) const {
  if (!flags_.PrintCompilation || isClosed_) return;
  Method& method = *id.method;
  const auto mark = [](bool applies, char letter) { return applies ? letter : ' '; };
  const std::string attributes{mark(id.isOsr(), '%'), mark(method.access.isSynchronized(), 's'),
                               mark(!method.body().code.handlers.empty(), '!'),
                               mark(!flags_.BackgroundCompilation, 'b'), mark(method.access.isNative(), 'n')};
  log_.print("{:7} {:4} {} {}       {}{}{}\n", log_.uptimeNanos() / kNanosPerMilli, id.number, attributes,
             std::to_underlying(id.level), toUtf8(id.describe()), event, reason);
}

void CompileLog::printListings(const JitLock& lock, NMethod& code) const {
  const bool printsAssembly = flags_.PrintAssembly || commands_.prints(code.method());
  if (!printsAssembly && !flags_.PrintNMethods) return;
  const Listing listing(cache_, heap_->access(), code, addressNamesFor(lock, code.method()));
  log_.write(toUtf8((flags_.PrintNMethods ? listing.contents() : "") +
                    (printsAssembly ? listing.assembly(*disassembler_) : "")));
}

}  // namespace demi
