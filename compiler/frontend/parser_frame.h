#pragma once

#include "compiler/frontend/graph_builder.h"
#include "compiler/frontend/outline.h"
#include "core/classfile/instruction.h"
#include "core/model/class.h"

namespace demi {
struct TypeProfile;
}

namespace demi::ir {

// One method as it is being parsed, the root or an inlined one: the interpreter's frame with nodes for
// values, and the ways in which the current instruction can leave it.
//
// An instruction pops its operands, makes its checks, and only then pushes. So the operands are still in
// their slots whenever a check needs the state before it.
class ParserFrame : Pinned {
 public:
  ParserFrame(GraphBuilder& builder, Method& running, ParserFrame* inlinedInto,
              std::optional<uint32_t> osrBci);

  GraphBuilder& emit;
  Compilation& compilation;
  Method& method;
  Class& holder;
  const Code& code;
  ParserFrame* const caller;
  const uint32_t depth;  // 1 for the root
  Outline outline;
  // What level 3 fills in, and what level 4 goes by. At most one is set.
  MethodProfile* profileToFill = nullptr;
  MethodProfile* profile = nullptr;
  float entryFrequency = 1;  // for each call of the root method
  float frequency = 1;       // likewise, of the current instruction
  bool hasWrittenFinalField = false;

  // Exceptions from the current block that a handler may cover: the locals, and then the exception.
  JoinPoint thrown;
  uint32_t thrownBci = 0;
  // Exceptions on their way out of the method.
  JoinPoint unwinding;

  uint32_t bci() const { return bci_; }
  Instruction instruction() const { return {code.bytecode, bci_}; }
  void beginBlock(uint32_t start);
  void beginInstruction(uint32_t at);

  Node*& local(uint32_t index) { return slots_[index]; }
  void setLocal(uint32_t index, Node* value);
  // The object that a synchronized method has locked.
  Node*& lock() { return slots_[code.maxLocals]; }
  // A null `value` is a void result, and is not pushed.
  void push(Node* value);
  Node* pop(Type type);
  Node* popSlot() { return slots_[localCount_ + --operands_]; }
  void pushSlot(Node* value) { slots_[localCount_ + operands_++] = value; }
  void clearStack() { operands_ = 0; }

  uint32_t localCount() const { return localCount_; }
  // The locals and operands that matter on arriving at `target`. The span lasts until the next call.
  std::span<Node*> valuesAt(uint32_t target);
  void setValues(std::span<Node* const> values);

  FrameState* stateBefore();
  // For when the operands are popped and the instruction's effect is under way.
  FrameState* stateAfter();
  FrameState* stateAt(uint32_t target);

  bool mayGuess(DeoptReason reason) const { return compilation.mayGuess(method, bci_, reason); }
  // Leaves for the interpreter unless the test holds, and returns the proof. Needs mayGuess.
  Node* guess(const Test& test, DeoptReason reason);
  // Likewise, where it is an error for the test to fail. The code stays valid if it does.
  Node* insist(const Test& test, DeoptReason reason);
  // One of Java's own checks. `culprit` and `number` are for the exception's message.
  Node* check(const Test& test, DeoptReason reason, Node* culprit = nullptr, Node* number = nullptr);
  Node* nonNull(Node* object);
  // For an instruction that cannot be compiled until the interpreter has run it.
  void awaitInterpreter();
  // What this unresolved instruction's ResolutionCell holds.
  Node* resolveAtRunTime();

  // Comes before this instruction does that much work, counted in nodes.
  void pollIfDue(int64_t work);

  // Whether an exception thrown here needs anything done in this compiled frame.
  bool needsLandingPad() const;
  void throwException(Node* exception);

  // Whether the class needs no initialization by the time that this runs.
  bool isInitialized(const Class& type) const;
  // At level 3, records the class of `object`. At level 4, returns what was recorded, if anything was.
  const TypeProfile* profileType(Node* object);

 private:
  FrameState* makeState(uint32_t at, Resume resume, uint32_t operands);
  std::span<const uint16_t> localsNeededByHandlerAt(uint32_t at);

  uint32_t localCount_;
  std::span<Node*> slots_;
  std::span<Node*> scratch_;
  uint32_t operands_ = 0;
  uint32_t bci_ = 0;
  uint32_t operandsBefore_ = 0;
  FrameState* stateBefore_ = nullptr;
  FrameState* callerState_ = nullptr;
  bool isCovered_ = false;
  // For FrameState::neededByHandler: by the handler's bci, and for the block that was asked about last.
  std::unordered_map<uint32_t, std::span<const uint16_t>> neededByHandlers_;
  uint32_t neededInBlock_ = UINT32_MAX;
  std::span<const uint16_t> neededByHandler_;
};

}  // namespace demi::ir
