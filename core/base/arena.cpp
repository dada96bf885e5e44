#include "core/base/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#ifdef DEMI_SYSTEM_ALLOCATOR
#include <malloc.h>
#else
#include <mimalloc.h>
#endif

#include "core/base/os_memory.h"

namespace demi {
namespace {

// Chunks grow with the arena, so that a loader of one small class stays small.
constexpr size_t kSmallestChunk = 4 * kKB;
constexpr size_t kLargestChunk = 64 * kKB;
// One system call for a chunk costs half as much as a fault for each of its pages.
constexpr size_t kSmallestPrefault = 32 * kKB;
// mimalloc keeps freed pages resident for as long as their thread is busy. So a compiler thread would hold on
// to all that its largest method ever took.
constexpr size_t kMostLeftResident = 256 * kKB;

#ifdef DEMI_SYSTEM_ALLOCATOR
void* allocateChunk(size_t size) { return std::malloc(size); }
void freeChunk(void* chunk) { std::free(chunk); }
size_t sizeOfChunk(void* chunk) { return malloc_usable_size(chunk); }
#else
void* allocateChunk(size_t size) { return mi_malloc(size); }
void freeChunk(void* chunk) { mi_free(chunk); }
size_t sizeOfChunk(void* chunk) { return mi_usable_size(chunk); }
#endif

// It is only advice, so its failure does not matter.
void adviseWholePages(void* chunk, size_t size, int advice) {
  const auto address = reinterpret_cast<uintptr_t>(chunk);
  const uintptr_t first = alignUp(address, pageSize());
  const uintptr_t end = alignDown(address + size, pageSize());
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, advice);
}

}  // namespace

Arena::~Arena() {
  for (size_t left = reserved_; chunks_ != nullptr;) {
    Chunk* chunk = std::exchange(chunks_, chunks_->previous);
    if (left > kMostLeftResident) {
      const size_t size = sizeOfChunk(chunk);
      adviseWholePages(chunk, size, MADV_DONTNEED);
      left -= std::min(left, size);
    }
    freeChunk(chunk);
  }
}

void* Arena::allocateInNewChunk(size_t size) {
  const size_t usual = std::clamp(reserved_, kSmallestChunk, kLargestChunk);
  // A large request gets a chunk of its own, which leaves the current chunk's tail in use.
  const bool alone = size > usual / 4;
  const size_t chunkSize = alone ? sizeof(Chunk) + size : usual;
  void* memory = allocateChunk(chunkSize);
  if (memory == nullptr) throw std::bad_alloc();
  if (chunkSize >= kSmallestPrefault) adviseWholePages(memory, chunkSize, MADV_POPULATE_WRITE);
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
