#include "core/classfile/null_pointer_message.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <set>
#include <vector>

#include "core/classfile/specified_names.h"
#include "core/classfile/stack_effect.h"

namespace demi {
namespace {

constexpr uint32_t kUnknownSource = UINT32_MAX;

// Finds which instruction pushed each operand, where all paths agree on one.
class OperandSources {
 public:
  struct Inputs {
    uint32_t top = kUnknownSource;
    uint32_t deepest = kUnknownSource;  // the array, or the receiver
    uint64_t storedLocals = 0;          // of the first 64, on the first path that was found to lead here
  };

  OperandSources(const ConstantPool& pool, const Code& code)
      : pool_(pool), code_(code.bytecode), inputs_(code_.size()), isJoin_(code_.size()) {
    for (uint32_t bci = 0; bci < code_.size(); bci = Instruction(code_, bci).next()) {
      Instruction(code_, bci).forEachTarget([&](uint32_t target) { isJoin_[target] = 1; });
    }
    flowTo(0, {});
    for (const ExceptionHandler& handler : code.handlers) {
      isJoin_[handler.handler] = 1;
      flowTo(handler.handler, {.stack = {kUnknownSource}});
    }
    while (!pending_.empty() && steps_ < kMaxSteps) followFrom(pending_.extract(pending_.begin()).value());
    if (steps_ >= kMaxSteps) inputs_.assign(inputs_.size(), {});
  }

  const Inputs& at(uint32_t bci) const { return inputs_[bci]; }

 private:
  // Past this, a message does without its cause.
  static constexpr size_t kMaxSteps = 4 * kMB;

  struct State {
    std::vector<uint32_t> stack;
    uint64_t storedLocals = 0;
  };

  void flowTo(uint32_t target, const State& state) {
    steps_ += 1 + state.stack.size();
    if (steps_ >= kMaxSteps) return;
    auto [entry, hasChanged] = joins_.try_emplace(target, state);
    std::vector<uint32_t>& known = entry->second.stack;
    for (size_t i = 0; i < known.size() && i < state.stack.size(); ++i) {
      if (known[i] != state.stack[i]) hasChanged |= std::exchange(known[i], kUnknownSource) != kUnknownSource;
    }
    if (hasChanged) pending_.insert(target);
  }

  void followFrom(uint32_t bci) {
    State state = joins_[bci];
    while (bci < code_.size()) {
      ++steps_;
      const Instruction instruction(code_, bci);
      if (!apply(instruction, state)) return;
      instruction.forEachTarget([&](uint32_t target) { flowTo(target, state); });
      if (!instruction.info().fallsThrough()) return;
      bci = instruction.next();
      if (bci < code_.size() && isJoin_[bci] != 0) {
        flowTo(bci, state);
        return;
      }
    }
  }

  // False if the stack is too low, as it may be in a handler that nothing reaches.
  bool apply(const Instruction& instruction, State& state) {
    const BytecodeInfo& info = instruction.info();
    const StackEffect effect = stackEffectOf(instruction, pool_);
    std::vector<uint32_t>& stack = state.stack;
    if (effect.pops > stack.size()) return false;
    const size_t base = stack.size() - effect.pops;
    Inputs& inputs = inputs_[instruction.bci()];
    inputs.storedLocals = state.storedLocals;
    if (effect.pops > 0) {
      inputs.top = stack.back();
      inputs.deepest = stack[base];
    }

    if (info.role == BytecodeRole::StoresLocal && instruction.local() < 64) {
      state.storedLocals |= uint64_t{effect.pops == 2 ? 3U : 1U} << instruction.local();
    }
    if (instruction.bytecode() == Bytecode::Checkcast) return true;
    for (uint32_t i = 0; i < effect.pushes; ++i) {
      const bool isMoved = info.role == BytecodeRole::Shuffles;
      stack.push_back(isMoved ? stack[base + (info.pushes[i] - 'a')] : instruction.bci());
    }
    const auto first = stack.begin() + static_cast<ptrdiff_t>(base);
    stack.erase(first, first + effect.pops);
    return true;
  }

  const ConstantPool& pool_;
  Bytes code_;
  std::vector<Inputs> inputs_;
  std::vector<uint8_t> isJoin_;
  std::map<uint32_t, State> joins_;
  std::set<uint32_t> pending_;
  size_t steps_ = 0;
};

constexpr size_t kLangPrefixSize = packageOf(kObjectClassName).size() + 1;

std::string shortClassName(std::string_view name) {
  return withDots(name == kObjectClassName || name == kStringClassName ? name.substr(kLangPrefixSize) : name);
}

std::string describeCallee(const ConstantPool& pool, uint16_t index) {
  const auto [name, descriptor] = pool.member(index);
  std::string parameters;
  for (const std::string_view parameter : MethodDescriptor(descriptor)) {
    if (!parameters.empty()) parameters += ", ";
    const std::string type = sourceTypeOf(parameter);
    // A prefix is enough here, so StringBuilder is shortened too.
    const bool isShortened =
        type.starts_with(withDots(kObjectClassName)) || type.starts_with(withDots(kStringClassName));
    parameters += type.substr(isShortened ? kLangPrefixSize : 0);
  }
  return fmt::format("{}.{}({})", shortClassName(pool.className(pool.memberClassIndex(index))), name,
                     parameters);
}

std::string describeFailure(const ConstantPool& pool, const Instruction& instruction) {
  static constexpr std::array<std::string_view, 8> kElements{"int",    "long",         "float", "double",
                                                             "object", "byte/boolean", "char",  "short"};
  using enum Bytecode;
  const Bytecode bytecode = instruction.bytecode();
  const auto elementAfter = [&](Bytecode first) {
    return kElements[std::to_underlying(bytecode) - std::to_underlying(first)];
  };
  const auto name = [&] { return pool.member(instruction.constantIndex()).name; };
  if (bytecode >= Iaload && bytecode <= Saload) {
    return fmt::format("Cannot load from {} array", elementAfter(Iaload));
  }
  if (bytecode >= Iastore && bytecode <= Sastore) {
    return fmt::format("Cannot store to {} array", elementAfter(Iastore));
  }
  switch (bytecode) {
    case Arraylength: return "Cannot read the array length";
    case Athrow: return "Cannot throw exception";
    case Monitorenter: return "Cannot enter synchronized block";
    case Monitorexit: return "Cannot exit synchronized block";
    case Getfield: return fmt::format(R"(Cannot read field "{}")", name());
    case Putfield: return fmt::format(R"(Cannot assign field "{}")", name());
    case Invokevirtual:
    case Invokespecial:
    case Invokeinterface:
      if (name() == "<init>") return {};
      return fmt::format(R"(Cannot invoke "{}")", describeCallee(pool, instruction.constantIndex()));
    default: return {};
  }
}

// Turns the instructions that made a value back into an expression.
class ExpressionPrinter {
 public:
  ExpressionPrinter(const ConstantPool& pool, const Code& code, std::string_view descriptor, bool isStatic)
      : pool_(pool), code_(code), descriptor_(descriptor), isStatic_(isStatic), sources_(pool, code) {}

  std::string describeCause(uint32_t bci) {
    const uint32_t source = sources_.at(bci).deepest;
    const std::string expression = describe(source, kMaxDereferences);
    if (expression.empty()) return {};
    const bool isCall = Instruction(code_.bytecode, source).info().role == BytecodeRole::Invokes;
    return fmt::format(R"( because {}"{}" is null)", isCall ? "the return value of " : "", expression);
  }

 private:
  static constexpr uint32_t kMaxDereferences = 5;

  // Empty if nothing can be said.
  std::string describe(uint32_t bci, uint32_t dereferences) {
    if (bci == kUnknownSource || dereferences == 0 || termsLeft_ == 0) return {};
    --termsLeft_;
    using enum Bytecode;
    const Instruction instruction(code_.bytecode, bci);
    const Bytecode bytecode = instruction.bytecode();
    const OperandSources::Inputs& inputs = sources_.at(bci);
    if (instruction.info().role == BytecodeRole::LoadsLocal) return describeLocal(instruction);
    if (bytecode >= IconstM1 && bytecode <= Iconst5) {
      return std::to_string(std::to_underlying(bytecode) - std::to_underlying(Iconst0));
    }
    switch (bytecode) {
      case AconstNull: return "null";
      case Bipush:
      case Sipush: return std::to_string(instruction.immediate());
      case Iaload:
      case Aaload: {
        const std::string array = describe(inputs.deepest, dereferences - 1);
        const std::string index = describe(inputs.top, dereferences);
        return fmt::format("{}[{}]", array.empty() ? "<array>" : array, index.empty() ? "..." : index);
      }
      case Getstatic:
      case Getfield: {
        const uint16_t field = instruction.constantIndex();
        const std::string owner = bytecode == Getfield
                                      ? describe(inputs.top, dereferences - 1)
                                      : shortClassName(pool_.className(pool_.memberClassIndex(field)));
        return fmt::format("{}{}{}", owner, owner.empty() ? "" : ".", pool_.member(field).name);
      }
      case Invokevirtual:
      case Invokespecial:
      case Invokestatic:
      case Invokeinterface: return describeCallee(pool_, instruction.constantIndex());
      default: return {};
    }
  }

  std::string_view declaredName(uint16_t local, uint32_t bci) const {
    std::string_view found;
    code_.attributes.forEach(pool_, [&](std::string_view attribute, Bytes contents) {
      if (attribute != "LocalVariableTable") return;
      AttributeReader table(contents);
      for (uint16_t left = table.u2(); left > 0 && found.empty(); --left) {
        const uint32_t start = table.u2();
        const uint32_t end = start + table.u2();
        const uint16_t name = table.u2();
        table.u2();
        if (table.u2() == local && start <= bci && bci <= end) found = pool_.text(name);
      }
    });
    return found;
  }

  std::string describeLocal(const Instruction& load) const {
    const uint16_t local = load.local();
    const uint32_t originalBci = code_.originalBci.empty() ? load.bci() : code_.originalBci[load.bci()];
    if (const std::string_view name = declaredName(local, originalBci); !name.empty())
      return std::string(name);

    if (local < 64 && ((sources_.at(load.bci()).storedLocals >> local) & 1) == 0) {
      if (!isStatic_ && local == 0) return "this";
      uint32_t end = isStatic_ ? 0 : 1;
      uint32_t number = 1;
      for (const std::string_view parameter : MethodDescriptor(descriptor_)) {
        end += slotsOf(typeOfDescriptor(parameter));
        if (local < end) return fmt::format("<parameter{}>", number);
        ++number;
      }
    }
    return fmt::format("<local{}>", local);
  }

  const ConstantPool& pool_;
  const Code& code_;
  std::string_view descriptor_;
  bool isStatic_;
  OperandSources sources_;
  // Indices nest without limit.
  uint32_t termsLeft_ = 64;
};

}  // namespace

std::string nullPointerMessage(const ConstantPool& pool, const Code& code, std::string_view descriptor,
                               bool isStatic, uint32_t bci) {
  const std::string failure = describeFailure(pool, Instruction(code.bytecode, bci));
  if (failure.empty()) return {};
  return failure + ExpressionPrinter(pool, code, descriptor, isStatic).describeCause(bci);
}

}  // namespace demi
