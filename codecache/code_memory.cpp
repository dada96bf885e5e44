#include "codecache/code_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "core/base/check.h"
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

CodeMemory::CodeMemory(size_t size) : size_(size), file_(memfd_create("demi-code-cache", MFD_CLOEXEC)) {
  if (file_ >= 0 && ftruncate(file_, static_cast<off_t>(size)) == 0 &&
      (kHasCoherentInstructionCache || enableMembarrier(Membarrier::Instructions))) {
    writable_ = map(nullptr, 0, size, PROT_READ | PROT_WRITE);
    if (writable_ != nullptr) executable_ = map(nullptr, 0, size, PROT_READ | PROT_EXEC);
  }
  if (executable_ == nullptr) {
    const int error = errno;
    release();
    throw std::system_error(error, std::generic_category(),
                            "Could not reserve " + std::to_string(size / kKB) + "KB for the code cache");
  }
}

CodeMemory::~CodeMemory() { release(); }

void CodeMemory::release() {
  if (executable_ != nullptr) munmap(executable_, size_);
  if (writable_ != nullptr) munmap(writable_, size_);
  if (file_ >= 0) close(file_);
}

uint8_t* CodeMemory::map(void* address, size_t offset, size_t size, int protection) const {
  const int flags = MAP_SHARED | MAP_NORESERVE | (address != nullptr ? MAP_FIXED : 0);
  void* view = mmap(address, size, protection, flags, file_, static_cast<off_t>(offset));
  if (view == MAP_FAILED) return nullptr;
  // The memory would stay shared, and a child could write over its parent's code.
  madvise(view, size, MADV_DONTFORK);
  return static_cast<uint8_t*>(view);
}

void CodeMemory::publish(size_t offset, size_t size) const {
  if constexpr (!kHasCoherentInstructionCache) {
    // qemu overlooks writes through the other view until this one is mapped anew.
    const size_t first = alignDown(offset, pageSize());
    DEMI_CHECK(map(executable_ + first, first, offset + size - first, PROT_READ | PROT_EXEC) != nullptr);
    auto* start = reinterpret_cast<char*>(executable_ + offset);
    __builtin___clear_cache(start, start + size);
    // The caches are clean now, but another core may have fetched what used to be here.
    runMembarrier(Membarrier::Instructions);
  }
}

void CodeMemory::discard(size_t offset, size_t size) const {
  const size_t first = alignUp(offset, pageSize());
  const size_t end = alignDown(offset + size, pageSize());
  if (first >= end) return;
  // MADV_DONTNEED would only unmap them: the pages belong to the file.
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(first),
            static_cast<off_t>(end - first));
}

size_t CodeMemory::residentBytes() const {
  struct stat status{};
  DEMI_CHECK(fstat(file_, &status) == 0);
  return static_cast<size_t>(status.st_blocks) * S_BLKSIZE;
}

}  // namespace demi
