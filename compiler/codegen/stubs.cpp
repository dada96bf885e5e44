#include "compiler/codegen/stubs.h"

#include "compiler/codegen/assembler.h"
#include "compiler/codegen/stub_routines.h"
#include "compiler/codegen/target.h"
#include "core/model/class.h"
#include "core/model/profile.h"
#include "core/model/thread.h"

namespace demi {
namespace codegen {
namespace {

uint64_t isSubtypeEntry(Thread& /*thread*/, const Class& type, const Class& other) {
  return type.isSubtypeOf(other) ? 1 : 0;
}

class StubWriter {
 public:
  StubWriter(Assembler& assembler, StubRoutines& routines, const Upcalls& upcalls, Stubs& stubs)
      : as_(assembler), routines_(routines), upcalls_(upcalls), stubs_(stubs) {}

  void write(std::span<const void* const> runtimeEntries) {
    stubs_.callStub = here();
    writeCallStub(as_, routines_);
    stubs_.callStubEnd = here();
    writeForeignCall();
    writeInterpreterEntries();
    writeDeoptimization();
    writeRuntimeCalls(runtimeEntries);
    stubs_.thawAtJavaCall = writeThaw("thaw at a Java call", false);
    stubs_.thawAtRuntimeCall = writeThaw("thaw at a runtime call", true);
    writeUnwinding();
    writeProfileType();
    stubs_.dirtyCard =
        writeBarrierCall("dirty card", [](Thread& thread, uint64_t card) { thread.heap.dirtyCard(card); });
    stubs_.keepAlive = writeBarrierCall(
        "keep alive", [](Thread& thread, uint64_t ref) { thread.heap.keepAlive(static_cast<Ref>(ref)); });
  }

 private:
  // The frame of a stub that leaves compiled code. It starts with SavedRegisters.
  static constexpr uint32_t kExitFrame = alignUp(sizeof(SavedRegisters) + kWordSize, kStackAlignment);

  const void* here() { return std::bit_cast<const void*>(uintptr_t{as_.offset()}); }
  const void* begin(std::string name, uint32_t frameSize = kExitFrame) {
    routines_.begin({.name = std::move(name), .frameSize = frameSize});
    return here();
  }
  Reg argument(size_t index) const { return target_.generalArguments[index]; }

  RegisterSet argumentRegisters() const {
    RegisterSet registers;
    for (const Reg reg : target_.generalArguments) registers.add(reg);
    for (const Reg reg : target_.floatingArguments) registers.add(reg);
    return registers;
  }

  // To and from the SavedRegisters at `block`.
  void save(RegisterSet registers, Address block) {
    for (const Reg reg : registers) as_.storeWord(block + (size_t{lir::indexOf(reg)} * kWordSize), reg);
  }
  void restore(RegisterSet registers, Address block) {
    for (const Reg reg : registers) as_.loadWord(reg, block + (size_t{lir::indexOf(reg)} * kWordSize));
  }
  void saveResults(Address block) {
    as_.storeWord(block + offsetof(SavedRegisters, generalResult), target_.generalResult);
    as_.storeWord(block + offsetof(SavedRegisters, floatingResult), target_.floatingResult);
  }

  void recordExit(size_t field, uint32_t stackOffset, Reg spare) {
    as_.loadAddress(spare, target_.onStack(stackOffset));
    as_.storeWord(target_.inThread(offsetof(Thread, stack.exit) + field), spare);
  }
  void recordFrameOfExit(Reg spare) {
    recordExit(offsetof(CompiledExit, sp), kExitFrame, spare);
    recordExit(offsetof(CompiledExit, returnAddress), kExitFrame - kWordSize, spare);
  }

  // Makes the exit frame and fills ExecutionStack::exit. It destroys the first argument, which becomes the
  // Thread.
  void leaveCompiledCode(RegisterSet saved) {
    as_.enterFrame(kExitFrame);
    save(saved, target_.onStack(0));
    recordFrameOfExit(argument(0));
    if (saved == target_.allocatable) {
      recordExit(offsetof(CompiledExit, registers), 0, argument(0));
    } else {
      as_.storeWord(target_.inThread(offsetof(Thread, stack.exit.registers)), 0);
    }
    as_.moveWord(argument(0), target_.thread);
  }

  template <class Function>
  void upcall(Function* function) {
    as_.loadPointer(target_.scratch, reinterpret_cast<const void*>(function));
    as_.call(target_.scratch);
  }

  // C++ publishes an object with a release, but compiled code does so with a plain store. So whatever C++ has
  // written to a new object, its header and final fields above all, must be visible before compiled code
  // runs.
  void orderStores() { as_.fence(MemoryOrder::StoreStore); }

  void unwindIfThrown() {
    as_.branchOnInts(ConditionCode::NotEqual, target_.inThread(offsetof(Thread, pendingException)), 0,
                     unwind_);
  }

  // Calls a C function for a native method's compiled wrapper. The thread is *blocked* meanwhile, so pauses
  // go ahead without it and may move the wrapper's code. Stubs never move, so blocking and resuming happen
  // here.
  void writeForeignCall() {
    const ForeignSupport& support = upcalls_.foreign;
    const CodeLabel block = as_.newLabel();
    const CodeLabel blocked = as_.newLabel();
    const CodeLabel unblock = as_.newLabel();
    const CodeLabel unblocked = as_.newLabel();
    stubs_.foreign = support;
    stubs_.callForeign = begin("call to C");
    as_.enterFrame(kExitFrame);
    recordFrameOfExit(target_.scratch);
    as_.storeWord(target_.inThread(offsetof(Thread, stack.exit.registers)), 0);
    setBlocked(true, block);
    as_.bind(blocked);
    as_.call(target_.method);
    setBlocked(false, unblock);
    as_.bind(unblocked);
    as_.leaveFrame(kExitFrame);
    as_.ret();

    as_.bind(block);
    upcallKeeping(argumentRegisters() | RegisterSet{target_.method}, support.block);
    as_.jump(blocked);
    as_.bind(unblock);
    upcallKeeping({target_.generalResult, target_.floatingResult}, support.unblock);
    as_.jump(unblocked);
  }

  // Marks the thread as blocked or running, and then polls. It goes to `otherwise`, which leaves that to the
  // runtime, if the thread needs a fence between the two or is wanted for a pause.
  void setBlocked(bool isBlocked, CodeLabel otherwise) {
    const Reg scratch = target_.scratch;
    as_.load(JavaType::Boolean, scratch, target_.inThread(upcalls_.foreign.needsFence), MemoryOrder::Plain);
    as_.branchOnInts(ConditionCode::NotEqual, scratch, 0, otherwise);
    as_.store(JavaType::Boolean, target_.inThread(upcalls_.foreign.isBlocked), isBlocked ? 1 : 0,
              MemoryOrder::Release);
    as_.load(JavaType::Long, scratch, target_.inThread(offsetof(Thread, pollWord)), MemoryOrder::Acquire);
    as_.branchOnWords(ConditionCode::Equal, scratch, static_cast<int64_t>(Thread::kPollArmed), otherwise);
  }

  void upcallKeeping(RegisterSet saved, void (*function)(Thread&)) {
    save(saved, target_.onStack(0));
    as_.moveWord(argument(0), target_.thread);
    upcall(function);
    restore(saved, target_.onStack(0));
  }

  void writeInterpreterEntries() {
    stubs_.interpreterEntry = begin("interpreter entry");
    leaveCompiledCode(argumentRegisters());
    as_.moveWord(argument(1), target_.method);
    as_.loadAddress(argument(2), target_.onStack(0));
    upcall(upcalls_.interpret);
    as_.bind(javaCallFinished_);
    orderStores();
    unwindIfThrown();
    as_.move(MachineType::Float64, target_.floatingResult, target_.generalResult);
    as_.leaveFrame(kExitFrame);
    as_.ret();

    stubs_.resumeInterpreter = begin("resume interpreter");
    as_.setReturnAddress(target_.scratch);
    leaveCompiledCode({});
    upcall(upcalls_.resumeInterpreter);
    as_.jump(javaCallFinished_);
  }

  void writeDeoptimization() {
    stubs_.uncommonTrap = begin("uncommon trap");
    leaveCompiledCode(target_.allocatable);
    upcall(upcalls_.uncommonTrap);
    as_.jump(continue_);

    stubs_.deoptimizeOnReturn = begin("deoptimize on return");
    as_.bind(redirected_);
    as_.loadLabel(target_.scratch, redirected_);
    as_.setReturnAddress(target_.scratch);
    as_.moveWord(target_.scratch, target_.generalResult);
    leaveCompiledCode({});
    as_.moveWord(target_.generalResult, target_.scratch);
    as_.bind(deoptimize_);
    saveResults(target_.onStack(0));
    recordExit(offsetof(CompiledExit, registers), 0, argument(0));
    as_.moveWord(argument(0), target_.thread);
    upcall(upcalls_.deoptimizeOnReturn);
    as_.jump(continue_);
  }

  void writeRuntimeCalls(std::span<const void* const> runtimeEntries) {
    const CodeLabel keepingRegisters = as_.newLabel();
    const CodeLabel keepingNone = as_.newLabel();
    const auto entrance = [&](std::string name, const void* function, CodeLabel body) {
      const void* start = begin(std::move(name), 0);
      as_.loadPointer(target_.scratch, function);
      as_.jump(body);
      return start;
    };
    DEMI_CHECK(runtimeEntries.size() == stubs_.runtimeCalls.size());
    for (size_t i = 0; i < runtimeEntries.size(); ++i) {
      const bool keeps = Stubs::keepsRegisters(static_cast<RuntimeEntry>(i));
      stubs_.runtimeCalls[i] = entrance("runtime " + std::string(kRuntimeEntries[i].name), runtimeEntries[i],
                                        keeps ? keepingRegisters : keepingNone);
    }
    stubs_.isSubtype =
        entrance("subtype test", reinterpret_cast<const void*>(isSubtypeEntry), keepingRegisters);
    stubs_.finishForeign =
        entrance("finish call to C", reinterpret_cast<const void*>(upcalls_.foreign.finish), keepingNone);
    begin("runtime call");
    as_.bind(keepingRegisters);
    writeRuntimeCall(target_.allocatable);
    begin("runtime call from a wrapper");
    as_.bind(keepingNone);
    writeRuntimeCall({});
  }

  void writeRuntimeCall(RegisterSet saved) {
    uint32_t mostArguments = 0;
    for (const RuntimeEntryInfo& entry : kRuntimeEntries) {
      mostArguments = std::max<uint32_t>(mostArguments, entry.argumentCount);
    }
    leaveCompiledCode(saved);
    for (uint32_t i = 0; i < mostArguments; ++i) {
      as_.loadWord(argument(i + 1), target_.onStack(kExitFrame + (i * kWordSize)));
    }
    as_.call(target_.scratch);
    if (saved == target_.allocatable) as_.bind(runtimeCallFinished_);
    orderStores();
    unwindIfThrown();
    // If the caller was marked for deoptimization meanwhile, that is begun from here. Returning to the stub
    // deoptimizeOnReturn would lose the saved registers.
    as_.move(MachineType::Float64, target_.floatingResult, target_.generalResult);
    as_.loadLabel(target_.scratch, redirected_);
    as_.branchOnWords(ConditionCode::Equal, target_.onStack(kExitFrame - kWordSize), target_.scratch,
                      deoptimize_);
    as_.moveWord(target_.scratch, target_.generalResult);
    restore(saved, target_.onStack(0));
    as_.leaveFrame(kExitFrame);
    as_.ret();
  }

  // Leaves the stack as it would be if the youngest of the frames had called a stub, and ends as that stub
  // does.
  const void* writeThaw(const char* name, bool isAtRuntimeCall) {
    const void* start = begin(name);
    // On any CPU, this puts the return address where the oldest frame keeps it.
    as_.enterFrame(kStackAlignment);
    as_.loadAddress(target_.scratch,
                    {.base = target_.stackPointer, .offset = int32_t{kStackAlignment} - int32_t{kExitFrame}});
    as_.binary(Op::Subtract, MachineType::Int64, target_.scratch, target_.scratch, argument(0));
    as_.loadAddress(target_.stackPointer, {.base = target_.scratch});
    recordFrameOfExit(argument(0));
    if (isAtRuntimeCall) {
      recordExit(offsetof(CompiledExit, registers), 0, argument(0));
    } else {
      as_.storeWord(target_.inThread(offsetof(Thread, stack.exit.registers)), 0);
    }
    as_.moveWord(argument(0), argument(2));
    as_.call(argument(1));
    as_.jump(isAtRuntimeCall ? runtimeCallFinished_ : javaCallFinished_);
    return start;
  }

  void writeUnwinding() {
    stubs_.forwardException = begin("forward exception");
    leaveCompiledCode({});
    as_.bind(unwind_);
    as_.moveWord(argument(0), target_.thread);
    upcall(upcalls_.findHandler);
    // Goes to a Continuation. Once the stack pointer has moved, a signal could overwrite the return address.
    as_.bind(continue_);
    orderStores();
    as_.loadWord(target_.scratch, {.base = target_.secondResult, .offset = -int32_t{kWordSize}});
    as_.loadAddress(target_.stackPointer, {.base = target_.secondResult});
    as_.jump(target_.generalResult);
  }

  // It reaches no safepoint, so it leaves ExecutionStack::exit alone.
  const void* writeBarrierCall(const char* name, void (*function)(Thread&, uint64_t)) {
    const RegisterSet saved = target_.allocatable - target_.preservedByC;
    const void* start = begin(name);
    as_.enterFrame(kExitFrame);
    save(saved, target_.onStack(0));
    as_.moveWord(argument(0), target_.thread);
    as_.moveWord(argument(1), target_.scratch);
    upcall(function);
    restore(saved, target_.onStack(0));
    as_.leaveFrame(kExitFrame);
    as_.ret();
    return start;
  }

  // TypeProfile::record
  void writeProfileType() {
    const Reg id = target_.scratch;
    const Address profile{.base = target_.method};
    const auto countAndReturn = [&](Address counter) {
      as_.increment(counter);
      as_.ret();
    };
    const CodeLabel isNull = as_.newLabel();
    stubs_.profileType = begin("profile type", 0);
    as_.branchOnInts(ConditionCode::Equal, id, 0, isNull);
    as_.loadInt(id, target_.inObject(id, Object::kClassWordOffset));
    as_.binary(Op::ShiftRightUnsigned, MachineType::Int32, id, id, Object::kClassIdShift);
    for (size_t i = 0; i < std::tuple_size_v<decltype(TypeProfile::rows)>; ++i) {
      const Address row = profile + offsetof(TypeProfile, rows) + (i * sizeof(TypeProfile::Row));
      const Address type = row + offsetof(TypeProfile::Row, type);
      const CodeLabel matches = as_.newLabel();
      const CodeLabel differs = as_.newLabel();
      as_.branchOnInts(ConditionCode::Equal, type, id, matches);
      as_.branchOnInts(ConditionCode::NotEqual, type, 0, differs);
      as_.storeInt(type, id);
      as_.bind(matches);
      countAndReturn(row + offsetof(TypeProfile::Row, count));
      as_.bind(differs);
    }
    countAndReturn(profile + offsetof(TypeProfile, others));
    as_.bind(isNull);
    countAndReturn(profile + offsetof(TypeProfile, nulls));
  }

  const TargetMachine& target_ = hostTarget();
  Assembler& as_;
  StubRoutines& routines_;
  const Upcalls& upcalls_;
  Stubs& stubs_;
  const CodeLabel javaCallFinished_ = as_.newLabel();
  const CodeLabel runtimeCallFinished_ = as_.newLabel();
  const CodeLabel unwind_ = as_.newLabel();
  const CodeLabel continue_ = as_.newLabel();
  const CodeLabel redirected_ = as_.newLabel();
  const CodeLabel deoptimize_ = as_.newLabel();
};

}  // namespace
}  // namespace codegen

StubCode::StubCode(const Upcalls& upcalls, std::span<const void* const> runtimeEntries, uint32_t gap) {
  const std::unique_ptr<codegen::Assembler> assembler = codegen::hostTarget().newAssembler();
  codegen::StubRoutines routines(*assembler, gap);
  codegen::StubWriter(*assembler, routines, upcalls, stubs_).write(runtimeEntries);
  symbols_ = routines.finish();
  assembler->finish();
  bytes_ = assembler->takeCode().bytes;
}

Stubs StubCode::at(const void* start) const {
  const auto rebase = [&](const void*& stub) {
    stub = static_cast<const std::byte*>(start) + std::bit_cast<uintptr_t>(stub);
  };
  Stubs stubs = stubs_;
  for (const void** stub :
       {&stubs.interpreterEntry, &stubs.deoptimizeOnReturn, &stubs.resumeInterpreter, &stubs.uncommonTrap,
        &stubs.forwardException, &stubs.isSubtype, &stubs.profileType, &stubs.dirtyCard, &stubs.keepAlive,
        &stubs.callForeign, &stubs.finishForeign, &stubs.callStub, &stubs.callStubEnd, &stubs.thawAtJavaCall,
        &stubs.thawAtRuntimeCall}) {
    rebase(*stub);
  }
  for (const void*& stub : stubs.runtimeCalls) rebase(stub);
  return stubs;
}

Slot Stubs::call(Thread& thread, Method& method, const void* entry, std::span<const JavaType> types,
                 const Slot* arguments) const {
  // A full-sized array would add 2 KB to every activation.
  auto* words =
      static_cast<Slot*>(__builtin_alloca((ArgumentWords::kFirstOnStack + types.size()) * sizeof(Slot)));
  ArgumentWords places;
  for (const JavaType type : types) {
    words[places.next(type)] = zeroExtended(*arguments, type);
    arguments += slotsOf(type);
  }
  return std::bit_cast<CallStub>(callStub)(thread, words, method, entry, places.onStack())
      .of(method.resultType);
}

}  // namespace demi
