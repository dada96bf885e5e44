#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

// What the two hosts share, so that both sides are measured alike.
namespace bench {

template <class Action>
double nanosOf(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

inline void require(bool condition) {
  if (!condition) std::abort();
}

// What the calls with a string pass. Subject.java has the same.
inline constexpr std::string_view kReason = "first blood";

// `batch` makes that many calls that each add one, and returns the sum.
template <class Batch>
double nanosPerCall(const Batch& batch) {
  constexpr int kCalls = 1'000'000;
  std::vector<double> samples(21);
  for (double& sample : samples) sample = nanosOf([&] { require(batch(kCalls) == kCalls); }) / kCalls;
  return median(samples);
}

// A line of one of the system's files about this process.
inline double statusFigure(const std::string& name, const char* file = "/proc/self/status") {
  std::ifstream status(file);
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name + ":")) return std::stod(line.substr(name.size() + 1));
  }
  std::abort();
}

inline double privateMegabytes() { return (statusFigure("RssAnon") + statusFigure("RssShmem")) / 1024; }

// A page that is mapped many times counts once.
inline double proportionalMegabytes() { return statusFigure("Pss", "/proc/self/smaps_rollup") / 1024; }

inline void report(const char* name, double value) { std::printf("%s %f\n", name, value); }

}  // namespace bench
