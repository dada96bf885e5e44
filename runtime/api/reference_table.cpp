#include "runtime/api/reference_table.h"

#include <bit>

#include "runtime/api/errors.h"
#include "runtime/threads/attachments.h"

namespace demi {
namespace {

// An id is: 1 | the VM (19 bits) | the use (18) | the index (26).
constexpr uint32_t kTagShift = 44;
constexpr uint64_t kUseAndIndexMask = (uint64_t{1} << kTagShift) - 1;

}  // namespace

ReferenceTable::ReferenceTable(RootTable& roots, uint64_t vmSerial)
    : roots_(roots), vmSerial_(vmSerial), tag_((uint64_t{1} << 63) | (vmSerial << kTagShift)) {}

bool ReferenceTable::isTagged(demi_ref reference) const { return (reference.id & ~kUseAndIndexMask) == tag_; }

ReferenceTable::Entry* ReferenceTable::entryFor(uint64_t id) const {
  const uint32_t index = id % (1U << kIndexBits);
  const auto block = std::bit_width(index >> kFirstBlockBits);
  Entry* entries = blocks_[block].get();
  return entries == nullptr ? nullptr : entries + (block == 0 ? index : index - std::bit_floor(index));
}

void ReferenceTable::addBlock() {
  if (blockCount_ == blocks_.size())
    throw ApiError(DEMI_ERROR_OUT_OF_MEMORY, "The host holds too many references");
  const uint32_t size = blockCount_ == 0 ? 1U << kFirstBlockBits : usedEntries_;
  // So that releasing needs no memory.
  unused_.reserve(usedEntries_ + size);
  blocks_[blockCount_].set(new Entry[size]);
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
  entry.id.set(tag_ | ((entry.id.get() + (1U << kIndexBits)) & kUseAndIndexMask));
  unused_.pop_back();
  return {entry.id.get()};
}

std::optional<BareRef> ReferenceTable::find(demi_ref reference) const noexcept {
  if (reference.id == 0) return Ref::Null;
  const Entry* entry = isTagged(reference) ? entryFor(reference.id) : nullptr;
  if (entry == nullptr || entry->id.get() != reference.id) return std::nullopt;
  const NoSafepointScope noSafepoint;
  Ref object{};
  __atomic_load(entry->root.get(), &object, __ATOMIC_ACQUIRE);
  // Another thread may have released it meanwhile.
  return entry->id.get() == reference.id ? std::optional<BareRef>(object) : std::nullopt;
}

BareRef ReferenceTable::get(demi_ref reference) const {
  if (const std::optional<BareRef> object = find(reference)) return *object;
  refuse(isTagged(reference) ? "The reference has been released" : "The reference is not one of this VM's");
}

void ReferenceTable::release(demi_ref reference) {
  if (!isTagged(reference) || isInheritedVm(vmSerial_)) return;
  const Lock lock(mutex_);
  Entry* entry = entryFor(reference.id);
  if (entry == nullptr || entry->id.get() != reference.id) return;
  entry->id.set(reference.id & kUseAndIndexMask);
  roots_.remove(entry->root.get());
  unused_.push_back(reference.id % (1U << kIndexBits));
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

}  // namespace demi
