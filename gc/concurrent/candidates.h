#pragma once

#include <vector>

#include "gc/region_table.h"

namespace demi {

struct Generations;

// The old regions that a cycle means to empty, each with the old fields that refer into it. They are watched
// for as long as they are here. One thread at a time may use it.
class Candidates : Pinned {
 public:
  struct Region {
    RegionIndex index;
    size_t liveBytes;  // when it was marked
  };

  Candidates(Generations& heap, std::vector<Region> regions);
  ~Candidates();

  // Of an old object. It is ignored unless it refers to a candidate.
  void remember(Ref* field);

  size_t size() const { return regions_.size(); }
  // The one with the most garbage, or nullptr.
  const Region* best();
  size_t fieldsInto(const Region& region) const { return incoming_[region.index].size(); }
  // Removes best(), which is about to be emptied, and adds the fields that may refer into it to `fields`.
  void takeBest(std::vector<Ref*>& fields);

 private:
  // A field that refers into a candidate. Its own region may be emptied and reused before the candidate is.
  // That happens at most once in a cycle, so the entry is stale exactly if `wasEmptied` no longer agrees with
  // the region.
  struct IncomingField {
    uint64_t offset : 63;
    uint64_t wasEmptied : 1;
  };

  // False if it is among the recent ones, which it is from now on.
  bool isNews(IncomingField field, RegionIndex target);
  bool wasEmptied(RegionIndex index) const { return index < wasEmptied_.size() && wasEmptied_[index]; }

  Generations& heap_;
  std::vector<Region> regions_;                       // the best is last
  std::vector<std::vector<IncomingField>> incoming_;  // by region
  const size_t mostIncoming_;
  size_t incomingCount_ = 0;
  std::vector<bool> wasEmptied_;   // by region
  std::vector<bool> isCandidate_;  // by region
  // Each store to a card has all of its fields reported again, and this direct-mapped cache drops the
  // repeats.
  VirtualMemory recent_;
};

}  // namespace demi
