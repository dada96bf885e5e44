#include "gc/concurrent/candidates.h"

#include <algorithm>

#include "gc/object_walk.h"

namespace demi {
namespace {

// Updating more fields than this would take a pause of its own, so such a region stays where it is.
constexpr size_t kMostIncomingFields = 32768;
// All the lists together take no more than a sixteenth of the heap's size, which is half its address space.
constexpr size_t kAddressBytesPerIncoming = 256;
constexpr size_t kRecentFields = 256 * kKB;

}  // namespace

Candidates::Candidates(Generations& heap, std::vector<Region> regions)
    : heap_(heap),
      regions_(std::move(regions)),
      incoming_(heap.regions.limit()),
      mostIncoming_(std::max(heap.memory.size() / kAddressBytesPerIncoming, kMostIncomingFields)),
      wasEmptied_(heap.regions.limit()),
      isCandidate_(heap.regions.limit()),
      recent_(kRecentFields * sizeof(uint64_t)) {
  std::ranges::sort(regions_, std::greater{}, &Region::liveBytes);
  for (const Region& region : regions_) {
    heap.regions.setInterest(region.index, Interest::Watched);
    isCandidate_[region.index] = true;
  }
}

Candidates::~Candidates() {
  for (const Region& region : regions_) heap_.regions.setInterest(region.index, Interest::None);
}

bool Candidates::isNews(IncomingField field, RegionIndex target) {
  // An offset has 35 bits, and a region's index 17.
  const uint64_t key = (uint64_t{target} << 40) | (uint64_t{field.offset} << 1) | field.wasEmptied;
  auto* recent = reinterpret_cast<uint64_t*>(recent_.begin());
  return std::exchange(recent[field.offset / sizeof(Ref) % kRecentFields], key) != key;
}

void Candidates::remember(Ref* field) {
  const RegionIndex target = RegionTable::indexOf(loadField(field));
  const size_t offset = heap_.access.offsetOf(field);
  const RegionIndex source = RegionTable::indexAt(offset);
  if (target == source || target >= isCandidate_.size() || !isCandidate_[target]) return;

  const IncomingField entry{.offset = offset, .wasEmptied = wasEmptied(source) ? 1U : 0U};
  if (!isNews(entry, target)) return;
  incoming_[target].push_back(entry);
  if (++incomingCount_ <= mostIncoming_ && incoming_[target].size() <= kMostIncomingFields) return;
  incomingCount_ -= incoming_[target].size();
  incoming_[target] = std::vector<IncomingField>();
  isCandidate_[target] = false;
  heap_.regions.setInterest(target, Interest::None);
}

const Candidates::Region* Candidates::best() {
  while (!regions_.empty() && !isCandidate_[regions_.back().index]) regions_.pop_back();
  return regions_.empty() ? nullptr : &regions_.back();
}

void Candidates::takeBest(std::vector<Ref*>& fields) {
  const RegionIndex index = best()->index;
  regions_.pop_back();
  isCandidate_[index] = false;
  wasEmptied_[index] = true;
  incomingCount_ -= incoming_[index].size();
  for (const IncomingField field : std::exchange(incoming_[index], {})) {
    if (wasEmptied(RegionTable::indexAt(field.offset)) != (field.wasEmptied != 0)) continue;
    fields.push_back(reinterpret_cast<Ref*>(heap_.access.base + field.offset));
  }
}

}  // namespace demi
