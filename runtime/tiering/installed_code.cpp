#include "runtime/tiering/installed_code.h"

#include <algorithm>

#include "core/model/class.h"
#include "runtime/objects/exceptions.h"
#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/jit.h"
#include "runtime/tiering/memory_shortage.h"

namespace demi {

void InstalledCode::publish(NMethod& code) {
  Method& method = code.method();
  const CompileId& id = code.id();
  NMethod* replaced =
      id.isOsr() ? osrCodeAt(method, static_cast<uint32_t>(id.osrBci)) : method.compiled.get();
  if (id.isOsr()) {
    osrCode_.emplace(&method, &code);
  } else {
    method.entry.set(code.entry());
    method.compiled.set(&code);
  }
  if (replaced != nullptr) retire(*replaced, NMethod::State::NotEntrant, "not used");
  jit_.policy.onInstalled(id);
}

void InstalledCode::retire(NMethod& code, NMethod::State state, std::string_view reason) {
  if (code.isInUse()) {
    unlink(code);
    jit_.events.retired(code.id(), reason);
  }
  jit_.cache.retire(code, state);
}

void InstalledCode::unlink(NMethod& code) {
  Method& method = code.method();
  if (code.id().isOsr()) {
    const auto [first, last] = osrCode_.equal_range(&method);
    const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second == &code; });
    // It is missing if there was no memory to publish it.
    if (found != last) osrCode_.erase(found);
  } else if (method.compiled.get() == &code) {
    method.compiled.set(nullptr);
    method.entry.set(jit_.stubs.interpreterEntry);
  }
}

NMethod* InstalledCode::osrCodeAt(const Method& method, uint32_t bci) const {
  const auto [first, last] = osrCode_.equal_range(&method);
  const auto found = std::find_if(
      first, last, [bci](const auto& entry) { return std::cmp_equal(entry.second->id().osrBci, bci); });
  return found != last ? found->second : nullptr;
}

bool InstalledCode::hasOsrCode(const Method& method, std::optional<CompLevel> level) const {
  const auto [first, last] = osrCode_.equal_range(&method);
  return std::any_of(first, last,
                     [level](const auto& entry) { return !level || entry.second->level() == *level; });
}

void InstalledCode::watchForUse(NMethod& code) const {
  if (code.method().compiled.get() == &code) code.method().entry.set(jit_.stubs.interpreterEntry);
}

bool InstalledCode::noteCall(Method& method) {
  if (method.compiled.get() == nullptr) return false;
  const Lock lock(jit_.mutex);
  NMethod* code = method.compiled.get();
  if (code == nullptr) return false;
  code->noteUse(jit_.cache.epoch());
  method.entry.set(code->entry());
  return true;
}

void InstalledCode::extendHierarchy(JavaThread& thread, const Class& type, FunctionRef<void()> link) {
  bool isLinked = false;
  try {
    invalidateDependents(thread, type, [&] {
      link();
      isLinked = true;
    });
  } catch (const std::bad_alloc&) {
    if (!isLinked) throw;
    // The class can be seen, and code that assumed otherwise could not be stopped.
    terminateForLackOfMemory(thread);
    throw PendingException{};
  }
}

void InstalledCode::invalidateDependents(JavaThread& thread, const Class& type, FunctionRef<void()> link) {
  {
    const Lock lock(jit_.mutex);
    link();
    for (NMethod* code : jit_.cache.dependentsBrokenBy(type)) {
      if (code->state() == NMethod::State::Invalidated) continue;
      jit_.log.info(LogTag::Deoptimization, "Loading {} invalidates {} at level {}", type.javaName(),
                    code->id().describe(), std::to_underlying(code->level()));
      retire(*code, NMethod::State::Invalidated, "dependency broken");
      hasUnsweptInvalidations_ = true;
    }
    // Also when another thread's class got there first: this one may break the same assumption.
    if (!hasUnsweptInvalidations_) return;
  }
  jit_.vm.threads().stopTheWorld(&thread, "Deoptimize", [this] { deoptimizeInvalidatedFrames(); });
}

void InstalledCode::deoptimizeInvalidatedFrames() {
  forEachCompiledFrame(jit_, [](CompiledFrame& frame) {
    if (frame.code().state() == NMethod::State::Invalidated) frame.redirect();
  });
  const Lock lock(jit_.mutex);
  hasUnsweptInvalidations_ = false;
}

void InstalledCode::forEachActive(FunctionRef<void(NMethod&)> visit) {
  forEachCompiledFrame(jit_, [&](const CompiledFrame& frame) { visit(frame.code()); });
}

void InstalledCode::unlinkUnloaded(NMethod& code) {
  const Lock lock(jit_.mutex);
  retire(code, NMethod::State::Invalidated, "unloaded");
}

void InstalledCode::redirect(FunctionRef<CodeMove(NMethod&)> moveOf) {
  forEachCompiledFrame(
      jit_, [&](const CompiledFrame& frame) { frame.shiftReturnAddress(moveOf(frame.code()).distance); });
  const Lock lock(jit_.mutex);
  for (auto& [method, code] : osrCode_) code = moveOf(*code).to;
  for (NMethod* code : jit_.cache.nmethods()) {
    if (!code->isInUse() || code->id().isOsr()) continue;
    Method& method = code->method();
    const CodeMove move = moveOf(*code);
    method.compiled.set(move.to);
    if (method.entry.get() == code->entry()) method.entry.set(code->entry() + move.distance);
  }
}

}  // namespace demi
