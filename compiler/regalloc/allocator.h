#pragma once

#include <string>

#include "compiler/regalloc/program.h"

// The register allocator: a linear scan over SSA, of the kind that gives a value a second chance.
//
// It walks the instructions once, knowing what each register holds. When it runs out, the value that is
// wanted last loses its register. That splits the value's interval, and the rest gets a register again at its
// next use. There are no lists of intervals to keep sorted, so the time is close to linear in the method's
// size.
//
// A block starts with the registers of its likeliest predecessor, and the other edges into it get moves to
// match. A loop header looks ahead instead. What the loop uses is loaded before it, and what it has no room
// for is spilled before it. Cold blocks come last, so a rare call pays for its own saves and reloads.
//
// Only then, with every split known, does a value get a home on the stack. It is stored there once, where it
// is defined, unless storing at the splits runs less often. A constant is its own home.
//
//   liveness -> lookahead -> linear_scan and block_entry -> homes -> parallel_move
namespace demi::lir {

// Fills in every operand's place, the moves and the roots. `scratch` is free for breaking cycles of moves.
// Returns false if the program is too large.
bool allocateRegisters(Program& program, RegisterSet allocatable, Reg scratch);

// Runs the allocated program symbolically. Returns the first fault that it finds, or an empty string.
std::string findAllocationFault(const Program& program);

}  // namespace demi::lir
