#pragma once

#include <unordered_map>
#include <vector>

#include "core/base/function_ref.h"
#include "runtime/objects/fields.h"

namespace demi {

class SnapshotWriter;

// The objects that saving has to look at, which one walk of the heap finds. It lasts for one pause.
class Instances {
 public:
  explicit Instances(JavaThread& thread);

  // Of that class and its subclasses. It is one of those that instances.cpp lists.
  void forEach(jdk::ClassRow row, FunctionRef<void(const Handle&)> visit) const;
  // Each field that may hold an address outside the heap.
  void forEachAddress(FunctionRef<void(const Handle& object, uint32_t offset)> visit) const;

 private:
  JavaThread& thread_;
  std::unordered_map<const Class*, std::vector<SavedRef>> byClass_;
};

// Whether that method of `type` has ever been made ready to run.
bool hasRun(const Class& type, jdk::MethodRow row);

// Where a snapshot has what lies at `offset` in an object.
void* copyOfField(const SnapshotWriter& out, const Handle& object, size_t offset);

// Changes a field in the snapshot alone.
template <class T>
void setSavedField(const SnapshotWriter& out, const Handle& object,
                   jdk::InstanceField<jdk::kJavaTypeOf<T>> field, T value) {
  *static_cast<T*>(copyOfField(out, object, fieldOffset(object, field))) = value;
}

// The same for a reference, which becomes null.
void clearSavedField(const SnapshotWriter& out, const Handle& object, jdk::FieldRow field);

}  // namespace demi
