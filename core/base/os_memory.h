#pragma once

#include <sys/stat.h>

#include <array>
#include <cstddef>
#include <new>
#include <string>

#include "core/base/bits.h"
#include "core/base/pinned.h"

namespace demi {

size_t pageSize();
size_t physicalMemory();

// Like mmap of `size` bytes anywhere, but a host's mlockall(MCL_FUTURE) does not make all of them resident at
// once. It lies at `wanted` if that is free. Returns nullptr, with errno set, if the system refuses.
std::byte* mapOnDemand(size_t size, int protection, int flags, int descriptor = -1, uintptr_t wanted = 0);
// Puts private zeros in place of whole pages of any mapping, and lets them be read and written.
[[nodiscard]] bool replaceWithZeros(std::byte* start, size_t size);

// The system has refused address space. It is a bad_alloc, so that all who handle those handle it too.
class NoAddressSpace : public std::bad_alloc {
 public:
  explicit NoAddressSpace(size_t size, const char* purpose = "of address space");
  const char* what() const noexcept override { return message_.data(); }

 private:
  std::array<char, 128> message_{};
};

// Private address space that reads as zeros and costs memory only where it has been written.
class VirtualMemory : Pinned {
 public:
  // Only memory that is committed may be touched. The rest does not count against RLIMIT_DATA, and a later
  // mlockall leaves it alone.
  enum class Commit : uint8_t { All, Later };

  // It lies at `wanted` if that is free. Throws NoAddressSpace.
  explicit VirtualMemory(size_t size, size_t alignment = 0, Commit commit = Commit::All,
                         uintptr_t wanted = 0);
  ~VirtualMemory();

  std::byte* begin() const { return begin_; }
  std::byte* end() const { return begin_ + size_; }
  size_t size() const { return size_; }

  // Commits the pages that a range touches. False if the system refuses.
  [[nodiscard]] bool commit(std::byte* start, size_t size) const;
  // For whole pages that have been discarded.
  void uncommit(std::byte* start, size_t size) const;
  // Gives whole pages back to the system. They read as zeros afterwards.
  void discard(std::byte* start, size_t size) const;

 private:
  std::byte* begin_;
  size_t size_;
};

// A whole file, mapped read-only.
class MappedFile : Pinned {
 public:
  // It lies at `wanted` if that is free. Throws std::system_error, whose message names the file.
  explicit MappedFile(const std::string& path, uintptr_t wanted = 0);
  ~MappedFile();

  Bytes bytes() const { return bytes_; }
  // As it was when it was mapped.
  const struct stat& status() const { return status_; }
  // Leaves the pages that have been touched to the system's file cache. They come back when they are next
  // read.
  void releasePages() const;

 private:
  Bytes bytes_;
  struct stat status_{};
};

}  // namespace demi
