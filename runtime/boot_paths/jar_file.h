#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "runtime/boot_paths/regular_file.h"

namespace demi {

// Reads the entries of a zip file, which may be Zip64 and may follow other data, such as a script. Any thread
// may use it. Whatever meets damage throws UnreadableFile.
class JarFile : Pinned {
 public:
  explicit JarFile(std::unique_ptr<RegularFile> file);

  std::optional<std::vector<uint8_t>> read(std::string_view name) const;

 private:
  void readDirectory();

  std::unique_ptr<RegularFile> file_;
  uint64_t start_ = 0;  // where the archive begins, which its offsets count from
  std::vector<uint8_t> directory_;
  std::unordered_map<std::string_view, Bytes> entries_;  // the directory's record for each name
};

}  // namespace demi
