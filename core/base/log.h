#pragma once

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "core/base/mutex.h"

namespace demi {

// The tag sets that -Xlog selects from.
#define DEMI_LOG_TAGS(TAG)              \
  TAG(Gc, "gc")                         \
  TAG(GcAge, "gc,age")                  \
  TAG(GcCopy, "gc,copy")                \
  TAG(GcHeap, "gc,heap")                \
  TAG(GcRef, "gc,ref")                  \
  TAG(GcVerify, "gc,verify")            \
  TAG(ClassLoad, "class,load")          \
  TAG(ClassInit, "class,init")          \
  TAG(ClassUnload, "class,unload")      \
  TAG(Cds, "cds")                       \
  TAG(CodeCache, "codecache")           \
  TAG(Deoptimization, "deoptimization") \
  TAG(Osr, "jit,osr")                   \
  TAG(Inlining, "jit,inlining")         \
  TAG(Exceptions, "exceptions")         \
  TAG(Safepoint, "safepoint")

#define DEMI_LOG_TAG_ENUMERATOR(name, text) name,
enum class LogTag : uint8_t { DEMI_LOG_TAGS(DEMI_LOG_TAG_ENUMERATOR) };
#undef DEMI_LOG_TAG_ENUMERATOR

#define DEMI_LOG_TAG_TEXT(name, text) std::string_view{text},
inline constexpr std::array kLogTagNames{DEMI_LOG_TAGS(DEMI_LOG_TAG_TEXT)};
#undef DEMI_LOG_TAG_TEXT

enum class LogLevel : uint8_t { Off, Error, Warning, Info, Debug, Trace };
inline constexpr std::array<std::string_view, 6> kLogLevelNames{"off",  "error", "warning",
                                                                "info", "debug", "trace"};

// Where a VM's own text goes. The base class writes to standard output and logs nothing but warnings.
class LogSink : Pinned {
 public:
  virtual ~LogSink() = default;
  // The VM has booted. Until then it may yet fail to start, and should leave the last run's logs as they are.
  virtual void noteStarted() {}
  // Reports such as PrintCompilation's: whole lines, with their line ends.
  virtual void write(std::string_view text);
  // The most detailed level that is wanted for `tag`.
  virtual LogLevel level(LogTag tag) const;
  // Turns the messages of `tag` on standard output on or off, and returns the level that is wanted from now
  // on.
  virtual LogLevel setVerbose(LogTag tag, bool isVerbose);
  // One log message, without decorations or line end.
  virtual void log(LogTag tag, LogLevel level, int64_t uptimeNanos, std::string_view message);
};

// One VM's printing and -Xlog messages. Any thread may use it, and lines are never interleaved.
class Log : Pinned {
 public:
  explicit Log(LogSink& sink);

  void noteStarted();
  int64_t uptimeNanos() const;
  bool isEnabled(LogTag tag, LogLevel level = LogLevel::Info) const {
    return std::to_underlying(level) <= __atomic_load_n(&levels_[std::to_underlying(tag)], __ATOMIC_RELAXED);
  }
  // As -verbose does, or the reverse, while the VM runs.
  void setVerbose(LogTag tag, bool isVerbose);

  // The caller supplies the line end.
  template <class... Arguments>
  void print(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
    write(fmt::vformat(format, fmt::make_format_args(arguments...)));
  }
  void write(std::string_view text);

  template <class... Arguments>
  void warning(LogTag tag, fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
    message(tag, LogLevel::Warning, format, fmt::make_format_args(arguments...));
  }
  template <class... Arguments>
  void info(LogTag tag, fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
    message(tag, LogLevel::Info, format, fmt::make_format_args(arguments...));
  }
  template <class... Arguments>
  void debug(LogTag tag, fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
    message(tag, LogLevel::Debug, format, fmt::make_format_args(arguments...));
  }

 private:
  void message(LogTag tag, LogLevel level, fmt::string_view format, fmt::format_args arguments);

  LogSink& sink_;
  Mutex mutex_;
  int64_t startNanos_;
  std::array<std::underlying_type_t<LogLevel>, kLogTagNames.size()> levels_{};
};

}  // namespace demi
