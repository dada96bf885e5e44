#pragma once

#include "core/classfile/verification/method_context.h"

namespace demi::verification {

// Carries a frame through instructions and checks what each one takes (JVMS 4.10.1.9). A subclass says what
// happens where paths meet: the frame is either checked against a stack map, or merged into what was
// inferred.
class TypeFlow : Pinned {
 public:
  virtual ~TypeFlow() = default;

 protected:
  explicit TypeFlow(MethodContext& context);

  // Control may reach `target` with the current frame's locals, and this stack.
  virtual void flowTo(uint32_t target, std::span<const ValueType> stack) = 0;

  // Takes the frame through the context's instruction, and to each place that this may jump to or throw to.
  // Returns whether control goes on to the next.
  bool step();
  void resumeFrom(const KeptFrame& kept);

  MethodContext& context() const { return context_; }
  const TypeFrame& frame() const { return frame_; }

 private:
  void flowToHandlers();
  void apply(const Instruction& instruction);
  void applyTableEffect(const BytecodeInfo& info);
  bool applyInlinedSubroutine(const Instruction& instruction);

  void push(ValueType type);
  ValueType popAny();
  ValueType pop(ValueType expected, std::string_view problem = "Bad type on operand stack");
  ValueType popReference();
  void shuffle(const BytecodeInfo& info);

  ValueType localAt(uint32_t local) const {
    return local < frame_.locals.size() ? frame_.locals[local] : kTop;
  }
  ValueType readLocal(uint32_t local, char letter) const;
  void storeLocal(uint32_t local, char letter);
  void replaceEverywhere(ValueType from, ValueType to);

  ValueType constantType(uint16_t index);
  void accessArray(const Instruction& instruction, char element);
  void accessField(const Instruction& instruction);
  void invoke(const Instruction& instruction);
  void checkSpecialOwner(uint16_t index);
  void construct(uint16_t index);
  void checkProtected(uint16_t index, ValueType receiver);
  void returnFromMethod(const BytecodeInfo& info);

  MethodContext& context_;
  TypeSystem& types_;
  TypeFrame frame_;
  std::vector<ValueType> caughtTypes_;  // by handler
  std::vector<uint8_t> startsTryRange_;
  // For each stretch of the code, the handlers that cover some of it.
  std::vector<std::vector<uint16_t>> handlersNear_;
  // Handlers see only the locals, so they need another look only when those have changed.
  bool haveLocalsChanged_ = true;
};

}  // namespace demi::verification
