// Passes each line of its input through a Java plugin. It reloads the plugin when its class file changes, and
// outlives a plugin that throws, hangs or exits.
//
//   javac -d plugin Filter.java
//   c++ -std=c++17 plugin_host.cpp $(pkg-config --cflags --libs demi) -o plugin_host && ./plugin_host plugin
#include <demi/demi.hpp>
#include <filesystem>
#include <iostream>
#include <optional>

namespace {

class PluginHost {
 public:
  explicit PluginHost(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::string apply(const std::string& line) {
    try {
      return currentPlugin()(line);
    } catch (const demi::Error& error) {
      // After an exit or a missed deadline, the next line gets a new VM.
      if (vm_ && vm_->isFinished()) {
        filter_.reset();
        vm_.reset();
      }
      return std::string("[failed] ") + error.what();
    }
  }

 private:
  using Filter = demi::Method<std::string(std::string)>;

  const Filter& currentPlugin() {
    if (!vm_)
      vm_.emplace(demi::Config().limit(DEMI_LIMIT_HEAP_BYTES, 64 << 20).limit(DEMI_LIMIT_CALL_MILLIS, 2000));
    std::error_code missing;
    const auto written = std::filesystem::last_write_time(folder_ / "Filter.class", missing);
    if (filter_ && written == loadedVersion_) return *filter_;

    // Nothing refers to the old loader after this, so its classes and their compiled code are unloaded.
    const demi::Class type = vm_->findClass("Filter", vm_->newLoader(folder_));
    type.bind("log", [](const std::string& message) { std::cout << "[plugin] " << message << '\n'; });
    loadedVersion_ = written;
    return filter_.emplace(type.method<std::string(std::string)>("apply"));
  }

  std::filesystem::path folder_;
  std::filesystem::file_time_type loadedVersion_;
  std::optional<demi::Vm> vm_;
  std::optional<Filter> filter_;
};

}  // namespace

int main(int argc, char** argv) {
  PluginHost host(argc > 1 ? argv[1] : "plugin");
  for (std::string line; std::getline(std::cin, line);) {
    const std::string result = host.apply(line);
    std::cout << result << '\n' << std::flush;
  }
}
