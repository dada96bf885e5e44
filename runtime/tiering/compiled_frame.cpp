#include "runtime/tiering/compiled_frame.h"

#include <algorithm>

#include "runtime/threads/thread_registry.h"
#include "runtime/tiering/jit.h"

namespace demi {

void RedirectedReturns::save(const void** slot, Entry entry) {
  const Lock lock(mutex_);
  saved_[slot] = entry;
}

RedirectedReturns::Entry RedirectedReturns::find(const void** slot) const {
  const Lock lock(mutex_);
  return saved_.at(slot);
}

void RedirectedReturns::forget(const void** slot) {
  const Lock lock(mutex_);
  saved_.erase(slot);
}

CompiledFrame::CompiledFrame(Jit& jit, const CompiledExit& exit) : jit_(jit), exit_(exit) { locate(); }

void CompiledFrame::locate() {
  pc_ = *exit_.returnAddress;
  isRedirected_ = pc_ == jit_.stubs.deoptimizeOnReturn;
  if (isRedirected_) pc_ = jit_.redirectedReturns.find(exit_.returnAddress).pc;
  current_ = static_cast<uint8_t>(std::ranges::find(known_, pc_, &KnownReturn::pc) - known_.begin());
  if (current_ == known_.size()) {
    current_ = replacedNext_++ % known_.size();
    // A call may be the last instruction, so it is the byte before that is sure to lie in the same blob.
    known_[current_] = {.pc = pc_, .code = jit_.cache.findNMethod(static_cast<const std::byte*>(pc_) - 1)};
  }
  code_ = known_[current_].code;
  DEMI_ASSERT(code_ != nullptr || jit_.stubs.isInCallStub(pc_));
}

void CompiledFrame::moveToCaller() {
  std::byte* sp = callerSp();
  exit_ = {.sp = sp, .returnAddress = returnAddressBelow(sp)};
  locate();
}

bool CompiledFrame::walkScopes(FrameVisitor visit) const {
  if (code_->level() == CompLevel::None) return visit({.method = &code_->method(), .bci = 0});
  const DebugInfo info = code_->debugInfo();
  ScopeId& innermost = known_[current_].scope;
  if (innermost == ScopeId::None) innermost = site().scope;
  for (ScopeId id = innermost; id != ScopeId::None;) {
    const Scope scope = info.scope(id);
    if (!visit({.method = scope.method, .bci = scope.bci})) return false;
    id = scope.caller;
  }
  return true;
}

const SavedRegisters& CompiledFrame::registers() const {
  DEMI_ASSERT(exit_.registers != nullptr);
  return *static_cast<const SavedRegisters*>(exit_.registers);
}

Slot& CompiledFrame::wordAt(Location location) const {
  const bool isOnStack = location.kind == Location::Kind::Stack;
  DEMI_ASSERT(isOnStack || (location.kind == Location::Kind::Register && exit_.registers != nullptr));
  return static_cast<Slot*>(isOnStack ? exit_.sp : exit_.registers)[location.value];
}

Slot CompiledFrame::valueAt(Location location) const {
  switch (location.kind) {
    case Location::Kind::Dead:
    case Location::Kind::Object: return {};
    case Location::Kind::Constant: return Slot::of(location.value);
    case Location::Kind::Oop: return Slot::of(code_->oops()[static_cast<size_t>(location.value)]);
    default: return wordAt(location);
  }
}

void CompiledFrame::redirect() {
  if (isRedirected_ || !mayRedirect()) return;
  jit_.redirectedReturns.save(exit_.returnAddress, {.pc = pc_});
  *exit_.returnAddress = jit_.stubs.deoptimizeOnReturn;
  isRedirected_ = true;
}

void CompiledFrame::keepCallerClass(const Class* type) {
  redirect();
  jit_.redirectedReturns.save(exit_.returnAddress, {.pc = pc_, .callerClass = type});
}

std::optional<const Class*> CompiledFrame::knownCallerClass() const {
  return isRedirected_ ? jit_.redirectedReturns.find(exit_.returnAddress).callerClass : std::nullopt;
}

void CompiledFrame::forgetRedirection() {
  if (std::exchange(isRedirected_, false)) jit_.redirectedReturns.forget(exit_.returnAddress);
}

void CompiledFrame::shiftReturnAddress(ptrdiff_t distance) const {
  const void* moved = static_cast<const std::byte*>(pc_) + distance;
  if (isRedirected_) {
    jit_.redirectedReturns.save(exit_.returnAddress, {.pc = moved});
  } else {
    *exit_.returnAddress = moved;
  }
}

void forEachCompiledFrame(Jit& jit, const ExecutionStack& stack, FunctionRef<void(CompiledFrame&)> visit) {
  const CompiledExit* exit = &stack.exit;
  for (const CompiledActivation* run = stack.topActivation; run != nullptr; run = run->outer) {
    for (CompiledFrame frame(jit, *exit); frame; frame.moveToCaller()) visit(frame);
    exit = &run->outerExit;
  }
}

void forEachCompiledFrame(Jit& jit, FunctionRef<void(CompiledFrame&)> visit) {
  for (JavaThread* thread : jit.vm.threads().all()) forEachCompiledFrame(jit, thread->stack, visit);
}

}  // namespace demi
