#include "compiler/ir/graph.h"

#include "compiler/ir/state_walker.h"
#include "compiler/limits.h"

namespace demi::ir {

void Block::insertBefore(Node* position, Node* node) {
  node->block = this;
  node->next = position;
  node->previous = std::exchange(position != nullptr ? position->previous : last, node);
  (node->previous != nullptr ? node->previous->next : first) = node;
}

void Block::remove(Node* node) {
  (node->previous != nullptr ? node->previous->next : first) = node->next;
  (node->next != nullptr ? node->next->previous : last) = node->previous;
  node->block = nullptr;
}

void Block::setDominator(Block* block) {
  dominator = block;
  if (block == nullptr) {
    farDominator = this;
    dominatorDepth = 0;
    return;
  }
  const Block* far = block->farDominator;
  const bool spansAreEqual =
      block->dominatorDepth - far->dominatorDepth == far->dominatorDepth - far->farDominator->dominatorDepth;
  farDominator = spansAreEqual ? far->farDominator : block;
  dominatorDepth = block->dominatorDepth + 1;
}

namespace {

template <class B>
B* dominatorAtDepth(B* block, uint32_t depth) {
  while (block->dominatorDepth > depth) {
    block = block->farDominator->dominatorDepth >= depth ? block->farDominator : block->dominator;
  }
  return block;
}

}  // namespace

bool Block::dominates(const Block& other) const { return dominatorAtDepth(&other, dominatorDepth) == this; }

Block* Block::commonDominator(Block* a, Block* b) {
  a = dominatorAtDepth(a, b->dominatorDepth);
  b = dominatorAtDepth(b, a->dominatorDepth);
  while (a != b) {
    const bool goFar = a->farDominator != b->farDominator;
    a = goFar ? a->farDominator : a->dominator;
    b = goFar ? b->farDominator : b->dominator;
  }
  return a;
}

Graph::Graph(Method& root, CompLevel compLevel, uint32_t entryBci)
    : method(root), level(compLevel), osrBci(entryBci), constants_(arena.makeArray<Node*>(32)) {
  newBlock()->setDominator(nullptr);
}

void Graph::checkSize() const {
  if (arena.reservedBytes() > limits.graphBytes) [[unlikely]]
    throw CompilationTooLarge{"too much working memory"};
}

bool Graph::pollsOnEntry() const {
  if (isOsr()) return false;
  for (const Block* block : blocks) {
    for (const Node* node : block->nodes()) {
      if (node->op == Op::Call) return true;
    }
  }
  return false;
}

Node* Graph::newNode(Op op, Type type, std::span<Node* const> inputs) {
  checkSize();
  Node* node = arena.make<Node>();
  node->op = op;
  node->type = type;
  node->id = nodeCount_++;
  node->inputs = List(arena.copy(inputs));
  return node;
}

Node* Graph::copyOf(const Node& node) {
  checkSize();
  Node* copy = arena.make<Node>(node);
  copy->id = nodeCount_++;
  copy->block = nullptr;
  copy->inputs = List(arena.copy(node.inputs));
  return copy;
}

Node* Graph::newPhi(Block* block, Type type) {
  Node* phi = newNode(Op::Phi, type);
  phi->block = block;
  block->phis.add(arena, phi);
  return phi;
}

Block* Graph::newBlock() {
  auto* block = arena.make<Block>();
  block->id = blockCount_++;
  block->index = static_cast<uint32_t>(blocks.size());
  blocks.push_back(block);
  return block;
}

// Where the constant is, or belongs, in an open-addressed table that is kept at most half full.
Node*& Graph::constantSlot(Op op, Type type, int64_t bits, bool isPointer) {
  if (size_t{constantCount_} * 2 > constants_.size()) {
    const std::span old = std::exchange(constants_, arena.makeArray<Node*>(constants_.size() * 4));
    for (Node* node : old) {
      if (node != nullptr) constantSlot(node->op, node->type, node->bits, node->isPointer) = node;
    }
  }
  for (uint64_t hash = (static_cast<uint64_t>(bits ^ (bits >> 32)) * 0x9e37'79b9'7f4a'7c15) >> 32;; ++hash) {
    Node*& slot = constants_[hash & (constants_.size() - 1)];
    if (slot == nullptr ||
        (slot->bits == bits && slot->type == type && slot->op == op && slot->isPointer == isPointer))
      return slot;
  }
}

Node* Graph::constant(Type type, int64_t bits) {
  if (type == Type::Int || type == Type::Float) bits = static_cast<int32_t>(bits);
  Node*& slot = constantSlot(Op::Constant, type, bits);
  if (slot == nullptr) {
    slot = newNode(Op::Constant, type);
    slot->bits = bits;
    if (type == Type::Int)
      slot->range = {.min = static_cast<int32_t>(bits), .max = static_cast<int32_t>(bits)};
    ++constantCount_;
  }
  return slot;
}

Node* Graph::pointer(const void* metadata) {
  const auto bits = std::bit_cast<int64_t>(metadata);
  Node*& slot = constantSlot(Op::Constant, Type::Long, bits, true);
  if (slot == nullptr) {
    slot = newNode(Op::Constant, Type::Long);
    slot->bits = bits;
    slot->isPointer = true;
    ++constantCount_;
  }
  return slot;
}

Node* Graph::objectConstant(const Ref* root, Class& type) {
  Node*& slot = constantSlot(Op::ObjectConstant, Type::Reference, reinterpret_cast<int64_t>(root));
  if (slot == nullptr) {
    slot = newNode(Op::ObjectConstant, Type::Reference);
    slot->object = root;
    slot->facts = {.type = &type, .isExact = true, .isNonNull = true};
    ++constantCount_;
  }
  return slot;
}

void Graph::addEdge(Block* from, Block* to) {
  from->successors.add(arena, to);
  to->predecessors.add(arena, from);
}

void Graph::removeEdge(Block* from, Block* to) {
  const uint32_t index = to->predecessors.indexOf(from);
  to->predecessors.removeAt(index);
  for (Node* phi : to->phis) phi->inputs.removeAt(index);
  from->successors.removeAt(from->successors.indexOf(to));
}

void Graph::moveSuccessors(Block& from, Block& to) {
  to.successors = std::exchange(from.successors, {});
  for (Block* successor : to.successors)
    successor->predecessors[successor->predecessors.indexOf(&from)] = &to;
}

Block* Graph::splitEdge(Block* from, Block* to) {
  Block* middle = newBlock();
  middle->append(newNode(Op::Jump, Type::Void));
  middle->predecessors.add(arena, from);
  middle->successors.add(arena, to);
  from->successors[from->successors.indexOf(to)] = middle;
  to->predecessors[to->predecessors.indexOf(from)] = middle;
  if (to->predecessors.size() == 1) middle->probability = std::exchange(to->probability, 1.0F);
  return middle;
}

void Graph::replace(Node* node, Node* replacement) {
  DEMI_ASSERT(current(replacement) != node);
  node->replacement = replacement;
  if (node->op != Op::Phi && node->block != nullptr) node->block->remove(node);
  hasReplacements_ = true;
}

void Graph::applyReplacements() {
  if (!std::exchange(hasReplacements_, false)) return;
  const StateWalker states(*this);
  std::vector<bool> isSeen(nodeCount_);
  std::vector<Node*> objects;
  const auto updateValues = [&](auto values) {
    for (Node*& value : values) {
      if (value == nullptr) continue;
      value = current(value);
      if (value->op != Op::VirtualObject || isSeen[value->id]) continue;
      isSeen[value->id] = true;
      objects.push_back(value);
    }
  };
  const auto updateState = [&](const FrameState& state) { updateValues(state.values); };
  for (Block* block : blocks) {
    for (uint32_t i = block->phis.size(); i-- > 0;) {
      updateValues(block->phis[i]->inputs);
      if (block->phis[i]->replacement != nullptr) block->phis.removeAt(i);
    }
    states.walk(block->entryState, updateState);
    for (Node* node : block->nodes()) {
      for (Node*& input : node->inputs) input = current(input);
      states.walk(node->state, updateState);
    }
  }
  while (!objects.empty()) {
    const Node* object = objects.back();
    objects.pop_back();
    updateValues(object->inputs);
  }
}

}  // namespace demi::ir
