#include "compiler/regalloc/allocator.h"

#include <algorithm>

#include "compiler/regalloc/homes.h"
#include "compiler/regalloc/parallel_move.h"

namespace demi::lir {
namespace {

// Replaces homes by real places, and writes down the moves in their final order.
class MoveWriter {
 public:
  MoveWriter(Program& program, const Assignment& assignment, const Homes& homes, Reg scratch)
      : program_(program),
        assignment_(assignment),
        homes_(homes),
        parallel_(scratch, Place::wideSpill(program.wideSpills)) {
    const auto isVector = [](const Value& value) { return value.type == MachineType::Vector; };
    if (std::ranges::any_of(program.values, isVector)) ++program.wideSpills;
  }

  void write(const MachineBlock& block) {
    uint32_t begin = moveCount();
    for (Phi& phi : block.phis.in(program_.phis)) {
      storeDefinition(phi.value, phi.place);
      phi.place = homes_.resolve(phi.place);
    }
    for (Position at = block.instructions.begin; at < block.instructions.end; ++at) {
      writeTransfers(at);
      program_.instructions[at].movesBefore = {begin, moveCount()};
      begin = moveCount();
      for (Operand& operand : program_.operandsAt(at)) {
        if (!isRead(operand.role)) storeDefinition(operand.value, operand.place);
        operand.place = homes_.resolve(operand.place);
      }
    }
  }

 private:
  uint32_t moveCount() const { return static_cast<uint32_t>(program_.moves.size()); }

  void storeDefinition(ValueId value, Place place) {
    if (!homes_.isStoredAtDefinition(value)) return;
    program_.moves.push_back({place, homes_.resolve(Place::home(value)), program_.values[value].type});
  }

  void writeTransfers(Position at) {
    for (const auto& [move, isParallel] : assignment_.transfers[at]) {
      if (move.to.is(Place::Kind::Home) && homes_.isStoredAtDefinition(move.to.index())) continue;
      const Move resolved{homes_.resolve(move.from), homes_.resolve(move.to), move.type};
      if (isParallel) {
        parallel_.add(resolved);
      } else {
        program_.moves.push_back(resolved);
      }
    }
    parallel_.finish(program_.moves);
  }

  Program& program_;
  const Assignment& assignment_;
  const Homes& homes_;
  ParallelMove parallel_;
};

}  // namespace

bool allocateRegisters(Program& program, RegisterSet allocatable, Reg scratch) {
  ValueLiveness liveness;
  if (!liveness.compute(program)) return false;
  const Lookahead lookahead(program);
  const Assignment assignment = LinearScan(program, allocatable, liveness, lookahead).run();
  const Homes homes(program, liveness, lookahead, assignment);
  MoveWriter writer(program, assignment, homes, scratch);
  for (const MachineBlock& block : program.blocks) writer.write(block);
  return true;
}

}  // namespace demi::lir
