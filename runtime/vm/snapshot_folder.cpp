#include "runtime/vm/snapshot_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>
#include <memory>
#include <vector>

#include "core/base/bits.h"
#include "core/base/build_id.h"
#include "core/base/descriptors.h"
#include "runtime/options/vm_config.h"

namespace demi {
namespace {

constexpr std::string_view kBootSnapshotPrefix = "boot-";
constexpr size_t kMostBootSnapshots = 12;
// Several times what one takes. Each run would otherwise make a snapshot only to find no room for it.
constexpr size_t kRoomForBootSnapshot = 64 * kMB;

std::string parentFolderOf(const std::string& path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

// Under sudo, HOME may be another user's, who could then not use what was made there.
bool makeOwnFolder(const std::string& path, int levels) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) return status.st_uid == geteuid();
  return levels > 0 && makeOwnFolder(parentFolderOf(path), levels - 1) &&
         (mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST);
}

}  // namespace

SnapshotFolder::SnapshotFolder(std::string path) : path_(std::move(path)) {
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0 && (!makeOwnFolder(path_, 2) || stat(path_.c_str(), &status) != 0))
    throw SnapshotError(fmt::format("there is no folder {}, and it cannot be made", path_));
  if (!S_ISDIR(status.st_mode)) throw SnapshotError(path_ + " is no folder");
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    throw SnapshotError("another user could write to " + path_);
}

std::string SnapshotFolder::pathFor(std::string_view javaHome) const {
  return fmt::format("{}/{}{:016x}-{:016x}.snapshot", path_, kBootSnapshotPrefix, kBuildId,
                     std::hash<std::string_view>{}(javaHome));
}

void SnapshotFolder::noteUse(const std::string& path) {
  constexpr int64_t kPrecisionSeconds = 2;
  const std::array<timespec, 2> times{{{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}};
  if (struct stat status{};
      stat(path.c_str(), &status) == 0 && status.st_atime < time(nullptr) - kPrecisionSeconds)
    utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
}

void SnapshotFolder::makeRoom() const {
  const StandardNumbersGuard guard;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path_.c_str()), closedir);
  if (!folder || access(path_.c_str(), W_OK) != 0)
    throw SnapshotError(fmt::format("{}: {}", path_, std::strerror(errno)));
  // The drafts of saves that were interrupted are among these.
  std::vector<std::pair<int64_t, std::string>> byAge;
  while (const dirent* entry = readdir(folder.get())) {  // NOLINT(concurrency-mt-unsafe): the stream is ours
    const std::string path = fmt::format("{}/{}", path_, entry->d_name);
    if (struct stat status{};
        std::string_view(entry->d_name).starts_with(kBootSnapshotPrefix) && lstat(path.c_str(), &status) == 0)
      byAge.emplace_back(std::max(status.st_atime, status.st_mtime), path);
  }
  std::ranges::sort(byAge, std::greater{});
  for (size_t i = kMostBootSnapshots - 1; i < byAge.size(); ++i) unlink(byAge[i].second.c_str());

  struct statvfs disk{};
  rlimit largestFile{};
  if (statvfs(path_.c_str(), &disk) != 0 || disk.f_bavail * disk.f_frsize < kRoomForBootSnapshot ||
      getrlimit(RLIMIT_FSIZE, &largestFile) != 0 || largestFile.rlim_cur < kRoomForBootSnapshot)
    throw SnapshotError("there is no room for it in " + path_);
}

}  // namespace demi
