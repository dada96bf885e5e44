#pragma once

#include "compiler/ir/graph.h"
#include "compiler/passes/conditions.h"

namespace demi::ir {

// What has been computed and what has been tested so far, during a walk that visits dominators first.
class ValueTable {
 public:
  struct Verdict {
    std::optional<bool> outcome;
    Node* guard = nullptr;       // the one that settles it, if one does
    bool isSelfEvident = false;  // no earlier test was needed
  };

  explicit ValueTable(Graph& graph);

  // An equal node that is available in `block`, or else `node`, which is about to be in it.
  Node* findOrAdd(Node* node, const Block& block);

  // From here on in `block`, and in those that it dominates, the test holds.
  void learn(const Test& test, const Block& block, Node* guard = nullptr);
  Verdict decide(const Test& test, const Block& block);

 private:
  // Either a value, or the orderings that `a` and `b` can still have.
  struct Entry {
    Entry* next;
    const Block* block;
    uint32_t hash;
    Orderings orderings;
    Node* node;
    Node* a;
    Node* b;
  };

  Entry*& bucketFor(uint32_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }
  void add(const Entry& entry);

  Graph& graph_;
  std::span<Entry*> buckets_;
  size_t size_ = 0;
};

}  // namespace demi::ir
