#pragma once

#include <optional>
#include <unordered_map>

#include "compiler/codegen/assembler.h"
#include "compiler/codegen/cpu.h"
#include "compiler/codegen/frame_layout.h"
#include "compiler/codegen/lowered_method.h"
#include "compiler/codegen/target.h"

namespace demi {
struct HeapAccess;
struct Stubs;
}  // namespace demi

namespace demi::codegen {

struct BlockLayout;

// The objects that a method's code and debug info refer to, each once.
class OopTable {
 public:
  uint32_t indexOf(const Ref* object);
  std::vector<const Ref*> take() { return std::move(oops_); }

 private:
  std::vector<const Ref*> oops_;
  std::unordered_map<const Ref*, uint32_t> indices_;
};

// What emitting a method draws on.
struct CodeEmitterContext {
  const LoweredMethod& method;
  const FrameLayout& frame;
  const BlockLayout& layout;
  const Cpu& cpu;
  const Stubs& stubs;
  const HeapAccess& heap;
  OopTable& oops;
  Arena& arena;
  bool alignsLoops;
};

// A call that debug info must describe.
struct EmittedSite {
  uint32_t pc = 0;
  lir::Position position = 0;
  std::optional<CodeLabel> landingPad;
  uint32_t trap = 0;
};

// Runs the instructions' closures, and offers them what is written once for every CPU.
class CodeEmitter {
 public:
  CodeEmitter(const CodeEmitterContext& context, Assembler& assembler) : context_(context), as_(assembler) {}

  // Returns the size of the code without its slow paths and data.
  uint32_t emitMethod();
  std::span<const EmittedSite> sites() const { return sites_; }

  Assembler& as() const { return as_; }
  const TargetMachine& target() const { return target_; }
  const FrameLayout& frame() const { return context_.frame; }
  const Stubs& stubs() const { return context_.stubs; }
  const HeapAccess& heap() const { return context_.heap; }

  // The same, with the current instruction's stand-ins replaced by their places.
  Reg operator()(Reg reg) const { return isStandIn(reg) ? placeOf(reg).reg() : reg; }
  Address operator()(const Address& address) const;
  Source operator()(const Source& source) const;
  Comparison operator()(const Comparison& comparison) const;

  Address stackWord(uint32_t word) const { return target_.onStack(size_t{word} * sizeof(uint64_t)); }
  // An entry of one of the tables that lie below the heap.
  Address inTable(const void* table, Reg index, uint8_t shift) const;
  // From a reference to its object's address, and back.
  void decode(Reg to, Reg reference) { as_.loadAddress(to, target_.inObject(reference, 0)); }
  void encode(Reg address);

  CodeLabel successor(uint32_t index) const;

  // Finishes a block that has one way on.
  void jumpToSuccessor();
  // Finishes a Branch or a Guard.
  void decide(const ir::Node& decision, const Comparison& comparison);
  void trap(Trap request);

  // The label of code that is emitted after all blocks, as part of the current instruction.
  template <class Closure>
  CodeLabel defer(const Closure& closure) {
    return deferred_.emplace_back(Deferred{as_.newLabel(), position_, EmitAction(context_.arena, closure)})
        .label;
  }
  // A slow path that calls `entry`, puts the reference that it returns in `result`, and goes to `done`.
  CodeLabel deferRuntimeCall(RuntimeEntry entry, std::initializer_list<Source> arguments, Reg result,
                             CodeLabel done);
  // The arguments are in the outgoing words.
  void callRuntime(RuntimeEntry entry, MachineType type, Reg result);
  // For the call that has just been emitted.
  void recordSite(EmittedSite site);

 private:
  struct Deferred {
    CodeLabel label;
    lir::Position position;
    EmitAction action;
  };

  Place placeOf(Reg standIn) const {
    return context_.method.program.operandsAt(position_)[operandOf(standIn)].place;
  }
  Address addressOf(Place place) const { return stackWord(frame().wordOf(place)); }
  void emitInstructions(lir::IndexRange instructions);
  // Jumps, unless that comes next anyway.
  void continueAt(CodeLabel label);
  void emitMove(const lir::Move& move);
  void emitConstantMove(const lir::Move& move);
  void emitVectorMove(Place from, Place to);
  void forEachDecoded(FunctionRef<void(Reg)> convert);

  const CodeEmitterContext& context_;
  Assembler& as_;
  const TargetMachine& target_ = hostTarget();
  std::vector<CodeLabel> labels_;  // by block
  std::vector<Deferred> deferred_;
  std::vector<EmittedSite> sites_;
  lir::BlockId block_ = 0;
  lir::Position position_ = 0;
  std::optional<CodeLabel> nextBlock_;
};

}  // namespace demi::codegen
