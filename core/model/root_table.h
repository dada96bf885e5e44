#pragma once

#include <vector>

#include "core/base/function_ref.h"
#include "core/base/mutex.h"
#include "core/model/object.h"

namespace demi {

class SnapshotReader;
class SnapshotWriter;

// Given each place outside the heap that holds a reference, which may be null. It may update the place.
using RootVisitor = FunctionRef<void(Ref&)>;

// References at fixed addresses outside the heap. Its owner decides whether they are strong or weak.
// Only the collector changes one after it has been added.
class RootTable : Pinned {
 public:
  RootTable() = default;
  ~RootTable();

  const Ref* add(Ref ref);
  void remove(const Ref* root);

  // These three run in a pause.
  bool mayHoldYoung() const { return !youngChunks_.empty(); }
  void visitAll(RootVisitor visit);
  // Skips roots that were old at the last such visit. `visit` returns whether its root is still young.
  void visitYoung(FunctionRef<bool(Ref&)> visit);

  // For a snapshot, in which no root is young. None that is restored may be removed.
  void keepIn(SnapshotWriter& out) const;
  void save(SnapshotWriter& out) const;
  void restore(SnapshotReader& in);

 private:
  struct Chunk;

  Mutex mutex_;
  std::vector<Chunk*> chunks_;
  size_t savedChunks_ = 0;  // the first of them lie in a snapshot
  std::vector<Chunk*> youngChunks_;
  std::vector<Ref*> unused_;
};

}  // namespace demi
