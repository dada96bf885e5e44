#pragma once

#include "core/base/mutex.h"
#include "runtime/boot_paths/jar_file.h"

namespace demi {

class Log;

// Folders and jars in which the VM itself looks for classes. The JDK's Java code cannot do that for the boot
// loader, since it is among what is being loaded. As on HotSpot, a manifest adds nothing to the path, and the
// versions in a multi-release jar are not used. Any thread may use it.
class ClassPath {
 public:
  struct Found {
    std::string_view location;  // the folder or jar
    std::vector<uint8_t> file;
  };

  // `entries` has colons between them. Those that are neither a folder nor a jar are logged and left out.
  ClassPath(std::string_view entries, Log& log);

  // For "java/lang/String". Throws UnreadableFile, which names the folder or jar.
  std::optional<Found> find(std::string_view className) const;
  // The folder or jar in which a class of `package` was first found, whatever has become of the file.
  std::optional<std::string> locationOf(std::string_view package) const;

 private:
  struct Entry {
    std::string location;
    std::unique_ptr<JarFile> jar;  // nullptr for a folder
  };

  std::vector<Entry> entries_;
  mutable Mutex mutex_;  // guards what follows
  mutable std::unordered_map<std::string, std::string_view> packageLocations_;
};

}  // namespace demi
