#pragma once

#include <utility>
#include <vector>

#include "core/base/mutex.h"
#include "core/model/published.h"
#include "gc/heap_memory.h"

namespace demi {

class SnapshotReader;
class SnapshotWriter;

// The classes by the ids that object headers hold. Any thread may use it.
class ClassTable : Pinned {
 public:
  explicit ClassTable(HeapMemory& memory)
      : memory_(memory),
        classes_(memory.takeTableForCode<Class*>(memory.mostClasses(), Object::kMaxClassId + 1,
                                                 VirtualMemory::Commit::Later)) {}

  Class** entries() const { return classes_; }
  size_t size() const { return size_.get(); }

  // ClassId::None when all are taken, or the system has no memory for more.
  ClassId allocate();
  void bind(Class& type) const;
  void release(ClassId id);

  void save(SnapshotWriter& out) const;
  // False if there is no room for so many.
  [[nodiscard]] bool restore(SnapshotReader& in);

 private:
  bool hasRoomForNewId();

  const HeapMemory& memory_;
  Class** classes_;
  size_t committedIds_ = 0;
  Mutex mutex_;
  uint32_t lastId_ = 0;
  std::vector<ClassId> released_;
  Racy<size_t> size_;
};

}  // namespace demi
