#include "runtime/api/reference_table.h"

#include "runtime/api/errors.h"

namespace demi {
namespace {

// An id is: 1 | the VM (19 bits) | the use (18) | the index (26).
constexpr uint32_t kIndexBits = 26;
constexpr uint32_t kTagShift = kIndexBits + 18;
constexpr uint64_t kIndexMask = (uint64_t{1} << kIndexBits) - 1;
constexpr uint64_t kUseAndIndexMask = (uint64_t{1} << kTagShift) - 1;

}  // namespace

ReferenceTable::ReferenceTable(RootTable& roots, uint64_t vmSerial)
    : roots_(roots), tag_((uint64_t{1} << 63) | (vmSerial << kTagShift)) {}

demi_ref ReferenceTable::add(Ref object) {
  if (object == Ref::Null) return {};
  const Lock lock(mutex_);
  if (unused_.empty()) {
    if (entries_.size() > kIndexMask)
      throw ApiError(DEMI_ERROR_OUT_OF_MEMORY, "The host holds too many references");
    entries_.push_back({.id = entries_.size()});
    unused_.push_back(static_cast<uint32_t>(entries_.size() - 1));
  }
  Entry& entry = entries_[unused_.back()];
  entry = {.root = roots_.add(object), .id = tag_ | ((entry.id + kIndexMask + 1) & kUseAndIndexMask)};
  unused_.pop_back();
  return {entry.id};
}

ReferenceTable::Entry* ReferenceTable::find(demi_ref reference) {
  const uint64_t index = reference.id & kIndexMask;
  if (index >= entries_.size()) return nullptr;
  Entry& entry = entries_[index];
  return entry.root != nullptr && entry.id == reference.id ? &entry : nullptr;
}

Ref ReferenceTable::get(demi_ref reference) {
  if (reference.id == 0) return Ref::Null;
  const Lock lock(mutex_);
  if (const Entry* entry = find(reference)) return *entry->root;
  refuse((reference.id & ~kUseAndIndexMask) == tag_ ? "The reference has been released"
                                                    : "The reference is not one of this VM's");
}

void ReferenceTable::release(demi_ref reference) {
  if (reference.id == 0) return;
  const Lock lock(mutex_);
  Entry* entry = find(reference);
  if (entry == nullptr) return;
  roots_.remove(std::exchange(entry->root, nullptr));
  unused_.push_back(static_cast<uint32_t>(reference.id & kIndexMask));
}

void ReferenceTable::close() {
  const Lock lock(mutex_);
  entries_ = {};
  unused_ = {};
}

}  // namespace demi
