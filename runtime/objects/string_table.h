#pragma once

#include <vector>

#include "core/base/function_ref.h"
#include "core/base/memory_meter.h"
#include "core/base/mutex.h"
#include "core/model/bare.h"
#include "core/model/object.h"

namespace demi {

class SnapshotReader;
class SnapshotWriter;
class RootScanner;

// The interned strings, held weakly, in a hash table with linear probing. It counts as metadata.
class StringTable : Pinned {
 public:
  explicit StringTable(MemoryMeter& meter) : charge_(&meter) {}

  // The string with this hash for which `matches` holds. If there is none, `candidate` is entered and
  // returned, unless it is null.
  BareRef findOrAdd(size_t hash, FunctionRef<bool(BareRef)> matches, BareRef candidate);

  // Whether entering one more string would take memory, and, more slowly, how much.
  bool isAboutToGrow();
  size_t bytesToGrow();
  // Gives back the memory that dead strings have left.
  void shrink();

  // In a pause. The collector sets the places of dead strings to null.
  void scanRoots(const RootScanner& scan);
  void forEach(FunctionRef<void(BareRef)> visit) const;

  // For a snapshot, in which no string is young.
  void save(SnapshotWriter& out) const;
  void restore(SnapshotReader& in);

 private:
  // An entry whose string has died keeps its hash, so that a search goes on past it.
  struct Entry {
    uint32_t hash : 31;  // 0 if it has never been used
    uint32_t mayBeYoung : 1;
    Ref string;  // a weak root
  };

  bool isFull() const { return usedCount_ >= entries_.size() / 4 * 3; }
  size_t fittingCapacity() const;
  void rehash(size_t capacity);
  void enter(Entry entry);
  void updateCharge();

  Mutex mutex_;
  std::vector<Entry> entries_;   // a power of two of them
  std::vector<uint32_t> young_;  // the positions of those that mayBeYoung
  size_t usedCount_ = 0;         // the dead included
  MemoryCharge charge_;
};

}  // namespace demi
