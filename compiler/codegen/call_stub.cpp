#include "compiler/codegen/call_stub.h"

#include "compiler/codegen/assembler.h"
#include "compiler/codegen/calling_convention.h"
#include "compiler/codegen/stub_routines.h"
#include "compiler/codegen/target.h"
#include "core/model/thread.h"

namespace demi {
namespace codegen {
namespace {

class CallStubWriter {
 public:
  CallStubWriter(Assembler& assembler, StubRoutines& routines) : as_(assembler), routines_(routines) {}

  // The stub must find its frame again with no register's help, so the room for arguments has one of a few
  // fixed sizes.
  void write() {
    constexpr uint32_t kFewOnStack = 8;
    constexpr uint32_t kMostOnStack = ArgumentWords::kMost - ArgumentWords::kFirstOnStack;
    const CodeLabel some = as_.newLabel();
    const CodeLabel many = as_.newLabel();
    begin("call from C", 0);
    enter();
    as_.branchOnInts(ConditionCode::NotEqual, onStack_, 0, some);
    call();
    as_.bind(returned_);
    leave();

    begin("call from C, with stack arguments", kFewOnStack);
    as_.bind(some);
    as_.convert(MachineType::Int32, onStack_, MachineType::Int64, onStack_);
    as_.branchOnInts(ConditionCode::Above, onStack_, kFewOnStack, many);
    callWithRoom(kFewOnStack);
    begin("call from C, with many stack arguments", kMostOnStack);
    as_.bind(many);
    callWithRoom(kMostOnStack);
  }

 private:
  Reg argument(size_t index) const { return target_.generalArguments[index]; }
  Address word(size_t index) const { return Address::of(words_, index * kWordSize); }

  void begin(const char* name, uint32_t roomInWords) {
    routines_.begin({.name = name,
                     .frameSize = frame_ + (roomInWords * kWordSize),
                     .savedRegisters = target_.preservedByC.begin().bits,
                     .savedDepth = frame_});
  }

  void enter() {
    // As after an upcall: what C++ has written to new objects comes first.
    as_.fence(MemoryOrder::StoreStore);
    as_.enterFrame(frame_);
    for (size_t i = 0; const Reg reg : target_.preservedByC)
      as_.storeWord(target_.onStack(i++ * kWordSize), reg);
    as_.moveWord(target_.thread, argument(0));
    as_.loadWord(target_.heapBase, Address::of(argument(0), offsetof(Thread, heap.base)));
    as_.moveWord(words_, argument(1));
    as_.moveWord(target_.method, argument(2));
    as_.moveWord(entry_, argument(3));
  }

  void leave() {
    as_.move(MachineType::Float64, target_.secondResult, target_.floatingResult);
    for (size_t i = 0; const Reg reg : target_.preservedByC)
      as_.loadWord(reg, target_.onStack(i++ * kWordSize));
    as_.leaveFrame(frame_);
    as_.ret();
  }

  void call() {
    for (size_t i = 0; const Reg reg : target_.generalArguments) as_.loadWord(reg, word(i++));
    for (size_t i = ArgumentWords::kFirstFloating; const Reg reg : target_.floatingArguments)
      as_.loadWord(reg, word(i++));
    as_.call(entry_);
  }

  void callWithRoom(uint32_t words) {
    const auto room = static_cast<int32_t>(words * kWordSize);
    const CodeLabel copy = as_.newLabel();
    as_.loadAddress(target_.stackPointer, {.base = target_.stackPointer, .offset = -room});
    as_.bind(copy);
    as_.binary(Op::Add, MachineType::Int32, onStack_, onStack_, -1);
    as_.copy(
        MachineType::Int64, {.base = target_.stackPointer, .index = onStack_, .shift = 3},
        {.base = words_, .offset = ArgumentWords::kFirstOnStack * kWordSize, .index = onStack_, .shift = 3});
    as_.branchOnInts(ConditionCode::NotEqual, onStack_, 0, copy);
    call();
    as_.loadAddress(target_.stackPointer, {.base = target_.stackPointer, .offset = room});
    as_.jump(returned_);
  }

  const TargetMachine& target_ = hostTarget();
  Assembler& as_;
  StubRoutines& routines_;
  const uint32_t frame_ = alignUp((target_.preservedByC.size() + 1) * kWordSize, kStackAlignment);
  const Reg words_ = target_.scratch;
  const Reg entry_ = (target_.preservedByC & target_.allocatable).first();
  const Reg onStack_ = argument(4);
  const CodeLabel returned_ = as_.newLabel();
};

}  // namespace
}  // namespace codegen

ArgumentWords::ArgumentWords() : generalEnd_(codegen::hostTarget().generalArguments.size()) {
  DEMI_ASSERT(generalEnd_ <= kFirstFloating &&
              codegen::hostTarget().floatingArguments.size() == kFirstOnStack - kFirstFloating);
}

void writeCallStub(codegen::Assembler& assembler, codegen::StubRoutines& routines) {
  codegen::CallStubWriter(assembler, routines).write();
}

}  // namespace demi
