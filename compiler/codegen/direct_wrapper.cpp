#include "compiler/codegen/direct_wrapper.h"

#include <algorithm>

#include "codecache/debug_info_recorder.h"
#include "compiler/codegen/assembler.h"
#include "compiler/codegen/stubs.h"
#include "compiler/codegen/target.h"
#include "core/model/class.h"
#include "core/model/thread.h"

namespace demi {
namespace codegen {
namespace {

using Convention = ForeignFunction::Convention;

// The receiver's and the parameters', none of them widened to Int.
std::vector<JavaType> declaredTypesOf(const Method& method) {
  std::vector<JavaType> types;
  if (!method.isStatic()) types.push_back(JavaType::Reference);
  for (const std::string_view parameter : MethodDescriptor(method.descriptor()))
    types.push_back(typeOfDescriptor(parameter));
  return types;
}

bool suitsDirectWrapper(const Method& method, Convention convention) {
  if (method.access.isSynchronized() || convention == Convention::Planned) return false;
  if (convention == Convention::Plain) return true;
  const std::vector<JavaType> types = declaredTypesOf(method);
  if (convention == Convention::Host)
    return method.resultType != JavaType::Reference && std::ranges::count(types, JavaType::Reference) == 0;
  // The function is called through a stub, whose frame would lie between it and any arguments on the stack.
  // So all must fit in registers.
  ArgumentPlaces places(hostTarget());
  for (int added = method.isStatic() ? 2 : 1; added > 0; --added) places.next(MachineType::Int64);
  for (const JavaType type : types) places.next(machineTypeOf(type));
  return places.stackWords() == 0;
}

// The frame holds the arguments of a runtime call, and then the area: either the method's arguments as the
// interpreter has them, or the TaggedValues of the result and the arguments.
class DirectWrapperWriter {
 public:
  DirectWrapperWriter(Method& method, const Stubs& stubs) : method_(method), stubs_(stubs) {}

  CompiledCode write(Convention convention) {
    as_.enterFrame(frameSize_);
    loadFunction(convention);
    if (convention == Convention::Host) callHost();
    if (convention == Convention::Jni) callJni();
    if (convention == Convention::Plain) callPlainly();
    const uint32_t mainSize = as_.offset();
    writeSlowPaths(convention);
    as_.finish();
    MachineCode code = as_.takeCode();
    code.stubSize = static_cast<uint32_t>(code.bytes.size()) - mainSize;
    return {.machineCode = std::move(code), .frameSize = frameSize_, .debugInfo = recorder_.finish()};
  }

 private:
  static constexpr uint32_t kAreaWord = 3;

  Reg argument(size_t index) const { return target_.generalArguments[index]; }
  Address word(size_t index) const { return target_.onStack(index * kWordSize); }
  Address tagged(size_t index) const { return word(kAreaWord) + (index * sizeof(TaggedValue)); }
  Address inFunction(size_t offset) const { return Address::of(target_.scratch, offset); }
  Reg resultRegister() const { return target_.resultRegister(machineTypeOf(method_.resultType)); }

  // Loads the method's ForeignFunction into scratch. The frame's first word gets a copy, which the runtime
  // needs if it has to finish the call.
  void loadFunction(Convention convention) {
    as_.loadPointer(target_.scratch, &method_.body().foreignFunction);
    as_.loadWord(target_.scratch, {.base = target_.scratch});
    as_.branchOnWords(ConditionCode::Equal, target_.scratch, 0, leaveToRuntime_);
    as_.branchOnInts(ConditionCode::NotEqual, inFunction(offsetof(ForeignFunction, convention)),
                     int64_t{std::to_underlying(convention)}, leaveToRuntime_);
    as_.storeWord(word(0), target_.scratch);
  }

  void storeArgument(Address to, Place from) {
    const Reg reg = from.isRegister() ? from.reg() : target_.method;
    if (!from.isRegister()) as_.loadWord(reg, word(from.index()) + frameSize_);
    as_.storeWord(to, reg);
  }

  void storeAsSlots() {
    ArgumentPlaces places(target_);
    for (uint32_t slot = kAreaWord; const JavaType type : types_) {
      storeArgument(word(slot), places.next(machineTypeOf(type)));
      slot += slotsOf(type);
    }
  }

  void callStub(const void* stub, std::span<const Location> references) {
    as_.callStub(stub);
    recorder_.addSite({.pc = as_.offset(), .scope = recorder_.addScope({.method = &method_}, {}, {})},
                      references);
  }

  void callFunction() {
    as_.loadWord(target_.method, inFunction(offsetof(ForeignFunction, address)));
    callLoadedFunction();
  }

  void callLoadedFunction() {
    callStub(stubs_.callForeign, references_);
    as_.branchOnWords(ConditionCode::Below, target_.stackPointer,
                      target_.inThread(offsetof(Thread, pollWord)), finish_);
  }

  // C leaves the bits above a narrow value undefined.
  void returnResult() {
    const JavaType type = method_.resultType;
    const Reg result = target_.generalResult;
    if (type == JavaType::Int) as_.convert(MachineType::Int32, result, MachineType::Int64, result);
    if (sizeShiftOf(type) < 2) as_.narrow(type, result, result);
    if (type == JavaType::Boolean)
      as_.setIf({ConditionCode::NotEqual, MachineType::Int32, result, 0}, result);
    as_.leaveFrame(frameSize_);
    as_.ret();
  }

  void callHost() {
    const int64_t resultTag = TaggedValue::tagOf(method_.resultType);
    const Address resultBits = tagged(0) + offsetof(TaggedValue, bits);
    as_.storeInt(tagged(0), resultTag);
    as_.storeWord(resultBits, 0);
    ArgumentPlaces places(target_);
    for (size_t index = 1; const JavaType type : types_) {
      as_.storeInt(tagged(index), int64_t{TaggedValue::tagOf(type)});
      storeArgument(tagged(index++) + offsetof(TaggedValue, bits), places.next(machineTypeOf(type)));
    }
    as_.loadWord(argument(0), inFunction(offsetof(ForeignFunction, context)));
    as_.loadWord(argument(1), inFunction(offsetof(ForeignFunction, context) + kWordSize));
    as_.loadAddress(argument(2), tagged(1));
    as_.loadConstant(MachineType::Int64, argument(3), std::ssize(types_));
    as_.loadAddress(argument(4), tagged(0));
    callFunction();
    as_.branchOnWords(ConditionCode::NotEqual, target_.generalResult, 0, finish_);
    as_.branchOnInts(ConditionCode::NotEqual, tagged(0), resultTag, finish_);
    if (method_.resultType != JavaType::Void)
      as_.load(method_.resultType, resultRegister(), resultBits, MemoryOrder::Plain);
    returnResult();
  }

  // C wants its arguments in the very registers that they have come in.
  void callPlainly() {
    ArgumentPlaces places(target_);
    for (const JavaType type : std::span(types_).first(types_.size() - 1)) places.next(machineTypeOf(type));
    if (const Place function = places.next(MachineType::Int64); function.isRegister()) {
      as_.moveWord(target_.method, function.reg());
    } else {
      as_.loadWord(target_.method, word(function.index()) + frameSize_);
    }
    callLoadedFunction();
    returnResult();
  }

  void callJni() {
    const Reg env = (target_.preservedByC & target_.allocatable).first();
    const Address gate = target_.inThread(stubs_.foreign.jniGate);
    constexpr int64_t kUntouched = std::to_underlying(JniGate::Untouched);
    as_.loadWord(env, gate);
    as_.branchOnWords(ConditionCode::BelowEqual, env, kUntouched, leaveToRuntime_);
    as_.storeWord(gate, kUntouched);
    storeAsSlots();
    loadJniArguments(env);
    callFunction();
    if (method_.resultType == JavaType::Reference) return as_.jump(finish_);
    as_.branchOnWords(ConditionCode::NotEqual, gate, kUntouched, finish_);
    as_.storeWord(gate, env);
    returnResult();
  }

  // The floating-point ones are in their registers already.
  void loadJniArguments(Reg env) {
    size_t next = 0;
    as_.moveWord(argument(next++), env);
    if (method_.isStatic()) as_.loadPointer(argument(next++), &method_.holder->mirror);
    for (uint32_t slot = kAreaWord; const JavaType type : types_) {
      if (!isFloating(type)) as_.loadWord(argument(next++), word(slot));
      if (type == JavaType::Reference) {
        const CodeLabel isNull = as_.newLabel();
        as_.branchOnInts(ConditionCode::Equal, argument(next - 1), 0, isNull);
        as_.loadAddress(argument(next - 1), word(slot));
        as_.bind(isNull);
        references_.push_back(Location::onStack(slot));
      }
      slot += slotsOf(type);
    }
  }

  void writeSlowPaths(Convention convention) {
    as_.bind(finish_);
    const bool returnsFloating = convention != Convention::Host && isFloating(method_.resultType);
    as_.storeWord(word(1), returnsFloating ? target_.floatingResult : target_.generalResult);
    passArea(2);
    callRuntimeAndReturn(stubs_.finishForeign, references_);

    as_.bind(leaveToRuntime_);
    storeAsSlots();
    as_.loadPointer(target_.scratch, &method_);
    as_.storeWord(word(0), target_.scratch);
    passArea(1);
    callRuntimeAndReturn(stubs_.runtimeCalls[std::to_underlying(RuntimeEntry::CallNative)], {});
  }

  void passArea(size_t position) {
    as_.loadAddress(target_.scratch, word(kAreaWord));
    as_.storeWord(word(position), target_.scratch);
  }

  void callRuntimeAndReturn(const void* stub, std::span<const Location> references) {
    callStub(stub, references);
    as_.move(MachineType::Int64, resultRegister(), target_.scratch);
    as_.leaveFrame(frameSize_);
    as_.ret();
  }

  const TargetMachine& target_ = hostTarget();
  Method& method_;
  const Stubs& stubs_;
  const std::vector<JavaType> types_ = declaredTypesOf(method_);
  const uint32_t frameSize_ =
      alignUp(((kAreaWord + 1) * kWordSize) + ((types_.size() + 1) * sizeof(TaggedValue)), kStackAlignment);
  const std::unique_ptr<Assembler> assembler_ = target_.newAssembler();
  Assembler& as_ = *assembler_;
  const CodeLabel finish_ = as_.newLabel();
  const CodeLabel leaveToRuntime_ = as_.newLabel();
  DebugInfoRecorder recorder_{method_};
  std::vector<Location> references_;  // in the area, while a JNI function has their addresses
};

}  // namespace
}  // namespace codegen

std::optional<CompiledCode> generateDirectWrapper(Method& method, const Stubs& stubs) {
  const ForeignFunction* function = method.body().foreignFunction.get();
  if (function == nullptr || !codegen::suitsDirectWrapper(method, function->convention)) return std::nullopt;
  return codegen::DirectWrapperWriter(method, stubs).write(function->convention);
}

}  // namespace demi
