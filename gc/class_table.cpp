#include "gc/class_table.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"
#include "core/model/class.h"

namespace demi {

bool ClassTable::hasRoomForNewId() {
  constexpr size_t kIdsPerCommit = 8192;
  if (lastId_ + 1 < committedIds_) return true;
  const std::span more(classes_ + committedIds_,
                       std::min(kIdsPerCommit, memory_.mostClasses() - committedIds_));
  if (more.empty() || !memory_.commitPart(std::as_writable_bytes(more))) return false;
  committedIds_ += more.size();
  return true;
}

ClassId ClassTable::allocate() {
  const Lock lock(mutex_);
  if (released_.empty() && !hasRoomForNewId()) return ClassId::None;
  size_.increment();
  if (released_.empty()) return ClassId{++lastId_};
  const ClassId id = released_.back();
  released_.pop_back();
  return id;
}

void ClassTable::bind(Class& type) const {
  DEMI_ASSERT(type.id != ClassId::None);
  __atomic_store_n(classes_ + std::to_underlying(type.id), &type, __ATOMIC_RELEASE);
}

void ClassTable::release(ClassId id) {
  const Lock lock(mutex_);
  classes_[std::to_underlying(id)] = nullptr;
  released_.push_back(id);
  size_.set(size_.get() - 1);
}

void ClassTable::save(SnapshotWriter& out) const {
  out.putPointers(std::span(classes_, lastId_ + 1));
  out.putArray(released_);
}

bool ClassTable::restore(SnapshotReader& in) {
  const std::span classes = in.takeArray<Class*>();
  lastId_ = static_cast<uint32_t>(classes.size() - 1);
  while (committedIds_ < classes.size()) {
    if (!hasRoomForNewId()) return false;
  }
  std::ranges::copy(classes, classes_);
  const std::span released = in.takeArray<ClassId>();
  released_.assign(released.begin(), released.end());
  size_.set(lastId_ - released.size());
  return true;
}

}  // namespace demi
