// A frame loop with Java plugins. Each line of input is a frame, in which each plugin gets a turn. The
// plugins start warm, from a snapshot, and are reloaded when they change. One that throws, exits or is late
// loses only that turn.
//
//   javac -d plugin Filter.java
//   c++ -std=c++17 plugin_host.cpp $(pkg-config --cflags --libs demi) -o plugin_host
//   ./plugin_host plugins.snapshot plugin
#include <chrono>
#include <demi/demi.hpp>
#include <filesystem>
#include <iostream>
#include <vector>

namespace {

constexpr std::chrono::milliseconds kBudgetOfTurn{250};

class Plugin {
 public:
  Plugin(const demi::Vm& vm, std::filesystem::path folder) : vm_(vm), folder_(std::move(folder)) {
    // A snapshot has what Java can reach, and not the host's references.
    const auto saved = shelf().call<demi::Object>("get", folder_.string());
    use(saved ? saved : vm_.newLoader(folder_));
  }

  void warmUp() const {
    for (int i = 0; i < 20'000; ++i) apply_("warm");
  }

  std::string takeTurn(const std::string& line) try {
    if (version() != loadedVersion_) {
      // Nothing refers to the old loader after this, so its classes and their compiled code are unloaded.
      vm_.closeLoader(loader_);
      use(vm_.newLoader(folder_));
    }
    return apply_.withBudget(kBudgetOfTurn)(line);
  } catch (const demi::Error& error) {
    std::cerr << error.stackTrace();
    return std::string("[failed] ") + error.what();
  }

 private:
  demi::Object shelf() const {
    return vm_.findClass("java.lang.System").callStatic<demi::Object>("getProperties");
  }

  std::filesystem::file_time_type version() const {
    std::error_code missing;
    return std::filesystem::last_write_time(folder_ / "Filter.class", missing);
  }

  void use(const demi::Object& loader) {
    loader_ = loader;
    const demi::Class type = vm_.findClass("Filter", loader);
    type.bind("log", [](const std::string& message) { std::cout << "[plugin] " << message << '\n'; });
    apply_ = type.method<std::string(std::string)>("apply");
    shelf().call("put", folder_.string(), loader);
    loadedVersion_ = version();
  }

  const demi::Vm& vm_;
  std::filesystem::path folder_;
  std::filesystem::file_time_type loadedVersion_;
  demi::Object loader_;
  demi::Method<std::string(std::string)> apply_;
};

// The snapshot is made again if it is missing, or if a plugin, the JDK or Demi has changed.
demi::Vm startWarm(const std::string& snapshot, const std::vector<std::string>& folders) {
  const demi::Config config = demi::Config().limit(DEMI_LIMIT_HEAP_BYTES, 64 << 20).exitEndsCall();
  try {
    return demi::Vm(demi::Config(config).snapshot(demi::Snapshot(snapshot)));
  } catch (const demi::Error& error) {
    if (error.kind() != DEMI_ERROR_SNAPSHOT) throw;
    std::cerr << error.what() << '\n';
  }
  demi::Vm vm(config);
  for (const std::string& folder : folders) Plugin(vm, folder).warmUp();
  vm.saveSnapshot(snapshot);
  return vm;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("Usage: plugin_host SNAPSHOT PLUGIN_FOLDER...");
  const std::vector<std::string> folders(argv + 2, argv + argc);
  const demi::Vm vm = startWarm(argv[1], folders);
  std::vector<Plugin> plugins;
  plugins.reserve(folders.size());
  for (const std::string& folder : folders) plugins.emplace_back(vm, folder);
  for (std::string line; std::getline(std::cin, line); std::cout.flush()) {
    for (Plugin& plugin : plugins) {
      const std::string result = plugin.takeTurn(line);
      std::cout << result << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
