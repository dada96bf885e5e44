#include "runtime/tiering/compiled_frame.h"

#include <algorithm>

#include "runtime/parts/vm.h"
#include "runtime/tiering/tiering.h"

namespace demi {

CompiledFrame::CompiledFrame(ReturnAddresses& returns, const CompiledExit& exit)
    : returns_(returns), exit_(exit) {
  locate();
}

CompiledFrame::CompiledFrame(const JavaThread& thread, const CompiledExit& exit)
    : CompiledFrame(thread.vm.tiering().returnAddresses(), exit) {}

void CompiledFrame::locate() {
  isRedirected_ = returns_.isRedirected(exit_.returnAddress);
  pc_ = isRedirected_ ? returns_.find(exit_.returnAddress).pc : *exit_.returnAddress;
  current_ = static_cast<uint8_t>(std::ranges::find(known_, pc_, &KnownReturn::pc) - known_.begin());
  if (current_ == known_.size()) {
    current_ = replacedNext_++ % known_.size();
    known_[current_] = {.pc = pc_, .code = returns_.codeAt(pc_)};
  }
  code_ = known_[current_].code;
}

void CompiledFrame::moveToCaller() {
  std::byte* sp = callerSp();
  exit_ = {.sp = sp, .returnAddress = returnAddressBelow(sp)};
  locate();
}

bool CompiledFrame::walkScopes(FrameVisitor visit) const {
  if (code().level() == CompLevel::None) return visit({.method = &code().method(), .bci = 0});
  const DebugInfo info = code().debugInfo();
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
  stamp_.check();
  const bool isOnStack = location.kind == Location::Kind::Stack;
  DEMI_ASSERT(isOnStack || (location.kind == Location::Kind::Register && exit_.registers != nullptr));
  return static_cast<Slot*>(isOnStack ? exit_.sp : exit_.registers)[location.value];
}

Slot CompiledFrame::valueAt(Location location) const {
  switch (location.kind) {
    case Location::Kind::Dead:
    case Location::Kind::Object: return {};
    case Location::Kind::Constant: return Slot::of(location.value);
    case Location::Kind::Oop: return Slot::of(code().oops()[static_cast<size_t>(location.value)]);
    default: return wordAt(location);
  }
}

void CompiledFrame::redirect() {
  stamp_.check();
  if (isRedirected_ || !mayRedirect()) return;
  returns_.redirect(exit_.returnAddress, {.pc = pc_});
  isRedirected_ = true;
}

void CompiledFrame::keepCallerClass(const Class* type) {
  redirect();
  returns_.redirect(exit_.returnAddress, {.pc = pc_, .callerClass = type});
}

std::optional<const Class*> CompiledFrame::knownCallerClass() const {
  return isRedirected_ ? returns_.find(exit_.returnAddress).callerClass : std::nullopt;
}

void CompiledFrame::forgetRedirection() {
  if (std::exchange(isRedirected_, false)) returns_.forget(exit_.returnAddress);
}

void CompiledFrame::shiftReturnAddress(ptrdiff_t distance) const {
  const void* moved = static_cast<const std::byte*>(pc_) + distance;
  if (isRedirected_) {
    returns_.redirect(exit_.returnAddress, {.pc = moved});
  } else {
    *exit_.returnAddress = moved;
  }
}

void forEachCompiledFrame(ReturnAddresses& returns, const ExecutionStack& stack,
                          FunctionRef<void(CompiledFrame&)> visit) {
  const CompiledExit* exit = &stack.exit;
  for (const CompiledActivation* run = stack.topActivation; run != nullptr; run = run->outer) {
    for (CompiledFrame frame(returns, *exit); frame; frame.moveToCaller()) visit(frame);
    exit = &run->outerExit;
  }
}

}  // namespace demi
