#include "runtime/options/java_home.h"

#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <expected>
#include <memory>
#include <span>
#include <system_error>

#include "core/base/arena.h"
#include "core/base/os_memory.h"
#include "core/base/split.h"
#include "core/classfile/class_file.h"
#include "core/classfile/format.h"
#include "core/classfile/jimage.h"
#include "core/classfile/specified_names.h"
#include "runtime/options/vm_config.h"

// cmake/Jdk.cmake defines it.
#ifndef DEMI_JAVA_HOME
#define DEMI_JAVA_HOME ""
#endif

namespace demi {
namespace {

// "17.0.9", from the line JAVA_VERSION="17.0.9". Empty if the JDK does not say.
std::string releaseVersionOf(const std::string& home) {
  try {
    const MappedFile release(home + "/release");
    const Bytes bytes = release.bytes();
    for (std::string_view line :
         splitAll({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, '\n')) {
      if (skipPrefix(line, "JAVA_VERSION=\"")) return std::string(splitOnce(line, '"').first);
    }
    return {};
  } catch (const std::system_error&) {
    return {};
  }
}

// "17", from the version of Object's class file. Throws std::system_error and BadImage.
std::string imageVersionOf(const std::string& home) {
  constexpr size_t kMajorVersionOffset = 6;
  const MappedFile file(home + "/lib/modules");
  const JImage image(file.bytes());
  const std::optional object = image.findClass(kObjectClassName);
  Arena arena;
  const Bytes bytes = object ? image.contents(*object, arena) : Bytes();
  if (bytes.size() < kMajorVersionOffset + 2) throw BadImage("lib/modules has no class Object");
  return std::to_string(loadBigEndian<uint16_t>(&bytes[kMajorVersionOffset]) - versionOfJava(0));
}

// Where lib/modules leads, if it is a link to a file that is not there. Otherwise empty.
std::string lostImageOf(const std::string& home) {
  const std::string image = home + "/lib/modules";
  std::array<char, PATH_MAX> target{};
  if (access(image.c_str(), F_OK) == 0 || readlink(image.c_str(), target.data(), target.size() - 1) < 0)
    return {};
  return target.data();
}

// The JDK in a folder, or what is wrong with it.
std::expected<InstalledJdk, std::string> checkJavaHome(const char* candidate) {
  std::array<char, PATH_MAX> buffer{};
  if (realpath(candidate, buffer.data()) == nullptr) return std::unexpected(std::strerror(errno));
  std::string home = buffer.data();
  std::string version = releaseVersionOf(home);
  try {
    if (version.empty()) version = imageVersionOf(home);
  } catch (const std::runtime_error& error) {
    const std::string lost = lostImageOf(home);
    if (lost.empty()) return std::unexpected(error.what());
    return std::unexpected("it links to " + lost +
                           ", which is gone. If `demi --make-jdk` made the folder, run that again");
  }
  uint16_t release = 0;
  std::from_chars(version.data(), version.data() + version.size(), release);
  if (std::ranges::count(kSupportedReleases, release) == 0)
    return std::unexpected("it is version " + version);
  if (access((home + "/lib/modules").c_str(), R_OK) != 0) {
    return std::unexpected(fmt::format("lib/modules: {}", std::strerror(errno)));
  }
  return InstalledJdk{.home = std::move(home), .release = release};
}

std::optional<InstalledJdk> newestInstalled() {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  glob("/usr/lib/jvm/*", 0, nullptr, &found);
  std::optional<InstalledJdk> newest;
  for (const char* folder : std::span(found.gl_pathv, found.gl_pathc)) {
    if (const auto jdk = checkJavaHome(folder); jdk && (!newest || jdk->release > newest->release))
      newest = *jdk;
  }
  return newest;
}

}  // namespace

InstalledJdk findJdk(const std::string& requested) {
  constexpr std::string_view kWanted = "JDK 17, 21 or 25";
  if (!requested.empty()) {
    const auto jdk = checkJavaHome(requested.c_str());
    if (!jdk) throw VmError(fmt::format("-XX:JavaHome={} is not a {}: {}", requested, kWanted, jdk.error()));
    return *jdk;
  }
  std::string refusal;
  if (const char* named = std::getenv("JAVA_HOME"); named != nullptr && *named != '\0') {
    const auto jdk = checkJavaHome(named);
    if (jdk) return *jdk;
    refusal = fmt::format("JAVA_HOME={} is not a {}: {}", named, kWanted, jdk.error());
  }
  const auto fromBuild = checkJavaHome(DEMI_JAVA_HOME);
  std::optional<InstalledJdk> jdk = fromBuild ? *fromBuild : newestInstalled();
  if (!jdk) {
    throw VmError(fmt::format(
        "No {} was found. Install one (on Debian and Ubuntu, the package default-jdk-headless), and name its "
        "folder in JAVA_HOME or with -XX:JavaHome=PATH.{}{}",
        kWanted, refusal.empty() ? "" : "\n", refusal));
  }
  if (!refusal.empty()) jdk->warning = fmt::format("{}. Using {}", refusal, jdk->home);
  return *jdk;
}

std::string chooseJdk(VmConfig& config) {
  InstalledJdk jdk = findJdk(config.flags.JavaHome);
  config.flags.JavaHome = std::move(jdk.home);
  config.javaRelease = jdk.release;
  return jdk.warning;
}

}  // namespace demi
