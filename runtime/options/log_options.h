#pragma once

#include <string>
#include <vector>

#include "core/base/bits.h"
#include "core/base/log.h"

namespace demi {

// In the order in which they are printed.
enum class LogDecorator : uint8_t {
  Time,
  UtcTime,
  Uptime,
  TimeMillis,
  UptimeMillis,
  TimeNanos,
  UptimeNanos,
  Hostname,
  Pid,
  Tid,
  Level,
  Tags,
};

// The options filecount and filesize of a log file.
struct LogRotation {
  size_t fileCount = 5;        // how many earlier files are kept; with 0, the last run's is overwritten
  size_t fileSize = 20 * kMB;  // at which a file is full; 0 is never
};

struct LogOutputOptions {
  static constexpr std::string_view kStandardOutput = "stdout";
  static constexpr std::string_view kStandardError = "stderr";

  std::string name;  // one of the two above, or "file=" and a path
  std::array<LogLevel, kLogTagNames.size()> levels{};
  std::vector<LogDecorator> decorators{LogDecorator::Uptime, LogDecorator::Level, LogDecorator::Tags};
  LogRotation rotation;
};

// What a command line's -Xlog options come to. It starts with warnings on standard output.
class LogOptions {
 public:
  LogOptions();

  // `text` follows "-Xlog:": [selections][:[output][:[decorators][:output-options]]]. Throws BadOption.
  void apply(std::string_view text, std::vector<std::string>& warnings);
  const std::vector<LogOutputOptions>& outputs() const { return outputs_; }

  bool printsToStandardError = false;  // what flags print, which is no log message

 private:
  LogOutputOptions& outputNamed(std::string_view name);

  std::vector<LogOutputOptions> outputs_;
};

// What -Xlog:help prints.
std::string logHelp();

}  // namespace demi
