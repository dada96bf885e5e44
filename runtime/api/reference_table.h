#pragma once

#include <demi/demi.h>

#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "core/model/bare.h"
#include "core/model/handle.h"
#include "core/model/published.h"
#include "core/model/root_table.h"

namespace demi {

class JavaThread;

// The objects that a host holds. An id names the VM, an entry and which use of that entry it is, so that a
// stale or foreign one is recognized without following a pointer.
class ReferenceTable : Pinned {
  struct Shelf;

 public:
  // The references that one callback gets as its arguments. They end with the loan, so they can be handles of
  // the calling thread, and need none of the locks that a root does. Those handles are on a *shelf*, which the
  // loan has to itself. If that is taken or full, they are ordinary references, which the caller releases.
  class Loan : Pinned {
   public:
    Loan(ReferenceTable& table, JavaThread& thread) : table_(table), thread_(thread) {}
    ~Loan() {
      if (shelf_ != nullptr) end();
    }

    demi_ref add(BareRef object);

   private:
    void end();

    ReferenceTable& table_;
    JavaThread& thread_;
    Shelf* shelf_ = nullptr;
    uint32_t count_ = 0;
  };

  ReferenceTable(RootTable& roots, uint64_t vmSerial);
  ~ReferenceTable() { freeBlocks(); }

  // These three are for a running thread. The last two take no lock. For an id that is not valid, `find`
  // gives nothing and `get` throws ApiError.
  demi_ref add(BareRef object);
  std::optional<BareRef> find(demi_ref reference) const noexcept;
  BareRef get(demi_ref reference) const;

  // These two are for any thread. After close, which comes before the roots are destroyed, no id is valid.
  // Releasing one that is on a shelf does nothing.
  void release(demi_ref reference) {
    if (indexOf(reference.id) >= kShelvedEntries) releaseRoot(reference);
  }
  void close();

 private:
  struct Entry {
    Published<const Ref*> root;
    Published<uint64_t> id;  // of its present use; or of its last, without the VM's tag
  };

  static constexpr uint32_t kIndexBits = 26;
  // The first block's indices are those of the shelves' entries, and it is never allocated.
  static constexpr uint32_t kFirstBlockBits = 6;
  static constexpr uint32_t kShelvedEntries = 1U << kFirstBlockBits;
  static constexpr uint32_t kShelfSize = 4;

  struct Shelf {
    std::atomic<bool> isTaken = false;
    std::array<Published<uint64_t>, kShelfSize> ids;  // as an Entry's
    std::array<Handle, kShelfSize> objects;
  };

  static uint32_t indexOf(uint64_t id) { return id % (1U << kIndexBits); }
  uint64_t nextUseOf(uint64_t id) const;
  std::optional<BareRef> findOnShelf(uint64_t id) const noexcept;
  void releaseRoot(demi_ref reference);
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
  uint32_t blockCount_ = 1;
  uint32_t usedEntries_ = kShelvedEntries;
  std::vector<uint32_t> unused_;
  std::array<Shelf, kShelvedEntries / kShelfSize> shelves_;
};

}  // namespace demi
