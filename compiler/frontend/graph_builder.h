#pragma once

#include "compiler/compilation.h"
#include "compiler/passes/value_table.h"

namespace demi::ir {

// A block that several paths jump to, and the values that they bring: phis, where the paths differ.
struct JoinPoint {
  Block* block = nullptr;
  std::span<Node*> values;
};

// The two ways on from a test. One that cannot be taken is nullptr.
struct Fork {
  Block* ifTrue = nullptr;
  Block* ifFalse = nullptr;
};

// Appends nodes to the graph, folding and numbering them on the way.
//
// Once control cannot get here, as after a guard that always fails, the builder is dead: it still returns
// nodes, so that its callers need not check, but they never enter the graph.
class GraphBuilder : Pinned {
 public:
  static constexpr float kRare = 1e-4F;

  explicit GraphBuilder(Compilation& owner);

  Compilation& compilation;
  Graph& graph;

  bool isDead() const { return block_ == nullptr; }
  Block* block() const { return block_; }

  // Returns the node that has its value, which may be an earlier one.
  Node* add(Node* node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return add(graph.newNode(op, type, inputs));
  }
  Node* addWithBits(Op op, Type type, int64_t bits, std::initializer_list<Node*> inputs = {});
  Node* addWithState(Op op, FrameState* state, std::initializer_list<Node*> inputs = {});
  Node* binary(Op op, Node* a, Node* b) { return add(op, a->type, {a, b}); }
  Node* convert(Node* value, Type type) {
    return value->type == type ? value : add(Op::Convert, type, {value});
  }
  // An Int cut down to a smaller type. Any other value is returned as it is.
  Node* narrow(Node* value, JavaType type);
  Node* compare(const Test& test);
  Node* select(const Test& test, Node* ifTrue, Node* ifFalse);
  Node* intConstant(int32_t value) { return graph.intConstant(value); }
  Test isNull(Node* object) {
    return {.condition = ConditionCode::Equal, .a = known(object), .b = graph.null()};
  }
  Test isNonZero(Node* value) {
    return {.condition = ConditionCode::NotEqual, .a = value, .b = graph.constant(value->type, 0)};
  }

  Node* access(Op op, const Access& access, std::initializer_list<Node*> inputs, ReferenceFacts facts = {});
  Node* load(const Access& access, Node* base, ReferenceFacts facts = {});
  void store(const Access& access, Node* base, Node* value);
  void fence(MemoryOrder order);
  void count(uint32_t& counter);
  Node* lengthOf(Node* array);
  Node* classIdOf(Node* object) { return add(Op::ClassIdOf, Type::Int, {object}); }
  Node* classOf(Node* object) { return add(Op::ClassWithId, Type::Long, {classIdOf(object)}); }
  // For an object that is not null, and a Class*.
  Test isInstanceOf(Node* object, Node* type);
  Test hasClass(Node* object, Class& type);

  Node* callRuntime(RuntimeEntry entry, Type type, std::initializer_list<Node*> arguments, FrameState* state,
                    ReferenceFacts facts = {});
  // `op` is CallPure or CallLeaf.
  Node* callFunction(Op op, LeafFunction function, Type type, std::span<Node* const> arguments);
  Node* callFunction(Op op, LeafFunction function, Type type, std::initializer_list<Node*> arguments) {
    return callFunction(op, function, type, std::span(arguments.begin(), arguments.size()));
  }
  // The address of the values, laid out as the interpreter's slots.
  Node* storeAsSlots(std::span<Node* const> values);

  // The reference, with all that has been proved of it on the way here.
  Node* known(Node* value) const;
  // Without a proof, it holds because of where control is.
  Node* refine(Node* value, ReferenceFacts facts, Node* proof = nullptr);
  // Where the Int `result` is not 0, `object` is an instance of `type`.
  void noteInstanceTest(Node* result, Node* object, Class& type);

  // Returns the proof that the test holds.
  Node* guard(Test test, Trap trap, FunctionRef<FrameState*()> state);
  void deoptimize(Trap trap, FrameState* state);

  // All of these end the block, and leave the builder dead until it enters another.
  void end(Node* last);
  Fork fork(Test test, float probability);
  Block* newSuccessorOf(Block* block, float probability);
  void jump(JoinPoint& join, std::span<Node* const> values);
  void jump(JoinPoint& join, std::initializer_list<Node*> values = {}) {
    jump(join, std::span(values.begin(), values.size()));
  }
  // To a loop's header, whose values are phis where they may change.
  void jumpBack(const JoinPoint& header, std::span<Node* const> values);

  // These return whether control can get there.
  bool enter(Block* block);
  bool bind(JoinPoint& join);
  // The one value that the paths bring.
  Node* bindValue(JoinPoint& join, Type type);
  // Enters a new block, at which the values for which `mayChange` holds become phis.
  JoinPoint beginLoop(std::span<Node* const> values, FunctionRef<bool(uint32_t)> mayChange, Block* dominator);

  // Counts the slots of frame states and merges, which is where a huge method's cost can hide.
  void charge(size_t slots);

 private:
  struct Refinement {
    Node* node;
    Refinement* earlier;
  };
  struct InstanceTest {
    Node* result;
    Node* object;
    Class* type;
  };

  // As known(), but nullptr if the search gives up.
  Node* findKnown(Node* value) const;
  void learn(const Test& test, Node* guard);
  void learnOfTypes(const Test& test, Node* guard);
  Node* orZero(Node* value, Type type);

  Block* block_;
  ValueTable values_;
  std::vector<Refinement*> refinements_;  // by the id of the unrefined value, latest first
  std::vector<InstanceTest> instanceTests_;
  size_t slots_ = 0;
};

}  // namespace demi::ir
