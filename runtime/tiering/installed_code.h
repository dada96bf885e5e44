#pragma once

#include <optional>
#include <unordered_map>

#include "codecache/code_cache.h"
#include "runtime/tiering/frozen_code.h"
#include "runtime/tiering/jit_mutex.h"

namespace demi {

class CompileLog;
class CompiledFrame;
class JavaThread;
class ReturnAddresses;
class Safepoints;
struct Stubs;

// The ways into compiled code, and all changes to them. A call goes through its method's *entry cell*, which
// holds the address of the method's code or of the interpreter. Code that takes over a running loop (on-stack
// replacement, or OSR) is found in a table here.
class InstalledCode final : public CodeUsers {
 public:
  InstalledCode(JitMutex& mutex, CodeCache& cache, const Stubs& stubs, ReturnAddresses& returns,
                Safepoints& safepoints, CompileLog& events);

  void publish(const JitLock& lock, NMethod& code);
  void retire(const JitLock& lock, NMethod& code, NMethod::State state, std::string_view reason);
  NMethod* osrCodeAt(const JitLock& lock, const Method& method, uint32_t bci) const;
  // For any loop, and at any level unless one is given.
  bool hasOsrCode(const JitLock& lock, const Method& method, std::optional<CompLevel> level) const;
  // Points its method's entry cell at the interpreter, so that the next call comes to noteCall().
  void watchForUse(const JitLock& lock, NMethod& code) const;

  // Tells the cache that the code is about to run, which keeps it from being evicted.
  void noteUse(NMethod& code) const { code.noteUse(cache_.epoch()); }
  // Compiled code has called a method whose entry cell leads to the interpreter. Returns whether the method
  // has code after all, which the cell then leads to again.
  bool noteCall(Method& method);
  // See DependentCode::extendHierarchy.
  void extendHierarchy(JavaThread& thread, const Class& type, FunctionRef<void()> link);

  FrozenCodes& frozenCodes() { return frozenCodes_; }

  void forEachActive(FunctionRef<void(NMethod&)> visit) override;
  void forEachHeld(FunctionRef<void(NMethod&)> visit) override { frozenCodes_.forEachHeld(visit); }
  void dropDeadHolders(FunctionRef<bool(const Ref&)> isLive) override { frozenCodes_.forgetDead(isLive); }
  void unlinkUnloaded(NMethod& code) override;
  void redirect(FunctionRef<CodeMove(NMethod&)> moveOf) override;

 private:
  void unlink(const JitLock& lock, NMethod& code);
  void invalidateDependents(JavaThread& thread, const Class& type, FunctionRef<void()> link);
  void deoptimizeInvalidatedFrames();
  // On every stack, in a pause.
  void forEachFrame(FunctionRef<void(CompiledFrame&)> visit) const;

  JitMutex& mutex_;
  CodeCache& cache_;
  const Stubs& stubs_;
  ReturnAddresses& returns_;
  Safepoints& safepoints_;
  CompileLog& events_;
  std::unordered_multimap<const Method*, NMethod*> osrCode_;
  FrozenCodes frozenCodes_;
  // Invalidated code may still be running until a pause has redirected its frames.
  bool hasUnsweptInvalidations_ = false;
};

}  // namespace demi
