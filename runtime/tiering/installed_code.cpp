#include "runtime/tiering/installed_code.h"

#include <algorithm>

#include "compiler/codegen/stubs.h"
#include "core/model/class.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/safepoints.h"
#include "runtime/tiering/compile_log.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/memory_shortage.h"

namespace demi {

InstalledCode::InstalledCode(JitMutex& mutex, CodeCache& cache, const Stubs& stubs, ReturnAddresses& returns,
                             Safepoints& safepoints, CompileLog& events)
    : mutex_(mutex),
      cache_(cache),
      stubs_(stubs),
      returns_(returns),
      safepoints_(safepoints),
      events_(events) {
  cache.setUsers(*this);
}

void InstalledCode::publish(const JitLock& lock, NMethod& code) {
  Method& method = code.method();
  const CompileId& id = code.id();
  NMethod* replaced =
      id.isOsr() ? osrCodeAt(lock, method, static_cast<uint32_t>(id.osrBci)) : method.compiled.get();
  if (id.isOsr()) {
    osrCode_.emplace(&method, &code);
  } else {
    method.entry.set(code.entry());
    method.compiled.set(&code);
  }
  if (replaced != nullptr) retire(lock, *replaced, NMethod::State::NotEntrant, "not used");
}

void InstalledCode::retire(const JitLock& lock, NMethod& code, NMethod::State state,
                           std::string_view reason) {
  if (code.isInUse()) {
    unlink(lock, code);
    events_.retired(lock, code.id(), reason);
  }
  cache_.retire(code, state);
}

void InstalledCode::unlink(const JitLock& /*lock*/, NMethod& code) {
  Method& method = code.method();
  if (code.id().isOsr()) {
    const auto [first, last] = osrCode_.equal_range(&method);
    const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second == &code; });
    // It is missing if there was no memory to publish it.
    if (found != last) osrCode_.erase(found);
  } else if (method.compiled.get() == &code) {
    method.compiled.set(nullptr);
    method.entry.set(stubs_.interpreterEntry);
  }
}

NMethod* InstalledCode::osrCodeAt(const JitLock& /*lock*/, const Method& method, uint32_t bci) const {
  const auto [first, last] = osrCode_.equal_range(&method);
  const auto found = std::find_if(
      first, last, [bci](const auto& entry) { return std::cmp_equal(entry.second->id().osrBci, bci); });
  return found != last ? found->second : nullptr;
}

bool InstalledCode::hasOsrCode(const JitLock& /*lock*/, const Method& method,
                               std::optional<CompLevel> level) const {
  const auto [first, last] = osrCode_.equal_range(&method);
  return std::any_of(first, last,
                     [level](const auto& entry) { return !level || entry.second->level() == *level; });
}

void InstalledCode::watchForUse(const JitLock& /*lock*/, NMethod& code) const {
  if (code.method().compiled.get() == &code) code.method().entry.set(stubs_.interpreterEntry);
}

bool InstalledCode::noteCall(Method& method) {
  if (method.compiled.get() == nullptr) return false;
  const JitLock lock(mutex_);
  NMethod* code = method.compiled.get();
  if (code == nullptr) return false;
  noteUse(*code);
  method.entry.set(code->entry());
  return true;
}

void InstalledCode::extendHierarchy(JavaThread& thread, const Class& type, FunctionRef<void()> link) {
  notePossibleSafepoint();
  bool isLinked = false;
  try {
    invalidateDependents(thread, type, [&] {
      link();
      isLinked = true;
    });
  } catch (const std::bad_alloc&) {
    if (!isLinked) throw;
    // The class is in the hierarchy now, and code that assumed it was not could not be stopped.
    terminateForLackOfMemory(thread);
    throw PendingException{};
  }
}

void InstalledCode::invalidateDependents(JavaThread& thread, const Class& type, FunctionRef<void()> link) {
  {
    const JitLock lock(mutex_);
    link();
    for (NMethod* code : cache_.dependentsBrokenBy(type)) {
      if (code->state() == NMethod::State::Invalidated) continue;
      events_.invalidated(lock, code->id(), type);
      retire(lock, *code, NMethod::State::Invalidated, "dependency broken");
      hasUnsweptInvalidations_ = true;
    }
    // The pause is needed too if another thread has just invalidated code and not yet stopped its frames,
    // since this class may break the same assumption.
    if (!hasUnsweptInvalidations_) return;
  }
  safepoints_.stopTheWorld(&thread, "Deoptimize", [this] { deoptimizeInvalidatedFrames(); });
}

void InstalledCode::deoptimizeInvalidatedFrames() {
  forEachFrame([](CompiledFrame& frame) {
    if (frame.code().state() == NMethod::State::Invalidated) frame.redirect();
  });
  const JitLock lock(mutex_);
  hasUnsweptInvalidations_ = false;
}

void InstalledCode::forEachFrame(FunctionRef<void(CompiledFrame&)> visit) const {
  for (JavaThread* thread : safepoints_.pausedThreads()) forEachCompiledFrame(returns_, thread->stack, visit);
}

void InstalledCode::forEachActive(FunctionRef<void(NMethod&)> visit) {
  forEachFrame([&](const CompiledFrame& frame) { visit(frame.code()); });
}

void InstalledCode::unlinkUnloaded(NMethod& code) {
  const JitLock lock(mutex_);
  retire(lock, code, NMethod::State::Invalidated, "unloaded");
}

void InstalledCode::redirect(FunctionRef<CodeMove(NMethod&)> moveOf) {
  forEachFrame([&](const CompiledFrame& frame) { frame.shiftReturnAddress(moveOf(frame.code()).distance); });
  frozenCodes_.followMoves(moveOf);
  const JitLock lock(mutex_);
  for (auto& [method, code] : osrCode_) code = moveOf(*code).to;
  for (NMethod* code : cache_.nmethods()) {
    if (!code->isInUse() || code->id().isOsr()) continue;
    Method& method = code->method();
    const CodeMove move = moveOf(*code);
    method.compiled.set(move.to);
    if (method.entry.get() == code->entry()) method.entry.set(code->entry() + move.distance);
  }
}

}  // namespace demi
