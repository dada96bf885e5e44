#include "codecache/code_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/base/descriptors.h"
#include "core/base/membarrier.h"
#include "core/base/os_memory.h"

namespace demi {
namespace {

#ifdef __x86_64__
constexpr bool kHasCoherentInstructionCache = true;
#else
constexpr bool kHasCoherentInstructionCache = false;
#endif

}  // namespace

CodeMemory::CodeMemory(size_t size, uintptr_t wanted) : size_(size) {
  if (!mapAnonymously(wanted)) {
    release();
    if (!mapFromFile(wanted)) {
      release();
      throw NoAddressSpace(size, "for the code cache");
    }
  }
  // The memory would stay shared, and a child could write over its parent's code.
  for (uint8_t* view : {writable_, executable_}) madvise(view, size, MADV_DONTFORK);
  if constexpr (!kHasCoherentInstructionCache) enableMembarrier(Membarrier::Instructions);
}

CodeMemory::~CodeMemory() { release(); }

// This needs no descriptor, and RLIMIT_FSIZE does not apply to it.
bool CodeMemory::mapAnonymously(uintptr_t wanted) {
  executable_ =
      reinterpret_cast<uint8_t*>(mapOnDemand(size_, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, wanted));
  if (executable_ == nullptr) return false;
  // Remapping none of a shared mapping makes a second view of it.
  void* view = mremap(executable_, 0, size_, MREMAP_MAYMOVE);
  if (view == MAP_FAILED) return false;
  writable_ = static_cast<uint8_t*>(view);
  return mprotect(writable_, size_, PROT_READ | PROT_WRITE) == 0 &&
         mprotect(executable_, size_, PROT_READ | PROT_EXEC) == 0;
}

// For qemu and valgrind, which cannot remap so, and for sandboxes that let no mapping become executable
// later.
bool CodeMemory::mapFromFile(uintptr_t wanted) {
  {
    const StandardNumbersGuard guard;
    file_ = memfd_create("demi-code-cache", MFD_CLOEXEC);
  }
  if (file_ < 0 ||
      withoutWriteSignals(0, [this] { return ftruncate(file_, static_cast<off_t>(size_)); }) != 0)
    return false;
  writable_ = reinterpret_cast<uint8_t*>(mapOnDemand(size_, PROT_READ | PROT_WRITE, MAP_SHARED, file_));
  executable_ =
      reinterpret_cast<uint8_t*>(mapOnDemand(size_, PROT_READ | PROT_EXEC, MAP_SHARED, file_, wanted));
  return writable_ != nullptr && executable_ != nullptr;
}

void CodeMemory::release() {
  if (executable_ != nullptr) munmap(std::exchange(executable_, nullptr), size_);
  if (writable_ != nullptr) munmap(std::exchange(writable_, nullptr), size_);
  if (file_ >= 0) close(std::exchange(file_, -1));
}

void CodeMemory::publish(size_t offset, size_t size) const {
  if constexpr (!kHasCoherentInstructionCache) {
    if (file_ >= 0) {
      // qemu overlooks writes through the other view until this one is mapped anew.
      const size_t first = alignDown(offset, pageSize());
      const size_t length = offset + size - first;
      DEMI_CHECK(mmap(executable_ + first, length, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, file_,
                      static_cast<off_t>(first)) != MAP_FAILED);
      madvise(executable_ + first, length, MADV_DONTFORK);
    }
    auto* start = reinterpret_cast<char*>(executable_ + offset);
    __builtin___clear_cache(start, start + size);
    // The caches are clean now, but another core may have fetched what used to be here.
    runMembarrier(Membarrier::Instructions);
  }
}

// MADV_DONTNEED would only unmap shared pages. Those that the host has locked stay.
void CodeMemory::discard(size_t offset, size_t size) const {
  const size_t first = alignUp(offset, pageSize());
  const size_t end = alignDown(offset + size, pageSize());
  if (first >= end) return;
  if (file_ < 0) {
    madvise(writable_ + first, end - first, MADV_REMOVE);
  } else {
    fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(first),
              static_cast<off_t>(end - first));
  }
}

size_t CodeMemory::residentBytes() const {
  std::vector<uint8_t> pages(size_ / pageSize());
  DEMI_CHECK(mincore(writable_, size_, pages.data()) == 0);
  return static_cast<size_t>(std::ranges::count_if(pages, [](uint8_t page) { return (page & 1) != 0; })) *
         pageSize();
}

}  // namespace demi
