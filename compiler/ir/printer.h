#pragma once

#include <string>

namespace demi::ir {

class Graph;
struct Node;

// One line, such as "v7 = Add.Int v5, 1". Constants appear as their values.
std::string toText(const Node& node);
std::string toText(const Graph& graph);

}  // namespace demi::ir
