#include <fmt/core.h>

#include <algorithm>

#include "compiler/regalloc/allocator.h"

namespace demi::lir {
namespace {

bool isCarriedWhole(MachineType type, const Move& move) {
  if (type == MachineType::Vector)
    return move.type == type &&
           (move.to.is(Place::Kind::WideSpill) || RegisterSet::of(Bank::Floating).contains(move.to.reg()));
  return move.type != MachineType::Vector && is64Bit(type) == is64Bit(move.type);
}

// Tracks which value each place holds, on every path, and compares that with what instructions expect. It
// shares nothing with the allocator, not even liveness.
class Checker {
 public:
  explicit Checker(const Program& program) : program_(program), entries_(program.blocks.size()) {
    for (const Operand& operand : program.operands) {
      if (operand.place.is(Place::Kind::Incoming)) incoming_ = std::max(incoming_, operand.place.index() + 1);
      if (operand.place.is(Place::Kind::Outgoing)) outgoing_ = std::max(outgoing_, operand.place.index() + 1);
    }
    entries_[0].assign(kRegisterCount + incoming_ + outgoing_ + program.spillWords + program.wideSpills,
                       kNoValue);
  }

  // Knowledge only shrinks from one round to the next, so a fault found early is a true one.
  std::string run() {
    std::vector<uint8_t> isStale(program_.blocks.size());
    isStale[0] = 1;
    for (bool again = true; again && fault_.empty();) {
      again = false;
      for (BlockId block = 0; block < program_.blocks.size() && fault_.empty(); ++block) {
        if (std::exchange(isStale[block], 0) == 0) continue;
        contents_ = entries_[block];
        const IndexRange instructions = program_.blocks[block].instructions;
        for (at_ = instructions.begin; at_ < instructions.end; ++at_) execute(program_.instructions[at_]);
        for (const BlockId successor : program_.successorsOf(block)) {
          if (!flow(block, successor)) continue;
          isStale[successor] = 1;
          again = again || successor <= block;
        }
      }
    }
    return fault_;
  }

 private:
  size_t cellOf(Place place) const {
    switch (place.kind()) {
      case Place::Kind::Incoming: return kRegisterCount + place.index();
      case Place::Kind::Outgoing: return kRegisterCount + incoming_ + place.index();
      case Place::Kind::Spill: return kRegisterCount + incoming_ + outgoing_ + place.index();
      case Place::Kind::WideSpill: return cellOf(Place::spill(program_.spillWords + place.index()));
      default: return place.index();
    }
  }

  ValueId valueIn(Place place) const {
    if (place.is(Place::Kind::Constant)) return place.index();
    return place.isRegister() || place.isOnStack() ? contents_[cellOf(place)] : kNoValue;
  }

  void expect(bool condition, const char* complaint, ValueId value) {
    if (!condition && fault_.empty())
      fault_ = fmt::format("instruction {}, value {}: {}", at_, value, complaint);
  }

  void execute(const MachineInstruction& instruction) {
    for (const Move& move : instruction.movesBefore.in(program_.moves)) {
      const ValueId value = valueIn(move.from);
      const bool isWhole = value != kNoValue && isCarriedWhole(program_.values[value].type, move);
      contents_[cellOf(move.to)] = isWhole ? value : kNoValue;
    }
    const auto operands = instruction.operands.in(program_.operands);
    for (const Operand& operand : operands) checkBefore(operand, instruction);
    for (const Reg reg : instruction.destroys) contents_[cellOf(reg)] = kNoValue;
    for (const Operand& operand : operands) {
      if (!isRead(operand.role)) contents_[cellOf(operand.place)] = kNoValue;
    }
    if (instruction.needsOopMap) collect(instruction);
    for (const Operand& operand : operands) {
      if (isReadLate(operand.role)) {
        expect(valueIn(operand.place) == operand.value, "does not survive the instruction", operand.value);
      }
    }
    for (const Operand& operand : operands) {
      if (isRead(operand.role)) continue;
      expect(valueIn(operand.place) == kNoValue, "shares its place with another result", operand.value);
      contents_[cellOf(operand.place)] = operand.value;
    }
  }

  void checkBefore(const Operand& operand, const MachineInstruction& instruction) {
    const Role role = operand.role;
    const Place place = operand.place;
    if (isRead(role)) expect(valueIn(place) == operand.value, "is not where it is read", operand.value);
    if (role == Role::Argument || role == Role::State || role == Role::FixedOutput) return;
    const bool isInBank = RegisterSet::of(bankOf(program_.values[operand.value].type)).contains(place.reg());
    expect(isInBank || (role == Role::MemoryInput && place.isOnStack()), "needs a register", operand.value);
    if (role != Role::Temporary) return;
    const auto overlaps = [&](const Operand& other) { return &other != &operand && other.place == place; };
    expect(!instruction.destroys.contains(place.reg()) &&
               std::ranges::none_of(instruction.operands.in(program_.operands), overlaps),
           "is not a register of its own", operand.value);
  }

  // A moving collection: it must be shown only references, each once, and those that it is not shown go
  // stale.
  void collect(const MachineInstruction& instruction) {
    std::vector<ValueId> before = contents_;
    for (ValueId& value : contents_) {
      if (value != kNoValue && isRoot(program_.values[value].type)) value = kNoValue;
    }
    for (const Root& root : instruction.roots.in(program_.roots)) {
      const ValueId value = std::exchange(before[cellOf(root.place)], kNoValue);
      expect(value != kNoValue && program_.values[value].type == root.type, "is a false root", value);
      contents_[cellOf(root.place)] = value;
    }
  }

  // Returns whether that changed what is known at the start of `to`.
  bool flow(BlockId from, BlockId to) {
    std::vector<ValueId> arriving = contents_;
    const auto predecessors = program_.predecessorsOf(to);
    const auto edge = static_cast<uint32_t>(std::ranges::find(predecessors, from) - predecessors.begin());
    for (const Phi& phi : program_.blocks[to].phis.in(program_.phis)) {
      if (phi.place == Place{}) continue;
      expect(valueIn(phi.place) == program_.inputOf(phi, edge), "does not get its input", phi.value);
      arriving[cellOf(phi.place)] = phi.value;
    }
    std::vector<ValueId>& known = entries_[to];
    for (size_t cell = 0; cell < known.size(); ++cell) {
      if (arriving[cell] != known[cell]) arriving[cell] = kNoValue;
    }
    return std::exchange(known, arriving) != arriving;
  }

  const Program& program_;
  uint32_t incoming_ = 0;
  uint32_t outgoing_ = 0;
  std::vector<std::vector<ValueId>> entries_;  // by block; empty until it has been reached
  std::vector<ValueId> contents_;
  Position at_ = 0;
  std::string fault_;
};

}  // namespace

std::string findAllocationFault(const Program& program) { return Checker(program).run(); }

}  // namespace demi::lir
