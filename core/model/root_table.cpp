#include "core/model/root_table.h"

#include <array>

#include "core/base/bits.h"
#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"

namespace demi {
namespace {

// No larger: mimalloc 2.0.9 does not honour alignments from 256 to 1024.
constexpr size_t kChunkSize = 128;

}  // namespace

// Aligned to its size, so that a root's address leads to its chunk.
struct alignas(kChunkSize) RootTable::Chunk {
  std::array<Ref, (kChunkSize / sizeof(Ref)) - 1> roots{};
  bool mayHoldYoung = false;
};

RootTable::~RootTable() {
  for (const Chunk* chunk : std::span(chunks_).subspan(savedChunks_)) delete chunk;
}

const Ref* RootTable::add(Ref ref) {
  const Lock lock(mutex_);
  if (unused_.empty()) {
    // So that nothing fails halfway, and remove() needs no memory.
    const size_t chunks = std::bit_ceil(chunks_.size() + 1);
    chunks_.reserve(chunks);
    const size_t ownChunks = std::bit_ceil(chunks_.size() - savedChunks_ + 1);
    youngChunks_.reserve(ownChunks);
    unused_.reserve(ownChunks * Chunk{}.roots.size());
    for (Ref& root : chunks_.emplace_back(new Chunk)->roots) unused_.push_back(&root);
  }
  Ref* root = unused_.back();
  unused_.pop_back();
  *root = ref;

  const size_t position = reinterpret_cast<uintptr_t>(root) % kChunkSize;
  auto* chunk = reinterpret_cast<Chunk*>(reinterpret_cast<std::byte*>(root) - position);
  if (!std::exchange(chunk->mayHoldYoung, true)) youngChunks_.push_back(chunk);
  return root;
}

void RootTable::remove(const Ref* root) {
  const Lock lock(mutex_);
  *unused_.emplace_back(const_cast<Ref*>(root)) = Ref::Null;
}

void RootTable::visitAll(RootVisitor visit) {
  const Lock lock(mutex_);
  for (Chunk* chunk : chunks_) {
    for (Ref& root : chunk->roots) {
      if (root != Ref::Null) visit(root);
    }
  }
}

void RootTable::visitYoung(FunctionRef<bool(Ref&)> visit) {
  // A host may remove a root at any time.
  const Lock lock(mutex_);
  std::erase_if(youngChunks_, [&](Chunk* chunk) {
    chunk->mayHoldYoung = false;
    for (Ref& root : chunk->roots) {
      if (root != Ref::Null && visit(root)) chunk->mayHoldYoung = true;
    }
    return !chunk->mayHoldYoung;
  });
}

void RootTable::keepIn(SnapshotWriter& out) const {
  for (const Chunk* chunk : chunks_) out.keep(SnapshotWriter::Kind::Roots, chunk, sizeof(Chunk));
}

void RootTable::save(SnapshotWriter& out) const { out.putPointers(chunks_); }

void RootTable::restore(SnapshotReader& in) {
  const std::span saved = in.takeArray<Chunk*>();
  chunks_.assign(saved.begin(), saved.end());
  savedChunks_ = saved.size();
}

}  // namespace demi
