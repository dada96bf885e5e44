#pragma once

#include <string_view>

#include "compiler/codegen/stubs.h"
#include "core/model/deopt.h"
#include "core/model/published.h"
#include "runtime/tiering/installed_code.h"

// Deoptimization turns a compiled frame back into the interpreter frames that it stands for. It only ever
// happens to a thread's youngest frame, on that thread: an older one has its return address redirected, and
// waits its turn.
namespace demi {

class CompileLog;
class CompiledFrame;
class JavaThread;
class RecompilationPolicy;
class ReturnAddresses;
struct Flags;

class Deoptimizer {
 public:
  Deoptimizer(const Flags& flags, JitMutex& mutex, const Stubs& stubs, ReturnAddresses& returns,
              InstalledCode& installed, const RecompilationPolicy& recompilation, CompileLog& events)
      : flags_(flags),
        mutex_(mutex),
        stubs_(stubs),
        returns_(returns),
        installed_(installed),
        recompilation_(recompilation),
        events_(events) {}

  // Pushes the interpreter frames of `frame`, whose callees are gone or about to be, and says where to go on.
  // A pending exception will be thrown in the youngest.
  Continuation deoptimize(JavaThread& thread, CompiledFrame& frame, std::string_view cause) const;
  // Notes that a guess or a check has failed at the frame's site, and retires its code if the policy says so.
  void recordTrap(const CompiledFrame& frame, Trap trap) const;
  // For -XX:DeoptimizeEvery, at the end of each call into the runtime.
  void stress(JavaThread& thread);

 private:
  const Flags& flags_;
  JitMutex& mutex_;
  const Stubs& stubs_;
  ReturnAddresses& returns_;
  InstalledCode& installed_;
  const RecompilationPolicy& recompilation_;
  CompileLog& events_;
  Racy<uint32_t> runtimeCalls_;
};

// For termination: pops `frame` and the older ones of its run, and says where to go on.
Continuation dropFrames(CompiledFrame& frame);

// These are the Upcalls of the same names.
Continuation onUncommonTrap(Thread& current) noexcept;
Continuation onRedirectedReturn(Thread& current) noexcept;
Slot onResumeInterpreter(Thread& current) noexcept;

}  // namespace demi
