#pragma once

#include <utility>
#include <vector>

#include "core/base/mutex.h"
#include "core/model/published.h"
#include "gc/heap_memory.h"

namespace demi {

// The classes by the ids that object headers hold. Any thread may use it.
class ClassTable : Pinned {
 public:
  explicit ClassTable(HeapMemory& memory) : classes_(memory.takeTable<Class*>(Object::kMaxClassId + 1)) {}

  Class** entries() const { return classes_; }
  size_t size() const { return size_.get(); }

  // ClassId::None when all are taken.
  ClassId allocate();
  void bind(Class& type) const;
  void release(ClassId id);

 private:
  Class** classes_;
  Mutex mutex_;
  uint32_t lastId_ = 0;
  std::vector<ClassId> released_;
  Racy<size_t> size_;
};

}  // namespace demi
