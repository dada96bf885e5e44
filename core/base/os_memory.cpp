#include "core/base/os_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/base/check.h"

namespace demi {

size_t pageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

size_t physicalMemory() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * pageSize(); }

VirtualMemory::VirtualMemory(size_t size, size_t alignment) : size_(alignUp(size, pageSize())) {
  alignment = std::max(alignment, pageSize());
  const size_t padded = size_ + alignment - pageSize();
  void* mapping =
      mmap(nullptr, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "Could not reserve " + std::to_string(size / kKB) + "KB of address space");
  }
  auto* start = static_cast<std::byte*>(mapping);
  const auto address = reinterpret_cast<uintptr_t>(start);
  begin_ = start + (alignUp(address, alignment) - address);
  if (begin_ != start) munmap(start, static_cast<size_t>(begin_ - start));
  if (end() != start + padded) munmap(end(), static_cast<size_t>(start + padded - end()));
}

VirtualMemory::~VirtualMemory() { munmap(begin_, size_); }

void VirtualMemory::discard(std::byte* start, size_t size) const {
  DEMI_CHECK(start >= begin_ && start + size <= end());
  DEMI_CHECK(madvise(start, size, MADV_DONTNEED) == 0);
}

MappedFile::MappedFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path);
  struct stat status{};
  void* mapping = fstat(descriptor, &status) == 0 ? nullptr : MAP_FAILED;
  const auto size = static_cast<size_t>(status.st_size);
  if (size > 0) mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int error = S_ISDIR(status.st_mode) ? EISDIR : errno;
  close(descriptor);
  if (mapping == MAP_FAILED) throw std::system_error(error, std::generic_category(), path);
  bytes_ = {static_cast<const uint8_t*>(mapping), size};
}

void MappedFile::releasePages() const {
  // Refused if the host has locked its memory, and then nothing changes.
  madvise(const_cast<uint8_t*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace demi
