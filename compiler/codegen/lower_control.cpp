#include <algorithm>

#include "compiler/codegen/code_emitter.h"
#include "compiler/codegen/lowering.h"
#include "compiler/codegen/stubs.h"
#include "compiler/codegen/switch_tree.h"
#include "core/model/method.h"
#include "core/model/thread.h"

namespace demi::codegen {
namespace {

ir::FrameState* stateOnEntry(ir::Graph& graph, std::span<ir::Node* const> parameters) {
  auto* state = graph.arena.make<ir::FrameState>();
  state->method = &graph.method;
  state->resume = Resume::Entry;
  state->localCount = graph.method.argumentSlots;
  state->values = graph.arena.makeArray<ir::Node*>(state->localCount);
  for (size_t slot = 0; ir::Node * parameter : parameters) {
    state->values[slot] = parameter;
    slot += ir::slotsOf(parameter->type);
  }
  return state;
}

Address pendingExceptionOf(const CodeEmitter& e) {
  return e.target().inThread(offsetof(Thread, pendingException));
}

}  // namespace

void Lowering::lowerEntry() {
  ArgumentPlaces places(target_);
  for (const Node* parameter : parameters_) {
    const Place place = places.next(typeOf(*parameter));
    operand(define(*parameter), Role::FixedOutput,
            place.isRegister() ? place : Place::incoming(place.index()));
  }
  emit([](CodeEmitter& e) {
    if (e.frame().exists()) e.as().enterFrame(e.frame().size());
  });
  if (graph_.pollsOnEntry()) lowerPoll(stateOnEntry(graph_, parameters_));
}

void Lowering::lowerPoll(const ir::FrameState* state) {
  const auto code = [](CodeEmitter& e) {
    const CodeLabel done = e.as().newLabel();
    e.as().branchOnWords(ConditionCode::Below, e.target().stackPointer,
                         e.target().inThread(offsetof(Thread, pollWord)),
                         e.deferRuntimeCall(RuntimeEntry::Poll, {}, Reg::None, done));
    e.as().bind(done);
  };
  emit(code, safepoint(state, 0));
}

void Lowering::lowerCall(const Node& node) {
  argument(node.input(0), target_.method);
  ArgumentPlaces places(target_);
  for (uint32_t i = 1; i < node.inputs.size(); ++i)
    argument(node.input(i), places.next(typeOf(*node.input(i))));
  if (node.type != ir::Type::Void)
    operand(define(node), Role::FixedOutput, target_.resultRegister(typeOf(node)));
  const auto code = [hasHandler = &node == block_->last](CodeEmitter& e) {
    e.as().call(Address::of(e.target().method, offsetof(Method, entry)));
    e.recordSite({.landingPad = hasHandler ? std::optional(e.successor(1)) : std::nullopt});
  };
  emit(code, safepoint(node.state, 0, RegisterSet::all()));
  era_ = node.id;
}

void Lowering::lowerCallRuntime(const Node& node) {
  for (uint32_t i = 0; i < node.inputs.size(); ++i) argument(node.input(i), Place::outgoing(i));
  const Reg result = node.type != ir::Type::Void ? output(node) : Reg::None;
  const auto code = [=, entry = node.entry, type = typeOf(node)](CodeEmitter& e) {
    e.callRuntime(entry, type, e(result));
  };
  emit(code,
       safepoint(node.state, 0, Stubs::keepsRegisters(node.entry) ? RegisterSet{} : RegisterSet::all()));
  era_ = node.id;
}

void Lowering::lowerCallToC(const Node& node) {
  ArgumentPlaces places(target_);
  for (const Node* input : node.inputs) argument(input, places.next(typeOf(*input)));
  const MachineType type = typeOf(node);
  if (node.type != ir::Type::Void) operand(define(node), Role::FixedOutput, target_.resultRegister(type));
  const bool hasHalfResult = node.type == ir::Type::Int || node.type == ir::Type::Reference;
  const auto code = [=, function = node.function.address](CodeEmitter& e) {
    e.as().loadPointer(e.target().scratch, function);
    e.as().call(e.target().scratch);
    const Reg result = e.target().generalResult;
    if (hasHalfResult) e.as().convert(MachineType::Int32, result, MachineType::Int64, result);
  };
  reserveOutgoing(0);
  emit(code, {.destroys = RegisterSet::all() - (target_.preservedByC & target_.allocatable)});
}

void Lowering::lowerCaughtException(const Node& node) {
  emit([exception = output(node)](CodeEmitter& e) {
    e.as().loadInt(e(exception), pendingExceptionOf(e));
    e.as().storeInt(pendingExceptionOf(e), 0);
  });
}

void Lowering::lowerJump() {
  const ir::Block* next = block_->successors[0];
  if (next->isLoopHeader() && next->dominator == block_) decodeAhead(*next->loop);
  emit([](CodeEmitter& e) { e.jumpToSuccessor(); });
}

void Lowering::lowerBranch(const Node& node) {
  for (const Node* input : node.inputs) {
    if (input->op == Op::IsSubtype && selection_.isAbsorbed(input)) return lowerSubtypeTest(node, *input);
  }
  emit([decision = &node,
        comparison = comparisonOf(node)](CodeEmitter& e) { e.decide(*decision, e(comparison)); },
       {.state = node.state});
}

void Lowering::lowerSwitch(const Node& node) {
  const Reg key = input(node.input(0));
  emit(
      [=, choice = &node, index = temporary()](CodeEmitter& e) { emitSwitch(e, *choice, e(key), e(index)); });
}

void Lowering::lowerExit(const Node& node) {
  if (node.op == Op::Deoptimize) {
    emit([trap = node.trap](CodeEmitter& e) { e.trap(trap); }, {.state = node.state});
    return;
  }
  if (!node.inputs.empty()) argument(node.input(0), target_.resultRegister(typeOf(*node.input(0))));
  emit([throws = node.op == Op::Unwind](CodeEmitter& e) {
    if (e.frame().exists()) e.as().leaveFrame(e.frame().size());
    if (!throws) return e.as().ret();
    e.as().storeInt(pendingExceptionOf(e), e.target().generalResult);
    e.as().jumpToStub(e.stubs().forwardException);
  });
}

}  // namespace demi::codegen
