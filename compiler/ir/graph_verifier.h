#pragma once

#include <string>

namespace demi::ir {

class Graph;

// The first rule of the IR that the graph breaks, or "" if it keeps them all. Needs analyzeControlFlow.
std::string findFault(const Graph& graph);

}  // namespace demi::ir
