#include "compiler/codegen/switch_tree.h"

#include <algorithm>

namespace demi::codegen {
namespace {

// A binary search, down to stretches that are dense enough for a table or short enough to try in turn.
class SwitchTree {
 public:
  SwitchTree(CodeEmitter& emitter, Reg key, Reg index)
      : e_(emitter), as_(emitter.as()), key_(key), index_(index) {}

  void search(std::span<const ir::SwitchArm> cases) {
    constexpr size_t kMostInTurn = 4;
    constexpr int64_t kMostEntriesPerCase = 4;
    if (cases.size() <= kMostInTurn) {
      for (const ir::SwitchArm& one : cases) test(one);
      as_.jump(e_.successor(0));
    } else if (int64_t{cases.back().key} - cases.front().key < kMostEntriesPerCase * std::ssize(cases)) {
      lookUp(cases);
    } else {
      const size_t half = cases.size() / 2;
      const CodeLabel upper = as_.newLabel();
      as_.branchOnInts(ConditionCode::GreaterEqual, key_, cases[half].key, upper);
      search(cases.first(half));
      as_.bind(upper);
      search(cases.subspan(half));
    }
  }

  void test(const ir::SwitchArm& one) {
    as_.branchOnInts(ConditionCode::Equal, key_, one.key, e_.successor(one.successor));
  }

 private:
  void lookUp(std::span<const ir::SwitchArm> cases) {
    const int64_t first = cases.front().key;
    std::vector<CodeLabel> targets(cases.back().key - first + 1, e_.successor(0));
    for (const ir::SwitchArm& one : cases) targets[one.key - first] = e_.successor(one.successor);
    if (first == 0) {
      as_.move(MachineType::Int32, index_, key_);
    } else {
      as_.binary(Op::Add, MachineType::Int32, index_, key_, static_cast<int32_t>(-first));
    }
    as_.branchOnInts(ConditionCode::AboveEqual, index_, std::ssize(targets), e_.successor(0));
    as_.jumpThroughTable(index_, targets);
  }

  CodeEmitter& e_;
  Assembler& as_;
  Reg key_;
  Reg index_;
};

}  // namespace

void emitSwitch(CodeEmitter& emitter, const ir::Node& node, Reg key, Reg index) {
  constexpr float kUsually = 0.6F;
  SwitchTree tree(emitter, key, index);
  const auto isUsual = [&](const ir::SwitchArm& one) {
    return one.successor != 0 && node.block->successors[one.successor]->probability >= kUsually;
  };
  if (std::ranges::count_if(node.cases, isUsual) == 1) tree.test(*std::ranges::find_if(node.cases, isUsual));
  tree.search(node.cases);
}

}  // namespace demi::codegen
