// Demi's side of the embedding benchmark. Arguments: the class path, and what to measure.
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <demi/demi.hpp>
#include <filesystem>
#include <list>
#include <optional>
#include <thread>

#include "bench/embedding/measure.h"

namespace bench {
namespace {

demi::Config configFor(const char* classPath) { return demi::Config().classPath(classPath); }

void firstCall(const demi::Vm& vm) { require(vm.findClass("Subject").callStatic<int>("add", 1, 2) == 3); }

void measureCreation(const char* classPath) {
  std::list<demi::Vm> vms;
  const auto create = [&] { firstCall(vms.emplace_back(configFor(classPath))); };
  report("create_ms", nanosOf(create) / 1e6);
}

// What a VM costs once the process has made others, of which one is still there if `isBeside`.
double millisOfFurtherVm(const demi::Config& config, bool isBeside) {
  std::list<demi::Vm> others;
  for (int i = 0; i < 2; ++i) firstCall(others.emplace_back(config));
  if (!isBeside) others.clear();
  std::vector<double> samples(101);
  for (double& sample : samples) {
    std::optional<demi::Vm> vm;
    sample = nanosOf([&] { firstCall(vm.emplace(config)); });
  }
  return median(samples) / 1e6;
}

double megabytesOfEachVm(const demi::Config& config) {
  constexpr int kVms = 1000;
  std::list<demi::Vm> vms;
  const double before = proportionalMegabytes();
  for (int i = 0; i < kVms; ++i) firstCall(vms.emplace_back(config));
  return (proportionalMegabytes() - before) / kVms;
}

void measureFurtherVms(const char* classPath) {
  const demi::Config config = configFor(classPath);
  report("alone_ms", millisOfFurtherVm(config, false));
  report("beside_ms", millisOfFurtherVm(config, true));
  report("each_mb", megabytesOfEachVm(config));
}

// A short call, in which what any start costs counts for most, and one ten times as long.
void measureSnapshot(const char* classPath) {
  const std::array<std::pair<std::string, int>, 2> calls{{{"short", 2'000}, {"long", 20'000}}};
  const auto timeOfCall = [](const demi::Vm& vm, int records) {
    const auto search = vm.findClass("Subject").method<int(int)>("search");
    return nanosOf([&] { require(search(records) > 0); }) / 1e6;
  };
  const std::string path =
      std::filesystem::temp_directory_path() / ("demi-bench-" + std::to_string(getpid()));
  std::vector<double> samples(21);
  {
    const demi::Vm vm(configFor(classPath));
    for (int i = 0; i < 200; ++i) timeOfCall(vm, calls[i % 2].second);
    for (const auto& [name, records] : calls) {
      for (double& sample : samples) sample = timeOfCall(vm, records);
      report((name + "_peak_ms").c_str(), median(samples));
    }
    vm.saveSnapshot(path);
  }
  const demi::Config config = demi::Config().snapshot(demi::Snapshot(path));
  std::filesystem::remove(path);
  for (const auto& [name, records] : calls) {
    for (double& sample : samples) sample = timeOfCall(demi::Vm(config), records);
    report((name + "_first_ms").c_str(), median(samples));
    report((name + "_cold_ms").c_str(), timeOfCall(demi::Vm(configFor(classPath)), records));
  }
  report("alone_ms", millisOfFurtherVm(config, false));
  report("beside_ms", millisOfFurtherVm(config, true));
  report("each_mb", megabytesOfEachVm(config));
}

void measureCalls(const char* classPath) {
  const demi::Vm vm(configFor(classPath));
  const demi::Class subject = vm.findClass("Subject");
  demi_method* add = nullptr;
  require(demi_find_method(vm.get(), subject.ref(), "add", nullptr, &add) == nullptr);
  report("to_java_ns", nanosPerCall([&](int count) {
           std::array<demi_value, 2> arguments{
               {{.type = DEMI_INT, .as = {.i = 0}}, {.type = DEMI_INT, .as = {.i = 1}}}};
           for (int i = 0; i < count; ++i) demi_call(vm.get(), add, arguments.data(), 2, arguments.data());
           return arguments[0].as.i;
         }));

  const demi_callback hostAdd = [](demi_vm*, void*, const demi_value* arguments, size_t,
                                   demi_value* result) -> demi_error* {
    result->as.i = arguments[0].as.i + arguments[1].as.i;
    return nullptr;
  };
  require(demi_bind(vm.get(), subject.ref(), "hostAdd", nullptr, hostAdd, nullptr, nullptr) == nullptr);
  report("to_host_ns", nanosPerCall(subject.method<int(int)>("callHost")));
}

// Each call makes its string from C text, and each callback reads its string as that.
void measureValuesInC(const demi::Vm& vm, const demi::Class& subject, const demi::Object& player) {
  demi_method* award = nullptr;
  require(demi_find_method(vm.get(), subject.ref(), "award", nullptr, &award) == nullptr);
  report("to_java_ns", nanosPerCall([&](int count) {
           std::array<demi_value, 2> arguments{
               {{.type = DEMI_REF}, {.type = DEMI_REF, .as = {.ref = player.ref()}}}};
           int sum = 0;
           for (int i = 0; i < count; ++i) {
             demi_value result{};
             demi_new_string(vm.get(), kReason.data(), kReason.size(), &arguments[0].as.ref);
             demi_call(vm.get(), award, arguments.data(), 2, &result);
             demi_release(vm.get(), arguments[0].as.ref);
             sum += result.as.i;
           }
           return sum;
         }));

  const demi_callback hostAward = [](demi_vm* owner, void*, const demi_value* arguments, size_t,
                                     demi_value* result) -> demi_error* {
    std::array<char, 64> reason;
    size_t size = 0;
    demi_error* error = demi_copy_string(owner, arguments[0].as.ref, reason.data(), reason.size(), &size);
    result->as.i = error == nullptr && reason[0] == kReason[0] && arguments[1].as.ref.id != 0 ? 1 : 0;
    return error;
  };
  require(demi_bind(vm.get(), subject.ref(), "hostAward", nullptr, hostAward, nullptr, nullptr) == nullptr);
  report("to_host_ns", nanosPerCall(subject.method<int(int)>("awardInHost")));
}

void measureValues(const char* classPath) {
  const demi::Vm vm(configFor(classPath));
  const demi::Class subject = vm.findClass("Subject");
  const auto player = subject.callStatic<demi::Object>("newPlayer");
  measureValuesInC(vm, subject, player);

  const auto award = subject.method<int(std::string_view, demi::Object)>("award");
  report("cpp_to_java_ns", nanosPerCall([&](int count) {
           int sum = 0;
           for (int i = 0; i < count; ++i) sum += award(kReason, player);
           return sum;
         }));
  subject.bind("hostAward", [](const std::string& reason, const demi::Object& winner) {
    return reason[0] == kReason[0] && winner ? 1 : 0;
  });
  report("cpp_to_host_ns", nanosPerCall(subject.method<int(int)>("awardInHost")));
}

void measureConveniences(const char* classPath) {
  const demi::Vm vm(configFor(classPath));
  const auto nanosOfEach = [](int count, const auto& action) {
    std::vector<double> samples(21);
    for (double& sample : samples) {
      sample = nanosOf([&] {
        for (int i = 0; i < count; ++i) action();
      });
    }
    return median(samples) / count;
  };
  const demi::Object map = vm.findClass("java.util.HashMap").create();
  report("by_name_ns", nanosOfEach(10'000, [&] { map.call("put", "hp", "full"); }));
  report("by_name_boxing_ns", nanosOfEach(10'000, [&] { map.call("put", "hp", 7); }));
  const demi::Class runnable = vm.findClass("java.lang.Runnable");
  report("implement_ns", nanosOfEach(2'000, [&] { runnable.implement([] {}); }));
}

void reportResources(const std::string& when) {
  std::ifstream maps("/proc/self/maps");
  const std::filesystem::directory_iterator descriptors("/proc/self/fd");
  report((when + "_mb").c_str(), privateMegabytes());
  report((when + "_mappings").c_str(),
         static_cast<double>(std::count(std::istreambuf_iterator<char>(maps), {}, '\n')));
  report((when + "_descriptors").c_str(),
         static_cast<double>(std::distance(begin(descriptors), end(descriptors))));
  report((when + "_threads").c_str(), statusFigure("Threads"));
}

void measureCycles(const char* classPath) {
  for (int cycle = 1; cycle <= 1000; ++cycle) {
    demi::Vm(configFor(classPath)).findClass("Subject").callStatic<int>("work", 100'000);
    if (cycle == 100) reportResources("early");
  }
  reportResources("late");
}

// Of `add`, in a loop that makes each call with `call`.
template <class Call>
double nanosPerAddition(const demi::Vm& vm, const demi::Object& loader, const Call& call) {
  demi_method* add = nullptr;
  require(demi_find_method(vm.get(), vm.findClass("Subject", loader).ref(), "add", nullptr, &add) == nullptr);
  return nanosPerCall([&](int count) {
    std::array<demi_value, 2> arguments{
        {{.type = DEMI_INT, .as = {.i = 0}}, {.type = DEMI_INT, .as = {.i = 1}}}};
    for (int i = 0; i < count; ++i) call(vm.get(), add, arguments.data(), 2, arguments.data());
    return arguments[0].as.i;
  });
}

void runOnFiber(const std::function<void()>& action) {
  static const std::function<void()>* running = nullptr;
  running = &action;
  std::vector<char> stack(size_t{64} * 1024);
  ucontext_t caller{};
  ucontext_t fiber{};
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  fiber.uc_link = &caller;
  makecontext(&fiber, [] { (*running)(); }, 0);
  swapcontext(&caller, &fiber);
  running = nullptr;
}

void measurePluginCalls(const char* classPath) {
  const demi::Vm vm(configFor(classPath));
  report("plain_ns", nanosPerAddition(vm, {}, demi_call));
  report("budget_ns", nanosPerAddition(vm, {}, [](demi_vm* owner, auto... rest) {
           return demi_call_with_budget(owner, 1'000'000, rest...);
         }));
  runOnFiber([&] { report("fiber_ns", nanosPerAddition(vm, {}, demi_call)); });
  const demi::Vm empty;
  report("plugin_ns", nanosPerAddition(empty, empty.newLoader(classPath), demi_call));

  // From the end of its budget until the call has returned. By the middle sample the loop is at level 4.
  constexpr std::chrono::milliseconds kBudget{5};
  const auto spin = vm.findClass("Subject").method<void()>("spin").withBudget(kBudget);
  std::vector<double> samples(101);
  for (double& sample : samples) {
    sample = nanosOf([&] {
      try {
        spin();
      } catch (const demi::Error& error) {
        require(error.kind() == DEMI_ERROR_CANCELLED);
      }
    });
  }
  report("cancel_ms", (median(samples) / 1e6) - kBudget.count());
}

void measureTermination(const char* classPath) {
  std::vector<double> samples(21);
  for (double& sample : samples) {
    std::atomic<bool> isAtLevel4 = false;
    const demi::Vm vm(
        configFor(classPath).option("-Xlog:jit+osr").onOutput([&](demi_stream, std::string_view text) {
          if (text.contains("at level 4")) isAtLevel4 = true;
        }));
    const auto spin = vm.findClass("Subject").method<void()>("spin");
    std::thread spinner([&] {
      try {
        spin();
      } catch (const demi::Error& error) {
        require(error.kind() == DEMI_ERROR_TERMINATED);
      }
    });
    do {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    } while (!isAtLevel4);
    sample = nanosOf([&] {
      vm.terminate();
      spinner.join();
    });
  }
  report("terminate_ms", median(samples) / 1e6);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  bench::require(argc == 3);
  const std::string_view what = argv[2];
  if (what == "create") bench::measureCreation(argv[1]);
  if (what == "further") bench::measureFurtherVms(argv[1]);
  if (what == "snapshot") bench::measureSnapshot(argv[1]);
  if (what == "calls") bench::measureCalls(argv[1]);
  if (what == "plugins") bench::measurePluginCalls(argv[1]);
  if (what == "values") bench::measureValues(argv[1]);
  if (what == "conveniences") bench::measureConveniences(argv[1]);
  if (what == "cycles") bench::measureCycles(argv[1]);
  if (what == "terminate") bench::measureTermination(argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
