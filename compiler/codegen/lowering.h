#pragma once

#include "compiler/codegen/cpu.h"
#include "compiler/codegen/lowered_method.h"
#include "compiler/codegen/selection.h"
#include "compiler/codegen/target.h"

namespace demi {
struct HeapAccess;
}

namespace demi::codegen {

// What an instruction needs besides its operands.
struct Needs {
  RegisterSet destroys;
  const ir::FrameState* state = nullptr;
  bool oopMap = false;
};

// Turns nodes into instructions. An instruction is made by asking for its operands, which gives stand-ins for
// their registers, and then handing `emit` the closure that will be run with the real ones.
class Lowering {
 public:
  Lowering(ir::Graph& graph, const Cpu& cpu, const HeapAccess& heap);

  LoweredMethod run();

 private:
  using Node = ir::Node;
  using Role = lir::Role;
  using ValueId = lir::ValueId;

  // A value that stands for a node in the blocks that `block` dominates. If it is an object's address, it
  // does so only within `era`, a stretch of code with no call in it.
  struct Cached {
    ValueId value = lir::kNoValue;
    const ir::Block* block = nullptr;
    uint32_t era = 0;
  };
  struct Dividend {
    MachineType type;
    ValueId value;
    bool isNatural;  // known not to be negative
  };
  struct NearPointer {
    int64_t address;
    ValueId value;
  };

  // lowering.cpp: blocks, values and operands.
  void orderBlocks();
  void lowerBlock(const ir::Block& block);
  void lowerNode(const Node& node);
  void addPhis();

  ValueId newValue(MachineType type);
  ValueId newConstant(MachineType type, LoweredMethod::Constant constant, const ir::Block& block);
  ValueId valueOf(const Node* node) { return valueOf(node, constantsBlock()); }
  ValueId valueOf(const Node* node, const ir::Block& constantsIn);
  ValueId define(const Node& node) { return values_[node.id].value = newValue(typeOf(node)); }
  const ir::Block& constantsBlock() const;
  bool isCold(const ir::Block& block) const { return result_.program.blocks[blockIds_[block.index]].isCold; }
  static MachineType typeOf(const Node& node) { return machineTypeOf(node.type); }

  Reg operand(ValueId value, Role role, Place place = {});
  Reg input(const Node* node, Role role = Role::Input) { return operand(valueOf(node), role); }
  Reg output(const Node& node) { return operand(define(node), Role::Output); }
  Reg temporary() { return operand(newValue(MachineType::Int64), Role::Temporary); }
  void argument(const Node* node, Place place);
  bool isImmediate(const Node* node, Op user) const;
  Source source(const Node* node, Op user);
  void addState(const ir::FrameState& state);
  void addStateValue(const Node* value);

  template <class Closure>
  void emit(const Closure& closure, const Needs& needs = {}) {
    addInstruction(EmitAction(graph_.arena, closure), needs);
  }
  void addInstruction(EmitAction action, const Needs& needs);
  // For an instruction whose slow path calls the runtime.
  Needs safepoint(const ir::FrameState* state, uint32_t argumentCount, RegisterSet destroys = {});
  void reserveOutgoing(uint32_t words);

  // lower_arithmetic.cpp
  void lowerBinary(const Node& node);
  void lowerUnary(const Node& node);
  void lowerMultiplyAdd(const Node& node, Op op, const Node& product, const Node* addend);
  void lowerComparisonValue(const Node& node);
  Comparison comparisonOf(const Node& node);
  ValueId divideByConstant(const Dividend& dividend, int64_t divisor);
  ValueId divideByMultiplying(const Dividend& dividend, uint64_t divisor);
  ValueId compute(Op op, MachineType type, ValueId left, ValueId right);
  ValueId computeWith(Op op, MachineType type, ValueId left, int64_t constant);
  ValueId madeConstant(MachineType type, int64_t bits);
  ValueId convert(MachineType to, MachineType from, ValueId value);
  ValueId copyAs(MachineType type, ValueId value);
  void emitBinary(Op op, MachineType type, ValueId result, Reg left, Source right);

  // lower_memory.cpp
  void findEras();
  Address addressOf(const Node& access, Role role);
  Address absolute(const void* pointer, Role role = Role::Input);
  bool needsDecoding(const Node& access) const;
  Address inObject(const Node* object, size_t offset, Role role);
  ValueId decoded(const Node* object);
  void decodeAhead(const ir::Loop& loop);
  void lowerLoad(const Node& node);
  void lowerUnsignedLoad(const Node& node);
  bool prepareBarrier(const Node& store);
  void lowerStore(const Node& node);
  void lowerAtomic(const Node& node);
  void lowerFrameArea(const Node& node);

  // lower_vectors.cpp
  void lowerVector(const Node& node);
  void lowerVectorAccess(const Node& node);
  void lowerLanewise(const Node& node, const Lanes& lanes);
  void lowerReduce(const Node& node);
  void emitLanewise(const Lanes& lanes, ValueId result, VectorOperands operands);

  // lower_objects.cpp
  void lowerNewInstance(const Node& node);
  void lowerNewArray(const Node& node);
  void lowerMonitorEnter(const Node& node);
  void lowerMonitorExit(const Node& node);
  void lowerCountEvent(const Node& node);
  void lowerProfileType(const Node& node);

  // lower_types.cpp
  void lowerClassIdOf(const Node& node);
  void lowerClassWithId(const Node& node);
  void lowerSubtypeTest(const Node& user, const Node& node);

  // lower_control.cpp
  void lowerEntry();
  void lowerPoll(const ir::FrameState* state);
  void lowerCall(const Node& node);
  void lowerCallRuntime(const Node& node);
  void lowerCallToC(const Node& node);
  void lowerCaughtException(const Node& node);
  void lowerJump();
  void lowerBranch(const Node& node);
  void lowerSwitch(const Node& node);
  void lowerExit(const Node& node);

  ir::Graph& graph_;
  const Cpu& cpu_;
  const HeapAccess& heap_;
  const TargetMachine& target_ = hostTarget();
  const std::vector<Node*> parameters_;  // the unused ones too
  const Selection selection_;
  LoweredMethod result_;

  std::vector<lir::BlockId> blockIds_;  // by ir::Block::index
  std::vector<Cached> values_;          // by node
  std::vector<Cached> decoded_;         // by node
  std::vector<NearPointer> nearPointers_;
  std::vector<ValueId> madeConstants_;
  // An *era* is a stretch of code with no call in it, throughout which an object's address, once decoded from
  // its reference, can be reused. Each has a number.
  std::vector<uint32_t> eraAtStart_;  // by ir::Block::index
  uint32_t era_ = 0;

  const ir::Block* block_ = nullptr;
  std::vector<lir::Operand> pending_;
  std::vector<const Node*> objectsInState_;
  size_t stateSlots_ = 0;  // at all sites so far
};

}  // namespace demi::codegen
