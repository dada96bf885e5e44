#pragma once

#include "core/base/arena.h"
#include "core/classfile/code.h"
#include "core/classfile/format.h"
#include "core/classfile/instruction.h"
#include "core/classfile/verification/type_system.h"

namespace demi::verification {

// The types of the locals and operands at one point. Locals beyond those listed are Top.
template <class Types>
struct BasicFrame {
  Types locals;
  Types stack;
  bool isThisUninitialized = false;  // in a constructor that has yet to call another
};
using TypeFrame = BasicFrame<std::vector<ValueType>>;
// A frame that is kept for the start of an instruction, in its method's arena.
using KeptFrame = BasicFrame<std::span<ValueType>>;

// The method that is being verified, and the place in it.
class MethodContext : Pinned {
  Arena arena_;

 public:
  MethodContext(const ClassFile& owner, const MemberInfo& member, Bytes codeAttribute, TypeSystem& typeSystem,
                WorkBudget& workBudget);
  ~MethodContext() { budget.release(heldBytes_); }

  const ClassFile& file;
  const ConstantPool& pool;
  const MemberInfo& method;
  TypeSystem& types;
  WorkBudget& budget;
  // As the class file has it, and as it will run.
  const Code original;
  Code code;
  uint32_t bci = 0;

  bool isAtLeastJava(uint16_t release) const { return file.majorVersion >= versionOfJava(release); }
  bool isConstructor() const { return method.name.view() == "<init>"; }
  Instruction instruction() const { return {code.bytecode, bci}; }
  // The class file's instruction that the current one was made from.
  Instruction originalInstruction() const { return {original.bytecode, originalBci()}; }

  void inlineSubroutines();
  TypeFrame entryFrame();
  // What a handler finds on the stack.
  ValueType caughtType(const ExceptionHandler& handler);

  // Both count towards the limit on a method's memory.
  std::span<ValueType> keep(std::span<const ValueType> slots);
  KeptFrame* keep(const KeptFrame& frame) { return arena_.make<KeptFrame>(frame); }

  // Throws a VerifyError that says where, as well as what.
  [[noreturn]] void fail(std::string_view problem, std::string_view reason = {}) const;
  [[noreturn]] void failUnassignable(std::string_view problem, ValueType from, std::string_view to) const;

 private:
  uint32_t originalBci() const { return code.originalBci.empty() ? bci : code.originalBci[bci]; }
  void hold(size_t bytes);

  size_t keptSlots_ = 0;
  size_t heldBytes_ = 0;
};

// Adds a type to the end of a frame's locals or stack.
inline void appendType(std::vector<ValueType>& slots, ValueType type) {
  slots.push_back(type);
  if (type.isWide()) slots.push_back(kTop);
}

}  // namespace demi::verification
