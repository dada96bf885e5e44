#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct stat;

namespace demi {

class JavaThread;
class SnapshotReader;
class SnapshotWriter;
struct PropertySources;
struct VmConfig;

// What tells one version of a file from the next without reading it.
struct FileStamp {
  static constexpr int64_t kAbsent = -1;

  int64_t size = 0;
  int64_t seconds = 0;
  int64_t nanos = 0;

  static FileStamp of(const struct stat& status);
  // Nothing if there is no such file.
  static std::optional<FileStamp> of(const std::string& path);
  // Archives and container images keep only whole seconds.
  bool matches(const FileStamp& other) const {
    return size == other.size && seconds == other.seconds &&
           (nanos == other.nanos || nanos == 0 || other.nanos == 0);
  }
};

struct StampedFile {
  std::string path;
  FileStamp stamp;
  bool mayGo = false;  // as a temporary jar does, which has been closed
};

// All that the system has told a VM for its properties, but the working folder.
std::string describePlatform(const PropertySources& sources);

// What a snapshot was made from, which decides who may use it. It has no pointers, and so is read before a VM
// is made.
struct Origin {
  struct Property {
    std::string_view name;
    std::string_view value;
  };

  // In the pause in which it is saved. `files` are those that its classes have come from.
  static void save(JavaThread& thread, SnapshotWriter& out, bool isBoot, std::vector<StampedFile> files);
  explicit Origin(SnapshotReader in);

  // These three throw SnapshotError. The last makes `config` go on with the class path and the modules that
  // were saved.
  void requireSameFiles() const;
  void requireSameJdk(const VmConfig& config) const;
  void adapt(VmConfig& config) const;

  // For the boot snapshot: a property of `config` that would have changed what has run already, or "".
  std::string_view findMisfitProperty(const VmConfig& config) const;
  // Whether its class path is only the launcher's default, from which no class has come. Any may replace
  // that.
  bool hasUnusedClassPath() const;
  // The entries of its class path that come after the saved ones.
  std::vector<std::string> addedClassPath(const VmConfig& config) const;
  // As the class library had it at first. Nothing if it had none of that name.
  std::optional<std::string_view> property(std::string_view name) const;
  // Throws SnapshotError unless `given` leads to the files that the property of that name led to.
  void requireSameModulePath(std::string_view name, std::string_view given) const;

  bool isBoot;
  bool enablesPreview;
  bool runsFinalizers;
  bool hasUsedRawMemory;
  std::string_view javaHome;
  FileStamp image;
  std::vector<Property> properties;
  // What those were made from.
  std::string_view platform;
  std::vector<Property> propertiesOfVm;
  std::string_view classPath;  // its entries are canonical
  std::vector<StampedFile> files;
  // Hashes of all interned strings, in order. Code that reads a property has resolved a literal of its name.
  std::span<const uint32_t> literals;
};

}  // namespace demi
