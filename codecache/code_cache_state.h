#pragma once

#include "codecache/block_map.h"
#include "codecache/code_cache.h"
#include "codecache/code_memory.h"
#include "codecache/dependency_index.h"
#include "codecache/heap_sizes.h"
#include "core/base/mutex.h"

namespace demi {

// What the files that implement CodeCache share.
struct CodeCache::State {
  State(const Flags& vmFlags, Log& vmLog, uintptr_t wanted);

  CodeBlob& blobAt(size_t offset) const { return *reinterpret_cast<CodeBlob*>(memory.writable() + offset); }
  CodeRange blockOf(const CodeBlob& blob) const {
    return {.start = memory.offsetOf(&blob), .size = alignUp<size_t>(blob.size(), CodeBlob::kAlignment)};
  }
  static CodeHeap& heapAt(std::span<CodeHeap> heaps, size_t offset);
  static CodeHeapKind heapKindFor(CompLevel level) {
    return isProfiled(level) ? CodeHeapKind::Profiled : CodeHeapKind::NonProfiled;
  }

  // From the heap of that kind if it has room, and otherwise from another.
  static std::optional<size_t> allocateIn(std::span<CodeHeap> heaps, CodeHeapKind kind, size_t size);
  // nullptr if no heap has room.
  void* allocate(CodeHeapKind kind, size_t size);
  size_t usedBytes() const;

  void forEachBlob(const CodeHeap& heap, FunctionRef<void(CodeBlob&)> visit) const;
  void forEachBlob(FunctionRef<void(CodeBlob&)> visit) const;

  struct Placement {
    NMethod* code;
    CodeRange block;
  };
  // Places all nmethods anew in `copies` of the heaps, and returns what must move to match them. Nothing if
  // they do not fit in their new order.
  std::optional<std::vector<Placement>> planCompaction(std::span<CodeHeap> copies,
                                                       std::vector<NMethod*> residents) const;

  const Flags& flags;
  Log& log;
  CodeUsers* users = nullptr;

  // Guards all that follows, but for reading `starts`. Nothing is called out to under it.
  mutable Mutex mutex;
  std::vector<CodeHeap> heaps;
  CodeMemory memory;
  BlockMap starts;
  DependencyIndex dependencies;
  std::vector<std::vector<StubSymbol>> stubSymbols;
  std::vector<NMethod*> holdingYoung;
  std::vector<NMethod*> retired;
  size_t retiredBytes = 0;
  size_t maxUsedBytes = 0;
  uint32_t fullCount = 0;
};

}  // namespace demi
