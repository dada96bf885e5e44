#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "compiler/regalloc/allocator.h"
#include "compiler/regalloc/parallel_move.h"
#include "tests/compiler/seeded_random.h"

namespace demi::lir {
namespace {

constexpr Reg kCycleBreaker = generalRegister(20);

RegisterSet firstRegisters(uint32_t count) {
  return RegisterSet::range(generalRegister(0), generalRegister(count - 1)) |
         RegisterSet::range(floatingRegister(0), floatingRegister(count - 1));
}

// Builds a program block by block, in the order of allocation.
class ProgramBuilder {
 public:
  Program program;

  BlockId begin(float frequency, const std::vector<BlockId>& predecessors, bool isCold = false) {
    const auto here = static_cast<uint32_t>(program.instructions.size());
    const auto phis = static_cast<uint32_t>(program.phis.size());
    program.blocks.push_back(
        {.instructions = {here, here}, .phis = {phis, phis}, .frequency = frequency, .isCold = isCold});
    predecessors_.push_back(predecessors);
    return current();
  }
  BlockId current() const { return static_cast<BlockId>(program.blocks.size() - 1); }
  void addPredecessor(BlockId block, BlockId predecessor) { predecessors_[block].push_back(predecessor); }

  ValueId value(MachineType type = MachineType::Int32, bool isConstant = false) {
    program.values.push_back({.type = type, .isConstant = isConstant, .block = current()});
    return static_cast<ValueId>(program.values.size() - 1);
  }
  ValueId phi(const std::vector<ValueId>& inputs) {
    program.phis.push_back(
        {.value = value(program.values[inputs[0]].type), .firstInput = uint32_t(program.phiInputs.size())});
    program.phiInputs.insert(program.phiInputs.end(), inputs.begin(), inputs.end());
    ++program.blocks.back().phis.end;
    return program.phis.back().value;
  }
  void setPhiInput(ValueId phi, uint32_t index, ValueId input) {
    program.phiInputs[std::ranges::find(program.phis, phi, &Phi::value)->firstInput + index] = input;
  }

  void add(const std::vector<Operand>& operands, RegisterSet destroys = {}, bool needsOopMap = false) {
    const auto first = static_cast<uint32_t>(program.operands.size());
    program.operands.insert(program.operands.end(), operands.begin(), operands.end());
    program.instructions.push_back({{first, uint32_t(program.operands.size())}, destroys, needsOopMap});
    ++program.blocks.back().instructions.end;
  }
  ValueId compute(const std::vector<ValueId>& inputs, MachineType type = MachineType::Int32) {
    std::vector<Operand> operands;
    operands.reserve(inputs.size() + 1);
    for (const ValueId input : inputs) operands.push_back({input, Role::Input});
    operands.push_back({value(type), Role::Output});
    add(operands);
    return operands.back().value;
  }
  void call() { add({}, RegisterSet::all(), true); }
  BlockId end() {
    add({});
    return current();
  }

  void allocate(uint32_t registers) {
    std::vector<std::vector<BlockId>> successors(program.blocks.size());
    for (BlockId block = 0; block < successors.size(); ++block) {
      for (const BlockId predecessor : predecessors_[block]) successors[predecessor].push_back(block);
    }
    for (BlockId block = 0; block < successors.size(); ++block) {
      program.blocks[block].predecessors = addEdges(predecessors_[block]);
      program.blocks[block].successors = addEdges(successors[block]);
    }
    REQUIRE(allocateRegisters(program, firstRegisters(registers), kCycleBreaker));
    REQUIRE(findAllocationFault(program) == "");
  }

  std::span<const Move> movesIn(BlockId block) const {
    const IndexRange range = program.blocks[block].instructions;
    const auto& instructions = program.instructions;
    return IndexRange{instructions[range.begin].movesBefore.begin,
                      instructions[range.end - 1].movesBefore.end}
        .in(program.moves);
  }
  size_t stores() const {
    return std::ranges::count_if(program.moves, [](const Move& move) { return move.to.isOnStack(); });
  }

 private:
  IndexRange addEdges(const std::vector<BlockId>& blocks) {
    program.edges.insert(program.edges.end(), blocks.begin(), blocks.end());
    return {uint32_t(program.edges.size() - blocks.size()), uint32_t(program.edges.size())};
  }

  std::vector<std::vector<BlockId>> predecessors_;
};

// Nested branches and loops that shuffle a set of variables through every kind of instruction.
class RandomProgram : public ProgramBuilder {
 public:
  explicit RandomProgram(uint64_t seed) : random_(seed) {
    begin(1, {});
    std::vector<Operand> parameters;
    for (uint32_t i = 0, count = 3 + random_.below(20); i < count; ++i) {
      constexpr std::array kTypes{MachineType::Int32, MachineType::Reference, MachineType::Int64,
                                  MachineType::Float64};
      variables_.push_back(value(kTypes[i % kTypes.size()]));
      parameters.push_back(
          {variables_[i], Role::FixedOutput, false, i < 3 ? generalRegister(i) : Place::incoming(i)});
    }
    add(parameters);
    for (uint32_t count = random_.below(14); count > 0; --count)
      variables_.push_back(compute({}, MachineType::Vector));
    statements(4, 1);
    instruction();
    end();
  }

 private:
  ValueId& anyVariable() { return variables_[random_.below(variables_.size())]; }
  MachineType typeOf(ValueId id) const { return program.values[id].type; }

  void statements(int depth, float frequency) {
    for (uint32_t count = random_.below(7); count > 0; --count) {
      const uint32_t kind = random_.below(depth > 0 ? 6 : 4);
      if (kind < 4) instruction();
      if (kind == 4) branch(depth - 1, frequency);
      if (kind == 5) loop(depth - 1, frequency);
    }
  }

  void instruction() {
    ValueId& target = anyVariable();
    const uint32_t kind = random_.below(10);
    if (kind < 2) {
      const ValueId other = anyVariable();
      if (typeOf(other) == typeOf(target)) {
        target = other;
      } else if (typeOf(target) != MachineType::Vector) {
        target = value(typeOf(target), true);
      }
      return;
    }
    const bool isCall = kind == 2;
    std::vector<Operand> operands;
    for (uint32_t i = 0, count = random_.below(isCall ? 6 : 4); i < count; ++i) {
      constexpr std::array kRoles{Role::Input, Role::MemoryInput, Role::LateInput};
      const ValueId input = anyVariable();
      const Place place =
          i < 3 || typeOf(input) == MachineType::Vector ? registerFor(input, i) : Place::outgoing(i - 3);
      operands.push_back(isCall ? Operand{input, Role::Argument, false, place}
                                : Operand{input, kRoles[random_.below(3)]});
    }
    if (kind == 3) operands.push_back({value(), Role::Temporary});
    const ValueId result = value(typeOf(target));
    operands.push_back({result, isCall ? Role::FixedOutput : Role::Output, false,
                        isCall ? registerFor(result, 0) : Place{}});
    const bool isSafepoint = kind <= 4;
    for (const ValueId variable : variables_) {
      if (isSafepoint && random_.below(3) == 0) operands.push_back({variable, Role::State});
    }
    const RegisterSet some{generalRegister(0), generalRegister(2)};
    add(operands, isCall ? RegisterSet::all() : (kind % 3 == 0 ? some : RegisterSet{}), isSafepoint);
    target = result;
  }

  Place registerFor(ValueId id, uint32_t number) const {
    return bankOf(typeOf(id)) == Bank::Floating ? floatingRegister(number) : generalRegister(number);
  }

  void branch(int depth, float frequency) {
    const float share = random_.below(2) == 0 ? 0.5F : 0.02F;
    const BlockId fork = end();
    std::vector<ValueId> other = variables_;
    begin(frequency * share, {fork});
    statements(depth, frequency * share);
    const BlockId first = end();
    std::swap(other, variables_);
    begin(frequency * (1 - share), {fork});
    statements(depth, frequency * (1 - share));
    begin(frequency, {first, end()});
    for (size_t i = 0; i < other.size(); ++i) {
      if (other[i] != variables_[i]) variables_[i] = phi({other[i], variables_[i]});
    }
  }

  void loop(int depth, float frequency) {
    const BlockId header = begin(frequency * 8, {end()});
    const std::vector<ValueId> before = variables_;
    for (ValueId& variable : variables_) {
      if (random_.below(2) == 0) variable = phi({variable, variable});
    }
    const std::vector<ValueId> atHeader = variables_;
    begin(frequency * 7, {end()});
    statements(depth, frequency * 7);
    addPredecessor(header, end());
    for (size_t i = 0; i < before.size(); ++i) {
      if (atHeader[i] != before[i]) setPhiInput(atHeader[i], 1, variables_[i]);
    }
    variables_ = atHeader;
    begin(frequency, {header});
  }

  SeededRandom random_;
  std::vector<ValueId> variables_;
};

TEST_CASE("random programs keep every value, with few registers or many") {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    RandomProgram(seed).allocate(seed % 2 == 0 ? 7 : 12);
  }
}

TEST_CASE("the checker notices a missing move and a missing root") {
  ProgramBuilder b;
  b.begin(1, {});
  const ValueId object = b.compute({}, MachineType::Reference);
  b.call();
  b.compute({object});
  b.end();
  b.allocate(4);

  Program withoutStore = b.program;
  withoutStore.instructions[1].movesBefore = {};
  CHECK(findAllocationFault(withoutStore) != "");
  Program withoutRoot = b.program;
  withoutRoot.instructions[1].roots = {};
  CHECK(findAllocationFault(withoutRoot) != "");
}

TEST_CASE("a value is stored once however many calls it outlives, and a constant never") {
  ProgramBuilder b;
  b.begin(1, {});
  const ValueId variable = b.compute({});
  const ValueId constant = b.value(MachineType::Int64, true);
  for (int i = 0; i < 5; ++i) {
    b.compute({variable, constant});
    b.call();
  }
  b.end();
  b.allocate(4);
  CHECK(b.stores() == 1);
}

TEST_CASE("values that are not alive together share a word of the frame") {
  ProgramBuilder b;
  b.begin(1, {});
  for (int i = 0; i < 5; ++i) {
    const ValueId variable = b.compute({});
    b.call();
    b.compute({variable});
  }
  b.end();
  b.allocate(4);
  CHECK(b.program.spillWords == 1);
}

TEST_CASE("a hot loop has no moves, despite idle values and a cold call") {
  ProgramBuilder b;
  b.begin(1, {});
  std::vector<ValueId> idle(6);
  for (ValueId& one : idle) one = b.compute({});
  const ValueId step = b.compute({});
  const ValueId constant = b.value(MachineType::Int64, true);
  b.call();
  const ValueId start = b.compute({idle[0], idle[1], idle[2]});
  const BlockId header = b.begin(100, {b.end()});
  const ValueId counter = b.phi({start, start});
  b.setPhiInput(counter, 1, b.compute({b.compute({counter, constant}), step}));
  const BlockId latch = b.begin(99, {b.end()});
  b.addPredecessor(header, b.end());
  b.begin(1, {header});
  for (const ValueId one : idle) b.compute({one});
  b.end();
  b.begin(0.01F, {header}, true);
  b.call();
  b.addPredecessor(header, b.end());
  // The third way into the header brings the same value as the second.
  b.program.phiInputs.push_back(b.program.phiInputs.back());
  b.allocate(4);
  CHECK(b.movesIn(header).empty());
  CHECK(b.movesIn(latch).empty());
}

TEST_CASE("parallel moves of any shape give each target its source's old value") {
  SeededRandom random(1);
  const auto placeAt = [](uint32_t i) { return i % 2 == 0 ? Place(generalRegister(i)) : Place::spill(i); };
  ParallelMove parallel(kCycleBreaker, Place::wideSpill(0));
  for (int round = 0; round < 500; ++round) {
    const uint32_t count = 1 + random.below(8);
    std::vector<uint32_t> sources(count);
    std::map<uint32_t, uint32_t> contents;
    for (uint32_t i = 0; i < count; ++i) {
      sources[i] = random.below(count);
      contents[placeAt(i).key()] = i;
      parallel.add({placeAt(sources[i]), placeAt(i), MachineType::Int64});
    }
    std::vector<Move> sequence;
    parallel.finish(sequence);
    for (const Move& move : sequence) contents[move.to.key()] = contents.at(move.from.key());
    for (uint32_t i = 0; i < count; ++i) REQUIRE(contents[placeAt(i).key()] == sources[i]);
    REQUIRE(sequence.size() <= count + (count / 2));
  }
}

}  // namespace
}  // namespace demi::lir
