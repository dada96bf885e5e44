// A zip file is its entries, each after a local header, then a directory with a record for each, and then an
// end record that says where the directory is. In Zip64, a wider end record and its locator come before that.
#include "runtime/boot_paths/jar_file.h"

#include <zlib.h>

#include <algorithm>

#include "core/classfile/byte_reader.h"

namespace demi {
namespace {

// Each kind of record begins with a signature, and has a part of fixed size.
struct ZipRecord {
  std::string_view signature;
  size_t size;

  bool isAt(Bytes bytes) const { return bytes.size() >= size && asText(bytes).starts_with(signature); }
};
constexpr ZipRecord kLocalHeader{.signature = "PK\3\4", .size = 30};
constexpr ZipRecord kDirectoryEntry{.signature = "PK\1\2", .size = 46};
constexpr ZipRecord kWideEnd{.signature = "PK\6\6", .size = 56};
constexpr ZipRecord kWideEndLocator{.signature = "PK\6\7", .size = 20};
constexpr ZipRecord kEnd{.signature = "PK\5\6", .size = 22};

[[noreturn]] void throwDamagedJar() { throw UnreadableFile("the jar is damaged"); }

Bytes partOf(Bytes bytes, size_t offset, size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throwDamagedJar();
  return bytes.subspan(offset, size);
}

template <class T>
uint64_t numberAt(Bytes bytes, size_t offset) {
  return loadUnaligned<T>(partOf(bytes, offset, sizeof(T)).data());
}

// The position of the end record in the last bytes of a file. A comment may follow it.
size_t findEndRecord(Bytes tail) {
  for (size_t position = tail.size(); position-- > 0;) {
    const Bytes rest = tail.subspan(position);
    if (kEnd.isAt(rest) && kEnd.size + numberAt<uint16_t>(rest, 20) <= rest.size()) return position;
  }
  throw UnreadableFile("it is not a jar");
}

// The extra field of a directory entry that holds those of its numbers which need 64 bits, or nothing.
Bytes wideNumbersOf(Bytes entry) {
  constexpr uint16_t kZip64Tag = 1;
  Bytes extras =
      partOf(entry, kDirectoryEntry.size + numberAt<uint16_t>(entry, 28), numberAt<uint16_t>(entry, 30));
  while (!extras.empty()) {
    const Bytes field = partOf(extras, 4, numberAt<uint16_t>(extras, 2));
    if (numberAt<uint16_t>(extras, 0) == kZip64Tag) return field;
    extras = extras.subspan(4 + field.size());
  }
  return {};
}

std::vector<uint8_t> inflateEntry(Bytes deflated, uint64_t size) {
  if (size > RegularFile::kLargestPart) throw UnreadableFile("it is larger than 256 MB");
  // One byte more, since zlib refuses an empty buffer.
  std::vector<uint8_t> bytes(size + 1);
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  stream.next_in = const_cast<uint8_t*>(deflated.data());
  stream.avail_in = static_cast<uInt>(deflated.size());
  stream.next_out = bytes.data();
  stream.avail_out = static_cast<uInt>(bytes.size());
  const int status = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_STREAM_END || stream.total_out != size) throwDamagedJar();
  bytes.pop_back();
  return bytes;
}

}  // namespace

JarFile::JarFile(std::unique_ptr<RegularFile> file) : file_(std::move(file)) {
  readDirectory();
  for (Bytes rest = directory_; !rest.empty();) {
    if (!kDirectoryEntry.isAt(rest)) throwDamagedJar();
    const size_t nameSize = numberAt<uint16_t>(rest, 28);
    const size_t extrasAndCommentSize = numberAt<uint16_t>(rest, 30) + numberAt<uint16_t>(rest, 32);
    const Bytes entry = partOf(rest, 0, kDirectoryEntry.size + nameSize + extrasAndCommentSize);
    entries_[asText(entry.subspan(kDirectoryEntry.size, nameSize))] = entry;
    rest = rest.subspan(entry.size());
  }
}

void JarFile::readDirectory() {
  constexpr size_t kWideEndingSize = kWideEnd.size + kWideEndLocator.size;
  const uint64_t tailSize = std::min<uint64_t>(file_->size(), kWideEndingSize + kEnd.size + UINT16_MAX);
  const uint64_t tailStart = file_->size() - tailSize;
  const std::vector<uint8_t> tail = file_->read(tailStart, tailSize);
  size_t end = findEndRecord(tail);
  const bool isWide = end >= kWideEndingSize && kWideEnd.isAt(Bytes(tail).subspan(end - kWideEndingSize)) &&
                      kWideEndLocator.isAt(Bytes(tail).subspan(end - kWideEndLocator.size));
  if (isWide) end -= kWideEndingSize;
  const uint64_t size = isWide ? numberAt<uint64_t>(tail, end + 40) : numberAt<uint32_t>(tail, end + 12);
  const uint64_t offset = isWide ? numberAt<uint64_t>(tail, end + 48) : numberAt<uint32_t>(tail, end + 16);
  // If these wrap round, what is read from there is out of range or has no signature.
  const uint64_t position = tailStart + end - size;
  start_ = position - offset;
  directory_ = file_->read(position, size);
}

std::optional<std::vector<uint8_t>> JarFile::read(std::string_view name) const {
  constexpr uint16_t kStored = 0;
  constexpr uint16_t kDeflated = 8;
  const auto found = entries_.find(name);
  if (found == entries_.end()) return std::nullopt;
  const Bytes entry = found->second;

  // Those that do not fit are all ones, and follow each other in the extra field in this order.
  size_t wideNumbersTaken = 0;
  const auto nextNumberAt = [&](size_t offset) {
    const uint64_t narrow = numberAt<uint32_t>(entry, offset);
    return narrow != UINT32_MAX
               ? narrow
               : numberAt<uint64_t>(wideNumbersOf(entry), sizeof(uint64_t) * wideNumbersTaken++);
  };
  const uint64_t size = nextNumberAt(24);
  const uint64_t storedSize = nextNumberAt(20);
  const uint64_t headerPosition = start_ + nextNumberAt(42);

  const std::vector<uint8_t> header = file_->read(headerPosition, kLocalHeader.size);
  if (!kLocalHeader.isAt(header)) throwDamagedJar();
  const size_t nameAndExtrasSize = numberAt<uint16_t>(header, 26) + numberAt<uint16_t>(header, 28);
  std::vector<uint8_t> stored = file_->read(headerPosition + header.size() + nameAndExtrasSize, storedSize);
  switch (numberAt<uint16_t>(entry, 10)) {
    case kStored: return stored;
    case kDeflated: return inflateEntry(stored, size);
    default: throw UnreadableFile("it is compressed by another method than deflate");
  }
}

}  // namespace demi
