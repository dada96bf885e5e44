#pragma once

#include <initializer_list>
#include <vector>

#include "compiler/ir/node.h"
#include "compiler/limits.h"
#include "core/model/comp_level.h"

// The IR is SSA form on a control-flow graph, and every node has its place in a block.
//
// A check that Java makes is a Guard, which leaves for the interpreter if it fails, so most of a method is
// straight-line code. What a guard or a branch has proved about a value is carried by a Refine node, and
// whatever relies on the proof takes that node as its input. Safety is thereby a matter of data flow: a load
// may move to wherever its inputs are available.
//
// The back end gets a graph with no Refine and no unused node, in which a block with several successors leads
// only to blocks with one predecessor, and whose order, loops and frequencies are up to date.
namespace demi::ir {

// The blocks from the header up to `end` in the graph's order. If it is irreducible, they are also entered
// elsewhere than at the header.
struct Loop {
  Block* header = nullptr;
  uint32_t end = 0;
  Loop* parent = nullptr;
  uint32_t depth = 1;
  bool isInnermost = true;
  bool isIrreducible = false;

  bool contains(const Block& block) const;
};

// Steps through a block's nodes. The current one may be removed or moved meanwhile.
class NodeRange {
 public:
  explicit NodeRange(Node* first) : current_(first), next_(first != nullptr ? first->next : nullptr) {}

  NodeRange begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  Node* operator*() const { return current_; }
  void operator++() { *this = NodeRange(next_); }
  bool operator==(std::default_sentinel_t /*end*/) const { return current_ == nullptr; }

 private:
  Node* current_;
  Node* next_;
};

struct Block {
  uint32_t id = 0;     // below Graph::blockCount()
  uint32_t index = 0;  // in Graph::blocks
  List<Block*> predecessors;
  List<Block*> successors;  // no block twice
  List<Node*> phis;
  Node* first = nullptr;
  Node* last = nullptr;  // it ends the block

  float probability = 1;  // of coming here from a sole predecessor
  float frequency = 1;    // runs for each entry of the method
  bool isCold = false;    // hardly ever runs: best placed out of line
  Loop* loop = nullptr;   // the innermost
  // Of a loop's header: the state on arriving there, in terms of its phis.
  FrameState* entryState = nullptr;

  Block* dominator = nullptr;
  Block* farDominator = nullptr;  // a skew-binary shortcut, which makes queries logarithmic
  uint32_t dominatorDepth = 0;

  NodeRange nodes() const { return NodeRange(first); }
  bool isLoopHeader() const { return loop != nullptr && loop->header == this; }

  void append(Node* node) { insertBefore(nullptr, node); }
  void insertBefore(Node* position, Node* node);
  void remove(Node* node);

  void setDominator(Block* block);
  bool dominates(const Block& other) const;
  static Block* commonDominator(Block* a, Block* b);
};

inline bool Loop::contains(const Block& block) const {
  return header->index <= block.index && block.index < end;
}

class Graph : Pinned {
 public:
  static constexpr uint32_t kNoOsr = UINT32_MAX;

  Graph(Method& root, CompLevel compLevel, uint32_t entryBci = kNoOsr);

  Arena arena;
  Limits limits;
  Method& method;
  const CompLevel level;
  // Code for on-stack replacement has one parameter: the address of the interpreter's locals, which its
  // operands follow. It loads them at once, so its prologue must reach no safepoint.
  const uint32_t osrBci;
  // The entry first. After analyzeControlFlow, in reverse postorder with each loop in one piece.
  std::vector<Block*> blocks;
  std::vector<Loop*> loops;  // outer before inner

  bool isOsr() const { return osrBci != kNoOsr; }
  // Without calls there is no recursion, and loops have polls of their own.
  bool pollsOnEntry() const;
  Block* entry() const { return blocks.front(); }
  uint32_t nodeCount() const { return nodeCount_; }
  uint32_t blockCount() const { return blockCount_; }

  // Throws CompilationTooLarge if the arena has grown too large. Making a node does this.
  void checkSize() const;

  // The node is in no block yet.
  Node* newNode(Op op, Type type, std::span<Node* const> inputs);
  Node* newNode(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return newNode(op, type, std::span(inputs.begin(), inputs.size()));
  }
  Node* copyOf(const Node& node);
  Node* newPhi(Block* block, Type type);
  Block* newBlock();

  // Equal constants are one node.
  Node* constant(Type type, int64_t bits);
  Node* intConstant(int32_t value) { return constant(Type::Int, value); }
  Node* longConstant(int64_t value) { return constant(Type::Long, value); }
  Node* pointer(const void* metadata);
  Node* null() { return constant(Type::Reference, 0); }
  Node* objectConstant(const Ref* root, Class& type);

  // Phis are the caller's concern.
  void addEdge(Block* from, Block* to);
  // With the phis' inputs.
  static void removeEdge(Block* from, Block* to);
  // The edges out of `from` leave `to` instead, in place of any that it had.
  static void moveSuccessors(Block& from, Block& to);
  // Puts an empty block on the edge, and returns it.
  Block* splitEdge(Block* from, Block* to);

  // Takes `node` out of its block, unless it is a phi. Its uses change in applyReplacements.
  void replace(Node* node, Node* replacement);
  void applyReplacements();

 private:
  friend class StateWalker;

  Node*& constantSlot(Op op, Type type, int64_t bits, bool isPointer = false);

  uint32_t nodeCount_ = 0;
  uint32_t blockCount_ = 0;
  uint32_t stateWalks_ = 0;
  uint32_t constantCount_ = 0;
  bool hasReplacements_ = false;
  std::span<Node*> constants_;
};

// What `node` has been replaced with, or itself.
inline Node* current(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

// The value itself, without what has been proved about it.
inline Node* unrefined(Node* node) {
  node = current(node);
  while (node->op == Op::Refine) node = current(node->input(0));
  return node;
}

}  // namespace demi::ir
