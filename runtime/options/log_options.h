#pragma once

#include <string>
#include <vector>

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

struct LogOutputOptions {
  static constexpr std::string_view kStandardOutput = "stdout";
  static constexpr std::string_view kStandardError = "stderr";

  std::string name;  // one of the two above, or "file=" and a path
  std::array<LogLevel, kLogTagNames.size()> levels{};
  std::vector<LogDecorator> decorators{LogDecorator::Uptime, LogDecorator::Level, LogDecorator::Tags};
};

// What a command line's -Xlog options come to. It starts with warnings on standard output.
class LogOptions {
 public:
  LogOptions();

  // `text` follows "-Xlog:": [selections][:[output][:[decorators][:output-options]]]. Throws BadOption.
  void apply(std::string_view text, std::vector<std::string>& warnings);
  const std::vector<LogOutputOptions>& outputs() const { return outputs_; }

 private:
  LogOutputOptions& outputNamed(std::string_view name);

  std::vector<LogOutputOptions> outputs_;
};

// What -Xlog:help prints.
std::string logHelp();

}  // namespace demi
