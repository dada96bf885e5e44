#pragma once

// The vectorizer leaves a loop as it is, and puts another on a way into its header. That one does as many
// iterations as a vector has lanes, for as long as that many are left, and hands on the phis' values. So the
// old loop does the last few, or all of them if the arrays overlap, and nothing is ever thrown from among
// vectors: a loop that still has a guard is not taken.
//
// For a short loop, that way is the entry. For a long one it is the back edge, so that the old loop first
// takes single steps until the address is aligned. If it polls, it also gets control back for one iteration
// now and then, which bounds the time to a safepoint without a vector ever being alive at one.
//
//   flat_iteration -> vector_loop (analysis) -> wide_iteration (phis, accesses) -> lane_builder (values)
namespace demi::ir {

class Compilation;

void vectorizeLoops(Compilation& compilation);

}  // namespace demi::ir
