#include "runtime/launcher/process_environment.h"

#include <dirent.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace demi {

std::string Environment::executable() const {
  std::array<char, PATH_MAX> buffer{};
  if (readlink("/proc/self/exe", buffer.data(), buffer.size() - 1) < 0) return {};
  // Linux adds this if the file has been replaced since the program started.
  constexpr std::string_view kReplaced = " (deleted)";
  std::string_view path = buffer.data();
  if (path.ends_with(kReplaced)) path.remove_suffix(kReplaced.size());
  return std::string(path);
}

std::optional<std::string> Environment::variable(const std::string& name) const {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

bool Environment::exists(const std::string& path) const { return access(path.c_str(), F_OK) == 0; }

std::expected<std::string, std::string> Environment::read(const std::string& path) const {
  constexpr size_t kLargestFile = size_t{64} << 20;
  const auto close = [](FILE* opened) { std::fclose(opened); };
  const std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "re"));
  if (!file) return std::unexpected(std::strerror(errno));
  std::string text;
  std::array<char, BUFSIZ> buffer{};
  while (std::feof(file.get()) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (std::ferror(file.get()) != 0) return std::unexpected(std::strerror(errno));
    if (text.size() > kLargestFile) return std::unexpected("It is larger than 64 MB");
  }
  return text;
}

std::vector<std::string> Environment::list(const std::string& folder) const {
  std::vector<std::string> names;
  const auto close = [](DIR* opened) { closedir(opened); };
  const std::unique_ptr<DIR, decltype(close)> stream(opendir(folder.c_str()));
  if (!stream) return names;
  while (const dirent* entry = readdir(stream.get())) names.emplace_back(entry->d_name);
  return names;
}

}  // namespace demi
