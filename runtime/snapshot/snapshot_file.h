#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/base/pinned.h"
#include "core/base/snapshot_writer.h"
#include "runtime/snapshot/origin.h"
#include "runtime/snapshot/snapshot_pages.h"

namespace demi {

// The start of a snapshot. Then come the heap, the metadata, the stream and the bitmap of pointers.
struct SnapshotHeader {
  std::array<char, 8> magic{};
  uint64_t buildId = 0;
  uint64_t size = 0;     // of the whole file
  uint64_t address = 0;  // for which it was saved
  uint64_t interpreterEntry = 0;
  uint64_t heapSpan = 0;
  // Offsets in the file. The stream begins with the Origin.
  uint64_t metadata = 0;
  uint64_t stream = 0;
  uint64_t afterOrigin = 0;
  uint64_t bitmap = 0;
  // The file is given this as its time, in seconds. While it keeps that, nothing has written to it.
  int64_t sealedAt = 0;
  uint32_t contentsChecksum = 0;
  uint32_t headerChecksum = 0;  // of all before it
};

// A snapshot that has been taken, and has yet to be written.
struct TakenSnapshot : Pinned {
  TakenSnapshot();

  // Replaces the file, or else leaves it as it was. Throws SnapshotError, as does the next.
  void writeTo(const std::string& path);
  std::shared_ptr<const class SnapshotFile> keepInMemory();

  SnapshotHeader header;
  SnapshotWriter contents;

 private:
  bool writeContents(int descriptor);
};

// A snapshot that has been found whole and of this build. It holds no descriptor, and any number of VMs may
// start from it, on any threads.
class SnapshotFile : Pinned {
 public:
  enum class Writers : uint8_t { Any, OnlyThisUser };

  // Throws SnapshotError, whose message does not name the file.
  explicit SnapshotFile(const std::string& path, Writers writers = Writers::Any);
  SnapshotFile(int descriptor, std::string name);
  ~SnapshotFile();

  const std::string& name() const { return name_; }
  const SnapshotHeader& header() const { return *reinterpret_cast<const SnapshotHeader*>(bytes_.data()); }
  const Origin& origin() const { return *origin_; }  // NOLINT(bugprone-unchecked-optional-access)
  SnapshotPages& pages() const { return *pages_; }   // NOLINT(bugprone-unchecked-optional-access)

 private:
  void open(int descriptor, Writers writers);
  void check(const struct stat& status);

  std::string name_;
  std::span<std::byte> bytes_;  // read-only
  std::optional<Origin> origin_;
  mutable std::optional<SnapshotPages> pages_;
};

}  // namespace demi
