#include "runtime/boot_paths/regular_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/base/descriptors.h"

namespace demi {

std::unique_ptr<RegularFile> RegularFile::open(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  std::unique_ptr<RegularFile> file(new RegularFile);
  // It may have been replaced by a pipe meanwhile.
  file->descriptor_ = openDescriptor(path.c_str(), O_RDONLY | O_NONBLOCK);
  if (file->descriptor_ < 0) throw UnreadableFile(std::strerror(errno));
  file->size_ = static_cast<uint64_t>(status.st_size);
  return file;
}

RegularFile::~RegularFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::vector<uint8_t> RegularFile::read(uint64_t offset, uint64_t size) const {
  constexpr const char* kTruncated = "the file is truncated or damaged";
  if (offset > size_ || size > size_ - offset) throw UnreadableFile(kTruncated);
  if (size > kLargestPart) throw UnreadableFile("it is larger than 256 MB");
  std::vector<uint8_t> bytes(size);
  for (size_t done = 0; done < size;) {
    const ssize_t count = pread(descriptor_, &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw UnreadableFile(count < 0 ? std::strerror(errno) : kTruncated);
    done += static_cast<size_t>(count);
  }
  return bytes;
}

}  // namespace demi
