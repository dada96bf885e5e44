#include "core/classfile/verification/type_inference.h"

#include <set>

#include "core/classfile/verification/type_flow.h"

namespace demi::verification {
namespace {

class TypeInference final : TypeFlow {
 public:
  explicit TypeInference(MethodContext& method)
      : TypeFlow(method), isJoin_(method.code.bytecode.size()), inferred_(method.code.bytecode.size()) {
    const Bytes code = method.code.bytecode;
    for (uint32_t bci = 0; bci < code.size(); bci = Instruction(code, bci).next()) {
      Instruction(code, bci).forEachTarget([&](uint32_t target) { isJoin_[target] = 1; });
    }
    for (const ExceptionHandler& handler : method.code.handlers) isJoin_[handler.handler] = 1;
  }

  // Sweeping forwards, and only then starting over, lets a loop's head hear from all its branches at once.
  void run() {
    flowTo(0, {});
    for (uint32_t bci = 0; !pending_.empty();) {
      const auto ahead = pending_.lower_bound(bci);
      bci = pending_.extract(ahead == pending_.end() ? pending_.begin() : ahead).value();
      followFrom(bci++);
    }
  }

 private:
  void followFrom(uint32_t bci) {
    MethodContext& method = context();
    resumeFrom(*inferred_[bci]);
    do {
      method.bci = bci;
      if (!step()) return;
      bci = method.instruction().next();
      if (bci == isJoin_.size()) method.fail("Control flow falls through code end");
    } while (isJoin_[bci] == 0);
    flowTo(bci, frame().stack);
  }

  void flowTo(uint32_t target, std::span<const ValueType> stack) override {
    MethodContext& method = context();
    KeptFrame*& known = inferred_[target];
    if (known == nullptr) {
      known = method.keep({.locals = method.keep(frame().locals),
                           .stack = method.keep(stack),
                           .isThisUninitialized = frame().isThisUninitialized});
      pending_.insert(target);
      return;
    }
    method.budget.spend(1 + known->locals.size() + stack.size());
    if (known->stack.size() != stack.size()) {
      method.fail(fmt::format("Inconsistent stack height {} != {}", stack.size(), known->stack.size()));
    }
    bool hasChanged = frame().isThisUninitialized && !std::exchange(known->isThisUninitialized, true);
    for (size_t i = 0; i < stack.size(); ++i) {
      if (known->stack[i] == stack[i]) continue;
      hasChanged |= mergeInto(known->stack[i], stack[i]);
      if (known->stack[i].isTop()) method.fail("Mismatched stack types");
    }
    const std::vector<ValueType>& locals = frame().locals;
    for (size_t i = 0; i < known->locals.size(); ++i) {
      hasChanged |= mergeInto(known->locals[i], i < locals.size() ? locals[i] : kTop);
    }
    if (hasChanged) pending_.insert(target);
  }

  bool mergeInto(ValueType& known, ValueType arriving) const {
    if (known == arriving || known.isTop()) return false;
    const ValueType merged = context().types.merge(known, arriving);
    return std::exchange(known, merged) != merged;
  }

  std::vector<uint8_t> isJoin_;
  std::vector<KeptFrame*> inferred_;
  std::set<uint32_t> pending_;
};

}  // namespace

void inferTypes(MethodContext& context) {
  context.bci = 0;
  context.inlineSubroutines();
  TypeInference(context).run();
}

}  // namespace demi::verification
