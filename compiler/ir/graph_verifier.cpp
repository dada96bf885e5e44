#include "compiler/ir/graph_verifier.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/ir/graph.h"
#include "compiler/ir/printer.h"

namespace demi::ir {
namespace {

class GraphVerifier {
 public:
  explicit GraphVerifier(const Graph& graph)
      : graph_(graph), places_(graph.nodeCount()), sections_(graph.nodeCount()) {}

  std::string run() {
    locateNodes();
    for (const Block* block : graph_.blocks) {
      block_ = block;
      node_ = nullptr;
      checkEdges();
      if (!fault_.empty()) break;
      for (const Node* phi : block->phis) checkPhi(*phi);
      for (const Node* node : block->nodes()) checkNode(*node);
    }
    return fault_;
  }

 private:
  void locateNodes() {
    uint32_t place = 0;
    for (const Block* block : graph_.blocks) {
      const Node* section = block->dominator != nullptr ? sectionAtEnd(*block->dominator) : nullptr;
      const auto locate = [&](const Node* node) {
        if (node->op == Op::BeginVectors) section = node;
        if (node->op == Op::EndVectors) section = nullptr;
        places_[node->id] = ++place;
        sections_[node->id] = section;
      };
      for (const Node* phi : block->phis) locate(phi);
      for (const Node* node : block->nodes()) locate(node);
    }
  }

  const Node* sectionAtEnd(const Block& block) const {
    return block.last != nullptr ? sections_[block.last->id] : nullptr;
  }

  void require(bool holds, std::string_view rule) {
    if (holds || !fault_.empty()) return;
    fault_ = fmt::format("B{}: {}{}", block_->id, rule, node_ != nullptr ? ": " + toText(*node_) : "");
  }

  bool hasRightSuccessorCount() const {
    const uint32_t count = block_->successors.size();
    switch (block_->last->op) {
      case Op::Jump: return count == 1;
      case Op::Branch:
      case Op::Call: return count == 2;
      case Op::Switch:
        return std::ranges::all_of(block_->last->cases,
                                   [&](SwitchArm each) { return each.successor < count; });
      default: return block_->last->has(kEnds) && count == 0;
    }
  }

  void checkEdges() {
    require(block_->last != nullptr && hasRightSuccessorCount(), "its last node does not fit its successors");
    for (const Block* successor : block_->successors) {
      require(std::ranges::count(successor->predecessors, block_) == 1, "an edge is known at one end only");
      require(block_->successors.size() == 1 || successor->predecessors.size() == 1, "a critical edge");
    }
    for (const Block* predecessor : block_->predecessors) {
      require(predecessor->index < graph_.blocks.size() && graph_.blocks[predecessor->index] == predecessor,
              "a predecessor is not in the graph");
      require(sectionAtEnd(*predecessor) == sectionAtEnd(*block_->dominator),
              "vectors are in use on one way in");
    }
  }

  void checkAvailable(const Node* value, const Node& user) {
    require(value->replacement == nullptr, "uses a node that was replaced");
    if (value->has(kFloats)) {
      for (const Node* part : value->inputs) checkAvailable(part, user);
      return;
    }
    const bool isBefore = places_[value->id] != 0 && places_[value->id] <= places_[user.id] &&
                          (value != &user || &user != node_) && value->block->dominates(*user.block);
    require(isBefore, "a use is not dominated by its definition");
    require(value->type != Type::Vector || sections_[value->id] == sections_[user.id],
            "a vector is used after its end");
  }

  void checkPhi(const Node& phi) {
    node_ = &phi;
    require(phi.block == block_ && phi.inputs.size() == block_->predecessors.size(), "a phi does not fit");
    for (uint32_t i = 0; i < phi.inputs.size() && fault_.empty(); ++i) {
      require(phi.input(i)->type == phi.type && phi.type != Type::Address, "a phi has the wrong type");
      checkAvailable(phi.input(i), *block_->predecessors[i]->last);
    }
  }

  void checkNode(const Node& node) {
    node_ = &node;
    require(node.block == block_ && !node.has(kFloats) && node.op != Op::Phi, "a node is misplaced");
    require(!node.has(kEnds) || &node == block_->last, "a block ends early");
    require(node.has(kDeoptimizes) == (node.state != nullptr), "a frame state is missing or needless");
    if (node.has(kSafepoint)) latestSafepoint_ = places_[node.id];
    for (const Node* input : node.inputs) {
      checkAvailable(input, node);
      require(input->op != Op::VirtualObject, "a virtual object is an input");
      require(input->type != Type::Void || node.op == Op::Refine, "an input has no value");
      require(
          input->type != Type::Address || (input->block == block_ && places_[input->id] > latestSafepoint_),
          "an address is live across a safepoint");
    }
    for (const FrameState* state = node.state; state != nullptr; state = state->caller) {
      for (const Node* value : state->values) {
        if (value == nullptr) continue;
        checkAvailable(value, node);
        require(value->type != Type::Address && value->type != Type::Void,
                "a frame state holds no Java value");
      }
    }
    checkTypes(node);
    checkSection(node);
  }

  void checkSection(const Node& node) {
    if (sections_[node.id] == nullptr) {
      require(!isVector(node.op) || node.op == Op::EndVectors, "vectors have not begun");
      return;
    }
    const bool leaves = node.has(kDeoptimizes) || node.info().payload == Payload::Function ||
                        (node.has(kEnds) && block_->successors.empty());
    require(!leaves, "control may leave while vectors are in use");
  }

  void checkTypes(const Node& node) {
    if (node.has(kCompares)) require(node.input(0)->type == node.input(1)->type, "compares unlike types");
    if (node.op >= Op::Add && node.op <= Op::MultiplyAdd) {
      require(node.input(0)->type == node.type &&
                  node.inputs.back()->type == (isShift(node.op) ? Type::Int : node.type),
              "arithmetic on the wrong type");
    }
    if (node.info().payload == Payload::Access && node.op != Op::Fence) {
      require(isInteger(node.input(1)->type), "an index is no integer");
      const Type moved = node.has(kWrites) ? node.inputs.back()->type : node.type;
      require(
          node.op == Op::AddressOf || moved == (isVector(node.op) ? Type::Vector : typeOf(node.access.type)),
          "an access has the wrong type");
    }
  }

  const Graph& graph_;
  std::vector<uint32_t> places_;       // by id; 0 for nodes in no block
  std::vector<const Node*> sections_;  // by id: the BeginVectors that is in force
  const Block* block_ = nullptr;
  const Node* node_ = nullptr;
  uint32_t latestSafepoint_ = 0;
  std::string fault_;
};

}  // namespace

std::string findFault(const Graph& graph) { return GraphVerifier(graph).run(); }

}  // namespace demi::ir
