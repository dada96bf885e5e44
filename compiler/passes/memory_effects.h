#pragma once

#include "compiler/ir/graph.h"

namespace demi::ir {

// Whether what was read before the node must be read again after it, whatever it was.
bool clobbersMemory(const Node& node);
// Whether it is a Load or Store of a field or an element that nothing but clobbersMemory keeps in order.
bool isPlainAccess(const Node& node);

// Both of these take two Loads or Stores.
bool isSamePlace(const Node& a, const Node& b);
bool mayOverlap(const Node& a, const Node& b);

// What the iterations of a loop may write.
class LoopWrites {
 public:
  LoopWrites(const Graph& graph, const Loop& loop);

  bool mayChange(const Access& access) const;

 private:
  bool isEverything_ = false;
  bool writesRawData_ = false;
  std::vector<const Access*> accesses_;  // one of each kind
};

}  // namespace demi::ir
