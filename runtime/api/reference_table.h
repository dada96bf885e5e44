#pragma once

#include <demi/demi.h>

#include <array>
#include <optional>
#include <vector>

#include "core/model/bare.h"
#include "core/model/published.h"
#include "core/model/root_table.h"

namespace demi {

// The objects that a host holds. An id names the VM, an entry and which use of that entry it is, so that a
// stale or foreign one is recognized without following a pointer.
class ReferenceTable : Pinned {
 public:
  ReferenceTable(RootTable& roots, uint64_t vmSerial);
  ~ReferenceTable() { freeBlocks(); }

  // These three are for a running thread. The last two take no lock. For an id that is not valid, `find`
  // gives nothing and `get` throws ApiError.
  demi_ref add(BareRef object);
  std::optional<BareRef> find(demi_ref reference) const noexcept;
  BareRef get(demi_ref reference) const;

  // These two are for any thread. After close, which comes before the roots are destroyed, no id is valid.
  void release(demi_ref reference);
  void close();

 private:
  struct Entry {
    Published<const Ref*> root;
    Published<uint64_t> id;  // of its present use; or of its last, without the VM's tag
  };

  static constexpr uint32_t kIndexBits = 26;
  static constexpr uint32_t kFirstBlockBits = 6;

  bool isTagged(demi_ref reference) const;
  // nullptr if there is none for the id's index yet.
  Entry* entryFor(uint64_t id) const;
  void addBlock();
  void freeBlocks();

  Mutex mutex_;
  RootTable& roots_;
  const uint64_t vmSerial_;
  const uint64_t tag_;
  // Entries never move: each block has as many as all those before it.
  std::array<Published<Entry*>, kIndexBits - kFirstBlockBits + 1> blocks_;
  uint32_t blockCount_ = 0;
  uint32_t usedEntries_ = 0;
  std::vector<uint32_t> unused_;
};

}  // namespace demi
