#include "compiler/frontend/parser_frame.h"

#include <algorithm>

#include "compiler/ir/facts.h"
#include "core/classfile/error_route.h"
#include "core/model/profile.h"

namespace demi::ir {

ParserFrame::ParserFrame(GraphBuilder& builder, Method& running, ParserFrame* inlinedInto,
                         std::optional<uint32_t> osrBci)
    : emit(builder),
      compilation(builder.compilation),
      method(running),
      holder(*running.holder),
      code(running.body().code),
      caller(inlinedInto),
      depth(caller != nullptr ? caller->depth + 1 : 1),
      outline(running, osrBci),
      localCount_(running.body().localCount),
      // One more, for the exception in a method whose own stack stays empty.
      slots_(emit.graph.arena.makeArray<Node*>(localCount_ + code.maxStack + 1)),
      scratch_(emit.graph.arena.makeArray<Node*>(slots_.size())) {
  if (caller != nullptr) {
    callerState_ = caller->stateAfter();
    entryFrequency = caller->frequency;
    compilation.recorder.mention(method);
  }
  MethodProfile* found = method.body().profile.get();
  if (compilation.request.level == CompLevel::FullProfile && caller == nullptr) {
    profileToFill = &MethodProfile::of(method);
    profileToFill->addCounters();
  } else if (compilation.isOptimizing() && found != nullptr && found->hasCounters()) {
    profile = found;
    outline.estimateFrequencies(*profile, method.body().invocations.count.get());
  }
}

void ParserFrame::beginBlock(uint32_t start) {
  isCovered_ = !code.handlers.empty() && outline.flow().catcherOf(outline.flow().blockAt(start));
  beginInstruction(start);
}

void ParserFrame::beginInstruction(uint32_t at) {
  bci_ = at;
  operandsBefore_ = operands_;
  stateBefore_ = nullptr;
}

void ParserFrame::setLocal(uint32_t index, Node* value) {
  slots_[index] = value;
  if (slotsOf(value->type) == 2) slots_[index + 1] = nullptr;
}

void ParserFrame::push(Node* value) {
  if (value == nullptr) return;
  pushSlot(value);
  if (slotsOf(value->type) == 2) pushSlot(nullptr);
}

Node* ParserFrame::pop(Type type) {
  operands_ -= slotsOf(type);
  Node* value = slots_[localCount_ + operands_];
  return type == Type::Reference ? emit.known(value) : value;
}

std::span<Node*> ParserFrame::valuesAt(uint32_t target) {
  const LocalSet live = outline.liveBefore(target);
  const std::span values = scratch_.first(localCount_ + operands_);
  for (uint32_t i = 0; i < values.size(); ++i) {
    values[i] = i >= code.maxLocals || live.contains(i) ? slots_[i] : nullptr;
  }
  return values;
}

void ParserFrame::setValues(std::span<Node* const> values) {
  std::ranges::copy(values, slots_.begin());
  operands_ = static_cast<uint32_t>(values.size()) - localCount_;
}

FrameState* ParserFrame::makeState(uint32_t at, Resume resume, uint32_t operands) {
  const LocalSet live = outline.liveBefore(at);
  const auto isKept = [&](uint32_t local) { return local >= code.maxLocals || live.contains(local); };
  uint32_t locals = localCount_;
  while (locals > 0 && !isKept(locals - 1)) --locals;

  emit.charge(localCount_ + operands);
  const std::span values = emit.graph.arena.makeArray<Node*>(locals + operands);
  for (uint32_t i = 0; i < locals; ++i) values[i] = isKept(i) ? slots_[i] : nullptr;
  std::ranges::copy(slots_.subspan(localCount_, operands), values.begin() + locals);
  std::span needed = localsNeededByHandlerAt(at);
  // The interpreter's frame may have moved on by the time that an error is thrown in it.
  const std::span neededNext =
      resume == Resume::After ? localsNeededByHandlerAt(Instruction(code.bytecode, at).next()) : needed;
  if (neededNext.data() != needed.data()) {
    const std::span both = emit.graph.arena.makeArray<uint16_t>(needed.size() + neededNext.size());
    std::ranges::copy(neededNext, std::ranges::copy(needed, both.begin()).out);
    needed = both;
  }
  return emit.graph.arena.make<FrameState>(callerState_, &method, at, resume, locals, values, needed);
}

std::span<const uint16_t> ParserFrame::localsNeededByHandlerAt(uint32_t at) {
  if (code.handlers.empty() || !compilation.isOptimizing() || at == code.bytecode.size()) return {};
  const uint32_t block = outline.flow().blockAt(at);
  if (std::exchange(neededInBlock_, block) == block) return neededByHandler_;
  const std::optional handler = ErrorRoute(code, holder.pool, at).handler();
  if (!handler) return neededByHandler_ = {};
  const auto [entry, isNew] = neededByHandlers_.try_emplace(*handler);
  if (isNew) {
    std::vector<uint16_t> locals;
    for (uint32_t local = 0; local < localCount_; ++local) {
      if (local >= code.maxLocals || outline.liveBefore(*handler).contains(local))
        locals.push_back(static_cast<uint16_t>(local));
    }
    emit.charge(locals.size());
    entry->second = emit.graph.arena.copy(locals);
  }
  return neededByHandler_ = entry->second;
}

FrameState* ParserFrame::stateBefore() {
  if (stateBefore_ == nullptr) stateBefore_ = makeState(bci_, Resume::Reexecute, operandsBefore_);
  return stateBefore_;
}

FrameState* ParserFrame::stateAfter() { return makeState(bci_, Resume::After, operands_); }

FrameState* ParserFrame::stateAt(uint32_t target) { return makeState(target, Resume::Reexecute, operands_); }

Node* ParserFrame::guess(const Test& test, DeoptReason reason) {
  return emit.guard(test, {.reason = reason, .action = DeoptAction::Invalidate},
                    [&] { return stateBefore(); });
}

Node* ParserFrame::insist(const Test& test, DeoptReason reason) {
  return emit.guard(test, {.reason = reason, .action = DeoptAction::Interpret},
                    [&] { return stateBefore(); });
}

// The interpreter throws for a check that has never failed before. One that has gets code that throws.
Node* ParserFrame::check(const Test& test, DeoptReason reason, Node* culprit, Node* number) {
  if (mayGuess(reason)) return guess(test, reason);
  if (!Compilation::hasTrapped(method, bci_, reason)) return insist(test, reason);
  const Fork outcome = emit.fork(test, 1 - GraphBuilder::kRare);
  if (emit.enter(outcome.ifFalse)) {
    throwException(emit.callRuntime(
        RuntimeEntry::NewException, Type::Reference,
        {emit.intConstant(std::to_underlying(reason)), culprit != nullptr ? culprit : emit.graph.null(),
         number != nullptr ? number : emit.intConstant(0)},
        stateBefore(), {.isNonNull = true}));
  }
  emit.enter(outcome.ifTrue);
  return nullptr;
}

Node* ParserFrame::nonNull(Node* object) {
  object = emit.known(object);
  if (object->facts.isNonNull) return object;
  Node* proof = check(!emit.isNull(object), DeoptReason::NullCheck);
  object = emit.known(object);
  return object->facts.isNonNull ? object : emit.refine(object, {.isNonNull = true}, proof);
}

void ParserFrame::awaitInterpreter() {
  // If compiled code has left for the interpreter here before, and the instruction is still unresolved, then
  // it cannot be resolved, and compiling again would not help.
  const bool isHopeless = Compilation::hasTrapped(method, bci_, DeoptReason::Unresolved);
  emit.deoptimize({.reason = DeoptReason::Unresolved,
                   .action = isHopeless ? DeoptAction::Interpret : DeoptAction::Invalidate},
                  stateBefore());
}

Node* ParserFrame::resolveAtRunTime() {
  if (mayGuess(DeoptReason::Unresolved)) awaitInterpreter();
  if (emit.isDead()) return emit.graph.longConstant(0);
  Node* cell = emit.graph.pointer(&compilation.host.cellAt(method, bci_));
  Node* value =
      emit.load(rawAccess(JavaType::Long, offsetof(ResolutionCell, value), MemoryOrder::Acquire), cell);
  JoinPoint done;
  const Fork filled = emit.fork(emit.isNonZero(value), 1 - GraphBuilder::kRare);
  emit.enter(filled.ifTrue);
  emit.jump(done, {value});
  emit.enter(filled.ifFalse);
  emit.jump(done, {emit.callRuntime(RuntimeEntry::Resolve, Type::Long, {cell}, stateBefore())});
  return emit.bindValue(done, Type::Long);
}

void ParserFrame::pollIfDue(int64_t work) {
  Node* node = emit.graph.newNode(Op::PollIfDue, Type::Void);
  node->bits = work;
  node->state = stateBefore();
  emit.add(node);
}

bool ParserFrame::needsLandingPad() const {
  return isCovered_ || method.access.isSynchronized() || (caller != nullptr && caller->needsLandingPad());
}

void ParserFrame::throwException(Node* exception) {
  if (!isCovered_) {
    emit.jump(unwinding, {exception});
    return;
  }
  if (thrown.block == nullptr) thrownBci = bci_;
  const std::span values = scratch_.first(valuesAt(bci_).first(localCount_).size() + 1);
  values.back() = exception;
  emit.jump(thrown, values);
}

// A static method runs only once its class is initialized, or in the thread that is initializing it.
bool ParserFrame::isInitialized(const Class& type) const {
  return type.isInitialized() || (&type == &holder && method.isStatic()) ||
         (caller != nullptr && caller->isInitialized(type));
}

const TypeProfile* ParserFrame::profileType(Node* object) {
  if (profileToFill != nullptr) {
    Node* node = emit.graph.newNode(Op::ProfileType, Type::Void, {object});
    node->types = &profileToFill->typesAt(bci_);
    emit.add(node);
  }
  if (profile == nullptr) return nullptr;
  // A copy, which running code cannot change under the reader.
  const auto* types = emit.graph.arena.make<TypeProfile>(profile->typesAt(bci_));
  return types->rows[0].count != 0 || types->nulls != 0 ? types : nullptr;
}

}  // namespace demi::ir
