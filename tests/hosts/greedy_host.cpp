// Runs Greedy.java under every limit, in the order that a seed gives, and watches what the process holds.
// Usage: greedy_host CLASSES SEED
#include <algorithm>
#include <cstdio>
#include <demi/demi.hpp>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <thread>

namespace {

constexpr uint64_t kMegabyte = 1 << 20;
constexpr uint64_t kHeap = 48;
constexpr uint64_t kCodeCache = 4;
constexpr uint64_t kMetadata = 24;
constexpr uint64_t kDirectMemory = 16;
constexpr uint64_t kThreads = 4;
constexpr uint64_t kDescriptors = 32;
// These two are stated in docs/embedding.md.
constexpr uint64_t kStacksOfThread = 6;
constexpr uint64_t kBeyondLimits = 96;
constexpr uint64_t kMostResident =
    kHeap + kCodeCache + kMetadata + kDirectMemory + (kThreads * kStacksOfThread) + kBeyondLimits;
constexpr int kMostAttempts = 2;
// What the allocators keep for the next VM.
constexpr uint64_t kMostLeftBehind = 32;

uint64_t megabytesOf(const std::string& label) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != label;) {
  }
  uint64_t kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

uint64_t openDescriptors() {
  const std::filesystem::directory_iterator entries("/proc/self/fd");
  return static_cast<uint64_t>(std::distance(begin(entries), end(entries)));
}

// The C library reads files in /proc and /sys on its own account, as when a thread starts, and closes them at
// once. Only what stays open is the VM's.
bool hasAtMostDescriptors(uint64_t most) {
  constexpr int kLooks = 20;
  for (int look = 0; look < kLooks; ++look) {
    if (openDescriptors() <= most) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

template <class Action>
demi_error_kind failureOf(const Action& action) {
  try {
    action();
    return DEMI_ERROR_NONE;
  } catch (const demi::Error& error) {
    return error.kind();
  }
}

void runGuest(const char* classes, int64_t seed) {
  const uint64_t residentBefore = megabytesOf("VmRSS:");
  const uint64_t descriptorsBefore = openDescriptors();
  const auto check = [&](const std::string& after, int count) {
    const uint64_t peak = megabytesOf("VmHWM:") - residentBefore;
    std::printf("%s: took %d, and the peak is %zu of %zu MB\n", after.c_str(), count, peak, kMostResident);
    require(peak <= kMostResident, "The process has grown past the limits");
    require(hasAtMostDescriptors(descriptorsBefore + kDescriptors), "The VM has too many descriptors");
  };
  {
    const demi::Vm vm(demi::Config()
                          .classPath(classes)
                          .limit(DEMI_LIMIT_HEAP_BYTES, kHeap * kMegabyte)
                          .limit(DEMI_LIMIT_CODE_CACHE_BYTES, kCodeCache * kMegabyte)
                          .limit(DEMI_LIMIT_METADATA_BYTES, kMetadata * kMegabyte)
                          .limit(DEMI_LIMIT_DIRECT_MEMORY_BYTES, kDirectMemory * kMegabyte)
                          .limit(DEMI_LIMIT_THREADS, kThreads)
                          .limit(DEMI_LIMIT_DESCRIPTORS, kDescriptors)
                          .limit(DEMI_LIMIT_CALL_MILLIS, 300'000));
    const demi::Class guest = vm.findClass("Greedy");
    guest.callStatic("rehearse", seed);
    std::vector<std::string> names;
    for (int count = guest.callStatic<int>("greeds"); std::ssize(names) < count;)
      names.push_back(guest.callStatic<std::string>("nameOf", static_cast<int>(names.size())));
    const auto take = guest.method<int(int)>("take");
    const auto dropAll = guest.method<void()>("dropAll");
    const auto throwHugeText = guest.method<void()>("throwHugeText");
    const auto neverReturn = guest.method<void()>("neverReturn");

    std::vector<int> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937_64(seed));
    for (const int greed : order) {
      // What the guest has kept of other things may leave it none of this one.
      int count = 0;
      for (int attempt = 0; count == 0 && attempt < kMostAttempts; ++attempt) {
        if (attempt != 0) failureOf(dropAll);
        const demi_error_kind failure = failureOf([&] { count = take(greed); });
        require(failure == DEMI_ERROR_NONE || failure == DEMI_ERROR_OUT_OF_MEMORY, "The guest has failed");
      }
      check(names[greed], count);
    }
    failureOf(dropAll);
    require(failureOf(throwHugeText) != DEMI_ERROR_NONE, "Nothing was thrown");
    check("a huge message", 1);
    require(failureOf(neverReturn.within(std::chrono::milliseconds(200))) == DEMI_ERROR_DEADLINE,
            "The deadline was not kept");
    check("the last call", 1);
  }
  std::printf("%zu MB are left\n", megabytesOf("VmRSS:") - residentBefore);
  require(megabytesOf("VmRSS:") <= residentBefore + kMostLeftBehind, "Memory was not given back");
  require(openDescriptors() == descriptorsBefore, "Descriptors were not given back");
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc == 3, "Usage: greedy_host CLASSES SEED");
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  runGuest(argv[1], std::stoll(argv[2]));
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
