#pragma once

namespace demi::ir {

class Graph;

// Drops unreachable blocks, puts the rest in order, and finds their dominators and loops.
void analyzeControlFlow(Graph& graph);

// Sets each block's frequency from the probabilities, and marks the cold ones. Needs the above.
void estimateFrequencies(Graph& graph);

}  // namespace demi::ir
