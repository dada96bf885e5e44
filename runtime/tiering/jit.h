#pragma once

#include "codecache/code_cache.h"
#include "compiler/codegen/stubs.h"
#include "core/base/flags.h"
#include "core/base/log.h"
#include "runtime/parts/vm.h"
#include "runtime/tiering/code_pressure.h"
#include "runtime/tiering/compile_commands.h"
#include "runtime/tiering/compile_queue.h"
#include "runtime/tiering/compiled_frame.h"
#include "runtime/tiering/inspection/compile_log.h"
#include "runtime/tiering/installed_code.h"
#include "runtime/tiering/policy.h"
#include "runtime/tiering/tiering.h"

// The life of compiled code. Counters tell the *policy* that a method is hot; it puts a task in a *queue*,
// whose thread compiles it and has it *installed*. From then on it runs, calling the *runtime entries*, until
// better code replaces it, one of its guesses fails and its frames are *deoptimized*, *pressure* evicts it,
// or its classes are unloaded.
//
// One lock guards all of these decisions, and is the class hierarchy's too, so that code is never installed
// on an assumption that has just been broken. Nobody reaches a safepoint or waits for a pause while holding
// it, which is why running threads and pauses may both take it. A compiler thread is no mutator: it touches
// objects and nmethods only while it keeps pauses off, or in a pause of its own.
namespace demi {

// The parts behind Tiering.
struct Jit : Pinned {
  explicit Jit(Vm& owner);
  ~Jit();

  static Jit& of(const JavaThread& thread) { return thread.vm.tiering().jit(); }
  CompileQueue& queueFor(CompLevel level) {
    return level == CompLevel::FullOptimization ? optimizingQueue : quickQueue;
  }

  Vm& vm;
  const Flags& flags;
  Log& log;
  const CompileCommands commands;
  CodeCache cache;
  Stubs stubs;
  RedirectedReturns redirectedReturns;
  Racy<uint32_t> runtimeCalls;  // for DeoptimizeEvery

  Mutex mutex;
  CompileLog events;
  CompilePolicy policy;
  InstalledCode installed;
  CodePressure pressure;
  // Two, so that a long optimizing compilation keeps no method in the interpreter.
  CompileQueue quickQueue;
  CompileQueue optimizingQueue;
};

}  // namespace demi
