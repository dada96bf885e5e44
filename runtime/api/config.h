#pragma once

#include <demi/demi.h>

#include <memory>
#include <string>
#include <vector>

#include "core/base/log.h"
#include "runtime/options/vm_config.h"

struct demi_snapshot {
  std::shared_ptr<const demi::SnapshotFile> file;
};

struct demi_config {
  std::vector<std::string> options;
  std::string classPath;
  uint32_t grants = 0;
  std::vector<std::pair<demi::AddressRule::Use, std::string>> addresses;
  bool ownsProcess = false;
  std::shared_ptr<const demi::SnapshotFile> snapshot;
  std::string bootSnapshotFolder;
  uint64_t callMillis = 0;
  uint64_t cancelMillis = 0;
  bool exitEndsCall = false;
  demi_output_callback onOutput = nullptr;
  void* outputData = nullptr;
  demi_exit_callback onExit = nullptr;
  void* exitData = nullptr;
  demi_signal_callback onSignalAction = nullptr;
  void* signalData = nullptr;
  // The first thing that went wrong while it was filled in.
  const char* fault = nullptr;
};

namespace demi {

struct Settings {
  std::unique_ptr<LogSink> log;
  VmConfig config;  // which points to `log`
};

// Reads the options, opens the logs and finds the JDK. Throws a std::runtime_error that says what is wrong.
Settings settingsFor(const demi_config& config);

}  // namespace demi
