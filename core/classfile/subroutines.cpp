// Class files do not say where a subroutine ends, and control may leave one by a branch or an exception as
// well as by ret. So an instruction belongs to the outermost active call that reaches it, where a jsr counts
// as going straight on. Each call is emitted whole, in the original order, and then the calls that it makes.
#include "core/classfile/subroutines.h"

#include <algorithm>

#include "core/base/arena.h"
#include "core/classfile/byte_writer.h"
#include "core/classfile/format.h"
#include "core/classfile/stack_effect.h"
#include "core/classfile/work_budget.h"

namespace demi {
namespace {

constexpr size_t kMaxSubroutineDepth = 64;
constexpr size_t kMaxInlinedLength = kMB - 1;
constexpr size_t kMaxInlinedHandlers = 65535;
constexpr uint64_t kStepsPerCopiedInstruction = 32;

// Conditional branches come in adjacent pairs of opposites.
uint8_t oppositeBranch(Bytecode branch) {
  const auto first = std::to_underlying(branch < Bytecode::Ifnull ? Bytecode::Ifeq : Bytecode::Ifnull);
  return first + ((std::to_underlying(branch) - first) ^ 1);
}

class SubroutineInliner {
 public:
  SubroutineInliner(const Code& code, WorkBudget& budget)
      : code_(code), budget_(budget), copies_(code.bytecode.size(), kAbsent) {}

  Code run(Arena& arena) {
    emitBody(0);
    Code result = code_;
    result.bytecode = arena.copy(out_.bytes());
    result.handlers = arena.copy(handlers_);
    result.originalBci = arena.copy(originalBci_);
    return result;
  }

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;
  static constexpr uint32_t kClaimed = UINT32_MAX - 1;

  // An offset in the output that waits for the position of an original instruction's copy.
  struct Reference {
    uint32_t instruction;
    uint32_t operand;
    uint32_t target;
  };
  struct Body {
    std::vector<uint32_t> members;  // original bcis, in ascending order
    std::vector<Reference> branches;
    std::vector<Reference> calls;
  };
  struct Call {
    uint32_t entry;
    uint32_t continuation;  // in the output
    std::optional<uint16_t> addressLocal;
  };

  [[noreturn]] static void refuse(const char* why) { throw LimitExceeded(why); }

  Instruction at(uint32_t bci) const { return {code_.bytecode, bci}; }
  uint32_t position() const { return static_cast<uint32_t>(out_.size()); }

  static bool goesOn(const Instruction& instruction) {
    return instruction.info().fallsThrough() && instruction.bytecode() != Bytecode::Ret;
  }

  std::vector<uint32_t> claimFrom(uint32_t entry) {
    std::vector<uint32_t> members;
    const auto claim = [&](uint32_t bci) {
      budget_.spend(1);
      if (bci == copies_.size() || copies_[bci] != kAbsent) return;
      copies_[bci] = kClaimed;
      members.push_back(bci);
    };
    claim(entry);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (size_t i = 0; i < members.size(); ++i) {
      const Instruction instruction = at(members[i]);
      budget_.spend(kStepsPerCopiedInstruction + code_.handlers.size());
      if (goesOn(instruction)) claim(instruction.next());
      if (!isJsr(instruction)) instruction.forEachTarget(claim);
      for (const ExceptionHandler& handler : code_.handlers) {
        if (handler.covers(instruction.bci())) claim(handler.handler);
      }
    }
    std::ranges::sort(members);
    return members;
  }

  // Returns where the copy of `entry` is.
  uint32_t emitBody(uint32_t entry) {
    Body body{.members = claimFrom(entry)};
    for (size_t i = 0; i < body.members.size(); ++i) {
      const Instruction instruction = at(body.members[i]);
      copies_[instruction.bci()] = position();
      emitInstruction(instruction, body);
      const bool nextFollows = i + 1 < body.members.size() && body.members[i + 1] == instruction.next();
      if (goesOn(instruction) && !nextFollows) emitFallThrough(instruction.next(), body);
      originalBci_.resize(position(), instruction.bci());
      if (position() > kMaxInlinedLength) refuse("Inlining subroutines gives more than 1 MB of code");
    }
    for (const Reference& branch : body.branches) resolve(branch, copies_[branch.target]);
    if (!body.members.empty()) copyHandlers(body.members);

    for (const Reference& call : body.calls) {
      beginCall(call);
      resolve(call, emitBody(call.target));
      active_.pop_back();
    }
    const uint32_t start = copies_[entry];
    for (const uint32_t bci : body.members) copies_[bci] = kAbsent;
    return start;
  }

  void beginCall(const Reference& call) {
    if (std::ranges::find(active_, call.target, &Call::entry) != active_.end()) {
      refuse("Recursive call to jsr entry");
    }
    if (active_.size() == kMaxSubroutineDepth) refuse("Subroutines are nested more than 64 deep");
    const Instruction first = at(call.target);
    const bool savesAddress =
        first.info().role == BytecodeRole::StoresLocal && localTypeOf(first) == JavaType::Reference;
    active_.push_back({.entry = call.target,
                       .continuation = call.operand + 4,
                       .addressLocal = savesAddress ? std::optional(first.local()) : std::nullopt});
  }

  void resolve(const Reference& reference, uint32_t target) {
    out_.patchU4(reference.operand, target - reference.instruction);
  }

  void emit(Bytecode bytecode) { out_.u1(std::to_underlying(bytecode)); }

  void emitOffset(std::vector<Reference>& references, uint32_t instruction, uint32_t target) {
    references.push_back({.instruction = instruction, .operand = position(), .target = target});
    out_.u4(0);
  }

  void emitJump(std::vector<Reference>& references, uint32_t target) {
    emit(Bytecode::GotoW);
    emitOffset(references, position() - 1, target);
  }

  void emitFallThrough(uint32_t next, Body& body) {
    if (next == code_.bytecode.size()) {
      emit(Bytecode::Athrow);
    } else {
      emitJump(body.branches, next);
    }
  }

  void emitInstruction(const Instruction& instruction, Body& body) {
    const BytecodeRole role = instruction.info().role;
    if (isJsr(instruction)) {
      emit(Bytecode::AconstNull);
      emitJump(body.calls, instruction.target());
    } else if (instruction.bytecode() == Bytecode::Ret) {
      emitReturn(instruction.local());
    } else if (role == BytecodeRole::Switches) {
      emitSwitch(instruction, body);
    } else if (role == BytecodeRole::Branches || role == BytecodeRole::Jumps) {
      if (role == BytecodeRole::Branches) out_.u1(oppositeBranch(instruction.bytecode())).u2(8);
      emitJump(body.branches, instruction.target());
    } else {
      out_.append(code_.bytecode.subspan(instruction.bci(), instruction.length()));
    }
  }

  // A ret may return from several calls at once. The verifier refuses the method if this picks the wrong one.
  void emitReturn(uint16_t local) {
    if (active_.empty()) {
      emit(Bytecode::Athrow);
      return;
    }
    const Call* call = &active_.back();
    for (const Call& candidate : active_) {
      if (candidate.addressLocal == local) call = &candidate;
    }
    const uint32_t offset = call->continuation - position();
    emit(Bytecode::GotoW);
    out_.u4(offset);
  }

  void emitSwitch(const Instruction& instruction, Body& body) {
    const uint32_t start = position();
    const uint32_t count = instruction.caseCount();
    const bool isTable = instruction.bytecode() == Bytecode::Tableswitch;
    emit(instruction.bytecode());
    while (position() % 4 != 0) out_.u1(0);
    emitOffset(body.branches, start, instruction.target());
    if (isTable) {
      out_.u4(instruction.switchCase(0).key).u4(instruction.switchCase(count - 1).key);
    } else {
      out_.u4(count);
    }
    for (uint32_t i = 0; i < count; ++i) {
      if (!isTable) out_.u4(instruction.switchCase(i).key);
      emitOffset(body.branches, start, instruction.switchCase(i).target);
    }
  }

  void copyHandlers(std::span<const uint32_t> members) {
    const auto firstCopyFrom = [&](uint32_t bci) {
      const auto member = std::ranges::lower_bound(members, bci);
      return member == members.end() ? position() : copies_[*member];
    };
    for (const ExceptionHandler& handler : code_.handlers) {
      const uint32_t start = firstCopyFrom(handler.start);
      const uint32_t end = firstCopyFrom(handler.end);
      if (start == end) continue;
      handlers_.push_back(
          {.start = start, .end = end, .handler = copies_[handler.handler], .catchType = handler.catchType});
    }
    if (handlers_.size() > kMaxInlinedHandlers) refuse("Inlining subroutines gives over 65535 handlers");
  }

  const Code& code_;
  WorkBudget& budget_;
  // For each original instruction that an active call has claimed, where its copy is.
  std::vector<uint32_t> copies_;
  std::vector<Call> active_;
  ByteWriter out_;
  std::vector<uint16_t> originalBci_;
  std::vector<ExceptionHandler> handlers_;
};

}  // namespace

bool hasSubroutines(Bytes code) {
  for (uint32_t bci = 0; bci < code.size(); bci = Instruction(code, bci).next()) {
    if (Instruction(code, bci).info().role == BytecodeRole::Subroutine) return true;
  }
  return false;
}

Code inlineSubroutines(const Code& code, Arena& arena, WorkBudget& budget) {
  return hasSubroutines(code.bytecode) ? SubroutineInliner(code, budget).run(arena) : code;
}

Code inlineSubroutines(const Code& code, uint16_t majorVersion, Arena& arena) {
  if (majorVersion >= versionOfJava(7)) return code;
  WorkBudget unlimited;
  return inlineSubroutines(code, arena, unlimited);
}

}  // namespace demi
