#include "core/classfile/verification/method_context.h"

#include "core/classfile/specified_names.h"
#include "core/classfile/subroutines.h"

namespace demi::verification {
namespace {

constexpr size_t kMaxKeptSlots = 32 * kMB;
// The tables that have an entry for each bci, and the frames that they lead to.
constexpr size_t kWorkingBytesPerBci = 24;

}  // namespace

MethodContext::MethodContext(const ClassFile& owner, const MemberInfo& member, Bytes codeAttribute,
                             TypeSystem& typeSystem, WorkBudget& workBudget)
    : file(owner),
      pool(owner.pool),
      method(member),
      types(typeSystem),
      budget(workBudget),
      original(decodeCode(codeAttribute, arena_)),
      code(original) {
  hold(code.bytecode.size() * kWorkingBytesPerBci);
}

void MethodContext::hold(size_t bytes) {
  heldBytes_ += bytes;
  budget.hold(bytes);
}

void MethodContext::inlineSubroutines() {
  code = demi::inlineSubroutines(original, arena_, budget);
  if (!code.originalBci.empty()) hold(code.bytecode.size() * kWorkingBytesPerBci);
}

TypeFrame MethodContext::entryFrame() {
  TypeFrame frame;
  frame.isThisUninitialized = isConstructor() && file.superIndex != 0;
  if (!method.access.isStatic()) {
    frame.locals.push_back(frame.isThisUninitialized ? kUninitializedThis : types.thisType());
  }
  for (const ValueType parameter : types.signatureOf(method.descriptor.view()).parameters) {
    appendType(frame.locals, parameter);
  }
  return frame;
}

ValueType MethodContext::caughtType(const ExceptionHandler& handler) {
  const ValueType throwable = types.classNamed(kThrowableClassName);
  if (handler.catchType == 0) return throwable;
  const ValueType caught = types.classAt(handler.catchType);
  if (!types.isAssignable(caught, throwable)) {
    failUnassignable(
        fmt::format("Catch type is not a subclass of Throwable in exception handler {}", handler.handler),
        caught, types.describe(throwable));
  }
  return caught;
}

std::span<ValueType> MethodContext::keep(std::span<const ValueType> slots) {
  budget.spend(slots.size());
  keptSlots_ += slots.size();
  if (keptSlots_ > kMaxKeptSlots) fail("Too many locals and branch targets to verify");
  hold(slots.size_bytes());
  return arena_.copy(slots);
}

void MethodContext::fail(std::string_view problem, std::string_view reason) const {
  const uint8_t opcode = original.bytecode[originalBci()];
  std::string message = fmt::format("{}\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n", problem,
                                    file.name(), method.name.view(), method.descriptor.view(), originalBci(),
                                    opcode < kBytecodes.size() ? kBytecodes[opcode].mnemonic : "<illegal>");
  if (!reason.empty()) message += fmt::format("  Reason:\n    {}\n", reason);
  throw BadClassFile(BadClassFile::Kind::Verification, message);
}

void MethodContext::failUnassignable(std::string_view problem, ValueType from, std::string_view to) const {
  fail(problem, fmt::format("Type {} is not assignable to {}", types.describe(from), to));
}

}  // namespace demi::verification
