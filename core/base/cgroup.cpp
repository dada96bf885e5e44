// Each controller, such as "memory" or "cpu", belongs to one hierarchy of groups. Version 1 has a hierarchy
// for each few controllers. Version 2 has a single one, with the controllers that version 1 has not taken.
//
// The file `cgroup` of a process gives the path of its group in each hierarchy. Its file `mountinfo` says
// where a hierarchy is mounted, and which group is at the top of that mount: a container usually sees only
// its own.

#include "core/base/cgroup.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "core/base/descriptors.h"
#include "core/base/split.h"

namespace demi {
namespace {

// Stops when `visit` returns false. The kernel writes these files as they are read, so the rest costs
// nothing.
void forEachLineIn(const std::string& path, FunctionRef<bool(std::string_view)> visit) {
  const int file = openDescriptor(path.c_str(), O_RDONLY);
  if (file < 0) return;
  std::string text;
  std::array<char, 2048> buffer;
  bool goesOn = true;
  for (ssize_t size = 0; goesOn && (size = read(file, buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), size);
    size_t start = 0;
    for (size_t end = 0; goesOn && (end = text.find('\n', start)) != std::string::npos; start = end + 1)
      goesOn = visit(std::string_view(text).substr(start, end - start));
    text.erase(0, start);
  }
  close(file);
  if (goesOn && !text.empty()) visit(text);
}

// What follows `key` in the first line that starts with it.
std::string valueIn(const std::string& path, std::string_view key = {}) {
  std::string value;
  forEachLineIn(path, [&](std::string_view line) {
    if (!skipPrefix(line, key)) return true;
    value = line;
    return false;
  });
  return value;
}

// No limit is written as "max" or as -1.
size_t parseLimit(std::string_view text) {
  size_t limit = 0;
  std::from_chars(text.begin(), text.end(), limit);
  return limit != 0 ? limit : CgroupLimits::kNone;
}

bool isListed(std::string_view name, std::string_view list) {
  const auto names = splitAll(list, ',');
  return std::ranges::find(names, name) != names.end();
}

// mountinfo writes spaces and the like as a backslash and three octal digits.
std::string unescapedPath(std::string_view text) {
  constexpr size_t kEscapeLength = 4;
  std::string path;
  while (!text.empty()) {
    auto byte = static_cast<uint8_t>(text.front());
    const bool isEscape = byte == '\\' && text.size() >= kEscapeLength;
    if (isEscape) std::from_chars(text.begin() + 1, text.begin() + kEscapeLength, byte, 8);
    path += static_cast<char>(byte);
    text.remove_prefix(isEscape ? kEscapeLength : 1);
  }
  return path;
}

// The process's group for one controller. In the paths of groups, that of the root is empty.
class ControlGroup {
 public:
  explicit ControlGroup(std::string_view controller) : controller_(controller) {}

  // "ID:CONTROLLERS:PATH", where version 2 lists no controllers.
  void noteMembership(std::string_view line) {
    const auto [controllers, path] = splitOnce(splitOnce(line, ':').second, ':');
    if (isVersion1_ || !(controllers.empty() || isListed(controller_, controllers))) return;
    isVersion1_ = !controllers.empty();
    path_ = path == "/" ? "" : path;
  }

  // "ID PARENT DEVICE TOP MOUNT-POINT OPTIONS [TAGS...] - TYPE SOURCE OPTIONS"
  void noteMount(std::string_view line) {
    constexpr size_t kTop = 3;
    constexpr size_t kMountPoint = 4;
    if (isSettled() || !line.contains(isVersion1_ ? " - cgroup " : " - cgroup2 ")) return;
    const auto fields = splitAll(line, ' ');
    if (fields.size() <= kMountPoint || (isVersion1_ && !isListed(controller_, fields.back()))) return;
    const std::string top = fields[kTop] == "/" ? "" : unescapedPath(fields[kTop]);
    const std::string mountPoint = unescapedPath(fields[kMountPoint]);

    // Of several mounts, the best shows the group and the most ancestors. One may be hidden by another.
    const bool showsGroup =
        (*path_ + '/').starts_with(top + '/') && !path_->substr(top.size()).starts_with("/../");
    if (showsGroup && top.size() < topLength_) {
      const std::string folder = mountPoint + path_->substr(top.size());
      if (access(folder.c_str(), F_OK) == 0) {
        mountPoint_ = mountPoint;
        folder_ = folder;
        topLength_ = top.size();
      }
    }
    // Failing that, the top of a mount is the best guess at the container's group.
    if (folder_.empty()) mountPoint_ = folder_ = mountPoint;
  }

  // Whether no further mount could be of use.
  bool isSettled() const { return !path_ || topLength_ == 0; }
  bool isVersion1() const { return isVersion1_; }

  // The least `limitIn` of the group's folder and of those of its visible ancestors.
  size_t tightest(FunctionRef<size_t(const std::string&)> limitIn) const {
    size_t limit = CgroupLimits::kNone;
    for (std::string folder = folder_; !folder.empty(); folder.resize(folder.rfind('/'))) {
      limit = std::min(limit, limitIn(folder));
      if (folder.size() <= mountPoint_.size()) break;
    }
    return limit;
  }

  // Version 1 also tells the limit on memory of ancestors that are not visible, in a file that is slow to
  // read. There are no such ancestors if the top is the root, which alone has a release agent.
  size_t inheritedMemoryLimit() const {
    if (!isVersion1_ || folder_.empty() || access((mountPoint_ + "/release_agent").c_str(), F_OK) == 0)
      return CgroupLimits::kNone;
    return parseLimit(valueIn(folder_ + "/memory.stat", "hierarchical_memory_limit "));
  }

 private:
  std::string_view controller_;
  bool isVersion1_ = false;
  std::optional<std::string> path_;
  std::string mountPoint_;
  std::string folder_;  // empty if the hierarchy is not mounted
  size_t topLength_ = SIZE_MAX;
};

// A group may use `quota` microseconds of processor time in each `period`.
size_t processorLimitIn(const std::string& folder, bool isVersion1) {
  const std::string text = valueIn(folder + (isVersion1 ? "/cpu.cfs_quota_us" : "/cpu.max"));
  const size_t quota = parseLimit(text);
  if (quota == CgroupLimits::kNone) return quota;
  const size_t period = isVersion1 ? parseLimit(valueIn(folder + "/cpu.cfs_period_us"))
                                   : parseLimit(splitOnce(text, ' ').second);
  return period == CgroupLimits::kNone ? period : ((quota - 1) / period) + 1;
}

}  // namespace

CgroupLimits readCgroupLimits(const std::string& processFolder) {
  ControlGroup memory("memory");
  ControlGroup cpu("cpu");
  forEachLineIn(processFolder + "/cgroup", [&](std::string_view line) {
    memory.noteMembership(line);
    cpu.noteMembership(line);
    return true;
  });
  forEachLineIn(processFolder + "/mountinfo", [&](std::string_view line) {
    memory.noteMount(line);
    cpu.noteMount(line);
    return !memory.isSettled() || !cpu.isSettled();
  });
  const size_t memoryBytes = memory.tightest([&](const std::string& folder) {
    return parseLimit(valueIn(folder + (memory.isVersion1() ? "/memory.limit_in_bytes" : "/memory.max")));
  });
  return {.memoryBytes = std::min(memoryBytes, memory.inheritedMemoryLimit()),
          .processors = cpu.tightest(
              [&](const std::string& folder) { return processorLimitIn(folder, cpu.isVersion1()); })};
}

}  // namespace demi
