#pragma once

#include <cstddef>
#include <string>

#include "core/base/bits.h"
#include "core/base/pinned.h"

namespace demi {

size_t pageSize();
size_t physicalMemory();

// Private address space that reads as zeros and costs memory only where it has been written.
class VirtualMemory : Pinned {
 public:
  // Throws std::system_error when the address space is refused.
  explicit VirtualMemory(size_t size, size_t alignment = 0);
  ~VirtualMemory();

  std::byte* begin() const { return begin_; }
  std::byte* end() const { return begin_ + size_; }
  size_t size() const { return size_; }

  // Gives whole pages back to the system. They read as zeros afterwards.
  void discard(std::byte* start, size_t size) const;

 private:
  std::byte* begin_;
  size_t size_;
};

// A whole file, mapped read-only.
class MappedFile : Pinned {
 public:
  // Throws std::system_error, whose message names the file.
  explicit MappedFile(const std::string& path);
  ~MappedFile();

  Bytes bytes() const { return bytes_; }
  // Leaves the pages that have been touched to the system's file cache. They come back when they are next
  // read.
  void releasePages() const;

 private:
  Bytes bytes_;
};

}  // namespace demi
