#pragma once

#include <vector>

#include "gc/region_table.h"

namespace demi {

struct Generations;
class HeapHost;

// Checks the heap inside a pause, with a traversal of its own, and aborts with a description of the first
// fault. It is made before the collection, and remembers what was old then.
class HeapVerifier : Pinned {
 public:
  HeapVerifier(Generations& heap, HeapHost& host);

  // Every root and every field leads to an object, the old regions can be walked, and their cards are right.
  // Returns the bytes of the small objects that are reachable and were not old when the verifier was made:
  // after a young pause, what that copied.
  size_t verify() const;
  // The same count between a full collection's marking and its compaction.
  size_t countMarkedYoung() const;

 private:
  class Traversal;

  Generations& heap_;
  HeapHost& host_;
  std::vector<size_t> oldBytes_;  // by region
};

}  // namespace demi
