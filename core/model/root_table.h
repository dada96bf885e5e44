#pragma once

#include <vector>

#include "core/base/function_ref.h"
#include "core/base/mutex.h"
#include "core/model/object.h"

namespace demi {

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

 private:
  struct Chunk;

  Mutex mutex_;
  std::vector<Chunk*> chunks_;
  std::vector<Chunk*> youngChunks_;
  std::vector<Ref*> unused_;
};

}  // namespace demi
