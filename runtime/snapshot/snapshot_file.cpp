#include "runtime/snapshot/snapshot_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "core/base/build_id.h"
#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "core/base/snapshot_reader.h"
#include "runtime/options/vm_config.h"
#include "runtime/os/canonical_path.h"

namespace demi {
namespace {

constexpr std::array kSnapshotMagic{'D', 'e', 'm', 'i', 'S', 'n', 'a', 'p'};

uint32_t checksumOf(std::span<const std::byte> bytes, uint32_t before = 0) {
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

uint32_t checksumOf(const SnapshotHeader& header) {
  return checksumOf(std::as_bytes(std::span(&header, 1)).first(offsetof(SnapshotHeader, headerChecksum)));
}

[[noreturn]] void throwSystemsReason() { throw SnapshotError(std::strerror(errno)); }

bool writeWhole(int descriptor, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const int64_t written =
        withoutWriteSignals(std::ssize(bytes), [&] { return write(descriptor, bytes.data(), bytes.size()); });
    if (written < 0 && errno != EINTR) return false;
    bytes = bytes.subspan(std::max<int64_t>(written, 0));
  }
  return true;
}

class OpenedDescriptor : Pinned {
 public:
  explicit OpenedDescriptor(FunctionRef<int()> open) {
    const StandardNumbersGuard guard;
    number_ = open();
    if (number_ < 0) throwSystemsReason();
  }
  ~OpenedDescriptor() { close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

}  // namespace

TakenSnapshot::TakenSnapshot()
    : header{.magic = kSnapshotMagic, .buildId = kBuildId, .address = chooseSnapshotAddress()},
      contents(header.address, sizeof(SnapshotHeader)) {}

bool TakenSnapshot::writeContents(int descriptor) {
  const std::array<std::span<const std::byte>, 3> parts{
      contents.copies().subspan(sizeof(header)), contents.stream(), std::as_bytes(contents.pointerBitmap())};
  header.metadata = contents.heapEnd();
  header.stream = contents.copies().size();
  header.bitmap = header.stream + contents.stream().size();
  header.size = header.bitmap + parts.back().size();
  // In the past, so that a write in this very second shows.
  header.sealedAt = (wallClockNanos() / kNanosPerSecond) - 2;
  header.contentsChecksum = 0;
  for (const std::span part : parts) header.contentsChecksum = checksumOf(part, header.contentsChecksum);
  header.headerChecksum = checksumOf(header);

  if (!writeWhole(descriptor, std::as_bytes(std::span(&header, 1))) ||
      !std::ranges::all_of(parts, [&](auto part) { return writeWhole(descriptor, part); }))
    return false;
  // Where that is refused, each start checks the whole file.
  const std::array<timespec, 2> times{{{.tv_nsec = UTIME_OMIT}, {.tv_sec = header.sealedAt}}};
  futimens(descriptor, times.data());
  return true;
}

void TakenSnapshot::writeTo(const std::string& path) {
  const std::string target = canonicalPathOf(path).text;
  if (struct stat status{}; stat(target.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
    throw SnapshotError("it is not a regular file");
  std::string draft = target + ".XXXXXX";
  const OpenedDescriptor file([&] { return mkostemp(draft.data(), O_CLOEXEC); });
  if (writeContents(file.number()) && fdatasync(file.number()) == 0 &&
      rename(draft.c_str(), target.c_str()) == 0)
    return;
  const int error = errno;
  unlink(draft.c_str());
  throw SnapshotError(std::strerror(error));
}

std::shared_ptr<const SnapshotFile> TakenSnapshot::keepInMemory() {
  const OpenedDescriptor file([] { return memfd_create("demi-snapshot", MFD_CLOEXEC); });
  if (!writeContents(file.number())) throwSystemsReason();
  return std::make_shared<SnapshotFile>(file.number(), "in memory");
}

SnapshotFile::SnapshotFile(const std::string& path, Writers writers) : name_(path) {
  // Opening a FIFO would otherwise wait for a writer.
  const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | (writers == Writers::OnlyThisUser ? O_NOFOLLOW : 0);
  open(OpenedDescriptor([&] { return ::open(path.c_str(), flags); }).number(), writers);
}

SnapshotFile::SnapshotFile(int descriptor, std::string name) : name_(std::move(name)) {
  open(descriptor, Writers::Any);
}

SnapshotFile::~SnapshotFile() { munmap(bytes_.data(), alignUp(bytes_.size(), SnapshotWriter::kPageSize)); }

void SnapshotFile::open(int descriptor, Writers writers) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) throwSystemsReason();
  if (writers == Writers::OnlyThisUser &&
      (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0))
    throw SnapshotError("another user could have written it");
  const auto size = static_cast<size_t>(status.st_size);
  if (!S_ISREG(status.st_mode) || size < kSnapshotMagic.size()) throw SnapshotError("it is not a snapshot");
  const size_t mapped = alignUp(size, SnapshotWriter::kPageSize);
  std::byte* start = mapOnDemand(mapped, PROT_READ, MAP_PRIVATE, descriptor);
  if (start == nullptr) throwSystemsReason();
  bytes_ = {start, size};
  try {
    check(status);
  } catch (...) {
    munmap(start, mapped);
    throw;
  }
}

void SnapshotFile::check(const struct stat& status) {
  const SnapshotHeader& saved = header();
  if (saved.magic != kSnapshotMagic) throw SnapshotError("it is not a snapshot");
  if (bytes_.size() < sizeof(saved)) throw SnapshotError("it is truncated");
  if (saved.headerChecksum != checksumOf(saved)) throw SnapshotError("it is damaged");
  if (saved.buildId != kBuildId) throw SnapshotError("it was saved by another build of Demi");
  if (bytes_.size() < saved.size) throw SnapshotError("it is truncated");
  const bool isSealed = status.st_mtim.tv_sec == saved.sealedAt && status.st_mtim.tv_nsec == 0;
  if (bytes_.size() != saved.size ||
      (!isSealed && checksumOf(bytes_.subspan(sizeof(saved))) != saved.contentsChecksum))
    throw SnapshotError("it is damaged");
  origin_.emplace(SnapshotReader(&bytes_[saved.stream])).requireSameFiles();
  pages_.emplace(bytes_, saved.address, saved.bitmap);
}

}  // namespace demi
