#pragma once

#include <span>
#include <vector>

#include "compiler/limits.h"
#include "compiler/regalloc/place.h"

// A method as the register allocator sees it: in SSA form, with instructions that are nothing but their
// operands and the registers that they destroy.
namespace demi::lir {

using BlockId = uint32_t;
// An instruction's index in the whole program.
using Position = uint32_t;

// A stretch of one of the program's tables.
struct IndexRange {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  template <class Table>
  auto in(Table& table) const {
    return std::span(table.data() + begin, size());
  }
};

struct Value {
  MachineType type;
  // No instruction defines a constant. It is loaded where it is needed, anywhere that `block` dominates.
  bool isConstant = false;
  BlockId block = 0;
};

enum class Role : uint8_t {
  // Read before the instruction writes anything.
  Input,        // in a register
  MemoryInput,  // in a register or on the stack
  Argument,     // moved to the place that the operand names; for calls, which have no other inputs
  // Left intact by the whole instruction.
  LateInput,  // in a register
  State,      // anywhere
  // Written.
  Temporary,    // a register that is nothing else's
  Output,       // a register, which may be an early input's or one that the instruction destroys
  FixedOutput,  // appears in the place that the operand names
};

constexpr bool isRead(Role role) { return role <= Role::State; }
constexpr bool isReadEarly(Role role) { return role <= Role::Argument; }
constexpr bool isReadLate(Role role) { return isRead(role) && !isReadEarly(role); }

struct Operand {
  ValueId value;
  Role role;
  bool isLast = false;  // the value is dead after this instruction; set on one of its operands only
  Place place;
};

struct MachineInstruction {
  IndexRange operands;
  RegisterSet destroys;
  bool needsOopMap = false;

  // Filled in by the allocator.
  IndexRange movesBefore;
  IndexRange roots;
};

struct Phi {
  ValueId value;
  uint32_t firstInput;  // in Program::phiInputs, which has one for each predecessor
  Place place;          // on entry to its block; None if it is never used
};

// A block ends with an instruction that defines nothing. One with several predecessors or with phis is a
// merge, and is the only successor of each of them. A call may be followed by an edge to its handler, if it
// destroys every register and only the block's last instruction, without operands, comes after it.
struct MachineBlock {
  IndexRange instructions;
  IndexRange phis;
  IndexRange predecessors;  // in Program::edges, as are the successors
  IndexRange successors;
  float frequency = 1;
  bool isCold = false;

  bool isMerge() const { return predecessors.size() > 1 || !phis.empty(); }
};

// A place that holds a reference at a safepoint.
struct Root {
  Place place;
  MachineType type;
};

// Blocks come in the order in which they are allocated: each after one of its predecessors and after its
// dominators, the blocks of a loop together, and cold ones last.
struct Program {
  ir::Limits limits;
  std::vector<Value> values;
  std::vector<Operand> operands;
  std::vector<MachineInstruction> instructions;
  std::vector<MachineBlock> blocks;
  std::vector<Phi> phis;
  std::vector<ValueId> phiInputs;
  std::vector<BlockId> edges;

  // Filled in by the allocator.
  std::vector<Move> moves;
  std::vector<Root> roots;
  uint32_t spillWords = 0;
  uint32_t wideSpills = 0;

  std::span<Operand> operandsAt(Position position) { return instructions[position].operands.in(operands); }
  std::span<const Operand> operandsAt(Position position) const {
    return instructions[position].operands.in(operands);
  }
  std::span<const BlockId> predecessorsOf(BlockId block) const {
    return blocks[block].predecessors.in(edges);
  }
  std::span<const BlockId> successorsOf(BlockId block) const { return blocks[block].successors.in(edges); }
  ValueId inputOf(const Phi& phi, uint32_t predecessor) const {
    return phiInputs[phi.firstInput + predecessor];
  }
};

}  // namespace demi::lir
