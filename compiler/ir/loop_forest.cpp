#include "compiler/ir/loop_forest.h"

#include <utility>

namespace demi::ir {
namespace {

constexpr uint32_t kNoVertex = LoopForest::kNone;

// Havlak's method: going from the innermost header out, a loop is what leads back to its header from below it
// in the depth-first tree. Each loop found is then treated as one vertex.
class LoopFinder {
 public:
  LoopFinder(const Digraph& graph, uint32_t entry) : graph_(graph), vertices_(graph.size()) { search(entry); }

  void writeTo(LoopForest& forest) {
    if (hasLoops_) findBodies();
    // Pushing each in postorder leaves every list in reverse postorder.
    uint32_t outermost = kNoVertex;
    for (const uint32_t vertex : postorder_) {
      const uint32_t header = vertices_[vertex].header;
      vertices_[vertex].sibling =
          std::exchange(header == kNoVertex ? outermost : vertices_[header].member, vertex);
    }
    forest.order.reserve(postorder_.size());
    forest.innermost.reserve(postorder_.size());
    uint32_t loop = kNoVertex;
    for (uint32_t next = outermost; next != kNoVertex || loop != kNoVertex;) {
      const auto place = static_cast<uint32_t>(forest.order.size());
      if (next == kNoVertex) {
        forest.loops[loop].end = place;
        next = vertices_[forest.order[forest.loops[loop].begin]].sibling;
        loop = forest.loops[loop].parent;
        continue;
      }
      const Vertex& vertex = vertices_[next];
      if (vertex.isHeader) {
        forest.loops.push_back(
            {.begin = place, .end = 0, .parent = loop, .isIrreducible = vertex.isIrreducible});
        loop = static_cast<uint32_t>(forest.loops.size() - 1);
      }
      forest.order.push_back(next);
      forest.innermost.push_back(loop);
      next = vertex.isHeader ? vertex.member : vertex.sibling;
    }
  }

 private:
  struct Vertex {
    uint32_t entered = kNoVertex;  // the search's clock
    uint32_t left = kNoVertex;
    uint32_t edgesLeft = 0;
    uint32_t header = kNoVertex;     // of the innermost loop around it, its own aside
    uint32_t outermost = kNoVertex;  // a shortcut along `header`
    uint32_t member = kNoVertex;     // the first in its own loop
    uint32_t sibling = kNoVertex;
    bool isHeader = false;
    bool isIrreducible = false;
  };

  void search(uint32_t entry) {
    uint32_t clock = 0;
    std::vector<uint32_t> path;
    postorder_.reserve(graph_.size());
    const auto enter = [&](uint32_t vertex) {
      vertices_[vertex].entered = clock++;
      vertices_[vertex].edgesLeft = static_cast<uint32_t>(graph_.edgesFrom(vertex).size());
      path.push_back(vertex);
    };
    for (enter(entry); !path.empty();) {
      Vertex& top = vertices_[path.back()];
      if (top.edgesLeft == 0) {
        top.left = clock++;
        postorder_.push_back(path.back());
        path.pop_back();
        continue;
      }
      const uint32_t target = graph_.edgesFrom(path.back())[--top.edgesLeft];
      if (vertices_[target].entered == kNoVertex) {
        enter(target);
      } else if (vertices_[target].left == kNoVertex) {
        vertices_[target].isHeader = hasLoops_ = true;
      }
    }
  }

  bool isBelow(uint32_t vertex, uint32_t ancestor) const {
    return vertices_[ancestor].entered <= vertices_[vertex].entered &&
           vertices_[vertex].left <= vertices_[ancestor].left;
  }

  uint32_t representative(uint32_t vertex) {
    uint32_t root = vertex;
    while (vertices_[root].outermost != kNoVertex) root = vertices_[root].outermost;
    while (vertex != root) vertex = std::exchange(vertices_[vertex].outermost, root);
    return root;
  }

  void findBodies() {
    // Each vertex's predecessors, as linked lists in one array.
    struct Predecessor {
      uint32_t vertex;
      uint32_t next;
    };
    std::vector<Predecessor> sources;
    std::vector<uint32_t> firstSource(graph_.size(), kNoVertex);
    const auto addSource = [&](uint32_t target, uint32_t source) {
      const auto index = static_cast<uint32_t>(sources.size());
      sources.push_back({.vertex = source, .next = std::exchange(firstSource[target], index)});
    };
    for (const uint32_t vertex : postorder_) {
      for (const uint32_t target : graph_.edgesFrom(vertex)) addSource(target, vertex);
    }

    std::vector<uint32_t> pending;
    for (const uint32_t header : postorder_) {
      if (vertices_[header].isHeader) pending.push_back(header);
      while (!pending.empty()) {
        const uint32_t member = pending.back();
        pending.pop_back();
        for (uint32_t i = firstSource[member]; i != kNoVertex; i = sources[i].next) {
          const uint32_t source = representative(sources[i].vertex);
          if (source == header) continue;
          if (isBelow(source, header)) {
            vertices_[source].header = vertices_[source].outermost = header;
            pending.push_back(source);
          } else if (member != header) {
            vertices_[header].isIrreducible = true;
            addSource(header, source);
          }
        }
      }
    }
  }

  const Digraph& graph_;
  std::vector<Vertex> vertices_;
  std::vector<uint32_t> postorder_;
  bool hasLoops_ = false;
};

}  // namespace

LoopForest::LoopForest(const Digraph& graph, uint32_t entry) { LoopFinder(graph, entry).writeTo(*this); }

}  // namespace demi::ir
