#include "runtime/options/log_outputs.h"

#include <unistd.h>

#include <algorithm>
#include <climits>

#include "core/base/check.h"
#include "core/base/clock.h"
#include "core/base/descriptors.h"
#include "core/base/split.h"
#include "runtime/options/log_file.h"

namespace demi {
namespace {

enum class TimeZone : bool { Local, Utc };

std::string formatTime(const char* format, int64_t nanos, TimeZone zone) {
  const time_t seconds = nanos / kNanosPerSecond;
  tm parts{};
  (zone == TimeZone::Utc ? gmtime_r : localtime_r)(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::string isoTimeNow(TimeZone zone) {
  const int64_t now = wallClockNanos();
  return fmt::format("{}.{:03}{}", formatTime("%FT%T", now, zone), now % kNanosPerSecond / kNanosPerMilli,
                     formatTime("%z", now, zone));
}

std::string logHostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

std::string decoration(LogDecorator decorator, LogTag tag, LogLevel level, int64_t uptimeNanos) {
  switch (decorator) {
    case LogDecorator::Time: return isoTimeNow(TimeZone::Local);
    case LogDecorator::UtcTime: return isoTimeNow(TimeZone::Utc);
    case LogDecorator::Uptime:
      return fmt::format("{:.3f}s", static_cast<double>(uptimeNanos) / kNanosPerSecond);
    case LogDecorator::TimeMillis: return fmt::format("{}ms", wallClockMillis());
    case LogDecorator::UptimeMillis: return fmt::format("{}ms", uptimeNanos / kNanosPerMilli);
    case LogDecorator::TimeNanos: return fmt::format("{}ns", monotonicNanos());
    case LogDecorator::UptimeNanos: return fmt::format("{}ns", uptimeNanos);
    case LogDecorator::Hostname: return logHostName();
    case LogDecorator::Pid: return std::to_string(getpid());
    case LogDecorator::Tid: return std::to_string(gettid());
    case LogDecorator::Level: return std::string(kLogLevelNames[std::to_underlying(level)]);
    case LogDecorator::Tags: return std::string(kLogTagNames[std::to_underlying(tag)]);
  }
  DEMI_UNREACHABLE("a decorator");
}

std::string expandLogPath(std::string_view name) {
  std::string path(name);
  if (const size_t at = path.find("%p"); at != std::string::npos)
    path.replace(at, 2, std::to_string(getpid()));
  if (const size_t at = path.find("%t"); at != std::string::npos) {
    path.replace(at, 2, formatTime("%F_%H-%M-%S", wallClockNanos(), TimeZone::Local));
  }
  return path;
}

}  // namespace

LogOutputs::LogOutputs(const LogOptions& options) : printsToStandardError_(options.printsToStandardError) {
  for (const LogOutputOptions& chosen : options.outputs()) {
    Output& output = outputs_.emplace_back(Output{.options = chosen});
    if (std::string_view name = chosen.name; skipPrefix(name, "file=")) {
      output.file = LogFile::open(expandLogPath(name), chosen.rotation);
      output.isWaiting = output.file->holdsEarlierRun();
    }
  }
}

void LogOutputs::noteStarted() {
  for (Output& output : outputs_) {
    if (!std::exchange(output.isWaiting, false)) continue;
    output.file->begin();
    output.file->write(std::exchange(output.waitingLines, {}));
  }
}

void LogOutputs::write(std::string_view text) { print(printsToStandardError_ ? stderr : stdout, text); }

void LogOutputs::print(FILE* stream, std::string_view text) { writeAndFlush(stream, text); }

LogLevel LogOutputs::level(LogTag tag) const {
  LogLevel most = LogLevel::Off;
  for (const Output& output : outputs_) most = std::max(most, output.options.levels[std::to_underlying(tag)]);
  return most;
}

LogLevel LogOutputs::setVerbose(LogTag tag, bool isVerbose) {
  for (Output& output : outputs_) {
    if (output.options.name != LogOutputOptions::kStandardOutput) continue;
    LogLevel& chosen = output.options.levels[std::to_underlying(tag)];
    chosen = isVerbose ? std::max(chosen, LogLevel::Info) : std::min(chosen, LogLevel::Warning);
  }
  return level(tag);
}

void LogOutputs::log(LogTag tag, LogLevel level, int64_t uptimeNanos, std::string_view message) {
  for (Output& output : outputs_) {
    if (level > output.options.levels[std::to_underlying(tag)]) continue;
    std::string line;
    for (const LogDecorator decorator : output.options.decorators) {
      line += fmt::format("[{}]", decoration(decorator, tag, level, uptimeNanos));
    }
    line.append(line.empty() ? "" : " ").append(message).append("\n");
    if (output.isWaiting) {
      output.waitingLines += line;
    } else if (output.file != nullptr) {
      output.file->write(line);
    } else if (output.options.name == LogOutputOptions::kStandardError) {
      print(stderr, line);
    } else if (printsToStandardError_) {
      print(stdout, line);
    } else {
      write(line);
    }
  }
}

}  // namespace demi
