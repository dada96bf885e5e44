#include "runtime/boot_paths/class_path.h"

#include <sys/stat.h>

#include "core/base/log.h"
#include "core/base/split.h"
#include "core/classfile/descriptor.h"
#include "runtime/os/canonical_path.h"

namespace demi {
namespace {

// nullptr for a folder.
std::unique_ptr<JarFile> openJarOrFolder(const std::string& path) {
  if (std::unique_ptr<RegularFile> file = RegularFile::open(path))
    return std::make_unique<JarFile>(std::move(file));
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) return nullptr;
  throw UnreadableFile("there is no such folder or jar");
}

std::optional<std::vector<uint8_t>> readWholeFile(const std::string& path) {
  const std::unique_ptr<RegularFile> file = RegularFile::open(path);
  if (file == nullptr) return std::nullopt;
  return file->read(0, file->size());
}

}  // namespace

ClassPath::ClassPath(std::string_view entries, Log& log) {
  for (const std::string_view entry : splitAll(entries, ':')) {
    if (entry.empty()) continue;
    // The host may change its working directory later.
    const std::string location = canonicalPathOf(std::string(entry)).text;
    try {
      std::unique_ptr<JarFile> jar = openJarOrFolder(location);
      entries_.push_back({.location = location, .jar = std::move(jar)});
    } catch (const UnreadableFile& error) {
      log.info(LogTag::ClassLoad, "Skipping {}: {}", location, error.what());
    }
  }
}

std::optional<ClassPath::Found> ClassPath::find(std::string_view className) const {
  const std::string name = fmt::format("{}.class", className);
  for (const auto& [location, jar] : entries_) {
    try {
      auto file = jar != nullptr ? jar->read(name) : readWholeFile(fmt::format("{}/{}", location, name));
      if (!file) continue;
      const Lock lock(mutex_);
      packageLocations_.try_emplace(std::string(packageOf(className)), location);
      return Found{.location = location, .file = std::move(*file)};
    } catch (const UnreadableFile& error) {
      throw UnreadableFile(fmt::format("Cannot read {} in {}: {}", name, location, error.what()));
    }
  }
  return std::nullopt;
}

std::optional<std::string> ClassPath::locationOf(std::string_view package) const {
  const Lock lock(mutex_);
  const auto found = packageLocations_.find(std::string(package));
  return found != packageLocations_.end() ? std::optional<std::string>(found->second) : std::nullopt;
}

}  // namespace demi
