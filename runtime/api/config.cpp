#include "runtime/api/config.h"

#include <fmt/core.h>

#include <cstdio>

#include "core/base/descriptors.h"
#include "runtime/api/hosted_vm.h"
#include "runtime/jni/invocation/libjvm_name.h"
#include "runtime/options/flag_reports.h"
#include "runtime/options/log_outputs.h"
#include "runtime/options/vm_options.h"

namespace demi {
namespace {

// By demi_limit. The limit on calls is no flag.
constexpr std::array kLimitFlags{"MaxHeapSize",        "ReservedCodeCacheSize",
                                 "MaxMetaspaceSize",   "MaxDirectMemorySize",
                                 "MaxJavaThreads",     "",
                                 "MaxJavaDescriptors", ""};

class HostLog final : public LogOutputs {
 public:
  HostLog(const LogOptions& options, const demi_config& config)
      : LogOutputs(options), callback_(config.onOutput), data_(config.outputData) {}

  void write(std::string_view text) override {
    if (callback_ == nullptr) {
      LogOutputs::write(text);
    } else {
      const HostCodeScope hostCode;
      callback_(data_, DEMI_STREAM_LOG, text.data(), text.size());
    }
  }

 private:
  demi_output_callback callback_;
  void* data_;
};

void warnHost(const demi_config& config, const std::string& warning) {
  const std::string line = fmt::format("Demi warning: {}\n", warning);
  if (config.onOutput == nullptr) {
    writeAndFlush(stderr, line);
  } else {
    config.onOutput(config.outputData, DEMI_STREAM_ERR, line.data(), line.size());
  }
}

Grants grantsOf(uint32_t bits) {
  return {.files = (bits & DEMI_GRANT_FILES) != 0,
          .mappedFiles = (bits & DEMI_GRANT_MAPPED_FILES) != 0,
          .environment = (bits & DEMI_GRANT_ENVIRONMENT) != 0,
          .nativeLibraries = (bits & DEMI_GRANT_NATIVE_LIBRARIES) != 0,
          .rawMemory = (bits & DEMI_GRANT_RAW_MEMORY) != 0,
          .network = (bits & DEMI_GRANT_NETWORK) != 0,
          .processes = (bits & DEMI_GRANT_PROCESSES) != 0};
}

constexpr const char* kNoMemoryForConfig = "There was no memory for the config";

// Stands for a config that there was no memory to make, since NULL would be one without limits. It is never
// written, nor destroyed.
demi_config* noMemoryConfig() {
  alignas(demi_config) static std::array<std::byte, sizeof(demi_config)> storage;
  static auto* const kConfig = new (storage.data()) demi_config{.fault = kNoMemoryForConfig};
  return kConfig;
}

VmOptions optionsOf(const demi_config& config) {
  if (config.fault != nullptr) throw VmError(config.fault);
  return parseVmOptions(config.options);
}

// Keeps what goes wrong for demi_create to report.
template <class Change>
void editConfig(demi_config* config, bool isValid, const Change& change) noexcept {
  if (config == nullptr || config->fault != nullptr) return;
  try {
    if (isValid) {
      change();
    } else {
      config->fault = "The config was given a NULL, a limit that does not exist, or a limit of 0 bytes";
    }
  } catch (const std::exception&) {
    config->fault = kNoMemoryForConfig;
  }
}

}  // namespace

Settings settingsFor(const demi_config& config) {
  VmOptions options = optionsOf(config);
  settleJdk(options);
  for (const std::string& warning : options.warnings) warnHost(config, warning);

  // The callback takes the place of both standard streams.
  if (config.onOutput != nullptr) options.logging.printsToStandardError = false;
  Settings settings{.log = std::make_unique<HostLog>(options.logging, config),
                    .config = std::move(options.config)};
  VmConfig& result = settings.config;
  result.log = settings.log.get();
  result.grants = grantsOf(config.grants);
  for (const auto& [use, text] : config.addresses)
    result.addressRules.push_back(AddressRule::parse(use, text));
  result.ownsProcess = config.ownsProcess;
  result.exitEndsCall = config.exitEndsCall;
  result.snapshot = config.snapshot;
  result.bootSnapshotFolder = config.bootSnapshotFolder;
  // An empty class path would mean the working directory, which is not the host's to give away unasked.
  if (config.classPath.empty()) {
    result.properties.emplace("java.class.path", "/dev/null");
  } else {
    result.properties["java.class.path"] = config.classPath;
  }
  if (config.onOutput != nullptr) {
    result.onOutput = [callback = config.onOutput, data = config.outputData](int descriptor, Bytes bytes) {
      callback(data, descriptor == 1 ? DEMI_STREAM_OUT : DEMI_STREAM_ERR,
               reinterpret_cast<const char*>(bytes.data()), bytes.size());
    };
  }
  result.beforeOpeningLibrary = answerAsLibjvm;
  if (config.onExit != nullptr) {
    result.onExit = [callback = config.onExit, data = config.exitData](int status) {
      callback(data, status);
    };
  }
  if (config.onSignalAction != nullptr)
    result.onSignalAction = std::bind_front(config.onSignalAction, config.signalData);
  return settings;
}

}  // namespace demi

demi_config* demi_config_new() { return demi_config_copy(nullptr); }

demi_config* demi_config_copy(const demi_config* config) try {
  return config != nullptr ? new demi_config(*config) : new demi_config;
} catch (const std::bad_alloc&) {
  return demi::noMemoryConfig();
}

void demi_config_free(demi_config* config) {
  if (config != demi::noMemoryConfig()) delete config;
}

void demi_config_add_class_path(demi_config* config, const char* path) {
  demi::editConfig(config, path != nullptr,
                   [=] { config->classPath.append(config->classPath.empty() ? "" : ":").append(path); });
}

void demi_config_add_option(demi_config* config, const char* option) {
  demi::editConfig(config, option != nullptr, [=] { config->options.emplace_back(option); });
}

void demi_config_grant(demi_config* config, uint32_t grants) {
  demi::editConfig(config, true, [=] { config->grants |= grants; });
}

void demi_config_allow_connect(demi_config* config, const char* address) {
  demi::editConfig(config, address != nullptr,
                   [=] { config->addresses.emplace_back(demi::AddressRule::Use::Connect, address); });
}

void demi_config_allow_listen(demi_config* config, const char* address) {
  demi::editConfig(config, address != nullptr,
                   [=] { config->addresses.emplace_back(demi::AddressRule::Use::Listen, address); });
}

void demi_config_own_process(demi_config* config) {
  demi::editConfig(config, true, [=] { config->ownsProcess = true; });
}

void demi_config_exit_ends_call(demi_config* config) {
  demi::editConfig(config, true, [=] { config->exitEndsCall = true; });
}

void demi_config_set_snapshot(demi_config* config, const demi_snapshot* snapshot) {
  demi::editConfig(config, snapshot != nullptr, [=] { config->snapshot = snapshot->file; });
}

void demi_config_keep_boot_snapshot(demi_config* config, const char* folder) {
  demi::editConfig(config, folder != nullptr, [=] { config->bootSnapshotFolder = folder; });
}

void demi_config_set_limit(demi_config* config, demi_limit limit, uint64_t value) {
  const auto which = demi::loadUnaligned<uint32_t>(&limit);
  demi::editConfig(config, which < demi::kLimitFlags.size() && (value != 0 || which >= DEMI_LIMIT_THREADS),
                   [=] {
                     if (which == DEMI_LIMIT_CALL_MILLIS) {
                       config->callMillis = value;
                     } else if (which == DEMI_LIMIT_CANCEL_MILLIS) {
                       config->cancelMillis = value;
                     } else {
                       config->options.push_back(fmt::format("-XX:{}={}", demi::kLimitFlags[which], value));
                     }
                     if (which == DEMI_LIMIT_DIRECT_MEMORY_BYTES)
                       config->options.emplace_back("-XX:+LimitNativeMemory");
                   });
}

void demi_config_on_output(demi_config* config, demi_output_callback callback, void* data) {
  demi::editConfig(config, true, [=] {
    config->onOutput = callback;
    config->outputData = data;
  });
}

void demi_config_on_exit(demi_config* config, demi_exit_callback callback, void* data) {
  demi::editConfig(config, true, [=] {
    config->onExit = callback;
    config->exitData = data;
  });
}

void demi_config_on_signal_action(demi_config* config, demi_signal_callback callback, void* data) {
  demi::editConfig(config, true, [=] {
    config->onSignalAction = callback;
    config->signalData = data;
  });
}

demi_error* demi_config_get_flag(const demi_config* config, const char* name, char** value) try {
  using namespace demi;
  required(value, "value");
  const FlagInfo* flag = findFlag(&required(name, "name"));
  if (flag == nullptr) refuse(fmt::format("There is no flag {}", name));
  try {
    *value = exportText(flag->valueIn(optionsOf(config != nullptr ? *config : demi_config{}).config.flags));
    return nullptr;
  } catch (const std::runtime_error& error) {
    throw ApiError(DEMI_ERROR_CONFIG, error.what());
  }
} catch (...) {
  return demi::errorFromCaught();
}

demi_error* demi_get_help(demi_help topic, char** text) try {
  using namespace demi;
  const auto which = loadUnaligned<uint32_t>(&topic);
  if (which > DEMI_HELP_LOG) refuse("There is no such topic");
  required(text, "text");
  *text = exportText(which == DEMI_HELP_LOG ? logHelp() : describeFlags({}));
  return nullptr;
} catch (...) {
  return demi::errorFromCaught();
}
