#include "core/classfile/verification/type_flow.h"

#include <algorithm>
#include <array>

#include "core/classfile/specified_names.h"
#include "core/classfile/stack_effect.h"
#include "core/classfile/subroutines.h"

namespace demi::verification {
namespace {

constexpr uint64_t kStepsPerInstruction = 16;
constexpr uint64_t kStepsPerListedHandler = 8;
constexpr uint32_t kStretchLength = 256;

// The elements of iaload to saload, and of iastore to sastore.
constexpr std::string_view kArrayElements = "IJFDABCS";

char arrayElementOf(Bytecode bytecode) {
  for (const Bytecode first : {Bytecode::Iaload, Bytecode::Iastore}) {
    const auto index = static_cast<size_t>(std::to_underlying(bytecode) - std::to_underlying(first));
    if (index < kArrayElements.size()) return kArrayElements[index];
  }
  return 0;
}

bool isArrayOf(ValueType array, char element) {
  if (element == 'A') return array.isArrayOfReferences();
  return array == primitiveArrayOf(element) || (element == 'B' && array == primitiveArrayOf('Z'));
}

}  // namespace

TypeFlow::TypeFlow(MethodContext& context)
    : context_(context), types_(context.types), frame_(context.entryFrame()) {
  const Code& code = context.code;
  context.bci = 0;
  if (code.handlers.empty()) return;
  startsTryRange_.resize(code.bytecode.size());
  handlersNear_.resize((code.bytecode.size() / kStretchLength) + 1);
  for (const ExceptionHandler& handler : code.handlers) {
    context.bci = handler.handler;
    for (uint32_t i = handler.start / kStretchLength; i * kStretchLength < handler.end; ++i) {
      context.budget.spend(kStepsPerListedHandler);
      handlersNear_[i].push_back(static_cast<uint16_t>(caughtTypes_.size()));
    }
    caughtTypes_.push_back(context.caughtType(handler));
    startsTryRange_[handler.start] = 1;
  }
  context.bci = 0;
}

void TypeFlow::resumeFrom(const KeptFrame& kept) {
  context_.budget.spend(kept.locals.size() + kept.stack.size());
  frame_.locals.assign(kept.locals.begin(), kept.locals.end());
  frame_.stack.assign(kept.stack.begin(), kept.stack.end());
  frame_.isThisUninitialized = kept.isThisUninitialized;
  haveLocalsChanged_ = true;
}

bool TypeFlow::step() {
  context_.budget.spend(kStepsPerInstruction);
  const Instruction instruction = context_.instruction();
  if (!caughtTypes_.empty() && (haveLocalsChanged_ || startsTryRange_[context_.bci] != 0)) flowToHandlers();
  if (!applyInlinedSubroutine(instruction)) apply(instruction);
  instruction.forEachTarget([&](uint32_t target) { flowTo(target, frame_.stack); });
  return instruction.info().fallsThrough();
}

void TypeFlow::flowToHandlers() {
  const std::span handlers = context_.code.handlers;
  if (handlers.empty()) return;
  const std::vector<uint16_t>& nearby = handlersNear_[context_.bci / kStretchLength];
  context_.budget.spend(nearby.size());
  for (const uint16_t i : nearby) {
    if (!handlers[i].covers(context_.bci)) continue;
    if (context_.code.maxStack == 0) context_.fail("Operand stack overflow");
    flowTo(handlers[i].handler, {&caughtTypes_[i], 1});
  }
  haveLocalsChanged_ = false;
}

// Whether the instruction stands for another. core/classfile/subroutines.h lists the translations.
bool TypeFlow::applyInlinedSubroutine(const Instruction& instruction) {
  if (context_.code.originalBci.empty()) return false;
  const Instruction original = context_.originalInstruction();
  const Bytecode bytecode = instruction.bytecode();
  if (original.bytecode() == Bytecode::Ret) {
    if (bytecode != Bytecode::GotoW ||
        localAt(original.local()) != ValueType(ValueType::Kind::ReturnAddress, instruction.target())) {
      context_.fail(
          fmt::format("Register {} does not contain the subroutine's return address", original.local()));
    }
    return true;
  }
  if (bytecode == Bytecode::Athrow && original.bytecode() != Bytecode::Athrow) {
    context_.fail("Control flow falls through code end");
  }
  if (bytecode != Bytecode::AconstNull || !isJsr(original)) return false;
  push(ValueType(ValueType::Kind::ReturnAddress, instruction.bci() + kInlinedCallLength));
  return true;
}

void TypeFlow::apply(const Instruction& instruction) {
  const BytecodeInfo& info = instruction.info();
  switch (info.role) {
    case BytecodeRole::LoadsLocal: push(readLocal(instruction.local(), info.pushes[0])); return;
    case BytecodeRole::StoresLocal: storeLocal(instruction.local(), info.pops[0]); return;
    case BytecodeRole::Increments: readLocal(instruction.local(), 'I'); return;
    case BytecodeRole::Shuffles: shuffle(info); return;
    case BytecodeRole::Invokes: invoke(instruction); return;
    case BytecodeRole::Returns: returnFromMethod(info); return;
    case BytecodeRole::Subroutine: context_.fail("Bad instruction");
    default: break;
  }
  using enum Bytecode;
  switch (instruction.bytecode()) {
    case AconstNull: push(kNull); break;
    case Ldc:
    case LdcW:
    case Ldc2W: push(constantType(instruction.constantIndex())); break;
    case Getstatic:
    case Putstatic:
    case Getfield:
    case Putfield: accessField(instruction); break;
    // No frame can have this type already, since the first path to arrive here had none.
    case New: push(ValueType(ValueType::Kind::Uninitialized, instruction.bci())); break;
    case Newarray:
      pop(kInt);
      push(primitiveArrayOf(descriptorOf(instruction.newArrayType())));
      break;
    case Anewarray:
      pop(kInt);
      push(types_.classAt(instruction.constantIndex()).arrayOf());
      break;
    case Multianewarray:
      for (uint32_t i = 0; i < instruction.dimensions(); ++i) pop(kInt);
      push(types_.classAt(instruction.constantIndex()));
      break;
    case Arraylength: accessArray(instruction, 0); break;
    case Athrow: pop(types_.classNamed(kThrowableClassName)); break;
    case Checkcast:
    case Instanceof:
      pop(kObject);
      push(instruction.bytecode() == Checkcast ? types_.classAt(instruction.constantIndex()) : kInt);
      break;
    default:
      if (const char element = arrayElementOf(instruction.bytecode())) {
        accessArray(instruction, element);
      } else {
        applyTableEffect(info);
      }
  }
}

void TypeFlow::applyTableEffect(const BytecodeInfo& info) {
  for (size_t left = info.pops.size(); left > 0; --left) {
    const char letter = info.pops[left - 1];
    letter == 'A' ? popReference() : pop(primitiveType(letter));
  }
  for (const char letter : info.pushes) push(primitiveType(letter));
}

void TypeFlow::push(ValueType type) {
  appendType(frame_.stack, type);
  if (frame_.stack.size() > context_.code.maxStack) context_.fail("Operand stack overflow");
}

// On the stack, Top is only ever the upper half of a long or a double.
ValueType TypeFlow::popAny() {
  std::vector<ValueType>& stack = frame_.stack;
  if (stack.empty()) context_.fail("Operand stack underflow");
  if (stack.back().isTop()) stack.pop_back();
  const ValueType type = stack.back();
  stack.pop_back();
  return type;
}

ValueType TypeFlow::pop(ValueType expected, std::string_view problem) {
  const ValueType type = popAny();
  if (!types_.isAssignable(type, expected))
    context_.failUnassignable(problem, type, types_.describe(expected));
  return type;
}

ValueType TypeFlow::popReference() {
  const ValueType type = popAny();
  if (!type.isReference()) context_.failUnassignable("Bad type on operand stack", type, "reference type");
  return type;
}

void TypeFlow::shuffle(const BytecodeInfo& info) {
  std::vector<ValueType>& stack = frame_.stack;
  if (stack.size() < info.pops.size()) context_.fail("Operand stack underflow");
  std::array<ValueType, 4> taken;
  std::copy_n(stack.end() - std::ssize(info.pops), info.pops.size(), taken.begin());
  // A shuffle cuts the stack in two places: below all that it takes, and below what it moves down.
  if (taken[0].isTop() || (!info.pushes.empty() && taken[info.pushes[0] - 'a'].isTop())) {
    context_.fail("Bad type on operand stack", "Attempt to split a long or double on the stack");
  }
  stack.resize(stack.size() - info.pops.size());
  for (const char letter : info.pushes) stack.push_back(taken[letter - 'a']);
  if (stack.size() > context_.code.maxStack) context_.fail("Operand stack overflow");
}

ValueType TypeFlow::readLocal(uint32_t local, char letter) const {
  const ValueType type = localAt(local);
  if (letter == 'A' ? !type.isReference() : type != primitiveType(letter)) {
    context_.failUnassignable("Bad local variable type", type,
                              letter == 'A' ? "reference type" : types_.describe(primitiveType(letter)));
  }
  return type;
}

void TypeFlow::storeLocal(uint32_t local, char letter) {
  ValueType type;
  if (letter != 'A') {
    type = pop(primitiveType(letter));
  } else if (!frame_.stack.empty() && frame_.stack.back().kind() == ValueType::Kind::ReturnAddress) {
    type = popAny();
  } else {
    type = popReference();
  }
  if (localAt(local) == type) return;

  std::vector<ValueType>& locals = frame_.locals;
  if (const size_t needed = local + (type.isWide() ? 2 : 1); needed > locals.size()) {
    context_.budget.spend(needed - locals.size());
    locals.resize(needed);
  }
  if (local > 0 && locals[local - 1].isWide()) locals[local - 1] = kTop;
  locals[local] = type;
  if (type.isWide()) locals[local + 1] = kTop;
  haveLocalsChanged_ = true;
}

void TypeFlow::replaceEverywhere(ValueType from, ValueType to) {
  context_.budget.spend(frame_.locals.size() + frame_.stack.size());
  std::ranges::replace(frame_.stack, from, to);
  for (ValueType& local : frame_.locals) {
    if (local != from) continue;
    local = to;
    haveLocalsChanged_ = true;
  }
}

ValueType TypeFlow::constantType(uint16_t index) {
  switch (context_.pool.tag(index)) {
    case ConstantTag::Integer: return kInt;
    case ConstantTag::Float: return kFloat;
    case ConstantTag::Long: return kLong;
    case ConstantTag::Double: return kDouble;
    case ConstantTag::String: return types_.classNamed(kStringClassName);
    case ConstantTag::Class: return types_.classNamed(kClassClassName);
    case ConstantTag::MethodHandle: return types_.classNamed(kMethodHandleClassName);
    case ConstantTag::MethodType: return types_.classNamed(kMethodTypeClassName);
    default: return types_.fieldTypeAt(index);
  }
}

// `element` is 0 for arraylength, which takes any array.
void TypeFlow::accessArray(const Instruction& instruction, char element) {
  const BytecodeInfo& info = instruction.info();
  const bool stores = info.pushes.empty();
  if (stores) pop(element == 'A' ? kObject : primitiveType(element));
  if (element != 0) pop(kInt);

  const ValueType operand = popAny();
  ValueType result = element == 'A' ? kNull : primitiveType(element);
  context_.budget.spend(types_.alternativesOf(operand).size());
  for (const ValueType array : types_.alternativesOf(operand)) {
    if (array == kNull) continue;
    // byte[] and boolean[] share their instructions, but no one type stands for both.
    const bool isAmbiguous = element != 0 && element != 'A' && array != operand;
    if (isAmbiguous || !(element == 0 ? array.isArray() : isArrayOf(array, element))) {
      context_.fail(fmt::format("Bad type on operand stack in {}", info.mnemonic),
                    fmt::format("Invalid type: {}", types_.describe(operand)));
    }
    if (element == 'A' && !stores) result = types_.merge(result, array.component());
  }
  if (!stores) push(result);
}

void TypeFlow::accessField(const Instruction& instruction) {
  const Bytecode bytecode = instruction.bytecode();
  const uint16_t index = instruction.constantIndex();
  const ValueType field = types_.fieldTypeAt(index);
  const bool writes = bytecode == Bytecode::Putfield || bytecode == Bytecode::Putstatic;
  if (writes) pop(field);
  if (bytecode == Bytecode::Getfield || bytecode == Bytecode::Putfield) {
    // A constructor may set its own class's fields before it calls another.
    if (writes && !frame_.stack.empty() && frame_.stack.back() == kUninitializedThis &&
        types_.isOwnField(index)) {
      popAny();
    } else {
      checkProtected(index, pop(types_.classAt(context_.pool.memberClassIndex(index))));
    }
  }
  if (!writes) push(field);
}

void TypeFlow::checkProtected(uint16_t index, ValueType receiver) {
  const ValueType self = types_.thisType();
  if (receiver == self || receiver == kNull || !types_.isProtectedAccess(index)) return;
  // An array's clone is public.
  if (context_.pool.member(index).name == kCloneName &&
      types_.classAt(context_.pool.memberClassIndex(index)) == kObject &&
      std::ranges::all_of(types_.alternativesOf(receiver), &ValueType::isArray)) {
    return;
  }
  if ((receiver == kObject && context_.file.access.isInterface()) || !types_.isAssignable(receiver, self)) {
    context_.failUnassignable(
        fmt::format("Bad access to protected data in {}", context_.instruction().info().mnemonic), receiver,
        types_.describe(self));
  }
}

void TypeFlow::invoke(const Instruction& instruction) {
  const uint16_t index = instruction.constantIndex();
  const auto [name, descriptor] = context_.pool.member(index);
  const TypeSystem::MethodTypes& signature = types_.signatureOf(descriptor);
  for (size_t left = signature.parameters.size(); left > 0; --left) pop(signature.parameters[left - 1]);

  const Bytecode bytecode = instruction.bytecode();
  if (name == "<init>") {
    construct(index);
  } else if (bytecode == Bytecode::Invokespecial) {
    checkSpecialOwner(index);
    pop(types_.thisType());
  } else if (bytecode == Bytecode::Invokevirtual || bytecode == Bytecode::Invokeinterface) {
    const ValueType receiver = pop(types_.classAt(context_.pool.memberClassIndex(index)));
    if (bytecode == Bytecode::Invokevirtual) checkProtected(index, receiver);
  }
  if (signature.result) push(*signature.result);
}

void TypeFlow::checkSpecialOwner(uint16_t index) {
  const ValueType owner = types_.classAt(context_.pool.memberClassIndex(index));
  if (owner == types_.thisType() || types_.isDirectInterface(owner)) return;
  if (!types_.isAssignable(types_.thisType(), owner)) {
    context_.fail("Bad invokespecial instruction: current class isn't assignable to reference class.");
  }
  if (context_.pool.tag(index) == ConstantTag::InterfaceMethod && owner != kObject) {
    context_.fail(
        types_.javaRelease() >= 25
            ? "Bad invokespecial instruction: interface method to invoke is not in a direct superinterface."
            : "Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
  }
}

void TypeFlow::construct(uint16_t index) {
  const ValueType owner = types_.classAt(context_.pool.memberClassIndex(index));
  const ValueType receiver = popAny();
  if (!receiver.isUninitialized()) {
    context_.fail("Bad operand type when invoking <init>",
                  fmt::format("Invalid type: {}", types_.describe(receiver)));
  }
  const bool isThis = receiver == kUninitializedThis;
  const uint16_t superIndex = context_.file.superIndex;
  if (isThis) {
    if (owner != types_.thisType() && (superIndex == 0 || owner != types_.classAt(superIndex))) {
      context_.fail("Bad <init> method call");
    }
  } else {
    const Instruction allocation(context_.code.bytecode, receiver.payload());
    if (types_.classAt(allocation.constantIndex()) != owner) context_.fail("Call to wrong <init> method");
    if (types_.isProtectedAccess(index)) context_.fail("Bad access to protected <init> method");
  }
  replaceEverywhere(receiver, isThis ? types_.thisType() : owner);
  // Handlers must suit the object both before and after, so none can use one whose constructor threw.
  if (haveLocalsChanged_) flowToHandlers();
  if (isThis) {
    frame_.isThisUninitialized = false;
    haveLocalsChanged_ = true;
  }
}

void TypeFlow::returnFromMethod(const BytecodeInfo& info) {
  const std::optional<ValueType> result = types_.signatureOf(context_.method.descriptor.view()).result;
  if (info.pops.empty()) {
    if (result) context_.fail("Method expects a return value");
    if (frame_.isThisUninitialized) context_.fail("Constructor must call super() or this() before return");
    return;
  }
  const ValueType value = info.pops == "A" ? popReference() : pop(primitiveType(info.pops[0]));
  if (!result) context_.fail("Method does not expect a return value");
  if (!types_.isAssignable(value, *result)) {
    context_.failUnassignable("Bad return type", value, types_.describe(*result));
  }
}

}  // namespace demi::verification
