#pragma once

// Each pass leaves the graph valid, with its order, dominators and loops up to date. Its file says how it
// works.
namespace demi::ir {

class Compilation;
class Graph;
struct Node;

void simplify(Compilation& compilation);
void threadJumps(Compilation& compilation);
void eliminateLoads(Compilation& compilation);
void eliminateStores(Compilation& compilation);
void replaceAllocations(Compilation& compilation);
void expandBoxes(Compilation& compilation);
void coarsenLocks(Compilation& compilation);
void elideBarriers(Compilation& compilation);
void hoistInvariants(Compilation& compilation);
void unrollShortLoops(Compilation& compilation);
void peelLoops(Compilation& compilation);
void unswitchLoops(Compilation& compilation);
void boundLoops(Compilation& compilation);
void countTrips(Compilation& compilation);
void hoistAlignmentChecks(Compilation& compilation);
void eliminateRangeChecks(Compilation& compilation);
void indexRawAccesses(Compilation& compilation);
void retypeRawFloats(Compilation& compilation);
void removePolls(Compilation& compilation);
void settleDuePolls(Compilation& compilation);
void makeSelects(Compilation& compilation);
void unrollLoops(Compilation& compilation);
void foldOffsets(Compilation& compilation);
void removeDeadCode(Compilation& compilation);
void mergeBlocks(Compilation& compilation);
void dropRefinements(Compilation& compilation);

// Replaces each phi that has but one value.
void removeTrivialPhis(Graph& graph);
// What `load` gives if `value` was stored there. It may be a new node, ahead of the load.
Node* valueAsLoaded(Graph& graph, Node& load, Node* value, bool mustStayInPlace);

}  // namespace demi::ir
