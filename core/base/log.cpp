#include "core/base/log.h"

#include <cstdio>

#include "core/base/clock.h"
#include "core/base/descriptors.h"

namespace demi {

void LogSink::write(std::string_view text) {
  // Java's own output bypasses stdio, so nothing may wait in its buffer.
  writeAndFlush(stdout, text);
}

LogLevel LogSink::level(LogTag /*tag*/) const { return LogLevel::Warning; }

LogLevel LogSink::setVerbose(LogTag tag, bool isVerbose) { return isVerbose ? LogLevel::Info : level(tag); }

void LogSink::log(LogTag tag, LogLevel level, int64_t uptimeNanos, std::string_view message) {
  write(fmt::format("[{:.3f}s][{}][{}] {}\n", static_cast<double>(uptimeNanos) / kNanosPerSecond,
                    kLogLevelNames[std::to_underlying(level)], kLogTagNames[std::to_underlying(tag)],
                    message));
}

Log::Log(LogSink& sink) : sink_(sink), startNanos_(monotonicNanos()) {
  for (size_t tag = 0; tag < levels_.size(); ++tag)
    levels_[tag] = std::to_underlying(sink.level(static_cast<LogTag>(tag)));
}

void Log::setVerbose(LogTag tag, bool isVerbose) {
  const Lock lock(mutex_);
  const LogLevel level = sink_.setVerbose(tag, isVerbose);
  __atomic_store_n(&levels_[std::to_underlying(tag)], std::to_underlying(level), __ATOMIC_RELAXED);
}

void Log::noteStarted() {
  const Lock lock(mutex_);
  sink_.noteStarted();
}

int64_t Log::uptimeNanos() const { return monotonicNanos() - startNanos_; }

void Log::write(std::string_view text) {
  const Lock lock(mutex_);
  sink_.write(text);
}

void Log::message(LogTag tag, LogLevel level, fmt::string_view format, fmt::format_args arguments) {
  if (!isEnabled(tag, level)) return;
  const std::string text = fmt::vformat(format, arguments);
  const Lock lock(mutex_);
  sink_.log(tag, level, uptimeNanos(), text);
}

}  // namespace demi
