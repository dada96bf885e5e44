#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace demi::ir {

// A directed graph, built one vertex at a time. Both bytecode and IR are put in order through it.
class Digraph {
 public:
  // From the vertex being built.
  void addEdge(uint32_t target) { targets_.push_back(target); }
  void finishVertex() { starts_.push_back(static_cast<uint32_t>(targets_.size())); }

  uint32_t size() const { return static_cast<uint32_t>(starts_.size() - 1); }
  std::span<const uint32_t> edgesFrom(uint32_t vertex) const {
    return std::span(targets_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
  }

 private:
  std::vector<uint32_t> starts_{0};
  std::vector<uint32_t> targets_;
};

// The reachable vertices in an order in which each loop is one piece, and every edge leads forward unless it
// leads to the header of a loop that it is in. Where there is a choice, a vertex's first edge comes first.
struct LoopForest {
  static constexpr uint32_t kNone = UINT32_MAX;

  struct LoopExtent {
    uint32_t begin;  // the header's place in the order
    uint32_t end;
    uint32_t parent;
    bool isIrreducible;
  };

  LoopForest(const Digraph& graph, uint32_t entry);

  std::vector<uint32_t> order;
  std::vector<LoopExtent> loops;    // outer before inner
  std::vector<uint32_t> innermost;  // by place in the order: a loop, or kNone
};

}  // namespace demi::ir
