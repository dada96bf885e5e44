#pragma once

#include <expected>
#include <string>

#include "codecache/compiled_code.h"
#include "compiler/codegen/cpu.h"

// Turns a finished graph into machine code.
//
// Lowering gives the register allocator an instruction for each node, or for a few that the CPU can do at
// once. With each it keeps a closure, which emits the instruction when its operands have places. The closures
// are written for the Assembler, which each CPU implements, so frames, calls, allocation, locks, type checks
// and barriers exist once. What they do only rarely they defer to the end of the method.
//
//   selection -> lowering -> register allocation -> block_layout -> code_emitter -> site_writer
namespace demi {

class DebugInfoRecorder;
struct HeapAccess;
struct Stubs;

namespace ir {
class Graph;
}

// The error is the reason for a bailout. `verify` has the register allocation checked.
std::expected<CompiledCode, std::string> generateCode(ir::Graph& graph, DebugInfoRecorder& recorder,
                                                      const codegen::Cpu& cpu, const Stubs& stubs,
                                                      const HeapAccess& heap, bool verify);

}  // namespace demi
