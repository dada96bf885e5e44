#include "runtime/options/log_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>

#include "core/base/descriptors.h"
#include "core/base/flag_table.h"

namespace demi {
namespace {

// The log files that this process has opened, by path. A later VM goes on where an earlier one has stopped.
struct OpenedLogs {
  struct Entry {
    std::weak_ptr<LogFile> file;
    bool isBegun = false;
  };

  const pid_t process = getpid();
  Mutex mutex;
  std::map<std::string, Entry> byPath;
};

// It is never destroyed, since a VM may outlive the static objects. A forked child makes its own: the
// parent's locks may be held by threads that did not come along.
OpenedLogs& openedLogs() {
  static constinit std::atomic<OpenedLogs*> current = nullptr;
  OpenedLogs* logs = current;
  if (logs != nullptr && logs->process == getpid()) return *logs;
  auto fresh = std::make_unique<OpenedLogs>();
  return current.compare_exchange_strong(logs, fresh.get()) ? *fresh.release() : *logs;
}

// The same for every spelling of the folder, and still right after the host has changed its working folder.
std::string absoluteLogPath(const std::filesystem::path& path) {
  std::error_code error;
  const auto folder = std::filesystem::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
  return error ? path : folder / path.filename();
}

std::string archiveName(const std::string& path, size_t number, size_t count) {
  return fmt::format("{}.{:0{}}", path, number, std::to_string(count - 1).size());
}

// The first number that is free, or else the one whose file was written longest ago.
size_t firstArchiveNumber(const std::string& path, size_t count) {
  std::vector<std::pair<int64_t, int64_t>> times;
  for (size_t number = 0; number < count; ++number) {
    struct stat status{};
    if (lstat(archiveName(path, number, count).c_str(), &status) != 0) return number;
    times.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  return std::ranges::min_element(times) - times.begin();
}

}  // namespace

std::shared_ptr<LogFile> LogFile::open(const std::string& path, const LogRotation& rotation) {
  const std::string absolute = absoluteLogPath(path);
  OpenedLogs& logs = openedLogs();
  const Lock lock(logs.mutex);
  OpenedLogs::Entry& entry = logs.byPath[absolute];
  if (std::shared_ptr<LogFile> file = entry.file.lock()) return file;
  auto file = std::make_shared<LogFile>(absolute, rotation, entry.isBegun);
  if (file->stream_ == nullptr)
    throw BadOption(fmt::format("Error opening log file '{}': {}", path, std::strerror(errno)));
  entry = {.file = file, .isBegun = !file->holdsEarlierRun_};
  return file;
}

LogFile::LogFile(std::string path, const LogRotation& rotation, bool isContinued)
    : path_(std::move(path)), rotation_(rotation), stream_(openStdioFile(path_.c_str(), "a")) {
  struct stat status{};
  isRegular_ = stream_ != nullptr && lstat(path_.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  size_ = static_cast<size_t>(status.st_size);
  holdsEarlierRun_ = isRegular_ && size_ != 0 && !isContinued;
}

LogFile::~LogFile() {
  if (stream_ != nullptr) std::fclose(stream_);
}

bool LogFile::holdsEarlierRun() {
  const Lock lock(mutex_);
  return holdsEarlierRun_;
}

void LogFile::begin() {
  OpenedLogs& logs = openedLogs();
  const Lock logsLock(logs.mutex);
  logs.byPath[path_].isBegun = true;
  const Lock lock(mutex_);
  if (!std::exchange(holdsEarlierRun_, false)) return;
  if (rotation_.fileCount != 0) {
    rotate();
  } else if (ftruncate(fileno(stream_), 0) == 0) {
    size_ = 0;
  }
}

void LogFile::write(std::string_view text) {
  const Lock lock(mutex_);
  if (!writeAndFlush(stream_, text) && !std::exchange(hasReportedFailure_, true))
    writeAndFlush(stderr, fmt::format("Could not write log file '{}': {}\n", path_, std::strerror(errno)));
  size_ += text.size();
  if (isRegular_ && rotation_.fileCount != 0 && rotation_.fileSize != 0 && size_ >= rotation_.fileSize)
    rotate();
}

// If a step fails, the lines go on into the same file, and the next try is when it has grown as much again.
void LogFile::rotate() {
  size_ = 0;
  const size_t count = rotation_.fileCount;
  const size_t number = lastArchive_ ? (*lastArchive_ + 1) % count : firstArchiveNumber(path_, count);
  const std::string archive = archiveName(path_, number, count);
  if (std::rename(path_.c_str(), archive.c_str()) != 0 && errno != ENOENT) return;
  if (FILE* next = openStdioFile(path_.c_str(), "a")) {
    std::fclose(std::exchange(stream_, next));
    lastArchive_ = number;
  } else {
    std::rename(archive.c_str(), path_.c_str());
  }
}

}  // namespace demi
