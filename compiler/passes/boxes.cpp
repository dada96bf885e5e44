// Turns each Box that escape analysis has left into what valueOf does: a look in the cache, or an allocation.

#include "compiler/compilation.h"
#include "compiler/ir/analysis.h"
#include "compiler/ir/facts.h"
#include "compiler/passes/passes.h"
#include "core/model/class.h"

namespace demi::ir {
namespace {

class BoxExpander {
 public:
  BoxExpander(Compilation& compilation, Node& box)
      : compilation_(compilation),
        graph_(compilation.graph),
        box_(box),
        value_(box.input(0)),
        cache_(box.input(1)),
        field_(boxedField(*box.facts.type)) {}

  void run() {
    Block& before = *box_.block;
    Block& after = splitAfterBox();
    Node* merged = graph_.newPhi(&after, Type::Reference);
    merged->facts = box_.facts;
    graph_.replace(&box_, merged);

    const Node* lowest = compilation_.read(*cache_, Array::kDataOffset, JavaType::Reference);
    const int64_t low = compilation_.read(*lowest, field_.offset, field_.type)->bits;
    const int64_t count = compilation_.read(*cache_, Array::kLengthOffset, JavaType::Int)->bits;
    Node* distance = add(before, Op::Subtract, value_->type, {value_, graph_.constant(value_->type, low)});
    add(before, Op::Branch, Type::Void, {distance, graph_.constant(value_->type, count)})->condition =
        ConditionCode::Below;
    for (const bool isCached : {true, false}) {
      Block& way = *graph_.newBlock();
      way.probability = 0.5F;
      graph_.addEdge(&before, &way);
      merged->inputs.add(graph_.arena, isCached ? loadCached(way, distance) : allocate(way));
      add(way, Op::Jump, Type::Void, {});
      graph_.addEdge(&way, &after);
    }
  }

 private:
  Node* add(Block& block, Op op, Type type, std::initializer_list<Node*> inputs) {
    Node* node = graph_.newNode(op, type, inputs);
    if (type == Type::Reference) node->facts = box_.facts;
    block.append(node);
    return node;
  }

  Block& splitAfterBox() {
    Block& before = *box_.block;
    Block& after = *graph_.newBlock();
    while (Node* node = box_.next) {
      before.remove(node);
      after.append(node);
    }
    Graph::moveSuccessors(before, after);
    return after;
  }

  Node* loadCached(Block& block, Node* distance) {
    // The Refine keeps the load below the test.
    Node* index = add(block, Op::Refine, distance->type, {distance});
    Node* load = add(block, Op::Load, Type::Reference, {cache_, index});
    load->access = elementAccess(JavaType::Reference);
    return load;
  }

  Node* allocate(Block& block) {
    Node* object = add(block, Op::NewInstance, Type::Reference, {});
    object->allocated = box_.facts.type;
    object->state = box_.state;
    add(block, Op::Store, Type::Void, {object, graph_.intConstant(0), value_})->access = fieldAccess(field_);
    add(block, Op::Fence, Type::Void, {})->access = rawAccess(JavaType::Void, 0, MemoryOrder::StoreStore);
    return object;
  }

  Compilation& compilation_;
  Graph& graph_;
  Node& box_;
  Node* value_;
  Node* cache_;
  const Field& field_;
};

}  // namespace

void expandBoxes(Compilation& compilation) {
  if (!compilation.isOptimizing()) return;
  Graph& graph = compilation.graph;
  std::vector<Node*> boxes;
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes()) {
      if (node->op == Op::Box) boxes.push_back(node);
    }
  }
  if (boxes.empty()) return;
  // The last first, so that splitting blocks moves no node twice.
  for (size_t i = boxes.size(); i-- > 0;) BoxExpander(compilation, *boxes[i]).run();
  analyzeControlFlow(graph);
  graph.applyReplacements();
  simplify(compilation);
  mergeBlocks(compilation);
}

}  // namespace demi::ir
