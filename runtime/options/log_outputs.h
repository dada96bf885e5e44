#pragma once

#include <cstdio>
#include <memory>

#include "runtime/options/log_options.h"

namespace demi {

// Sends each log message to the outputs that -Xlog chose for it, with their decorations.
class LogOutputs : public LogSink {
 public:
  // Opens the files, and throws BadOption if it cannot.
  explicit LogOutputs(const LogOptions& options);

  LogLevel level(LogTag tag) const override;
  void log(LogTag tag, LogLevel level, int64_t uptimeNanos, std::string_view message) override;

 private:
  struct Closer {
    void operator()(FILE* stream) const;
  };
  struct Output {
    LogOutputOptions options;
    std::unique_ptr<FILE, Closer> stream;
  };

  std::vector<Output> outputs_;
};

}  // namespace demi
