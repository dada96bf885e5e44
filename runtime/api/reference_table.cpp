#include "runtime/api/reference_table.h"

#include <algorithm>
#include <new>
#include <span>

#include "runtime/api/errors.h"
#include "runtime/parts/vm.h"

namespace demi {

ReferenceTable::ReferenceTable(Vm& vm, uint64_t vmSerial)
    : tag_((uint64_t{1} << 63) | (vmSerial << kTagShift)) {
  static_cast<VmHeapHost&>(vm.heapHost()).hostRoots = this;
}

ReferenceTable::~ReferenceTable() {
  for (const Published<EntryChunk*>& block : blocks_) delete[] block.get();
}

// With a quarter free, a cursor looks at four entries at most for each that it fills.
bool ReferenceTable::EntryChunk::hasRoom() const {
  return std::ranges::count_if(entries, [](const Entry& entry) { return entry.isFree(); }) >=
         kEntriesInChunk / 4;
}

bool ReferenceTable::Cursor::findFreeEntry() {
  if (chunk == nullptr) return false;
  while (!isAtFreeEntry()) {
    if (next < kEntriesInChunk) {
      ++next;
    } else if (chunk->hasRoom()) {
      next = 0;
    } else {
      return false;
    }
  }
  return true;
}

// Inlined, it could use the answer of caller() from before a fiber moved to another OS thread.
[[gnu::noinline]] demi_ref ReferenceTable::add(BareRef object) {
  if (object == Ref::Null) return {};
  Cursor& cursor = cursorOfCaller();
  if (cursor.owner.get() != caller() || !cursor.isAtFreeEntry()) [[unlikely]]
    return addSlowly(object);
  return fill(cursor, object);
}

demi_ref ReferenceTable::addSlowly(BareRef object) {
  Cursor& own = cursorOfCaller();
  if (own.owner.get() == caller() && own.findFreeEntry()) return fill(own, object);
  const Lock lock(mutex_);
  Cursor& cursor = own.owner.setOnce(caller()) == caller() ? own : shared_;
  while (!cursor.findFreeEntry()) moveToRoomyChunk(cursor);
  return fill(cursor, object);
}

void ReferenceTable::moveToRoomyChunk(Cursor& cursor) {
  // It lets go first, since in a full table its own chunk may have the only free entries.
  if (cursor.chunk != nullptr) cursor.chunk->hasCursor = false;
  cursor.chunk = nullptr;
  cursor.next = kEntriesInChunk;
  EntryChunk& chunk = findRoomyChunk();
  chunk.hasCursor = chunk.mayHoldYoung = true;
  cursor.chunk = &chunk;
  cursor.next = 0;
}

ReferenceTable::EntryChunk& ReferenceTable::findRoomyChunk() {
  EntryChunk* chunk = nullptr;
  while (chunk == nullptr || chunk->hasCursor || !chunk->hasRoom()) {
    if (nextChunk_ == chunkCount_) {
      // Going round again is worth it only if the last round found a good part of the chunks roomy.
      if (foundInThisRound_ > chunkCount_ / 4) {
        nextChunk_ = foundInThisRound_ = 0;
      } else if (!addBlock()) {
        return findUnfilledChunk();
      }
    }
    chunk = chunkAt(nextChunk_++);
  }
  ++foundInThisRound_;
  return *chunk;
}

// A table that cannot grow makes do with whatever the host has released.
ReferenceTable::EntryChunk& ReferenceTable::findUnfilledChunk() {
  for (uint32_t tried = 0; tried < chunkCount_; ++tried) {
    lastResort_ = (lastResort_ + 1) % chunkCount_;
    EntryChunk& chunk = *chunkAt(lastResort_);
    if (!chunk.hasCursor && std::ranges::any_of(chunk.entries, &Entry::isFree)) return chunk;
  }
  throw ApiError(DEMI_ERROR_OUT_OF_MEMORY, "The host holds too many references");
}

bool ReferenceTable::addBlock() {
  const size_t block = std::bit_width(chunkCount_);
  if (block == blocks_.size()) return false;
  const uint32_t size = std::max(chunkCount_, 1U);
  auto* first = new (std::nothrow) EntryChunk[size];
  if (first == nullptr) return false;
  const std::span chunks(first, size);
  for (uint64_t index = chunkCount_ << kChunkBits; EntryChunk & chunk : chunks) {
    for (Entry& entry : chunk.entries) entry.id.store(index++, std::memory_order_relaxed);
  }
  blocks_[block].set(chunks.data());
  chunkCount_ += size;
  return true;
}

BareRef ReferenceTable::get(demi_ref reference) const {
  if (const std::optional<BareRef> object = find(reference)) return *object;
  refuse(isTagged(reference) ? "The reference has been released" : "The reference is not one of this VM's");
}

void ReferenceTable::release(demi_ref reference) {
  // If two threads release it at once, the slower must not free the entry's next use.
  if (Entry* entry = entryFor(reference))
    entry->id.compare_exchange_strong(reference.id, reference.id & kUseAndIndexMask);
}

// No thread adds in a pause, but any may release.
void ReferenceTable::scan(const RootScanner& visit) {
  const auto takeBack = [](Cursor& cursor) {
    if (cursor.chunk != nullptr) cursor.chunk->hasCursor = false;
    cursor = {};
  };
  std::ranges::for_each(cursors_, takeBack);
  takeBack(shared_);
  for (uint32_t number = 0; number < chunkCount_; ++number) {
    EntryChunk& chunk = *chunkAt(number);
    if (visit.isYoungOnly() && !chunk.mayHoldYoung) continue;
    bool holdsYoung = false;
    for (Entry& entry : chunk.entries) holdsYoung |= !entry.isFree() && visit(entry.object);
    if (visit.isYoungOnly()) chunk.mayHoldYoung = holdsYoung;
  }
}

}  // namespace demi
