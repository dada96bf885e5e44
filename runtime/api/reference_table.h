#pragma once

#include <demi/demi.h>

#include <array>
#include <atomic>
#include <bit>
#include <optional>

#include "core/base/mutex.h"
#include "core/model/bare.h"
#include "core/model/published.h"
#include "runtime/threads/attachments.h"
#include "runtime/vm/vm_heap_host.h"

namespace demi {

// The objects that a host holds. An id names the VM, an entry and which use of that entry it is, so that a
// stale or foreign one is recognized without following a pointer.
//
// Each string or object that crosses in a call takes an entry, so the usual way takes no lock. Releasing only
// marks the entry as free. Entries are in *chunks*, and each OS thread adds through a *cursor*, which goes
// round a chunk that it has to itself and looks for free ones. It takes the lock to move to another chunk,
// once few are left. Each collection takes all cursors back, so a thread that ends need give back nothing.
class ReferenceTable final : public HostRoots {
 public:
  ReferenceTable(Vm& vm, uint64_t vmSerial);
  ~ReferenceTable() override;

  // These three are for a running thread. For an id that is not valid, `find` gives nothing and `get` throws
  // ApiError.
  demi_ref add(BareRef object);
  [[gnu::always_inline]] std::optional<BareRef> find(demi_ref reference) const noexcept {
    if (reference.id == 0) return Ref::Null;
    const Entry* entry = entryFor(reference);
    if (entry == nullptr) return std::nullopt;
    const NoSafepointScope noSafepoint;
    Ref object{};
    __atomic_load(&entry->object, &object, __ATOMIC_ACQUIRE);
    // Another thread may have released it meanwhile.
    return entry->id == reference.id ? std::optional<BareRef>(object) : std::nullopt;
  }
  BareRef get(demi_ref reference) const;

  // For any thread, also after the VM has been destroyed.
  void release(demi_ref reference);
  // The same for a callback's argument, which the host has no business releasing at the same moment.
  void releaseArgument(demi_ref reference) {
    if (Entry* entry = entryFor(reference))
      entry->id.store(reference.id & kUseAndIndexMask, std::memory_order_release);
  }

  void scan(const RootScanner& visit) override;

 private:
  // An id is: 1 | the VM (19 bits) | the use (18) | the index (26).
  static constexpr uint32_t kIndexBits = 26;
  static constexpr uint32_t kTagShift = 44;
  static constexpr uint64_t kUseAndIndexMask = (uint64_t{1} << kTagShift) - 1;
  static constexpr uint32_t kChunkBits = 6;
  static constexpr uint32_t kEntriesInChunk = 1U << kChunkBits;
  static constexpr uint32_t kCursorBits = 5;

  struct Entry {
    std::atomic<uint64_t> id;  // of its present use; or of its last, without the VM's tag
    Ref object;                // a root while it is in use

    bool isFree() const { return id <= kUseAndIndexMask; }
  };

  struct EntryChunk {
    std::array<Entry, kEntriesInChunk> entries;
    bool hasCursor = false;
    bool mayHoldYoung = false;

    bool hasRoom() const;
  };

  // Each has a cache line to itself.
  struct alignas(64) Cursor {
    Published<const void*> owner;
    EntryChunk* chunk = nullptr;
    uint32_t next = kEntriesInChunk;

    bool isAtFreeEntry() const { return next < kEntriesInChunk && chunk->entries[next].isFree(); }
    // False if it needs another chunk.
    bool findFreeEntry();
  };

  // An address that no other live OS thread has.
  static const void* caller() { return &recentAttachment; }
  Cursor& cursorOfCaller() {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return cursors_[(reinterpret_cast<uintptr_t>(caller()) * kGoldenRatio) >> (64 - kCursorBits)];
  }

  // nullptr if its block has not been made.
  EntryChunk* chunkAt(uint32_t number) const {
    const auto block = std::bit_width(number);
    EntryChunk* chunks = blocks_[block].get();
    return chunks == nullptr ? nullptr : chunks + (number & ~((1U << block) >> 1));
  }
  // nullptr unless the reference is valid.
  Entry* entryFor(demi_ref reference) const {
    const uint32_t index = reference.id % (1U << kIndexBits);
    EntryChunk* chunk = isTagged(reference) ? chunkAt(index >> kChunkBits) : nullptr;
    if (chunk == nullptr) return nullptr;
    Entry& entry = chunk->entries[index % kEntriesInChunk];
    return entry.id == reference.id ? &entry : nullptr;
  }
  bool isTagged(demi_ref reference) const { return (reference.id & ~kUseAndIndexMask) == tag_; }

  demi_ref fill(Cursor& cursor, BareRef object) const {
    const NoSafepointScope noSafepoint;
    Entry& entry = cursor.chunk->entries[cursor.next++];
    Ref root = object;
    __atomic_store(&entry.object, &root, __ATOMIC_RELEASE);
    const uint64_t id = tag_ | ((entry.id + (1U << kIndexBits)) & kUseAndIndexMask);
    entry.id.store(id, std::memory_order_release);
    return {id};
  }
  [[gnu::noinline]] demi_ref addSlowly(BareRef object);
  void moveToRoomyChunk(Cursor& cursor);
  EntryChunk& findRoomyChunk();
  EntryChunk& findUnfilledChunk();
  // False if the ids or the memory have run out.
  bool addBlock();

  const uint64_t tag_;
  // Chunks never move: each block has as many as all those before it.
  std::array<Published<EntryChunk*>, kIndexBits - kChunkBits + 1> blocks_;
  std::array<Cursor, 1U << kCursorBits> cursors_;

  Mutex mutex_;    // guards the rest, the chunks' flags, and taking a cursor
  Cursor shared_;  // for the threads whose own cursor another has taken
  uint32_t chunkCount_ = 0;
  // The search for a chunk goes round them all.
  uint32_t nextChunk_ = 0;
  uint32_t foundInThisRound_ = 0;
  uint32_t lastResort_ = 0;  // where findUnfilledChunk stopped
};

}  // namespace demi
