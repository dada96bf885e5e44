#include "runtime/interpreter/quickening.h"

#include "core/base/snapshot_writer.h"
#include "core/classfile/instruction.h"
#include "core/model/class_group.h"
#include "runtime/jdk/rows.h"

namespace demi {
namespace {

using enum Operation;

// The operand of a Slow getfield that follows a one-byte load, with which it can be fused.
constexpr int32_t kFollowsLoad = 1;

constexpr int32_t distance(Bytecode bytecode, Bytecode from) {
  return std::to_underlying(bytecode) - std::to_underlying(from);
}

constexpr Operation following(Operation first, int32_t steps) {
  return static_cast<Operation>(std::to_underlying(first) + steps);
}

// For each bytecode, as much of its first word as does not depend on its operands. The rest are Slow.
constexpr auto kBareWords = [] {
  using B = Bytecode;
  std::array<uint32_t, kBytecodes.size()> words{};
  const auto map = [&](std::initializer_list<B> bytecodes, Operation operation) {
    for (const B bytecode : bytecodes) words[std::to_underlying(bytecode)] = encodeOperation(operation);
  };
  // To the operations of the same names, which are in the same order.
  const auto mapRun = [&](B first, B last, Operation operation) {
    for (int32_t i = 0; i <= distance(last, first); ++i)
      words[std::to_underlying(first) + i] = encodeOperation(following(operation, i));
  };
  // To one operation, whose operand counts up.
  const auto mapNumbered = [&](B first, B last, Operation operation, int32_t lowest = 0) {
    for (int32_t i = 0; i <= distance(last, first); ++i)
      words[std::to_underlying(first) + i] = encodeOperation(operation, lowest + i);
  };

  map({B::Nop}, Skip1);
  map({B::AconstNull}, PushInt1);
  mapNumbered(B::IconstM1, B::Iconst5, PushInt1, -1);
  mapNumbered(B::Lconst0, B::Lconst1, PushLong);
  mapNumbered(B::Fconst0, B::Fconst2, PushFloat);
  mapNumbered(B::Dconst0, B::Dconst1, PushDouble);
  map({B::Bipush}, PushInt2);
  map({B::Sipush}, PushInt3);

  map({B::Iload, B::Fload, B::Aload}, Load2);
  map({B::Lload, B::Dload}, LoadWide2);
  mapNumbered(B::Iload0, B::Iload3, Load1);
  mapNumbered(B::Lload0, B::Lload3, LoadWide1);
  mapNumbered(B::Fload0, B::Fload3, Load1);
  mapNumbered(B::Dload0, B::Dload3, LoadWide1);
  mapNumbered(B::Aload0, B::Aload3, Load1);
  map({B::Istore, B::Fstore, B::Astore}, Store2);
  map({B::Lstore, B::Dstore}, StoreWide2);
  mapNumbered(B::Istore0, B::Istore3, Store1);
  mapNumbered(B::Lstore0, B::Lstore3, StoreWide1);
  mapNumbered(B::Fstore0, B::Fstore3, Store1);
  mapNumbered(B::Dstore0, B::Dstore3, StoreWide1);
  mapNumbered(B::Astore0, B::Astore3, Store1);

  map({B::Baload}, LoadElement8);
  map({B::Caload}, LoadElementChar);
  map({B::Saload}, LoadElement16);
  map({B::Iaload, B::Faload, B::Aaload}, LoadElement32);
  map({B::Laload, B::Daload}, LoadElement64);
  map({B::Bastore}, StoreElement8);
  map({B::Castore, B::Sastore}, StoreElement16);
  map({B::Iastore, B::Fastore}, StoreElement32);
  map({B::Lastore, B::Dastore}, StoreElement64);
  map({B::Aastore}, StoreElementReference);

  mapRun(B::Pop, B::Swap, Pop);
  mapRun(B::Iadd, B::Lxor, Iadd);
  mapRun(B::I2l, B::Dcmpg, I2l);
  mapRun(B::Ifeq, B::IfIcmple, Ifeq);
  mapRun(B::IfAcmpeq, B::IfAcmpne, IfIcmpeq);
  mapRun(B::Ifnull, B::Ifnonnull, Ifeq);
  map({B::Goto, B::GotoW}, Goto);

  map({B::Newarray}, NewPrimitiveArray);
  map({B::Arraylength}, ArrayLength);
  map({B::Athrow}, Throw);
  map({B::Monitorenter}, MonitorEnter);
  map({B::Monitorexit}, MonitorExit);
  return words;
}();

class Translator {
 public:
  Translator(const Method& method, const MethodBody& body, uint32_t* words)
      : method_(method), code_(body.code), checksLocks_(body.hasUnbalancedLocks), words_(words) {}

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
    using enum OperandFormat;
    const BytecodeInfo& info = instruction.info();
    const uint32_t bare = kBareWords[std::to_underlying(instruction.bytecode())];
    if (checksLocks_ && (operationOf(bare) == MonitorEnter || operationOf(bare) == MonitorExit))
      return encodeOperation(Slow);
    if (info.format == None) return info.role == BytecodeRole::Returns ? translateReturn() : bare;
    const auto with = [bare](int32_t operand) { return encodeOperation(operationOf(bare), operand); };
    switch (info.format) {
      case Byte:
      case Short: return with(instruction.immediate());
      case Local:
        if (instruction.isWide()) pc[2] = encodeOperation(Skip2);
        return with(instruction.local());
      case Increment: return translateIncrement(instruction, pc);
      case ArrayType: return with(std::to_underlying(instruction.newArrayType()));
      case PaddedConstant: pc[kCallLength] = encodeOperation(Skip2); return bare;
      case Branch:
      case WideBranch: return with(offsetTo(instruction, instruction.target()));
      case TableSwitch:
      case LookupSwitch: return translateSwitch(instruction, pc);
      default: return instruction.bytecode() <= Bytecode::Ldc2W ? translateConstant(instruction, pc) : bare;
    }
  }

  static int32_t offsetTo(const Instruction& instruction, uint32_t target) {
    return static_cast<int32_t>(target - instruction.bci());
  }

  static uint32_t translateIncrement(const Instruction& instruction, uint32_t* pc) {
    pc[1] = instruction.immediate();
    return encodeOperation(instruction.isWide() ? IncrementFar : Increment, instruction.local());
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
    if (checksLocks_) return encodeOperation(CheckLocks, std::to_underlying(operation));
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

  const Method& method_;
  const Code& code_;
  bool checksLocks_;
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
  ClassGroup& group = *method.holder->group;
  const NoSafepointLock lock(group.mutex);
  if (uint32_t* words = body.quickened.get()) return words;
  uint32_t* words = group.arena.makeArray<uint32_t>(body.code.bytecode.size()).data();
  Translator(method, body, words).run();
  body.quickened.set(words);
  return words;
}

void quickenField(Method& method, uint32_t* pc, const Field& field, bool isWrite) {
  const auto offset = static_cast<int32_t>(field.offset);
  // The collector may need to hear of a referent being read.
  const bool isReferent =
      field.holder->kind == ClassKind::Reference && jdk::kReferenceReferent.matches(field);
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
  DEMI_ASSERT(hasPointerOperand(operation));
  // The pointer is written once, and only while nobody can be reading it.
  const NoSafepointLock lock(method.holder->group->mutex);
  if (operationOf(current(pc)) != Slow) return;
  storeUnaligned(pc + 1, pointer);
  publish(pc, encodeOperation(operation, operand));
}

void quickenConstant(uint32_t* pc, Operation operation, uint16_t index) {
  publish(pc, encodeOperation(operation, index));
}

void relocateQuickenedCode(SnapshotWriter& out, const MethodBody& body) {
  out.relocate(body.quickened);
  const uint32_t* words = body.quickened.get();
  const Bytes bytecode = body.code.bytecode;
  for (uint32_t bci = 0; words != nullptr && bci < bytecode.size(); bci = Instruction(bytecode, bci).next()) {
    if (hasPointerOperand(operationOf(words[bci]))) out.relocateWord(words + bci + 1);
  }
}

void restoreInitializationChecks(const SnapshotWriter& out, Method& method, std::string_view className) {
  using B = Bytecode;
  const uint32_t* words = method.body().quickened.get();
  const ConstantPool& pool = method.holder->pool;
  const Bytes code = method.body().code.bytecode;
  for (uint32_t bci = 0; words != nullptr && bci < code.size(); bci = Instruction(code, bci).next()) {
    const Instruction instruction(code, bci);
    const Bytecode kind = instruction.bytecode();
    if (kind != B::New && kind != B::Getstatic && kind != B::Putstatic && kind != B::Invokestatic) continue;
    const uint16_t index = instruction.constantIndex();
    if (pool.className(kind == B::New ? index : pool.memberClassIndex(index)) == className)
      out.copyOf(words[bci]) = encodeOperation(Slow);
  }
}

}  // namespace demi
