#include "runtime/objects/string_table.h"

#include <algorithm>
#include <bit>

#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "gc/heap_host.h"

namespace demi {
namespace {

constexpr size_t kLeastStringCapacity = 4096;
constexpr uint32_t kStringHashMask = INT32_MAX;

}  // namespace

BareRef StringTable::findOrAdd(size_t hash, FunctionRef<bool(BareRef)> matches, BareRef candidate) {
  const uint32_t key = std::max(static_cast<uint32_t>(hash) & kStringHashMask, 1U);
  const Lock lock(mutex_);
  const size_t mask = entries_.size() - 1;
  for (size_t at = key & mask; !entries_.empty() && entries_[at].hash != 0; at = (at + 1) & mask) {
    const Entry& entry = entries_[at];
    if (entry.hash == key && entry.string != Ref::Null && matches(entry.string)) return entry.string;
  }
  if (candidate == Ref::Null) return candidate;
  if (isFull()) rehash(fittingCapacity());
  enter({.hash = key & kStringHashMask, .mayBeYoung = 1, .string = candidate});
  updateCharge();
  return candidate;
}

// It takes the place of a dead string if it meets one.
void StringTable::enter(Entry entry) {
  const size_t mask = entries_.size() - 1;
  size_t at = entry.hash & mask;
  while (entries_[at].string != Ref::Null || entries_[at].mayBeYoung != 0) at = (at + 1) & mask;
  if (entry.mayBeYoung != 0) young_.push_back(static_cast<uint32_t>(at));
  if (std::exchange(entries_[at], entry).hash == 0) ++usedCount_;
}

// The live strings fill at most half of it.
size_t StringTable::fittingCapacity() const {
  const auto live = std::ranges::count_if(entries_, [](Entry entry) { return entry.string != Ref::Null; });
  return std::max(std::bit_ceil(2 * static_cast<size_t>(live)), kLeastStringCapacity);
}

void StringTable::rehash(size_t capacity) {
  // All that can fail comes first.
  std::vector<Entry> entries(capacity);
  std::vector<uint32_t> young;
  young.reserve(std::min(young_.size(), capacity));
  entries_.swap(entries);
  young_.swap(young);
  usedCount_ = 0;
  for (const Entry entry : entries) {
    if (entry.string != Ref::Null) enter(entry);
  }
}

void StringTable::updateCharge() {
  const size_t bytes = (entries_.size() * sizeof(Entry)) + (young_.capacity() * sizeof(uint32_t));
  if (bytes != charge_.bytes()) charge_.set(bytes);
}

bool StringTable::isAboutToGrow() {
  const Lock lock(mutex_);
  return isFull() || young_.size() == young_.capacity();
}

size_t StringTable::bytesToGrow() {
  const Lock lock(mutex_);
  if (isFull()) return (fittingCapacity() * sizeof(Entry)) + (young_.size() * sizeof(uint32_t));
  return young_.size() == young_.capacity() ? 2 * young_.size() * sizeof(uint32_t) : 0;
}

void StringTable::shrink() {
  const Lock lock(mutex_);
  const size_t capacity = fittingCapacity();
  if (capacity < entries_.size()) rehash(capacity);
  young_.shrink_to_fit();
  updateCharge();
}

void StringTable::scanRoots(const RootScanner& scan) {
  const auto visit = [&](Entry& entry) {
    const bool isYoung = entry.string != Ref::Null && scan(entry.string);
    if (!isYoung) entry.mayBeYoung = 0;
  };
  if (scan.isYoungOnly()) {
    for (const uint32_t at : young_) visit(entries_[at]);
    std::erase_if(young_, [this](uint32_t at) { return entries_[at].mayBeYoung == 0; });
    return;
  }
  for (Entry& entry : entries_) {
    if (entry.string != Ref::Null) scan(entry.string);
  }
}

void StringTable::forEach(FunctionRef<void(BareRef)> visit) const {
  for (const Entry& entry : entries_) {
    if (entry.string != Ref::Null) visit(entry.string);
  }
}

void StringTable::save(SnapshotWriter& out) const {
  std::vector entries = entries_;
  for (Entry& entry : entries) entry.mayBeYoung = 0;
  out.putArray(entries);
  out.put(usedCount_);
}

void StringTable::restore(SnapshotReader& in) {
  const std::span entries = in.takeArray<Entry>();
  entries_.assign(entries.begin(), entries.end());
  in.take(usedCount_);
  updateCharge();
}

}  // namespace demi
