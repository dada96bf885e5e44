// Follows every path through the code, noting how many monitors are held and which slots surely hold each of
// their objects. Where paths meet they must agree on the number, and only what both know of the slots is
// kept.
#include "core/classfile/lock_balance.h"

#include <algorithm>
#include <cstring>

#include "core/classfile/control_flow.h"
#include "core/classfile/liveness.h"
#include "core/classfile/stack_effect.h"

namespace demi {
namespace {

// A step looks at one note or one handler. The largest methods that javac can write need far fewer.
constexpr int64_t kMostBalanceSteps = 1 << 24;
constexpr int64_t kStepsToKeepNote = 32;

// A slot holds the object of that name. The operands are numbered after the locals.
struct SlotNote {
  // A locked object is named by how many monitors were held before it. The names from here on are for any
  // other value, and last only to the end of a block: they tell which slots hold copies of it.
  static constexpr uint32_t kFirstPassingName = 1U << 31;

  uint32_t slot;
  uint32_t name;

  auto operator<=>(const SlotNote&) const = default;
  bool isPassing() const { return name >= kFirstPassingName; }
};

struct HeldLocks {
  uint32_t count = 0;
  uint32_t nextOperand = 0;
  std::vector<SlotNote> notes;
};

class LockBalance {
 public:
  LockBalance(const Code& code, const ConstantPool& pool)
      : code_(code), pool_(pool), flow_(code), atStart_(flow_.blocks().size()), isPending_(atStart_.size()) {}

  bool check() {
    arrive(0, {.nextOperand = code_.maxLocals});
    while (isBalanced() && !pending_.empty()) {
      const uint32_t block = pending_.back();
      pending_.pop_back();
      isPending_[block] = false;
      runBlock(block);
    }
    return isBalanced();
  }

  // After check().
  std::vector<uint32_t> lockedLocalsAt(uint32_t bci) {
    const uint32_t block = flow_.blockAt(bci);
    if (!atStart_[block]) return {};
    now_ = atStart_[block].value_or(HeldLocks{});
    for (uint32_t at = flow_.blocks()[block].start; at < bci; at = Instruction(code_.bytecode, at).next())
      execute(Instruction(code_.bytecode, at));
    std::vector<uint32_t> locals;
    for (uint32_t name = now_.count; name-- > 0;) {
      const auto holder = std::ranges::find_if(now_.notes, [&](SlotNote note) {
        return note.name == name && note.slot < code_.maxLocals && isLive(note.slot, block, bci);
      });
      if (holder != now_.notes.end()) locals.push_back(holder->slot);
    }
    return locals;
  }

 private:
  bool isBalanced() const { return !hasFailed_ && stepsLeft_ > 0; }

  bool isLive(uint32_t local, uint32_t block, uint32_t bci) const {
    bool isFound = false;
    Liveness(flow_, JavaType::Reference, {.first = local, .count = 1})
        .forEachInstruction(block,
                            [&](uint32_t at, LocalSet live) { isFound |= at == bci && live.contains(0); });
    return isFound;
  }

  void arrive(uint32_t block, HeldLocks locks) {
    stepsLeft_ -= 1 + (std::ssize(locks.notes));
    std::erase_if(locks.notes, [](SlotNote note) { return note.isPassing(); });
    stepsLeft_ -= kStepsToKeepNote * std::ssize(locks.notes);
    std::ranges::sort(locks.notes);
    if (std::optional<HeldLocks>& known = atStart_[block]) {
      hasFailed_ |= known->count != locks.count;
      const auto isLost = [&](SlotNote note) { return !std::ranges::binary_search(locks.notes, note); };
      if (std::erase_if(known->notes, isLost) == 0) return;
    } else {
      locks.notes.shrink_to_fit();
      known = std::move(locks);
    }
    if (!isPending_[block]) pending_.push_back(block);
    isPending_[block] = true;
  }

  void runBlock(uint32_t block) {
    now_ = atStart_[block].value_or(HeldLocks{});
    areHandlersUpToDate_ = false;
    const ControlFlow::BytecodeBlock& range = flow_.blocks()[block];
    for (uint32_t bci = range.start; bci < range.end && isBalanced();) {
      const Instruction instruction(code_.bytecode, bci);
      stepsLeft_ -= 1 + std::ssize(now_.notes);
      // An exit that is found to match cannot fail.
      const BytecodeRole role = instruction.info().role;
      if (role == BytecodeRole::Invokes || role == BytecodeRole::AlwaysThrows ||
          (role == BytecodeRole::Throws && instruction.bytecode() != Bytecode::Monitorexit)) {
        throwAt(bci);
      }
      execute(instruction);
      bci = instruction.next();
    }
    for (const uint32_t successor : flow_.successorsOf(block)) {
      if (isBalanced()) arrive(successor, now_);
    }
  }

  void throwAt(uint32_t bci) {
    if (std::exchange(areHandlersUpToDate_, true)) return;
    HeldLocks caught{.count = now_.count, .nextOperand = code_.maxLocals + 1U, .notes = now_.notes};
    std::erase_if(caught.notes,
                  [&](SlotNote note) { return note.isPassing() || note.slot >= code_.maxLocals; });
    for (const ExceptionHandler& handler : code_.handlers) {
      if (--stepsLeft_ <= 0) return;
      if (!handler.covers(bci)) continue;
      arrive(flow_.blockAt(handler.handler), caught);
      if (handler.catchType == 0) return;
    }
    hasFailed_ |= now_.count != 0;
  }

  void execute(const Instruction& instruction) {
    const BytecodeInfo& info = instruction.info();
    const StackEffect effect = stackEffectOf(instruction, pool_);
    const uint32_t end = now_.nextOperand;
    const uint32_t first = end - effect.pops;
    std::vector<SlotNote> added;
    if (info.role == BytecodeRole::LoadsLocal && info.pushes == "A") {
      copy(instruction.local(), first, added);
    } else if (info.role == BytecodeRole::StoresLocal) {
      if (info.pops == "A") copy(first, instruction.local(), added);
      areHandlersUpToDate_ &= !forget(instruction.local(), instruction.local() + effect.pops);
    } else if (info.role == BytecodeRole::Shuffles) {
      for (uint32_t i = 0; i < effect.pushes; ++i) copy(first + (info.pushes[i] - 'a'), first + i, added);
    } else if (instruction.bytecode() == Bytecode::Monitorenter) {
      enter(first);
    } else if (instruction.bytecode() == Bytecode::Monitorexit) {
      exit(first);
    } else if (info.role == BytecodeRole::Returns) {
      hasFailed_ |= now_.count != 0;
    }
    forget(first, end);
    now_.notes.insert(now_.notes.end(), added.begin(), added.end());
    now_.nextOperand = first + effect.pushes;
  }

  uint32_t passingNameOf(uint32_t slot) {
    const auto found = std::ranges::find_if(
        now_.notes, [=](SlotNote note) { return note.slot == slot && note.isPassing(); });
    if (found != now_.notes.end()) return found->name;
    now_.notes.push_back({.slot = slot, .name = nextPassingName_});
    return nextPassingName_++;
  }

  void copy(uint32_t from, uint32_t to, std::vector<SlotNote>& added) {
    passingNameOf(from);
    for (const SlotNote note : now_.notes) {
      if (note.slot == from) added.push_back({.slot = to, .name = note.name});
    }
  }

  // Returns whether any of those slots held a locked object.
  bool forget(uint32_t first, uint32_t end) {
    bool wasLocked = false;
    std::erase_if(now_.notes, [&](SlotNote note) {
      const bool isWithin = first <= note.slot && note.slot < end;
      wasLocked |= isWithin && !note.isPassing();
      return isWithin;
    });
    return wasLocked;
  }

  void enter(uint32_t slot) {
    const uint32_t name = passingNameOf(slot);
    for (size_t i = now_.notes.size(); i-- > 0;) {
      if (now_.notes[i].name == name) now_.notes.push_back({.slot = now_.notes[i].slot, .name = now_.count});
    }
    ++now_.count;
    areHandlersUpToDate_ = false;
  }

  void exit(uint32_t slot) {
    if (now_.count == 0 ||
        std::ranges::count(now_.notes, SlotNote{.slot = slot, .name = now_.count - 1}) == 0) {
      hasFailed_ = true;
      return;
    }
    --now_.count;
    std::erase_if(now_.notes, [&](SlotNote note) { return note.name == now_.count; });
    areHandlersUpToDate_ = false;
  }

  const Code& code_;
  const ConstantPool& pool_;
  ControlFlow flow_;
  std::vector<std::optional<HeldLocks>> atStart_;  // by block
  std::vector<bool> isPending_;
  std::vector<uint32_t> pending_;
  HeldLocks now_;
  // The same handlers cover all of a block, so they need to hear of it again only when something has changed.
  bool areHandlersUpToDate_ = false;
  bool hasFailed_ = false;
  uint32_t nextPassingName_ = SlotNote::kFirstPassingName;
  int64_t stepsLeft_ = kMostBalanceSteps;
};

bool usesMonitors(Bytes bytecode) {
  // Most methods do not even have the byte, which is much quicker to find out.
  const auto hasByte = [&](Bytecode wanted) {
    return std::memchr(bytecode.data(), std::to_underlying(wanted), bytecode.size()) != nullptr;
  };
  if (!hasByte(Bytecode::Monitorenter) && !hasByte(Bytecode::Monitorexit)) return false;
  for (uint32_t bci = 0; bci < bytecode.size(); bci = Instruction(bytecode, bci).next()) {
    const Bytecode found = Instruction(bytecode, bci).bytecode();
    if (found == Bytecode::Monitorenter || found == Bytecode::Monitorexit) return true;
  }
  return false;
}

}  // namespace

bool hasBalancedLocks(const Code& code, const ConstantPool& pool) {
  return !usesMonitors(code.bytecode) || LockBalance(code, pool).check();
}

std::vector<uint32_t> lockedLocalsAt(const Code& code, const ConstantPool& pool, uint32_t bci) {
  if (!usesMonitors(code.bytecode)) return {};
  LockBalance balance(code, pool);
  return balance.check() ? balance.lockedLocalsAt(bci) : std::vector<uint32_t>();
}

}  // namespace demi
