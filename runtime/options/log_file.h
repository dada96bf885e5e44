#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>

#include "core/base/mutex.h"
#include "runtime/options/log_options.h"

namespace demi {

// A file that -Xlog writes to. All the VMs of a process that name it share one, and any thread may use it.
//
// To rotate it is to rename it to NAME.0, NAME.1 and so on, over the oldest of those, and to start a new one.
// That happens when it is full, and to the log of an earlier run. A device, a pipe or a symbolic link such as
// /dev/stdout is only ever appended to.
class LogFile : Pinned {
 public:
  // Changes nothing in a file that exists. Throws BadOption if it cannot be written.
  static std::shared_ptr<LogFile> open(const std::string& path, const LogRotation& rotation);

  LogFile(std::string path, const LogRotation& rotation, bool isContinued);
  ~LogFile();

  // Whether begin() has yet to move an earlier run's log out of the way.
  bool holdsEarlierRun();
  void begin();
  void write(std::string_view text);

 private:
  void rotate();

  const std::string path_;
  const LogRotation rotation_;
  Mutex mutex_;
  FILE* stream_ = nullptr;
  size_t size_ = 0;
  std::optional<size_t> lastArchive_;
  bool isRegular_ = false;
  bool holdsEarlierRun_ = false;
  bool hasReportedFailure_ = false;
};

}  // namespace demi
