#include <cmath>

#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/parsing.h"

namespace demi::ir {
namespace {

// The letters of the bytecode table.
Type typeOfLetter(char letter) { return typeOf(typeOfDescriptor(letter)); }

size_t distance(Bytecode first, Bytecode bytecode) {
  return std::to_underlying(bytecode) - std::to_underlying(first);
}

// The order of the instructions that load and store elements.
constexpr auto kElementTypes =
    std::to_array({JavaType::Int, JavaType::Long, JavaType::Float, JavaType::Double, JavaType::Reference,
                   JavaType::Byte, JavaType::Char, JavaType::Short});

Node* smallConstant(Graph& graph, const Instruction& instruction) {
  const Bytecode bytecode = instruction.bytecode();
  if (bytecode == Bytecode::AconstNull) return graph.null();
  if (bytecode >= Bytecode::Bipush) return graph.intConstant(instruction.immediate());
  if (bytecode >= Bytecode::Dconst0) {
    return graph.constant(Type::Double,
                          std::bit_cast<int64_t>(static_cast<double>(distance(Bytecode::Dconst0, bytecode))));
  }
  if (bytecode >= Bytecode::Fconst0) {
    return graph.constant(Type::Float,
                          std::bit_cast<int32_t>(static_cast<float>(distance(Bytecode::Fconst0, bytecode))));
  }
  if (bytecode >= Bytecode::Lconst0)
    return graph.longConstant(static_cast<int64_t>(distance(Bytecode::Lconst0, bytecode)));
  return graph.intConstant(static_cast<int32_t>(distance(Bytecode::IconstM1, bytecode)) - 1);
}

void parseShuffle(ParserFrame& at, const BytecodeInfo& info) {
  std::array<Node*, 4> slots{};
  for (size_t i = info.pops.size(); i-- > 0;) slots[i] = at.popSlot();
  for (const char slot : info.pushes) at.pushSlot(slots[slot - 'a']);
}

// From iadd to drem there are four instructions for each operation, and from ishl to lxor two.
Op arithmeticOf(Bytecode bytecode) {
  constexpr std::array kOfFour{Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Remainder};
  constexpr std::array kOfTwo{Op::ShiftLeft, Op::ShiftRight, Op::ShiftRightUnsigned,
                              Op::And,       Op::Or,         Op::Xor};
  return bytecode < Bytecode::Ishl ? kOfFour[distance(Bytecode::Iadd, bytecode) / 4]
                                   : kOfTwo[distance(Bytecode::Ishl, bytecode) / 2];
}

Node* floatingRemainder(GraphBuilder& emit, Node* a, Node* b) {
  const LeafFunction function = a->type == Type::Float
                                    ? leaf<&fmodf>("fmod")
                                    : leaf<static_cast<double (*)(double, double)>(&fmod)>("fmod");
  return emit.callFunction(Op::CallPure, function, a->type, {a, b});
}

Node* parseBinary(ParserFrame& at, const Instruction& instruction) {
  GraphBuilder& emit = at.emit;
  const Bytecode bytecode = instruction.bytecode();
  Node* b = at.pop(typeOfLetter(instruction.info().pops[1]));
  Node* a = at.pop(typeOfLetter(instruction.info().pops[0]));
  if (bytecode >= Bytecode::Lcmp) {
    const bool isNanLess = bytecode == Bytecode::Fcmpl || bytecode == Bytecode::Dcmpl;
    return emit.addWithBits(Op::CompareThreeWay, Type::Int, isNanLess ? -1 : 1, {a, b});
  }
  const Op op = arithmeticOf(bytecode);
  if (instruction.info().role == BytecodeRole::Throws) {
    b = emit.refine(b, {}, at.check(emit.isNonZero(b), DeoptReason::DivideByZero));
  } else if (op == Op::Remainder) {
    return floatingRemainder(emit, a, b);
  }
  return emit.binary(op, a, b);
}

Node* parseUnary(ParserFrame& at, const Instruction& instruction) {
  Node* value = at.pop(typeOfLetter(instruction.info().pops[0]));
  switch (instruction.bytecode()) {
    case Bytecode::I2b: return at.emit.narrow(value, JavaType::Byte);
    case Bytecode::I2c: return at.emit.narrow(value, JavaType::Char);
    case Bytecode::I2s: return at.emit.narrow(value, JavaType::Short);
    default:
      const Op op = instruction.bytecode() < Bytecode::I2l ? Op::Negate : Op::Convert;
      return at.emit.add(op, typeOfLetter(instruction.info().pushes[0]), {value});
  }
}

void parseMonitor(ParserFrame& at, Bytecode bytecode) {
  GraphBuilder& emit = at.emit;
  Node* object = at.pop(Type::Reference);
  if (bytecode == Bytecode::Monitorenter) {
    object = at.nonNull(object);
    emit.addWithState(Op::MonitorEnter, at.stateAfter(), {object});
  } else {
    at.insist(!emit.isNull(object), DeoptReason::NullCheck);
    emit.addWithState(Op::MonitorExit, at.stateBefore(), {object});
  }
}

void parseThrowing(ParserFrame& at, const Instruction& instruction) {
  using enum Bytecode;
  switch (const Bytecode bytecode = instruction.bytecode()) {
    case Ldc ... Ldc2W: parseLoadConstant(at); break;
    case Iaload ... Saload: parseArrayLoad(at, kElementTypes[distance(Iaload, bytecode)]); break;
    case Iastore ... Sastore: parseArrayStore(at, kElementTypes[distance(Iastore, bytecode)]); break;
    case Getstatic ... Putfield: parseField(at); break;
    case New: parseNew(at); break;
    case Newarray:
    case Anewarray: parseNewArray(at); break;
    case Multianewarray: parseNewMultiArray(at); break;
    case Arraylength: at.push(at.emit.lengthOf(at.nonNull(at.pop(Type::Reference)))); break;
    case Checkcast: parseCheckCast(at); break;
    case Instanceof: parseInstanceOf(at); break;
    case Monitorenter:
    case Monitorexit: parseMonitor(at, bytecode); break;
    default: at.push(parseBinary(at, instruction));
  }
}

void parsePlain(ParserFrame& at, const Instruction& instruction) {
  if (instruction.bytecode() == Bytecode::Nop) return;
  switch (instruction.info().pops.size()) {
    case 0: at.push(smallConstant(at.emit.graph, instruction)); break;
    case 1: at.push(parseUnary(at, instruction)); break;
    default: at.push(parseBinary(at, instruction));
  }
}

}  // namespace

void parseInstruction(ParserFrame& at) {
  const Instruction instruction = at.instruction();
  const BytecodeInfo& info = instruction.info();
  switch (info.role) {
    case BytecodeRole::LoadsLocal: at.push(at.local(instruction.local())); break;
    case BytecodeRole::StoresLocal:
      at.setLocal(instruction.local(), at.pop(typeOfLetter(info.pops[0])));
      break;
    case BytecodeRole::Increments: {
      Node*& local = at.local(instruction.local());
      local = at.emit.binary(Op::Add, local, at.emit.intConstant(instruction.immediate()));
      break;
    }
    case BytecodeRole::Shuffles: parseShuffle(at, info); break;
    case BytecodeRole::Throws: parseThrowing(at, instruction); break;
    case BytecodeRole::Invokes: parseInvoke(at); break;
    default: parsePlain(at, instruction);
  }
}

}  // namespace demi::ir
