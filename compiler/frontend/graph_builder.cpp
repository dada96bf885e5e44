#include "compiler/frontend/graph_builder.h"

#include <algorithm>

#include "compiler/ir/facts.h"
#include "compiler/limits.h"
#include "compiler/passes/folding.h"
#include "core/model/class.h"
#include "core/model/slot.h"

namespace demi::ir {

GraphBuilder::GraphBuilder(Compilation& owner)
    : compilation(owner), graph(owner.graph), block_(graph.entry()), values_(graph) {}

void GraphBuilder::charge(size_t slots) {
  slots_ += slots;
  if (slots_ > graph.limits.stateSlots) throw CompilationTooLarge{"too many live values"};
  if (graph.nodeCount() > graph.limits.nodes) throw CompilationTooLarge{"too many nodes"};
}

Node* GraphBuilder::add(Node* node) {
  if (isDead()) return node;
  Node* value = fold(compilation, node);
  if (value == node) value = values_.findOrAdd(node, *block_);
  if (value == node) block_->append(node);
  return value;
}

Node* GraphBuilder::addWithBits(Op op, Type type, int64_t bits, std::initializer_list<Node*> inputs) {
  Node* node = graph.newNode(op, type, inputs);
  node->bits = bits;
  return add(node);
}

Node* GraphBuilder::addWithState(Op op, FrameState* state, std::initializer_list<Node*> inputs) {
  Node* node = graph.newNode(op, Type::Void, inputs);
  node->state = state;
  return add(node);
}

Node* GraphBuilder::narrow(Node* value, JavaType type) {
  if (type == JavaType::Boolean) return binary(Op::And, value, intConstant(1));
  return sizeShiftOf(type) < 2 ? addWithBits(Op::Narrow, Type::Int, std::to_underlying(type), {value})
                               : value;
}

Node* GraphBuilder::compare(const Test& test) {
  Node* node = graph.newNode(Op::Compare, Type::Int, {test.a, test.b});
  node->condition = test.condition;
  return add(node);
}

Node* GraphBuilder::select(const Test& test, Node* ifTrue, Node* ifFalse) {
  Node* node = graph.newNode(Op::Select, ifTrue->type, {test.a, test.b, ifTrue, ifFalse});
  node->condition = test.condition;
  return add(node);
}

Node* GraphBuilder::access(Op op, const Access& access, std::initializer_list<Node*> inputs,
                           ReferenceFacts facts) {
  const Type type = op == Op::Store ? Type::Void : typeOf(access.type);
  Node* node = graph.newNode(op, op == Op::AddressOf ? Type::Address : type, inputs);
  node->access = access;
  node->facts = facts;
  return add(node);
}

Node* GraphBuilder::load(const Access& access, Node* base, ReferenceFacts facts) {
  return this->access(Op::Load, access, {base, intConstant(0)}, facts);
}

void GraphBuilder::store(const Access& access, Node* base, Node* value) {
  this->access(Op::Store, access, {base, intConstant(0), value});
}

void GraphBuilder::fence(MemoryOrder order) { access(Op::Fence, rawAccess(JavaType::Void, 0, order), {}); }

void GraphBuilder::count(uint32_t& counter) {
  Node* node = graph.newNode(Op::ProfileCount, Type::Void);
  node->count = &counter;
  add(node);
}

Node* GraphBuilder::lengthOf(Node* array) {
  return load(immutableAccess(JavaType::Int, Array::kLengthOffset), array);
}

Test GraphBuilder::isInstanceOf(Node* object, Node* type) {
  if (!type->isConstant() || type->bits == 0)
    return isNonZero(add(Op::IsSubtype, Type::Int, {classOf(object), type}));
  Class& target = *std::bit_cast<Class*>(type->bits);
  if (const std::optional outcome = isInstance(object->facts, target))
    return isNonZero(intConstant(*outcome ? 1 : 0));
  if (factsOfInstance(target).isExact) return hasClass(object, target);
  return isNonZero(add(Op::IsSubtype, Type::Int, {classOf(object), type}));
}

Test GraphBuilder::hasClass(Node* object, Class& type) {
  return {.condition = ConditionCode::Equal, .a = classIdOf(object), .b = compilation.idOf(type)};
}

Node* GraphBuilder::callRuntime(RuntimeEntry entry, Type type, std::initializer_list<Node*> arguments,
                                FrameState* state, ReferenceFacts facts) {
  Node* node = graph.newNode(Op::CallRuntime, type, arguments);
  node->entry = entry;
  node->state = state;
  node->facts = facts;
  return add(node);
}

Node* GraphBuilder::callFunction(Op op, LeafFunction function, Type type, std::span<Node* const> arguments) {
  Node* node = graph.newNode(op, type, arguments);
  node->function = function;
  return add(node);
}

Node* GraphBuilder::storeAsSlots(std::span<Node* const> values) {
  constexpr auto kStoredAs = std::to_array({JavaType::Void, JavaType::Int, JavaType::Long, JavaType::Float,
                                            JavaType::Double, JavaType::Reference});
  int64_t size = 1;
  for (const Node* value : values) size += slotsOf(value->type);
  Node* area = addWithBits(Op::FrameArea, Type::Long, size);
  size_t slot = 0;
  for (Node* value : values) {
    Access access = rawAccess(kStoredAs[std::to_underlying(value->type)], slot * sizeof(Slot));
    access.skipsBarrier = true;
    store(access, area, value);
    slot += slotsOf(value->type);
  }
  return area;
}

// A *refinement* is a Refine node: a value together with what a test has proved of it. This finds the newest
// that holds here. It gives up after a few, so a test that an earlier one settles still makes a new
// refinement.
Node* GraphBuilder::findKnown(Node* value) const {
  constexpr int kLongestSearch = 16;
  const uint32_t id = unrefined(value)->id;
  if (isDead() || id >= refinements_.size()) return value;
  int left = kLongestSearch;
  for (const Refinement* each = refinements_[id]; each != nullptr && each->node != value;
       each = each->earlier) {
    if (left-- == 0) return nullptr;
    if (each->node->block->dominates(*block_)) return each->node;
  }
  return value;
}

Node* GraphBuilder::known(Node* value) const {
  Node* found = findKnown(value);
  return found != nullptr ? found : value;
}

Node* GraphBuilder::refine(Node* value, ReferenceFacts facts, Node* proof) {
  Node* found = findKnown(value);
  if (found != nullptr) value = found;
  // If the search gave up, the new node also stands for the refinements that were missed. It then may not
  // move at all, or it could rise above their checks.
  const bool mustStay = found == nullptr;
  Node* node = proof != nullptr && !mustStay ? graph.newNode(Op::Refine, value->type, {value, proof})
                                             : graph.newNode(Op::Refine, value->type, {value});
  node->isAnchor = mustStay;
  node->facts = facts;
  Node* refined = add(node);
  if (refined != value && !isDead() && value->type == Type::Reference) {
    refinements_.resize(graph.nodeCount());
    Refinement*& latest = refinements_[unrefined(value)->id];
    latest = graph.arena.make<Refinement>(refined, latest);
  }
  return refined;
}

void GraphBuilder::noteInstanceTest(Node* result, Node* object, Class& type) {
  constexpr size_t kRemembered = 8;
  if (instanceTests_.size() == kRemembered) instanceTests_.erase(instanceTests_.begin());
  instanceTests_.push_back({.result = result, .object = object, .type = &type});
}

void GraphBuilder::learn(const Test& test, Node* guard) {
  values_.learn(test, *block_, guard);
  learnOfTypes(test, guard);
}

void GraphBuilder::learnOfTypes(const Test& test, Node* guard) {
  if (!test.b->isConstant()) return;
  const auto learnInstance = [&](Node* object, Class* type, bool isExact) {
    if (type == nullptr) return;
    refine(object, {.type = type, .isExact = isExact || factsOfInstance(*type).isExact, .isNonNull = true},
           guard);
  };
  const Node& subject = *test.a;
  if (test.condition == ConditionCode::Equal && subject.op == Op::ClassIdOf) {
    learnInstance(subject.input(0), compilation.host.classWithId(static_cast<ClassId>(test.b->bits)), true);
  }
  if (test.condition != ConditionCode::NotEqual || test.b->bits != 0) return;
  if (subject.type == Type::Reference) {
    refine(test.a, {.isNonNull = true}, guard);
  } else if (subject.op == Op::IsSubtype) {
    const Node& type = *subject.input(0);
    if (subject.input(1)->isConstant() && type.op == Op::ClassWithId && type.input(0)->op == Op::ClassIdOf) {
      learnInstance(type.input(0)->input(0), std::bit_cast<Class*>(subject.input(1)->bits), false);
    }
  } else if (const auto noted = std::ranges::find(instanceTests_, test.a, &InstanceTest::result);
             noted != instanceTests_.end()) {
    learnInstance(noted->object, noted->type, false);
  }
}

Node* GraphBuilder::guard(Test test, Trap trap, FunctionRef<FrameState*()> state) {
  test = canonical(test);
  const ValueTable::Verdict verdict =
      isDead() ? ValueTable::Verdict{.outcome = true} : values_.decide(test, *block_);
  if (verdict.outcome == false) deoptimize(trap, state());
  if (verdict.outcome) {
    if (!verdict.isSelfEvident && !isDead()) learnOfTypes(test, verdict.guard);
    const Proof proof = verdict.isSelfEvident ? Proof::FromValues : Proof::FromPosition;
    return verdict.guard != nullptr ? verdict.guard : intConstant(std::to_underlying(proof));
  }
  Node* node = graph.newNode(Op::Guard, Type::Void, {test.a, test.b});
  node->condition = test.condition;
  node->trap = trap;
  node->state = state();
  block_->append(node);
  learn(test, node);
  return node;
}

void GraphBuilder::deoptimize(Trap trap, FrameState* state) {
  Node* node = graph.newNode(Op::Deoptimize, Type::Void);
  node->trap = trap;
  node->state = state;
  end(node);
}

void GraphBuilder::end(Node* last) {
  if (!isDead()) std::exchange(block_, nullptr)->append(last);
  charge(0);
}

Block* GraphBuilder::newSuccessorOf(Block* block, float probability) {
  Block* successor = graph.newBlock();
  successor->probability = std::clamp(probability, kRare, 1 - kRare);
  successor->setDominator(block);
  graph.addEdge(block, successor);
  return successor;
}

Fork GraphBuilder::fork(Test test, float probability) {
  if (isDead()) return {};
  test = canonical(test);
  Block* origin = block_;
  if (const ValueTable::Verdict verdict = values_.decide(test, *origin); verdict.outcome) {
    if (!verdict.isSelfEvident) learnOfTypes(*verdict.outcome ? test : !test, verdict.guard);
    block_ = nullptr;
    return *verdict.outcome ? Fork{.ifTrue = origin} : Fork{.ifFalse = origin};
  }
  Node* branch = graph.newNode(Op::Branch, Type::Void, {test.a, test.b});
  branch->condition = test.condition;
  end(branch);
  const auto side = [&](const Test& holding, float likelihood) {
    block_ = newSuccessorOf(origin, likelihood);
    learn(holding, nullptr);
    return std::exchange(block_, nullptr);
  };
  return {.ifTrue = side(test, probability), .ifFalse = side(!test, 1 - probability)};
}

// Where the paths into a merge disagree on a slot's type, verified code makes no use of it.
Node* GraphBuilder::orZero(Node* value, Type type) {
  return value != nullptr && value->type == type ? value : graph.constant(type, 0);
}

void GraphBuilder::jump(JoinPoint& join, std::span<Node* const> values) {
  if (isDead()) return;
  charge(values.size());
  if (join.block == nullptr) {
    join = {.block = graph.newBlock(), .values = graph.arena.copy(values)};
  } else {
    for (size_t i = 0; i < values.size(); ++i) {
      Node*& merged = join.values[i];
      if (merged == nullptr || merged == values[i]) continue;
      if (merged->op != Op::Phi || merged->block != join.block) {
        Node* phi = graph.newPhi(join.block, merged->type);
        while (phi->inputs.size() < join.block->predecessors.size()) phi->inputs.add(graph.arena, merged);
        charge(phi->inputs.size());
        merged = phi;
      }
      merged->inputs.add(graph.arena, orZero(values[i], merged->type));
    }
  }
  graph.addEdge(block_, join.block);
  end(graph.newNode(Op::Jump, Type::Void));
}

void GraphBuilder::jumpBack(const JoinPoint& header, std::span<Node* const> values) {
  if (isDead()) return;
  charge(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    Node* phi = header.values[i];
    if (phi != nullptr && phi->op == Op::Phi && phi->block == header.block) {
      phi->inputs.add(graph.arena, orZero(values[i], phi->type));
    }
  }
  graph.addEdge(block_, header.block);
  end(graph.newNode(Op::Jump, Type::Void));
}

bool GraphBuilder::enter(Block* block) {
  DEMI_ASSERT(isDead());
  block_ = block;
  return !isDead();
}

bool GraphBuilder::bind(JoinPoint& join) {
  Block* block = std::exchange(join.block, nullptr);
  if (block == nullptr) return enter(nullptr);
  Block* dominator = block->predecessors[0];
  if (block->predecessors.size() == 1) {
    // Nothing merges, so the block that jumped here simply goes on.
    dominator->remove(dominator->last);
    Graph::removeEdge(dominator, block);
    return enter(dominator);
  }
  for (Block* predecessor : block->predecessors) dominator = Block::commonDominator(dominator, predecessor);
  block->setDominator(dominator);
  for (Node* phi : block->phis) inferFromInputs(*phi);
  return enter(block);
}

Node* GraphBuilder::bindValue(JoinPoint& join, Type type) {
  const bool isReached = bind(join);
  if (type == Type::Void) return nullptr;
  return isReached ? join.values[0] : graph.constant(type, 0);
}

JoinPoint GraphBuilder::beginLoop(std::span<Node* const> values, FunctionRef<bool(uint32_t)> mayChange,
                                  Block* dominator) {
  const JoinPoint header{.block = graph.newBlock(), .values = graph.arena.copy(values)};
  for (uint32_t i = 0; i < values.size(); ++i) {
    if (values[i] != nullptr && mayChange(i)) header.values[i] = graph.newPhi(header.block, values[i]->type);
  }
  header.block->setDominator(dominator);
  jumpBack(header, values);
  enter(header.block);
  return header;
}

}  // namespace demi::ir
