// Parses one method's blocks so that each comes after all that lead to it, back edges aside. The values at a
// merge are thus all known in time, and only a loop's header needs phis on speculation. Dominators are known
// as well, which lets the builder reuse values and checks as it goes.
//
// An irreducible loop has no such order. All its blocks are treated as headers, and parsed when first
// reached.

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "compiler/frontend/parsing.h"
#include "compiler/ir/facts.h"
#include "core/model/profile.h"

namespace demi::ir {
namespace {

// A path is taken to be dead only when its alternatives have been taken this often.
constexpr uint64_t kConvincingCount = 20;
constexpr Trap kUnreachedTrap{.reason = DeoptReason::Unreached, .action = DeoptAction::Invalidate};

class MethodParser {
 public:
  explicit MethodParser(ParserFrame& frame)
      : at_(frame), emit_(frame.emit), outline_(frame.outline), targets_(outline_.size()) {}

  Node* run() {
    if (at_.caller != nullptr || !emit_.graph.isOsr()) enterMethod();
    entry_ = emit_.block();
    emit_.jump(targets_[0].arrivals, at_.valuesAt(outline_.blockAt(0).start));
    while (next_ < outline_.size()) {
      place_ = next_++;
      if (targets_[place_].arrivals.block != nullptr) parseBlock();
    }
    unwind();
    return emit_.bindValue(returns_, typeOf(at_.method.resultType));
  }

 private:
  struct Target {
    JoinPoint arrivals;
    JoinPoint header;  // once a block that can be jumped back to has been parsed
  };

  bool countsEvents() const { return at_.caller == nullptr && isProfiled(emit_.graph.level); }

  void countEvent(EventCounter& counter, uint32_t bci) {
    Node* node = emit_.graph.newNode(Op::CountEvent, Type::Void);
    node->counter = &counter;
    node->state = at_.stateAt(bci);
    emit_.add(node);
  }

  void enterMethod() {
    if (at_.method.access.isSynchronized()) {
      at_.lock() = at_.method.isStatic() ? at_.compilation.mirrorOf(at_.holder) : at_.local(0);
      emit_.addWithState(Op::MonitorEnter, at_.stateAt(0), {at_.lock()});
      lock_ = at_.lock();
    }
    if (countsEvents()) countEvent(at_.method.body().invocations, 0);
  }

  void parseBlock() {
    at_.compilation.host.checkStillWanted();
    const ControlFlow::BytecodeBlock block = outline_.blockAt(place_);
    Target& target = targets_[place_];
    emit_.bind(target.arrivals);
    at_.setValues(target.arrivals.values);
    const bool isOpen = outline_.isInIrreducibleLoop(place_);
    if (isOpen || outline_.isLoopHeader(place_)) beginLoop(target, block.start, isOpen);
    at_.frequency = at_.entryFrequency * outline_.frequencyOf(place_);
    at_.beginBlock(block.start);

    for (uint32_t bci = block.start; bci < block.end && !emit_.isDead(); bci = at_.instruction().next()) {
      at_.beginInstruction(bci);
      parseAny(at_.instruction());
    }
    if (!emit_.isDead()) goTo(block.end);
    if (at_.thrown.block != nullptr) dispatchException();
  }

  void beginLoop(Target& target, uint32_t bci, bool isOpen) {
    const auto mayChange = [&](uint32_t slot) {
      if (slot >= at_.code.maxLocals) return slot >= at_.localCount();
      return isOpen || outline_.changesInLoop(place_, slot);
    };
    target.header = emit_.beginLoop(target.arrivals.values, mayChange, isOpen ? entry_ : emit_.block());
    at_.setValues(target.header.values);
    if (at_.compilation.isOptimizing() && !isOpen) target.header.block->entryState = at_.stateAt(bci);
  }

  void goTo(uint32_t bci) {
    if (emit_.isDead()) return;
    const uint32_t place = outline_.placeOf(bci, place_);
    Target& target = targets_[place];
    if (place <= place_) emit_.addWithState(Op::Poll, at_.stateAt(bci));
    if (target.header.block != nullptr) {
      emit_.jumpBack(target.header, at_.valuesAt(bci));
    } else {
      emit_.jump(target.arrivals, at_.valuesAt(bci));
      next_ = std::min(next_, place);
    }
  }

  void branchTo(uint32_t bci) {
    if (bci <= at_.bci() && countsEvents()) countEvent(at_.method.body().backEdges, bci);
    goTo(bci);
  }

  void parseAny(const Instruction& instruction) {
    switch (instruction.info().role) {
      case BytecodeRole::Branches: parseBranch(instruction); break;
      case BytecodeRole::Jumps: branchTo(instruction.target()); break;
      case BytecodeRole::Switches: parseSwitch(instruction); break;
      case BytecodeRole::Returns: parseReturn(); break;
      case BytecodeRole::AlwaysThrows: at_.throwException(at_.nonNull(at_.pop(Type::Reference))); break;
      default: parseInstruction(at_);
    }
  }

  Test popTest(const Instruction& instruction) {
    const Bytecode bytecode = instruction.bytecode();
    const std::string_view operands = instruction.info().pops;
    const Type type = operands[0] == 'I' ? Type::Int : Type::Reference;
    Node* b = operands.size() == 2 ? at_.pop(type) : emit_.graph.constant(type, 0);
    // Both families of branches list their conditions in the order of ConditionCode.
    const Bytecode first = bytecode >= Bytecode::Ifnull ? Bytecode::Ifnull : Bytecode::Ifeq;
    const int ordinal = (std::to_underlying(bytecode) - std::to_underlying(first)) % 6;
    return {.condition = static_cast<ConditionCode>(ordinal), .a = at_.pop(type), .b = b};
  }

  // A copy of the profile's counts for each way on from this instruction; zeros if there are none.
  std::vector<uint64_t> countsOf(size_t ways) const {
    std::vector<uint64_t> counts(ways);
    if (at_.profile != nullptr)
      std::ranges::copy(at_.profile->countsAt(at_.bci()).first(ways), counts.begin());
    return counts;
  }

  bool isUnreached(uint32_t target, uint64_t count, uint64_t total) const {
    return count == 0 && total >= kConvincingCount &&
           at_.compilation.mayGuess(at_.method, target, DeoptReason::Unreached);
  }

  // How likely a path is, against one about which nothing is known.
  float guessWeight(uint32_t target) const {
    const uint32_t place = outline_.placeOf(target, place_);
    const Instruction last(at_.code.bytecode, outline_.blockAt(place).last);
    if (last.info().role == BytecodeRole::AlwaysThrows) return 0.001F;
    return outline_.leavesLoop(place_, place) ? 0.125F : 1;
  }

  void takeWay(Block* block, size_t way, uint32_t target, bool isUnreached) {
    if (!emit_.enter(block)) return;
    if (isUnreached) {
      emit_.deoptimize(kUnreachedTrap, at_.stateAt(target));
      return;
    }
    if (at_.profileToFill != nullptr) emit_.count(at_.profileToFill->countsAt(at_.bci())[way]);
    branchTo(target);
  }

  // A trap for an untaken path resumes at that path's start, so the operands of the test need not outlive it.
  void parseBranch(const Instruction& instruction) {
    const Test test = popTest(instruction);
    const std::array targets{instruction.target(), instruction.next()};
    std::array<uint64_t, 2> counts{};
    if (at_.profile != nullptr) std::ranges::copy(at_.profile->countsAt(at_.bci()), counts.begin());
    const uint64_t total = counts[0] + counts[1];
    const std::optional evident = outcomeOf(canonical(test), possibleOrderings(canonical(test)));
    const auto isCut = [&](size_t way) { return !evident && isUnreached(targets[way], counts[way], total); };
    for (size_t way = 0; way < 2; ++way) {
      // A loop's exit stays a branch, by which the loop passes recognize it.
      if (!isCut(way) || outline_.leavesLoop(place_, outline_.placeOf(targets[way], place_))) continue;
      emit_.guard(way == 0 ? !test : test, kUnreachedTrap, [&] { return at_.stateAt(targets[way]); });
      branchTo(targets[1 - way]);
      return;
    }
    const auto weight = [&](size_t way) {
      return total > 0 ? static_cast<float>(counts[way]) + 0.1F : guessWeight(targets[way]);
    };
    const Fork ways = emit_.fork(test, weight(0) / (weight(0) + weight(1)));
    takeWay(ways.ifTrue, 0, targets[0], isCut(0));
    takeWay(ways.ifFalse, 1, targets[1], isCut(1));
  }

  void parseSwitch(const Instruction& instruction) {
    Node* key = at_.pop(Type::Int);
    const std::vector targets = Outline::targetsOfSwitch(at_.code.bytecode, at_.bci());
    std::unordered_map<uint32_t, uint32_t> ways;
    for (uint32_t way = 0; way < targets.size(); ++way) ways[targets[way]] = way;
    List<SwitchArm> cases;
    uint32_t constantWay = 0;
    for (uint32_t i = 0; i < instruction.caseCount(); ++i) {
      const SwitchArm each{.key = instruction.switchCase(i).key,
                           .successor = ways[instruction.switchCase(i).target]};
      if (each.successor != 0) cases.add(emit_.graph.arena, each);
      if (key->isConstant(each.key)) constantWay = each.successor;
    }
    if (key->isConstant() || cases.empty()) {
      if (at_.profileToFill != nullptr) emit_.count(at_.profileToFill->countsAt(at_.bci())[constantWay]);
      branchTo(targets[constantWay]);
      return;
    }

    Node* node = emit_.graph.newNode(Op::Switch, Type::Void, {key});
    node->cases = cases;
    Block* origin = emit_.block();
    emit_.end(node);
    const std::vector counts = countsOf(targets.size());
    const uint64_t total = std::reduce(counts.begin(), counts.end());
    for (size_t way = 0; way < targets.size(); ++way) {
      const float probability =
          static_cast<float>(counts[way] + 1) / static_cast<float>(total + targets.size());
      takeWay(emit_.newSuccessorOf(origin, probability), way, targets[way],
              isUnreached(targets[way], counts[way], total));
    }
  }

  void parseReturn() {
    const Type type = typeOf(at_.method.resultType);
    Node* result = type != Type::Void ? emit_.narrow(at_.pop(type), at_.method.resultType) : nullptr;
    const std::span<Node* const> results(&result, result != nullptr ? 1 : 0);
    if (at_.hasWrittenFinalField) emit_.fence(MemoryOrder::StoreStore);
    if (at_.caller == nullptr) at_.pollIfDue(0);
    if (at_.method.access.isSynchronized())
      emit_.addWithState(Op::MonitorExit, at_.stateBefore(), {at_.lock()});
    if (at_.caller != nullptr) {
      emit_.jump(returns_, results);
    } else {
      emit_.end(emit_.graph.newNode(Op::Return, Type::Void, results));
    }
  }

  void enterHandler(uint32_t bci, Node* exception) {
    at_.clearStack();
    at_.push(emit_.known(exception));
    if (at_.profileToFill != nullptr) emit_.count(at_.profileToFill->handlerCount(bci));
    if (at_.profile != nullptr && isUnreached(bci, at_.profile->handlerCount(bci), kConvincingCount)) {
      emit_.deoptimize(kUnreachedTrap, at_.stateAt(bci));
    }
    goTo(bci);
  }

  // If the class is still unresolved when it is needed, the interpreter takes over the search.
  Node* caughtClass(uint16_t index, Node* exception) {
    if (Class* type = at_.holder.resolvedClass(index)) return at_.compilation.constantOf(*type);
    Node* type = emit_.load(rawAccess(JavaType::Long, 0, MemoryOrder::Acquire),
                            emit_.graph.pointer(&at_.holder.resolved[index]));
    const Fork isResolved = emit_.fork(emit_.isNonZero(type), 1 - GraphBuilder::kRare);
    if (emit_.enter(isResolved.ifFalse)) {
      at_.clearStack();
      emit_.callRuntime(RuntimeEntry::Rethrow, Type::Void, {exception}, at_.stateAfter());
      emit_.end(emit_.graph.newNode(Op::Unwind, Type::Void, {exception}));
    }
    emit_.enter(isResolved.ifTrue);
    return type;
  }

  void dispatchException() {
    emit_.bind(at_.thrown);
    at_.setValues(at_.thrown.values);
    at_.beginInstruction(at_.thrownBci);
    Node* exception = at_.pop(Type::Reference);
    for (const ExceptionHandler& handler : at_.code.handlers) {
      if (emit_.isDead()) return;
      if (!handler.covers(at_.bci())) continue;
      const Fork matches =
          handler.catchType == 0
              ? emit_.fork(emit_.isNonZero(emit_.intConstant(1)), 1)
              : emit_.fork(emit_.isInstanceOf(exception, caughtClass(handler.catchType, exception)), 0.5F);
      if (emit_.enter(matches.ifTrue)) enterHandler(handler.handler, exception);
      emit_.enter(matches.ifFalse);
    }
    emit_.jump(at_.unwinding, {exception});
  }

  void unwind() {
    Node* exception = emit_.bindValue(at_.unwinding, Type::Reference);
    if (emit_.isDead()) return;
    if (at_.method.access.isSynchronized()) {
      // The state serves only to throw IllegalMonitorStateException, and no local is needed for that.
      std::vector<Node*> values(at_.localCount());
      values.back() = lock_;
      at_.setValues(values);
      emit_.addWithState(Op::MonitorExit, at_.stateAt(0), {lock_});
    }
    if (at_.caller != nullptr) {
      at_.caller->throwException(exception);
    } else {
      emit_.end(emit_.graph.newNode(Op::Unwind, Type::Void, {exception}));
    }
  }

  ParserFrame& at_;
  GraphBuilder& emit_;
  const Outline& outline_;
  std::vector<Target> targets_;  // by place
  JoinPoint returns_;
  Block* entry_ = nullptr;
  Node* lock_ = at_.method.access.isSynchronized() ? at_.lock() : nullptr;
  uint32_t place_ = 0;
  uint32_t next_ = 0;
};

}  // namespace

void parseMethod(ParserFrame& root) { MethodParser(root).run(); }

Node* parseInlined(ParserFrame& caller, Method& callee, std::span<Node* const> arguments) {
  ParserFrame frame(caller.emit, callee, &caller, std::nullopt);
  uint32_t slot = 0;
  for (Node* argument : arguments)
    frame.setLocal(std::exchange(slot, slot + slotsOf(argument->type)), argument);
  return MethodParser(frame).run();
}

}  // namespace demi::ir
