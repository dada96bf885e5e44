#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/base/bits.h"
#include "core/base/pinned.h"

namespace demi {

// Why a jar or a class file could not be read. It does not name the file.
class UnreadableFile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An open file. It is read and not mapped, since touching the mapping of one that has shrunk raises SIGBUS.
// Any thread may use it.
class RegularFile : Pinned {
 public:
  // A file's word for the size of one of its parts is believed only up to here.
  static constexpr uint64_t kLargestPart = 256 * kMB;

  // nullptr if there is no regular file at `path`. Throws UnreadableFile if there is, but it does not open.
  static std::unique_ptr<RegularFile> open(const std::string& path);
  ~RegularFile();

  uint64_t size() const { return size_; }
  // Throws UnreadableFile unless all of it is there.
  std::vector<uint8_t> read(uint64_t offset, uint64_t size) const;

 private:
  RegularFile() = default;

  int descriptor_ = -1;
  uint64_t size_ = 0;
};

}  // namespace demi
