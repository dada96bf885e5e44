#pragma once

#include <cstdio>
#include <memory>

#include "runtime/options/log_options.h"

namespace demi {

class LogFile;

// Sends each log message to the outputs that -Xlog chose for it, with their decorations.
class LogOutputs : public LogSink {
 public:
  // Opens the files, and throws BadOption if it cannot.
  explicit LogOutputs(const LogOptions& options);

  void noteStarted() override;
  void write(std::string_view text) override;
  LogLevel level(LogTag tag) const override;
  LogLevel setVerbose(LogTag tag, bool isVerbose) override;
  void log(LogTag tag, LogLevel level, int64_t uptimeNanos, std::string_view message) override;

 protected:
  // `stream` is standard output or error.
  virtual void print(FILE* stream, std::string_view text);

 private:
  struct Output {
    LogOutputOptions options;
    std::shared_ptr<LogFile> file;  // null for a standard stream
    // The lines of the boot wait here while the file holds an earlier run's log.
    bool isWaiting = false;
    std::string waitingLines;
  };

  std::vector<Output> outputs_;
  bool printsToStandardError_;
};

}  // namespace demi
