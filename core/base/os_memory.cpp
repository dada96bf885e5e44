#include "core/base/os_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/base/check.h"
#include "core/base/descriptors.h"

namespace demi {
namespace {

constexpr int kDontNeedLocked = 24;  // MADV_DONTNEED_LOCKED, which the headers of glibc before 2.36 lack

bool hasLockLimit() {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  return limit.rlim_cur != RLIM_INFINITY;
}

// After mlockall(MCL_FUTURE), a new mapping must fit in RLIMIT_MEMLOCK. One that has been unlocked may grow.
void* mapPastLockLimit(size_t size, int flags, int descriptor) {
  void* page = mmap(nullptr, pageSize(), PROT_NONE, flags, descriptor, 0);
  if (page == MAP_FAILED) return page;
  munlock(page, pageSize());
  void* mapping = mremap(page, pageSize(), size, MREMAP_MAYMOVE);
  if (mapping == MAP_FAILED) munmap(page, pageSize());
  return mapping;
}

}  // namespace

size_t pageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

size_t physicalMemory() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * pageSize(); }

// The system makes a locked mapping resident as soon as it may be touched, so it is made without any access,
// and its lock is changed before it gets some.
std::byte* mapOnDemand(size_t size, int protection, int flags, int descriptor, uintptr_t wanted) {
  void* mapping = mmap(std::bit_cast<void*>(wanted), size, PROT_NONE, flags | MAP_NORESERVE, descriptor, 0);
  if (mapping == MAP_FAILED) {
    // Shared anonymous memory keeps the size that it is made with.
    const bool canGrow = (flags & MAP_SHARED) == 0 || descriptor >= 0;
    if (errno != EAGAIN || !canGrow) return nullptr;
    mapping = mapPastLockLimit(size, flags | MAP_NORESERVE, descriptor);
    if (mapping == MAP_FAILED) return nullptr;
  } else if (madvise(mapping, pageSize(), MADV_DONTNEED) != 0) {
    // madvise refuses only a mapping that is locked, as new ones are after mlockall. All of it would count
    // against RLIMIT_MEMLOCK, however little of it is touched.
    hasLockLimit() ? munlock(mapping, size) : mlock2(mapping, size, MLOCK_ONFAULT);
  }
  if (protection == PROT_NONE || mprotect(mapping, size, protection) == 0)
    return static_cast<std::byte*>(mapping);
  munmap(mapping, size);
  if ((protection & PROT_EXEC) == 0) return nullptr;
  // systemd's MemoryDenyWriteExecute lets a mapping be executable only from its start.
  mapping = mmap(nullptr, size, protection, flags | MAP_NORESERVE, descriptor, 0);
  return mapping != MAP_FAILED ? static_cast<std::byte*>(mapping) : nullptr;
}

bool replaceWithZeros(std::byte* start, size_t size) {
  return mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED,
              -1, 0) != MAP_FAILED;
}

NoAddressSpace::NoAddressSpace(size_t size, const char* purpose) {
  std::snprintf(message_.data(), message_.size(), "Could not reserve %zuKB %s: %s", size / kKB, purpose,
                std::strerror(errno));
}

VirtualMemory::VirtualMemory(size_t size, size_t alignment, Commit commit, uintptr_t wanted)
    : size_(alignUp(size, pageSize())) {
  alignment = std::max(alignment, pageSize());
  const size_t padded = size_ + alignment - pageSize();
  std::byte* start = mapOnDemand(padded, commit == Commit::All ? PROT_READ | PROT_WRITE : PROT_NONE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, wanted);
  if (start == nullptr) throw NoAddressSpace(size);
  const auto address = reinterpret_cast<uintptr_t>(start);
  begin_ = start + (alignUp(address, alignment) - address);
  if (begin_ != start) munmap(start, static_cast<size_t>(begin_ - start));
  if (end() != start + padded) munmap(end(), static_cast<size_t>(start + padded - end()));
}

VirtualMemory::~VirtualMemory() { munmap(begin_, size_); }

bool VirtualMemory::commit(std::byte* start, size_t size) const {
  DEMI_CHECK(start >= begin_ && start + size <= end());
  const auto offset = static_cast<size_t>(start - begin_);
  const size_t first = alignDown(offset, pageSize());
  return mprotect(begin_ + first, offset + size - first, PROT_READ | PROT_WRITE) == 0;
}

void VirtualMemory::uncommit(std::byte* start, size_t size) const {
  DEMI_CHECK(start >= begin_ && start + size <= end());
  mprotect(start, size, PROT_NONE);
}

void VirtualMemory::discard(std::byte* start, size_t size) const {
  DEMI_CHECK(start >= begin_ && start + size <= end());
  // The host may have locked its memory, and before Linux 5.18 such pages cannot be given back.
  if (madvise(start, size, MADV_DONTNEED) != 0 && madvise(start, size, kDontNeedLocked) != 0)
    std::memset(start, 0, size);
}

MappedFile::MappedFile(const std::string& path, uintptr_t wanted) {
  const int descriptor = openDescriptor(path.c_str(), O_RDONLY);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path);
  const bool isKnown = fstat(descriptor, &status_) == 0;
  const auto size = static_cast<size_t>(status_.st_size);
  const std::byte* mapping =
      size > 0 ? mapOnDemand(size, PROT_READ, MAP_PRIVATE, descriptor, wanted) : nullptr;
  const int error = S_ISDIR(status_.st_mode) ? EISDIR : errno;
  close(descriptor);
  if (!isKnown || (size > 0 && mapping == nullptr))
    throw std::system_error(error, std::generic_category(), path);
  bytes_ = {reinterpret_cast<const uint8_t*>(mapping), size};
}

void MappedFile::releasePages() const {
  // Refused if the host has locked its memory, and then nothing changes.
  madvise(const_cast<uint8_t*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace demi
