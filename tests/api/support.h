#pragma once

#include <doctest/doctest.h>

#include <demi/demi.hpp>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>

namespace demi::test {

inline Config guestConfig() { return Config().classPath(DEMI_GUEST_CLASSES); }

// What `action` threw.
template <class Action>
Error errorOf(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  FAIL("nothing was thrown");
  return Error(nullptr);
}

inline std::string firstLineOf(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline int openDescriptors() {
  const std::filesystem::directory_iterator entries("/proc/self/fd");
  return static_cast<int>(std::distance(begin(entries), end(entries)));
}

class TemporaryFolder {
 public:
  TemporaryFolder() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "demi-api-XXXXXX";
};

// All that a VM writes, by stream.
class Transcript {
 public:
  Config::Output sink() {
    return [this](demi_stream stream, std::string_view text) {
      const std::lock_guard lock(mutex_);
      streams_.at(stream) += text;
    };
  }
  std::string operator[](demi_stream stream) {
    const std::lock_guard lock(mutex_);
    return streams_.at(stream);
  }

 private:
  std::mutex mutex_;
  std::array<std::string, 4> streams_;
};

std::string pluginBytes();

// Of the JDK that the tests run on.
inline int javaRelease() {
  static const int kRelease =
      Vm(Config()).findClass("java.lang.Runtime").callStatic<Object>("version").call<int>("feature");
  return kRelease;
}

}  // namespace demi::test
