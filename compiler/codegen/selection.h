#pragma once

#include "compiler/ir/graph.h"

namespace demi::codegen {

struct TargetMachine;

// Whether it reads what a java.lang.ref.Reference refers to, which a collector may have to hear of.
bool loadsReferent(const ir::Node& load);
// Whether it is the way that Java reads a byte or a short without its sign: a load and a mask.
bool isUnsignedLoad(const ir::Node& node);
// Whether it is `(int) x & mask`, which needs no instruction for the cast.
bool isMaskOfLong(const ir::Node& node);

// Finds the nodes that need no instruction of their own, because their only user can do their work: a load
// that becomes a memory operand, a shift that becomes a shifted operand, and the like. A node absorbs at most
// one of its inputs.
class Selection {
 public:
  Selection(ir::Graph& graph, const TargetMachine& target);

  bool isAbsorbed(const ir::Node* node) const { return facts_[node->id].isAbsorbed; }

 private:
  struct Facts {
    uint32_t uses = 0;
    uint32_t writesBefore = 0;  // how many nodes before it may have changed memory
    bool isAbsorbed = false;
  };

  void countUses(ir::Graph& graph);
  void countUse(const ir::Node* node);
  void select(const ir::Node& user);
  bool absorb(const ir::Node& user, const ir::Node& input);
  bool isOperandOfArithmetic(const ir::Node& user, const ir::Node& input) const;
  bool isOperandOfComparison(const ir::Node& user, const ir::Node& input, const ir::Node& other) const;
  bool isMemoryOperand(const ir::Node& node) const;
  bool absorbsAny(const ir::Node& node) const;

  const TargetMachine& target_;
  std::vector<Facts> facts_;
};

}  // namespace demi::codegen
