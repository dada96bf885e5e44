#pragma once

#include <span>
#include <vector>

#include "codecache/stub_symbol.h"
#include "compiler/codegen/call_stub.h"
#include "compiler/codegen/calling_convention.h"
#include "compiler/foreign_function.h"
#include "compiler/runtime_entries.h"

// The few pieces of machine code that join compiled Java code and C++.
//
// A stub that leaves compiled code fills ExecutionStack::exit and then makes an upcall. The runtime may run
// Java code from there, and so overwrite ExecutionStack::exit: it must have put the old value back by the
// time it returns. An upcall reports an exception by leaving Thread::pendingException set. No C++ exception
// may escape from one.
namespace demi {

struct Method;
class Thread;

// Where a thread goes on after frames have been popped. `sp` is the stack pointer of the youngest frame that
// is left, and `pc` is one of these:
//   - A landing pad in that frame's code. It takes Thread::pendingException and clears it.
//   - That frame's own return point, if it is the call stub's. Stubs::call then returns.
//   - Stubs::resumeInterpreter, which runs in place of the frame's callee and returns through the address in
//     returnAddressBelow(sp).
//   - Stubs::deoptimizeOnReturn, as though the frame's callee had returned there.
struct Continuation {
  const void* pc;
  std::byte* sp;
};

struct Upcalls {
  // Runs a method that compiled code, or the call stub, has called. Nothing describes the arguments to the
  // collector, so readArguments(registers, thread.stack.exit.sp, ...) must come before any safepoint. The
  // result must be zeroExtended().
  Slot (*interpret)(Thread& thread, Method& method, const SavedRegisters& registers);
  // Finds who handles Thread::pendingException, starting with the frame in ExecutionStack::exit, which may be
  // the call stub's.
  Continuation (*findHandler)(Thread& thread);
  // The frame in ExecutionStack::exit has hit an uncommon trap. Its site has scopes but no oop map, so its
  // values must be read before any safepoint.
  Continuation (*uncommonTrap)(Thread& thread);
  // A call has returned to the frame in ExecutionStack::exit, whose return address had been redirected and
  // still reads Stubs::deoptimizeOnReturn. SavedRegisters::result has what the call returned, which no oop
  // map covers.
  Continuation (*deoptimizeOnReturn)(Thread& thread);
  // Runs the interpreter frames that a deoptimization pushed. ExecutionStack::exit has the popped frame's
  // caller. The result must be zeroExtended().
  Slot (*resumeInterpreter)(Thread& thread);
  ForeignSupport foreign;
};

// What the stubs that thaw frames are given.
struct Thaw {
  uint64_t bytes;  // of all the frames, without the arguments that the oldest has on the stack
  // Runs with ExecutionStack::exit set as the youngest frame will need it, and only the oldest one's return
  // address in place. It writes the rest, and returns the call's result, zeroExtended().
  Slot (*fill)(void* context);
  void* context;
};

// The addresses of one VM's stubs, which never move.
struct Stubs {
  // The entry of every method that has no code.
  const void* interpreterEntry = nullptr;
  // What invalidation puts in place of a return address, whether of a Java call or of a runtime call.
  const void* deoptimizeOnReturn = nullptr;
  const void* resumeInterpreter = nullptr;

  // Entries for the call stub that put frames back on the stack, and return to the youngest. They take the
  // three words of a Thaw. The first returns as from a Java call, and the second as from a runtime call.
  const void* thawAtJavaCall = nullptr;
  const void* thawAtRuntimeCall = nullptr;

  // For compiled code only.
  const void* uncommonTrap = nullptr;
  const void* forwardException = nullptr;
  // These take their arguments on the stack, leave the result in the scratch register, and keep all others.
  std::array<const void*, kRuntimeEntries.size()> runtimeCalls{};
  const void* isSubtype = nullptr;
  // Takes a TypeProfile in the method register and an object in scratch, and keeps all other registers.
  const void* profileType = nullptr;
  // The functions of HeapAccess. They take their argument in scratch, and keep all other registers.
  const void* dirtyCard = nullptr;
  const void* keepAlive = nullptr;
  // Calls the C function in the method register as a blocked thread. Its arguments are all in registers.
  const void* callForeign = nullptr;
  const void* finishForeign = nullptr;  // a runtime call
  ForeignSupport foreign;

  const void* callStub = nullptr;  // a CallStub
  const void* callStubEnd = nullptr;

  // Calls `entry` with arguments in the interpreter's layout. If it throws, Thread::pendingException is set
  // and the result means nothing. For on-stack replacement, pass one Long: the address of the frame's slots.
  Slot call(Thread& thread, Method& method, const void* entry, std::span<const JavaType> types,
            const Slot* arguments) const;

  // A native call is the only thing that its wrapper does, so saving registers for it would be a waste.
  static constexpr bool keepsRegisters(RuntimeEntry entry) { return entry != RuntimeEntry::CallNative; }

  // Whether a return address ends a run of compiled frames.
  bool isInCallStub(const void* pc) const { return pc >= callStub && pc < callStubEnd; }
};

// The stubs' machine code, which runs at any address that is a multiple of 16.
class StubCode {
 public:
  // `runtimeEntries` has the functions of the runtime entry table, in its order. `gap` unused bytes follow
  // each routine.
  StubCode(const Upcalls& upcalls, std::span<const void* const> runtimeEntries, uint32_t gap = 0);

  std::span<const uint8_t> bytes() const { return bytes_; }
  const std::vector<StubSymbol>& symbols() const { return symbols_; }
  // The stubs, given the executable address that bytes() were copied to.
  Stubs at(const void* start) const;

 private:
  std::vector<uint8_t> bytes_;
  std::vector<StubSymbol> symbols_;
  Stubs stubs_;  // as they would be if the code started at address 0
};

}  // namespace demi
