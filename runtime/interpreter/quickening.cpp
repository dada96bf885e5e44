#include "runtime/interpreter/quickening.h"

#include "core/base/check.h"
#include "core/classfile/instruction.h"
#include "core/classfile/stack_effect.h"
#include "core/model/loader.h"

namespace demi {
namespace {

using enum Operation;

// The operand of a Slow getfield that follows a one-byte load, with which it can be fused.
constexpr int32_t kFollowsLoad = 1;

// For the runs of bytecodes that have operations of the same names, in the same order.
Operation alongside(Bytecode bytecode, Bytecode firstBytecode, Operation first) {
  return static_cast<Operation>(std::to_underlying(first) + std::to_underlying(bytecode) -
                                std::to_underlying(firstBytecode));
}

int32_t distance(Bytecode bytecode, Bytecode from) {
  return std::to_underlying(bytecode) - std::to_underlying(from);
}

class Translator {
 public:
  Translator(const Method& method, const Code& code, uint32_t* words)
      : method_(method), code_(code), words_(words) {}

  void run() {
    uint32_t* previous = nullptr;
    for (uint32_t bci = 0; bci < code_.bytecode.size();) {
      const Instruction instruction(code_.bytecode, bci);
      uint32_t* pc = words_ + bci;
      *pc = translate(instruction, pc);
      if (previous != nullptr) fuse(previous, pc, instruction);
      previous = pc;
      bci = instruction.next();
    }
  }

 private:
  // The second instruction stays as it is, for whoever jumps to it.
  static void fuse(uint32_t* first, uint32_t* second, const Instruction& instruction) {
    const auto isLoad = [](uint32_t word) {
      return operationOf(word) == Load1 || operationOf(word) == Load2;
    };
    if (!isLoad(*first) || second - first > 2) return;
    const bool isFirstShort = operationOf(*first) == Load1;
    if (isFirstShort && instruction.bytecode() == Bytecode::Getfield)
      *second = encodeOperation(Slow, kFollowsLoad);
    if (!isLoad(*second) || instruction.isWide()) return;
    const bool isSecondShort = operationOf(*second) == Load1;
    const Operation afterShort = isSecondShort ? LoadPair11 : LoadPair12;
    const Operation afterLong = isSecondShort ? LoadPair21 : LoadPair22;
    *first =
        encodeOperation(isFirstShort ? afterShort : afterLong, operandOf(*first) | (operandOf(*second) << 8));
  }

  uint32_t translate(const Instruction& instruction, uint32_t* pc) const {
    switch (instruction.info().role) {
      case BytecodeRole::LoadsLocal:
        return translateLocal(instruction, pc, {Load1, Load2, LoadWide1, LoadWide2});
      case BytecodeRole::StoresLocal:
        return translateLocal(instruction, pc, {Store1, Store2, StoreWide1, StoreWide2});
      case BytecodeRole::Increments: return translateIncrement(instruction, pc);
      case BytecodeRole::Shuffles:
        return encodeOperation(alongside(instruction.bytecode(), Bytecode::Pop, Pop));
      case BytecodeRole::Branches:
      case BytecodeRole::Jumps:
        return encodeOperation(branchOf(instruction.bytecode()), offsetTo(instruction, instruction.target()));
      case BytecodeRole::Switches: return translateSwitch(instruction, pc);
      case BytecodeRole::Returns: return translateReturn();
      case BytecodeRole::Invokes:
        if (instruction.length() > kCallLength) pc[kCallLength] = encodeOperation(Skip2);
        return encodeOperation(Slow);
      default: return translateRest(instruction, pc);
    }
  }

  static int32_t offsetTo(const Instruction& instruction, uint32_t target) {
    return static_cast<int32_t>(target - instruction.bci());
  }

  // `forms` are for one slot and for two, each with a length of 1 and of 2.
  static uint32_t translateLocal(const Instruction& instruction, uint32_t* pc,
                                 std::array<Operation, 4> forms) {
    if (instruction.isWide()) pc[2] = encodeOperation(Skip2);
    const size_t form = (isWide(localTypeOf(instruction)) ? 2 : 0) + (instruction.length() > 1 ? 1 : 0);
    return encodeOperation(forms[form], instruction.local());
  }

  static uint32_t translateIncrement(const Instruction& instruction, uint32_t* pc) {
    pc[1] = instruction.immediate();
    return encodeOperation(instruction.isWide() ? IncrementFar : Increment, instruction.local());
  }

  static Operation branchOf(Bytecode bytecode) {
    switch (bytecode) {
      case Bytecode::Ifnull: return Ifeq;
      case Bytecode::Ifnonnull: return Ifne;
      case Bytecode::IfAcmpeq: return IfIcmpeq;
      case Bytecode::IfAcmpne: return IfIcmpne;
      case Bytecode::Goto:
      case Bytecode::GotoW: return Goto;
      default: return alongside(bytecode, Bytecode::Ifeq, Ifeq);
    }
  }

  // The operand is the default's offset. Then come the count, the keys (only the lowest for a table) and the
  // offsets.
  static uint32_t translateSwitch(const Instruction& instruction, uint32_t* pc) {
    const bool isTable = instruction.bytecode() == Bytecode::Tableswitch;
    const uint32_t count = pc[1] = instruction.caseCount();
    uint32_t* keys = pc + 2;
    uint32_t* offsets = keys + (isTable ? 1 : count);
    for (uint32_t i = 0; i < count; ++i) {
      const auto [key, target] = instruction.switchCase(i);
      if (!isTable || i == 0) keys[i] = key;
      offsets[i] = offsetTo(instruction, target);
    }
    return encodeOperation(isTable ? TableSwitch : LookupSwitch, offsetTo(instruction, instruction.target()));
  }

  static Operation returnOf(JavaType type) {
    switch (type) {
      case JavaType::Void: return Return;
      case JavaType::Boolean: return ReturnBoolean;
      case JavaType::Byte: return ReturnByte;
      case JavaType::Char: return ReturnChar;
      case JavaType::Short: return ReturnShort;
      default: return isWide(type) ? ReturnWide : ReturnWord;
    }
  }

  uint32_t translateReturn() const {
    const Operation operation = returnOf(method_.resultType);
    return method_.access.isSynchronized() ? encodeOperation(Unlock, std::to_underlying(operation))
                                           : encodeOperation(operation);
  }

  uint32_t translateConstant(const Instruction& instruction, uint32_t* pc) const {
    const ConstantPool& pool = method_.holder->pool;
    const uint16_t index = instruction.constantIndex();
    if (instruction.bytecode() == Bytecode::LdcW) pc[2] = encodeOperation(Skip1);
    switch (pool.tag(index)) {
      case ConstantTag::Integer:
      case ConstantTag::Float: pc[1] = pool.bits32(index); return encodeOperation(PushWord);
      case ConstantTag::Long:
      case ConstantTag::Double: storeUnaligned(pc + 1, pool.bits64(index)); return encodeOperation(PushWide);
      default: return encodeOperation(Slow);
    }
  }

  uint32_t translateRest(const Instruction& instruction, uint32_t* pc) const {
    using B = Bytecode;
    const B bytecode = instruction.bytecode();
    const auto within = [bytecode](B first, B last) { return first <= bytecode && bytecode <= last; };
    if (within(B::IconstM1, B::Iconst5)) return encodeOperation(PushInt1, distance(bytecode, B::Iconst0));
    if (within(B::Lconst0, B::Lconst1)) return encodeOperation(PushLong, distance(bytecode, B::Lconst0));
    if (within(B::Fconst0, B::Fconst2)) return encodeOperation(PushFloat, distance(bytecode, B::Fconst0));
    if (within(B::Dconst0, B::Dconst1)) return encodeOperation(PushDouble, distance(bytecode, B::Dconst0));
    if (within(B::Ldc, B::Ldc2W)) return translateConstant(instruction, pc);
    if (within(B::Iadd, B::Lxor)) return encodeOperation(alongside(bytecode, B::Iadd, Iadd));
    if (within(B::I2l, B::Dcmpg)) return encodeOperation(alongside(bytecode, B::I2l, I2l));
    switch (bytecode) {
      case B::Bipush: return encodeOperation(PushInt2, instruction.immediate());
      case B::Sipush: return encodeOperation(PushInt3, instruction.immediate());
      case B::Newarray:
        return encodeOperation(NewPrimitiveArray, std::to_underlying(instruction.newArrayType()));
      default: return encodeOperation(plainOperationOf(bytecode));
    }
  }

  static Operation plainOperationOf(Bytecode bytecode) {
    using B = Bytecode;
    switch (bytecode) {
      case B::Nop: return Skip1;
      case B::AconstNull: return PushInt1;
      case B::Baload: return LoadElement8;
      case B::Caload: return LoadElementChar;
      case B::Saload: return LoadElement16;
      case B::Iaload:
      case B::Faload:
      case B::Aaload: return LoadElement32;
      case B::Laload:
      case B::Daload: return LoadElement64;
      case B::Bastore: return StoreElement8;
      case B::Castore:
      case B::Sastore: return StoreElement16;
      case B::Iastore:
      case B::Fastore: return StoreElement32;
      case B::Lastore:
      case B::Dastore: return StoreElement64;
      case B::Aastore: return StoreElementReference;
      case B::Arraylength: return ArrayLength;
      case B::Athrow: return Throw;
      case B::Monitorenter: return MonitorEnter;
      case B::Monitorexit: return MonitorExit;
      default: return Slow;
    }
  }

  const Method& method_;
  const Code& code_;
  uint32_t* words_;
};

void publish(uint32_t* pc, uint32_t word) { __atomic_store_n(pc, word, __ATOMIC_RELEASE); }
uint32_t current(const uint32_t* pc) { return __atomic_load_n(pc, __ATOMIC_RELAXED); }

Operation fieldOperationOf(JavaType type, bool isWrite) {
  switch (type) {
    case JavaType::Boolean: return isWrite ? PutFieldBoolean : GetField8;
    case JavaType::Byte: return isWrite ? PutField8 : GetField8;
    case JavaType::Char: return isWrite ? PutField16 : GetFieldChar;
    case JavaType::Short: return isWrite ? PutField16 : GetField16;
    case JavaType::Reference: return isWrite ? PutFieldReference : GetField32;
    case JavaType::Long:
    case JavaType::Double: return isWrite ? PutField64 : GetField64;
    default: return isWrite ? PutField32 : GetField32;
  }
}

}  // namespace

uint32_t* quickenedCode(Method& method) {
  MethodBody& body = method.body();
  if (uint32_t* words = body.quickened.get()) return words;
  Loader& loader = *method.holder->loader;
  const Lock lock(loader.mutex);
  if (uint32_t* words = body.quickened.get()) return words;
  uint32_t* words = loader.arena.makeArray<uint32_t>(body.code.bytecode.size()).data();
  Translator(method, body.code, words).run();
  body.quickened.set(words);
  return words;
}

void quickenField(Method& method, uint32_t* pc, const Field& field, bool isWrite) {
  const auto offset = static_cast<int32_t>(field.offset);
  // The collector may need to hear of a referent being read.
  const bool isReferent = field.holder->kind == ClassKind::Reference && field.name() == "referent";
  const bool isPlain = !field.access.isVolatile() && !isReferent && field.offset <= kMaxOperand;
  if (isPlain && !field.access.isStatic()) {
    const Operation operation = fieldOperationOf(field.type, isWrite);
    // LoadField32 has two bits for its local, which is all that a one-byte load can name.
    const bool canFuse = operation == GetField32 && current(pc) == encodeOperation(Slow, kFollowsLoad) &&
                         field.offset <= kMaxOperand / 4;
    publish(pc, encodeOperation(operation, offset));
    const uint32_t load = canFuse ? current(pc - 1) : 0;
    if (operationOf(load) == Load1)
      publish(pc - 1, encodeOperation(LoadField32, (offset * 4) + operandOf(load)));
  } else if (isPlain && !isWrite && sizeShiftOf(field.type) >= 2) {
    quickenWithPointer(method, pc, isWide(field.type) ? GetStatic64 : GetStatic32, offset, field.holder);
  } else {
    quickenWithPointer(method, pc, isWrite ? PutAny : GetAny, 0, &field);
  }
}

void quickenWithPointer(Method& method, uint32_t* pc, Operation operation, int32_t operand,
                        const void* pointer) {
  // The pointer is written once, and only while nobody can be reading it.
  const Lock lock(method.holder->loader->mutex);
  if (operationOf(current(pc)) != Slow) return;
  storeUnaligned(pc + 1, pointer);
  publish(pc, encodeOperation(operation, operand));
}

void quickenConstant(uint32_t* pc, Operation operation, uint16_t index) {
  publish(pc, encodeOperation(operation, index));
}

}  // namespace demi
