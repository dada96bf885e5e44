#include "core/base/arena.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#ifndef DEMI_SYSTEM_ALLOCATOR
#include <mimalloc.h>

#include <bit>
#endif

#include "core/base/machine.h"
#include "core/base/os_memory.h"
#include "core/base/snapshot_reader.h"
#include "core/base/snapshot_writer.h"

namespace demi {
namespace {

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
// mimalloc and malloc both align to 16 bytes, and a chunk needs only 8. So a chunk from malloc starts 8 bytes
// into its block, and its address tells which of the two it came from.
constexpr size_t kMallocChunkOffset = 8;

void* mallocBlockOf(void* chunk) {
  const bool isFromMalloc = (reinterpret_cast<uintptr_t>(chunk) & kMallocChunkOffset) != 0;
  return isFromMalloc ? static_cast<std::byte*>(chunk) - kMallocChunkOffset : nullptr;
}

// mimalloc maps 32 MB for each thread that uses it. That is too dear under RLIMIT_AS or RLIMIT_DATA, and
// after mlockall it may not fit in RLIMIT_MEMLOCK, whose rest mimalloc would then take in smaller pieces.
bool isProcessLimited() {
  constexpr size_t kUsualMapping = 32 * kMB;
  if (spareWritableSpace() != SIZE_MAX) return true;
  void* trial = mmap(nullptr, kUsualMapping, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial == MAP_FAILED || munmap(trial, kUsualMapping) != 0;
}

void* allocateChunk(size_t size) {
  static const bool kIsProcessLimited = isProcessLimited();
  if (void* chunk = kIsProcessLimited ? nullptr : mi_malloc(alignUp(size, 2 * kMallocChunkOffset)))
    return chunk;
  auto* block = static_cast<std::byte*>(std::malloc(size + kMallocChunkOffset));
  return block != nullptr ? block + kMallocChunkOffset : nullptr;
}

void freeChunk(void* chunk) {
  void* block = mallocBlockOf(chunk);
  block != nullptr ? std::free(block) : mi_free(chunk);
}

size_t sizeOfChunk(void* chunk) {
  void* block = mallocBlockOf(chunk);
  return block != nullptr ? malloc_usable_size(block) - kMallocChunkOffset : mi_usable_size(chunk);
}
#endif

// It is only advice, so its failure does not matter.
void adviseWholePages(void* chunk, size_t size, int advice) {
  const auto address = reinterpret_cast<uintptr_t>(chunk);
  const uintptr_t first = alignUp(address, pageSize());
  const uintptr_t end = alignDown(address + size, pageSize());
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, advice);
}

}  // namespace

void Arena::rollBack(const Mark& mark) {
  while (chunks_ != mark.chunks) {
    Chunk* chunk = std::exchange(chunks_, chunks_->previous);
    const size_t size = sizeOfChunk(chunk);
    if (reserved_.bytes() > kMostLeftResident) adviseWholePages(chunk, size, MADV_DONTNEED);
    reserved_.set(reserved_.bytes() - size);
    freeChunk(chunk);
  }
  std::fill(mark.top, end_ == mark.end ? top_ : mark.end, std::byte{});
  top_ = mark.top;
  end_ = mark.end;
}

void Arena::adopt(Arena& other) {
  while (Chunk* chunk = other.chunks_) {
    other.chunks_ = std::exchange(chunk->previous, chunks_);
    chunks_ = chunk;
  }
  const size_t bytes = other.reserved_.bytes();
  other.reserved_.set(0);
  other.top_ = other.end_ = nullptr;
  reserved_.add(bytes);
}

void Arena::forEachStretch(FunctionRef<void(Bytes)> visit) const {
  for (const auto& [start, size] : saved_) visit({start, size});
  for (Chunk* chunk = chunks_; chunk != nullptr; chunk = chunk->previous) {
    auto* start = reinterpret_cast<std::byte*>(chunk + 1);
    const std::byte* end = reinterpret_cast<std::byte*>(chunk) + sizeOfChunk(chunk);
    if (start <= top_ && top_ <= end) end = top_;
    if (end != start) visit({reinterpret_cast<uint8_t*>(start), static_cast<size_t>(end - start)});
  }
}

void Arena::save(SnapshotWriter& out) const {
  size_t count = 0;
  forEachStretch([&](Bytes /*stretch*/) { ++count; });
  out.put(count);
  forEachStretch([&](Bytes stretch) {
    out.putPointer(stretch.data());
    out.put(stretch.size());
  });
}

void Arena::restore(SnapshotReader& in) { saved_ = in.takeArray<SavedStretch>(); }

void trimAllocators() {
  malloc_trim(0);
#ifndef DEMI_SYSTEM_ALLOCATOR
  mi_collect(true);
#endif
}

void* Arena::allocateInNewChunk(size_t size) {
  const size_t usual = std::clamp<size_t>(std::bit_floor(reserved_.bytes()), sizes_.smallest, sizes_.largest);
  // A large request gets a chunk of its own, which leaves the current chunk's tail in use.
  const bool alone = size > usual / 4;
  const size_t chunkSize = alone ? sizeof(Chunk) + size : usual;
  void* memory = allocateChunk(chunkSize);
  if (memory == nullptr) throw std::bad_alloc();
  if (chunkSize >= kSmallestPrefault) adviseWholePages(memory, chunkSize, MADV_POPULATE_WRITE);
  // A snapshot takes all of it, and must not get what the host has left there.
  std::memset(memory, 0, sizeOfChunk(memory));
  chunks_ = new (memory) Chunk{chunks_};
  reserved_.add(sizeOfChunk(memory));

  std::byte* start = static_cast<std::byte*>(memory) + sizeof(Chunk);
  if (!alone) {
    top_ = start + size;
    end_ = static_cast<std::byte*>(memory) + chunkSize;
  }
  return start;
}

}  // namespace demi
