#include "core/base/arena.h"

#include <algorithm>
#include <cstdlib>

#ifndef DEMI_SYSTEM_ALLOCATOR
#include <mimalloc.h>
#endif

#include "core/base/os_memory.h"

namespace demi {
namespace {

// Chunks grow with the arena, so that a loader of one small class stays small.
constexpr size_t kSmallestChunk = 4 * kKB;
constexpr size_t kLargestChunk = 64 * kKB;
constexpr size_t kSmallestPrefault = 32 * kKB;

#ifdef DEMI_SYSTEM_ALLOCATOR
void* allocateChunk(size_t size) { return std::malloc(size); }
void freeChunk(void* chunk) { std::free(chunk); }
#else
void* allocateChunk(size_t size) { return mi_malloc(size); }
void freeChunk(void* chunk) { mi_free(chunk); }
#endif

}  // namespace

Arena::~Arena() {
  while (chunks_ != nullptr) freeChunk(std::exchange(chunks_, chunks_->previous));
}

void* Arena::allocateInNewChunk(size_t size) {
  const size_t usual = std::clamp(reserved_, kSmallestChunk, kLargestChunk);
  // A large request gets a chunk of its own, which leaves the current chunk's tail in use.
  const bool alone = size > usual / 4;
  const size_t chunkSize = alone ? sizeof(Chunk) + size : usual;
  void* memory = allocateChunk(chunkSize);
  if (memory == nullptr) throw std::bad_alloc();
  if (chunkSize >= kSmallestPrefault) prefault(memory, chunkSize);
  std::memset(memory, 0, chunkSize);
  chunks_ = new (memory) Chunk{chunks_};
  reserved_ += chunkSize;

  std::byte* start = static_cast<std::byte*>(memory) + sizeof(Chunk);
  if (!alone) {
    top_ = start + size;
    end_ = static_cast<std::byte*>(memory) + chunkSize;
  }
  return start;
}

}  // namespace demi
