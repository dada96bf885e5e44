#include "runtime/api/reference_table.h"

#include <bit>
#include <memory>

#include "runtime/api/errors.h"
#include "runtime/threads/attachments.h"
#include "runtime/threads/java_thread.h"

namespace demi {
namespace {

// An id is: 1 | the VM (19 bits) | the use (18) | the index (26).
constexpr uint32_t kTagShift = 44;
constexpr uint64_t kUseAndIndexMask = (uint64_t{1} << kTagShift) - 1;

}  // namespace

ReferenceTable::ReferenceTable(RootTable& roots, uint64_t vmSerial)
    : roots_(roots), vmSerial_(vmSerial), tag_((uint64_t{1} << 63) | (vmSerial << kTagShift)) {}

bool ReferenceTable::isTagged(demi_ref reference) const { return (reference.id & ~kUseAndIndexMask) == tag_; }

uint64_t ReferenceTable::nextUseOf(uint64_t id) const {
  return tag_ | ((id + (1U << kIndexBits)) & kUseAndIndexMask);
}

ReferenceTable::Entry* ReferenceTable::entryFor(uint64_t id) const {
  const uint32_t index = indexOf(id);
  const auto block = std::bit_width(index >> kFirstBlockBits);
  Entry* entries = blocks_[block].get();
  return entries == nullptr ? nullptr : entries + (index - std::bit_floor(index));
}

void ReferenceTable::addBlock() {
  if (blockCount_ == blocks_.size())
    throw ApiError(DEMI_ERROR_OUT_OF_MEMORY, "The host holds too many references");
  // So that releasing needs no memory.
  unused_.reserve(2 * usedEntries_);
  blocks_[blockCount_].set(new Entry[usedEntries_]);
  ++blockCount_;
}

demi_ref ReferenceTable::add(BareRef object) {
  if (object == Ref::Null) return {};
  const Lock lock(mutex_);
  if (unused_.empty()) {
    if (usedEntries_ == 1U << kIndexBits || entryFor(usedEntries_) == nullptr) addBlock();
    entryFor(usedEntries_)->id.set(usedEntries_);
    unused_.push_back(usedEntries_++);
  }
  Entry& entry = *entryFor(unused_.back());
  entry.root.set(roots_.add(object));
  entry.id.set(nextUseOf(entry.id.get()));
  unused_.pop_back();
  return {entry.id.get()};
}

std::optional<BareRef> ReferenceTable::find(demi_ref reference) const noexcept {
  if (reference.id == 0) return Ref::Null;
  if (!isTagged(reference)) return std::nullopt;
  if (indexOf(reference.id) < kShelvedEntries) return findOnShelf(reference.id);
  const Entry* entry = entryFor(reference.id);
  if (entry == nullptr || entry->id.get() != reference.id) return std::nullopt;
  const NoSafepointScope noSafepoint;
  Ref object{};
  __atomic_load(entry->root.get(), &object, __ATOMIC_ACQUIRE);
  // Another thread may have released it meanwhile.
  return entry->id.get() == reference.id ? std::optional<BareRef>(object) : std::nullopt;
}

std::optional<BareRef> ReferenceTable::findOnShelf(uint64_t id) const noexcept {
  const Shelf& shelf = shelves_[indexOf(id) / kShelfSize];
  const uint32_t place = indexOf(id) % kShelfSize;
  if (shelf.ids[place].get() != id) return std::nullopt;
  const BareRef object = shelf.objects[place].ref();
  // The callback may have returned meanwhile, on another thread.
  return shelf.ids[place].get() == id ? std::optional(object) : std::nullopt;
}

BareRef ReferenceTable::get(demi_ref reference) const {
  if (const std::optional<BareRef> object = find(reference)) return *object;
  refuse(isTagged(reference) ? "The reference has been released" : "The reference is not one of this VM's");
}

void ReferenceTable::releaseRoot(demi_ref reference) {
  if (!isTagged(reference) || isInheritedVm(vmSerial_)) return;
  const Lock lock(mutex_);
  Entry* entry = entryFor(reference.id);
  if (entry == nullptr || entry->id.get() != reference.id) return;
  entry->id.set(reference.id & kUseAndIndexMask);
  roots_.remove(entry->root.get());
  unused_.push_back(indexOf(reference.id));
}

void ReferenceTable::close() {
  const Lock lock(mutex_);
  freeBlocks();
  unused_ = std::vector<uint32_t>();
}

void ReferenceTable::freeBlocks() {
  for (Published<Entry*>& block : blocks_) {
    delete[] block.get();
    block.set(nullptr);
  }
}

demi_ref ReferenceTable::Loan::add(BareRef object) {
  if (object == Ref::Null) return {};
  const uint32_t number = std::to_underlying(thread_.id()) % table_.shelves_.size();
  if (Shelf& shelf = table_.shelves_[number];
      shelf_ == nullptr && !shelf.isTaken.exchange(true, std::memory_order_acquire))
    shelf_ = &shelf;
  if (shelf_ == nullptr || count_ == kShelfSize) return table_.add(object);

  const uint32_t place = count_++;
  std::construct_at(&shelf_->objects[place], thread_, object);
  const uint64_t id = table_.nextUseOf(shelf_->ids[place].get() | ((number * kShelfSize) + place));
  shelf_->ids[place].set(id);
  return {id};
}

void ReferenceTable::Loan::end() {
  while (count_-- > 0) {
    shelf_->ids[count_].set(shelf_->ids[count_].get() & kUseAndIndexMask);
    shelf_->objects[count_] = Handle();
  }
  shelf_->isTaken.store(false, std::memory_order_release);
}

}  // namespace demi
