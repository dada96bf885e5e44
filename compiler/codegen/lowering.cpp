#include "compiler/codegen/lowering.h"

#include <algorithm>

#include "compiler/codegen/code_emitter.h"
#include "compiler/limits.h"
#include "core/model/method.h"

namespace demi::codegen {
namespace {

// The graph has dropped those that it does not use, but the state at the method's entry has them all.
std::vector<ir::Node*> allParameters(ir::Graph& graph) {
  static constexpr std::array kOsrArguments{JavaType::Long};
  const auto types =
      graph.isOsr() ? std::span<const JavaType>(kOsrArguments) : graph.method.body().argumentTypes;
  std::vector<ir::Node*> parameters(types.size());
  for (ir::Node* node : graph.entry()->nodes()) {
    if (node->op == Op::Parameter) parameters[node->bits] = node;
  }
  for (size_t i = 0; i < types.size(); ++i) {
    if (parameters[i] == nullptr) parameters[i] = graph.newNode(Op::Parameter, ir::typeOf(types[i]));
  }
  return parameters;
}

template <class Table>
uint32_t endOf(const Table& table) {
  return static_cast<uint32_t>(table.size());
}

}  // namespace

Lowering::Lowering(ir::Graph& graph, const Cpu& cpu, const HeapAccess& heap)
    : graph_(graph),
      cpu_(cpu),
      heap_(heap),
      parameters_(allParameters(graph)),
      selection_(graph, target_),
      values_(graph.nodeCount()),
      decoded_(graph.nodeCount()) {}

LoweredMethod Lowering::run() {
  result_.program.limits = graph_.limits;
  result_.program.values.reserve(graph_.nodeCount());
  result_.program.instructions.reserve(graph_.nodeCount());
  result_.program.operands.reserve(size_t{4} * graph_.nodeCount());
  result_.constants.reserve(graph_.nodeCount());
  result_.steps.reserve(graph_.nodeCount());
  orderBlocks();
  findEras();
  for (const ir::Block* block : result_.blocks) lowerBlock(*block);
  addPhis();
  return std::move(result_);
}

// The graph's order, with the cold blocks, and those that only they lead to, moved to the end.
void Lowering::orderBlocks() {
  constexpr float kLeastFrequency = 1e-6F;
  constexpr float kMostFrequency = 1e12F;
  std::vector<bool> isHot(graph_.blocks.size());
  for (const ir::Block* block : graph_.blocks) {
    const auto leadsHere = [&](const ir::Block* predecessor) -> bool { return isHot[predecessor->index]; };
    isHot[block->index] =
        block == graph_.entry() || (!block->isCold && std::ranges::any_of(block->predecessors, leadsHere));
  }
  blockIds_.resize(graph_.blocks.size());
  for (const bool hot : {true, false}) {
    for (const ir::Block* block : graph_.blocks) {
      if (isHot[block->index] != hot) continue;
      blockIds_[block->index] = endOf(result_.blocks);
      result_.blocks.push_back(block);
    }
  }

  lir::Program& program = result_.program;
  const auto addEdges = [&](const ir::List<ir::Block*>& blocks) {
    for (const ir::Block* block : blocks) program.edges.push_back(blockIds_[block->index]);
    return lir::IndexRange{endOf(program.edges) - blocks.size(), endOf(program.edges)};
  };
  program.blocks.reserve(result_.blocks.size());
  for (const ir::Block* block : result_.blocks) {
    DEMI_ASSERT(block->phis.empty() || block->predecessors.size() > 1);
    program.blocks.push_back({
        .predecessors = addEdges(block->predecessors),
        .successors = addEdges(block->successors),
        .frequency =
            block->frequency > kLeastFrequency ? std::min(block->frequency, kMostFrequency) : kLeastFrequency,
        .isCold = !isHot[block->index],
    });
  }
}

void Lowering::lowerBlock(const ir::Block& block) {
  block_ = &block;
  era_ = eraAtStart_[block.index];
  const uint32_t begin = endOf(result_.steps);
  if (&block == graph_.entry()) lowerEntry();
  for (const Node* phi : block.phis) define(*phi);
  for (const Node* node : block.nodes()) {
    if (!selection_.isAbsorbed(node)) lowerNode(*node);
  }
  if (block.last->op == Op::Call) lowerJump();
  result_.program.blocks[blockIds_[block.index]].instructions = {begin, endOf(result_.steps)};
}

void Lowering::lowerNode(const Node& node) {
  if (node.op >= Op::Add && node.op <= Op::RotateRight) return lowerBinary(node);
  if (ir::isVector(node.op)) return lowerVector(node);
  switch (node.op) {
    case Op::Parameter: return;
    case Op::FrameArea: return lowerFrameArea(node);
    case Op::CaughtException: return lowerCaughtException(node);
    case Op::MultiplyAdd: return lowerMultiplyAdd(node, Op::Add, node, node.input(2));
    case Op::Minimum:
    case Op::Maximum:
      return lowerLanewise(node, {.type = storageOf(typeOf(node)), .count = 1, .op = node.op});
    case Op::Negate:
    case Op::Abs:
    case Op::SquareRoot:
    case Op::Floor:
    case Op::Ceiling:
    case Op::RoundToEven:
    case Op::BitCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros:
    case Op::ReverseBytes:
    case Op::Convert:
    case Op::Narrow:
    case Op::Reinterpret: return lowerUnary(node);
    case Op::CompareThreeWay:
    case Op::Compare:
    case Op::Select: return lowerComparisonValue(node);
    case Op::Load:
    case Op::AddressOf: return lowerLoad(node);
    case Op::Store: return lowerStore(node);
    case Op::CompareAndExchange:
    case Op::Exchange:
    case Op::FetchAndAdd: return lowerAtomic(node);
    case Op::ClassIdOf: return lowerClassIdOf(node);
    case Op::ClassWithId: return lowerClassWithId(node);
    case Op::IsSubtype: return lowerSubtypeTest(node, node);
    case Op::NewInstance: return lowerNewInstance(node);
    case Op::NewArray: return lowerNewArray(node);
    case Op::MonitorEnter: return lowerMonitorEnter(node);
    case Op::MonitorExit: return lowerMonitorExit(node);
    case Op::Poll: return lowerPoll(node.state);
    case Op::CountEvent: return lowerCountEvent(node);
    case Op::ProfileType: return lowerProfileType(node);
    case Op::Call: return lowerCall(node);
    case Op::CallRuntime: return lowerCallRuntime(node);
    case Op::CallPure:
    case Op::CallLeaf: return lowerCallToC(node);
    case Op::Jump: return lowerJump();
    case Op::Guard:
    case Op::Branch: return lowerBranch(node);
    case Op::Switch: return lowerSwitch(node);
    case Op::Return:
    case Op::Unwind:
    case Op::Deoptimize: return lowerExit(node);
    case Op::CurrentThread:
      return emit([to = output(node)](CodeEmitter& e) { e.as().moveWord(e(to), e.target().thread); });
    case Op::Fence: return emit([order = node.access.order](CodeEmitter& e) { e.as().fence(order); });
    case Op::ProfileCount:
      return emit([counter = absolute(node.count)](CodeEmitter& e) { e.as().increment(e(counter)); });
    case Op::KeepAlive: input(node.input(0), Role::State); return emit([](CodeEmitter& /*e*/) {});
    default: DEMI_UNREACHABLE("an operation that the back end should not see");
  }
}

// Last of all, when every input has its value.
void Lowering::addPhis() {
  lir::Program& program = result_.program;
  for (const ir::Block* block : result_.blocks) {
    const uint32_t begin = endOf(program.phis);
    for (const Node* phi : block->phis) {
      program.phis.push_back({.value = values_[phi->id].value, .firstInput = endOf(program.phiInputs)});
      for (uint32_t i = 0; i < phi->inputs.size(); ++i) {
        program.phiInputs.push_back(valueOf(phi->input(i), *block->predecessors[i]));
      }
    }
    program.blocks[blockIds_[block->index]].phis = {begin, endOf(program.phis)};
  }
}

lir::ValueId Lowering::newValue(MachineType type) {
  result_.program.values.push_back({.type = type, .block = blockIds_[block_->index]});
  result_.constants.emplace_back();
  return endOf(result_.constants) - 1;
}

lir::ValueId Lowering::newConstant(MachineType type, LoweredMethod::Constant constant,
                                   const ir::Block& block) {
  result_.program.values.push_back({.type = type, .isConstant = true, .block = blockIds_[block.index]});
  result_.constants.push_back(constant);
  return endOf(result_.constants) - 1;
}

lir::ValueId Lowering::valueOf(const Node* node, const ir::Block& constantsIn) {
  Cached& cached = values_[node->id];
  if (node->has(ir::kFloats) && cached.block != &constantsIn) {
    using Constant = LoweredMethod::Constant;
    const Constant constant = node->isConstant() ? Constant{.bits = node->bits, .isPointer = node->isPointer}
                                                 : Constant{.object = node->object};
    cached = {.value = newConstant(typeOf(*node), constant, constantsIn), .block = &constantsIn};
  }
  DEMI_ASSERT(cached.value != lir::kNoValue);
  return cached.value;
}

// A loop's constants belong to the block before it, which lets them stay in registers if there is room.
const ir::Block& Lowering::constantsBlock() const {
  const ir::Loop* loop = block_->loop;
  return loop == nullptr || loop->isIrreducible || isCold(*block_) ? *block_ : *loop->header->dominator;
}

Reg Lowering::operand(ValueId value, Role role, Place place) {
  pending_.push_back({.value = value, .role = role, .place = place});
  return standInFor(pending_.size() - 1);
}

void Lowering::argument(const Node* node, Place place) {
  operand(valueOf(node, *block_), Role::Argument, place);
  if (place.is(Place::Kind::Outgoing)) reserveOutgoing(place.index() + 1);
}

bool Lowering::isImmediate(const Node* node, Op user) const {
  return node->isConstant() && !node->isPointer && target_.fitsImmediate(user, typeOf(*node), node->bits);
}

Source Lowering::source(const Node* node, Op user) {
  if (isImmediate(node, user)) return node->bits;
  if (!selection_.isAbsorbed(node)) {
    const bool mayBeMemory = target_.hasMemoryOperands && user != Op::Store && !ir::isShift(user);
    return input(
        node, mayBeMemory && cpu_.destroyedBy(user, typeOf(*node)).empty() ? Role::MemoryInput : Role::Input);
  }
  if (node->op == Op::Load) return addressOf(*node, Role::Input);
  Source modified = input(node->input(0));
  modified.modifier = node->op;
  if (node->op != Op::Convert)
    modified.bits = node->input(1)->bits & (node->type == ir::Type::Long ? 63 : 31);
  return modified;
}

void Lowering::addState(const ir::FrameState& state) {
  if (state.caller != nullptr) addState(*state.caller);
  for (const Node* value : state.values) addStateValue(value);
}

void Lowering::addStateValue(const Node* value) {
  if (++stateSlots_ > graph_.limits.stateSlots) throw ir::CompilationTooLarge{"too many live values"};
  if (needsPlace(value)) {
    result_.program.operands.push_back({.value = values_[value->id].value, .role = Role::State});
  } else if (value != nullptr && value->op == Op::VirtualObject &&
             std::ranges::count(objectsInState_, value) == 0) {
    objectsInState_.push_back(value);
    for (const Node* part : value->inputs) addStateValue(part);
  }
}

void Lowering::addInstruction(EmitAction action, const Needs& needs) {
  lir::Program& program = result_.program;
  const uint32_t begin = endOf(program.operands);
  program.operands.insert(program.operands.end(), pending_.begin(), pending_.end());
  pending_.clear();
  if (needs.state != nullptr) {
    objectsInState_.clear();
    addState(*needs.state);
    result_.makesCalls = true;
  }
  program.instructions.push_back({.operands = {begin, endOf(program.operands)},
                                  .destroys = needs.destroys,
                                  .needsOopMap = needs.oopMap});
  result_.steps.push_back({.action = action, .state = needs.state});
}

Needs Lowering::safepoint(const ir::FrameState* state, uint32_t argumentCount, RegisterSet destroys) {
  reserveOutgoing(argumentCount);
  return {.destroys = destroys, .state = state, .oopMap = true};
}

void Lowering::reserveOutgoing(uint32_t words) {
  result_.outgoingWords = std::max(result_.outgoingWords, words);
  result_.makesCalls = true;
}

}  // namespace demi::codegen
