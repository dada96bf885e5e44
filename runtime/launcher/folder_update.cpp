#include "runtime/launcher/folder_update.h"

#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <ranges>
#include <set>

#include "runtime/launcher/process_environment.h"

namespace demi {
namespace {

namespace fs = std::filesystem;

using RecordLines = std::set<std::string>;

struct StreamCloser {
  void operator()(FILE* file) const { std::fclose(file); }
};
using CStream = std::unique_ptr<FILE, StreamCloser>;

[[noreturn]] void throwErrnoFor(const fs::path& path) {
  throw fs::filesystem_error("", path, std::error_code(errno, std::generic_category()));
}

CStream openFile(const fs::path& path, const char* mode) {
  CStream file(std::fopen(path.c_str(), mode));
  if (!file) throwErrnoFor(path);
  return file;
}

// Also a link that leads nowhere.
bool isPresent(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

template <class Visitor>
void forEachBlockOf(const fs::path& path, Visitor visit) {
  const CStream file = openFile(path, "re");
  std::vector<Bytef> buffer(size_t{1} << 16);
  while (std::feof(file.get()) == 0) {
    const size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) throwErrnoFor(path);
    visit(buffer.data(), size);
  }
}

uLong checksumOfFile(const fs::path& path) {
  uLong sum = 0;
  forEachBlockOf(path, [&](const Bytef* block, size_t size) { sum = crc32_z(sum, block, size); });
  return sum;
}

// The standard library's copy_file calls a full disk an input/output error.
void copyFile(const fs::path& source, const fs::path& copy) {
  const CStream file = openFile(copy, "we");
  forEachBlockOf(source, [&](const Bytef* block, size_t size) {
    if (std::fwrite(block, 1, size, file.get()) != size || std::fflush(file.get()) != 0) throwErrnoFor(copy);
  });
  fs::permissions(copy, fs::status(source).permissions() & fs::perms::all);
}

RecordLines readRecord(const fs::path& path) {
  const auto text = Environment().read(path);
  if (!text) throw std::runtime_error(path.string() + ": " + text.error());
  RecordLines record;
  for (const auto line : std::views::split(*text, '\n')) {
    if (!line.empty()) record.emplace(line.begin(), line.end());
  }
  return record;
}

void writeRecord(const fs::path& path, const RecordLines& record) {
  const CStream file = openFile(path, "we");
  for (const std::string& line : record) std::fprintf(file.get(), "%s\n", line.c_str());
  if (std::fflush(file.get()) != 0 || std::ferror(file.get()) != 0) throwErrnoFor(path);
}

class FolderUpdate {
 public:
  FolderUpdate(fs::path folder, const FolderPlan& plan) : folder_(std::move(folder)), plan_(plan) {}
  FolderUpdate(const FolderUpdate&) = delete;
  FolderUpdate& operator=(const FolderUpdate&) = delete;

  // A folder that was created here stays only if it has been filled.
  ~FolderUpdate() {
    std::error_code ignored;
    if (ownsScratch_) fs::remove_all(scratch_, ignored);
    for (const fs::path& created : std::views::reverse(createdFolders_)) rmdir(created.c_str());
  }

  std::vector<fs::path> run() {
    claimFolder();
    prepareEntries();
    for (const fs::path& subfolder : plan_.subfolders) requireWritableFolder(folder_ / subfolder);

    // If the process is killed from here on, the next one knows both old and new entries for its own.
    RecordLines both = oldRecord_;
    both.insert(newRecord_.begin(), newRecord_.end());
    writeRecord(scratch_ / "both", both);
    writeRecord(scratch_ / "new", newRecord_);
    fs::rename(scratch_ / "both", recordPath_);
    std::vector<fs::path> kept = moveEntriesIntoPlace(both);
    removeOutdatedEntries(".");
    for (const fs::path& subfolder : plan_.subfolders) removeOutdatedEntries(subfolder);
    fs::rename(scratch_ / "new", recordPath_);
    return kept;
  }

 private:
  void createFolders(const fs::path& path) {
    // The questions come in this order because another update may create the folder between them.
    if (!isPresent(path)) {
      createFolders(path.parent_path());
      if (fs::create_directory(path)) createdFolders_.push_back(path);
    }
    if (!fs::is_directory(path)) throw std::runtime_error(path.string() + " is not a folder");
  }

  void claimFolder() {
    createFolders(folder_);
    lock_ = openFile(folder_, "re");
    // Where the file system has no locks, it is up to the user not to run two updates at once.
    flock(fileno(lock_.get()), LOCK_EX);
    if (isPresent(recordPath_)) {
      oldRecord_ = readRecord(recordPath_);
    } else if (std::ranges::any_of(fs::directory_iterator(folder_),
                                   [&](const fs::path& entry) { return entry != scratch_; })) {
      throw std::runtime_error("It is not empty, and Demi did not make it");
    }
    requireWritableFolder(folder_ / ".");
    ownsScratch_ = true;
    fs::remove_all(scratch_);  // left by a process that was killed
  }

  void requireWritableFolder(const fs::path& path) {
    if (fs::is_symlink(path)) throw std::runtime_error(path.string() + " is a link that Demi did not make");
    createFolders(path);
    if (access(path.c_str(), W_OK | X_OK) != 0) throwErrnoFor(path.lexically_normal());
  }

  void prepareEntries() {
    fs::create_directories(prepared_);
    for (const fs::path& subfolder : plan_.subfolders) fs::create_directory(prepared_ / subfolder);
    for (const auto& [name, kind, source] : plan_.entries) {
      switch (kind) {
        case FolderPlan::Entry::Kind::Link: fs::create_symlink(source, prepared_ / name); break;
        case FolderPlan::Entry::Kind::Copy: copyFile(source, prepared_ / name); break;
        case FolderPlan::Entry::Kind::HardLink:
          if (link((prepared_ / source).c_str(), (prepared_ / name).c_str()) != 0)
            copyFile(prepared_ / source, prepared_ / name);
          break;
      }
      newRecord_.insert(lineFor(prepared_, name));
    }
  }

  // The line that a record has for this entry, if it is as it was made.
  static std::string lineFor(const fs::path& root, const fs::path& name) {
    const fs::path path = root / name;
    if (fs::is_symlink(path)) return name.string() + " -> " + fs::read_symlink(path).string();
    if (!fs::is_regular_file(path) || access(path.c_str(), R_OK) != 0) return {};
    return name.string() + " = " + std::to_string(checksumOfFile(path));
  }

  std::vector<fs::path> moveEntriesIntoPlace(const RecordLines& replaceable) const {
    std::vector<fs::path> kept;
    for (const FolderPlan::Entry& entry : plan_.entries) {
      if (isPresent(folder_ / entry.name) && !replaceable.contains(lineFor(folder_, entry.name))) {
        kept.push_back(entry.name);
      } else {
        fs::rename(prepared_ / entry.name, folder_ / entry.name);
      }
    }
    return kept;
  }

  void removeOutdatedEntries(const fs::path& subfolder) const {
    for (const fs::path& path : fs::directory_iterator(folder_ / subfolder)) {
      const fs::path name = (subfolder / path.filename()).lexically_normal();
      const bool isPlanned = std::ranges::count(plan_.entries, name, &FolderPlan::Entry::name) != 0;
      if (!isPlanned && oldRecord_.contains(lineFor(folder_, name))) fs::remove(path);
    }
  }

  const fs::path folder_;
  const FolderPlan& plan_;
  const fs::path recordPath_ = folder_ / plan_.recordName;
  const fs::path scratch_ = folder_ / (plan_.recordName + ".scratch");
  const fs::path prepared_ = scratch_ / "entries";
  std::vector<fs::path> createdFolders_;
  CStream lock_;
  bool ownsScratch_ = false;
  RecordLines oldRecord_;
  RecordLines newRecord_;
};

}  // namespace

std::vector<fs::path> updateFolder(const fs::path& folder, const FolderPlan& plan) {
  try {
    return FolderUpdate(fs::absolute(folder), plan).run();
  } catch (const fs::filesystem_error& error) {
    const fs::path& path = error.path2().empty() ? error.path1() : error.path2();
    throw std::runtime_error(path.string() + ": " + error.code().message());
  }
}

}  // namespace demi
