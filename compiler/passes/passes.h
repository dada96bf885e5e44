#pragma once

// Each pass leaves the graph valid, with its order, dominators and loops up to date. Its file says how it
// works.
namespace demi::ir {

class Compilation;
class Graph;

void simplify(Compilation& compilation);
void removeDeadCode(Compilation& compilation);
void mergeBlocks(Compilation& compilation);
void dropRefinements(Compilation& compilation);

// Replaces each phi that has but one value. Used by the passes.
void removeTrivialPhis(Graph& graph);

}  // namespace demi::ir
