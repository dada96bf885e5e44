#pragma once

#include <demi/demi.h>

#include <vector>

#include "core/model/root_table.h"

namespace demi {

// The objects that a host holds. An id names the VM, an entry and which use of that entry it is, so that a
// stale or foreign one is recognized without following a pointer.
class ReferenceTable : Pinned {
 public:
  ReferenceTable(RootTable& roots, uint64_t vmSerial);

  // These two are for a running thread. `get` throws ApiError for an id that is not valid.
  demi_ref add(Ref object);
  Ref get(demi_ref reference);

  // These two are for any thread. After close, which comes before the roots are destroyed, no id is valid.
  void release(demi_ref reference);
  void close();

 private:
  struct Entry {
    const Ref* root = nullptr;
    uint64_t id = 0;  // of its present use, or its last
  };

  Entry* find(demi_ref reference);

  Mutex mutex_;
  RootTable& roots_;
  const uint64_t tag_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> unused_;
};

}  // namespace demi
