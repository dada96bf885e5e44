#pragma once

#include "compiler/codegen/operands.h"
#include "compiler/ir/graph.h"
#include "compiler/regalloc/program.h"

namespace demi::codegen {

class CodeEmitter;

// A closure that emits code. It lives in an arena, so it captures by value.
class EmitAction {
 public:
  template <class Closure>
  EmitAction(Arena& arena, const Closure& closure)
      : closure_(arena.make<Closure>(closure)), run_([](const void* target, CodeEmitter& emitter) {
          (*static_cast<const Closure*>(target))(emitter);
        }) {}

  void operator()(CodeEmitter& emitter) const { run_(closure_, emitter); }

 private:
  const void* closure_;
  void (*run_)(const void*, CodeEmitter&);
};

// A closure is made before registers are allocated. So it names each operand of its instruction by a
// *stand-in*, a number that no register has, which is replaced by the real register when the closure runs.
constexpr Reg standInFor(size_t operand) { return static_cast<Reg>(lir::kRegisterCount + operand); }
constexpr bool isStandIn(Reg reg) { return reg != Reg::None && lir::indexOf(reg) >= lir::kRegisterCount; }
constexpr size_t operandOf(Reg standIn) { return lir::indexOf(standIn) - lir::kRegisterCount; }

// Whether a value in a frame state must be kept in a register or on the stack. Any other, such as a constant,
// is written out in the debug info.
inline bool needsPlace(const ir::Node* value) { return value != nullptr && !value->has(ir::kFloats); }

struct LoweredMethod {
  struct Step {
    EmitAction action;
    // Its values that need places are the instruction's last operands, the outermost frame's first. The
    // parts of a virtual object come where it first appears.
    const ir::FrameState* state;
  };
  struct Constant {
    int64_t bits = 0;
    const Ref* object = nullptr;
    bool isPointer = false;
  };

  lir::Program program;
  std::vector<Step> steps;               // by position
  std::vector<Constant> constants;       // by value
  std::vector<const ir::Block*> blocks;  // in the program's order
  uint32_t outgoingWords = 0;
  uint32_t areaWords = 0;  // of all FrameArea nodes
  bool makesCalls = false;
};

}  // namespace demi::codegen
