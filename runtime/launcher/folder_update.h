#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// Fills a folder, or brings it up to date, without touching what somebody else has put there.
//
// A file in the folder, the *record*, has a line for each entry that was made: its name, and a checksum of
// its content or of a link's target. Only an entry that still matches its line is replaced or removed. New
// entries are first made in a scratch folder, so that a failure there changes nothing, and then renamed into
// place, so that a program which is running from the folder goes on undisturbed.
namespace demi {

struct FolderPlan {
  struct Entry {
    enum class Kind : uint8_t {
      Link,      // a symbolic link to `source`
      Copy,      // of the file `source`
      HardLink,  // another name for the earlier entry `source`
    };
    std::filesystem::path name;  // within the folder
    Kind kind;
    std::filesystem::path source;
  };

  std::string recordName;
  std::vector<std::filesystem::path> subfolders;  // parents first
  std::vector<Entry> entries;
};

// The folder must be absent, empty, or have a record. Returns the names of the entries that were not made
// because something else is in their place. Throws std::runtime_error, which names the cause.
std::vector<std::filesystem::path> updateFolder(const std::filesystem::path& folder, const FolderPlan& plan);

}  // namespace demi
