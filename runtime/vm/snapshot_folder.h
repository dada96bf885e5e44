#pragma once

#include <string>
#include <string_view>

namespace demi {

// Where a user's boot snapshots are kept: one for each pair of a build of Demi and a JDK, and only so many.
class SnapshotFolder {
 public:
  // Makes the folder, and its parent, if they are missing. Throws SnapshotError if that fails, or if anyone
  // else could write to it.
  explicit SnapshotFolder(std::string path);

  std::string pathFor(std::string_view javaHome) const;
  // Most file systems keep the time of a file's last use to within a day, at best.
  static void noteUse(const std::string& path);
  // Deletes the files that were used longest ago, if there are many. Throws SnapshotError if another one
  // could not be written.
  void makeRoom() const;

 private:
  std::string path_;
};

}  // namespace demi
