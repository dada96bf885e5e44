#include "runtime/options/option_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "core/base/descriptors.h"
#include "core/base/flag_table.h"
#include "core/base/split.h"

namespace demi {
namespace {

constexpr std::string_view kOptionsFilePrefix = "-XX:VMOptionsFile=";
constexpr std::string_view kSettingsFilePrefix = "-XX:Flags=";

class OptionFile {
 public:
  OptionFile(std::string_view kind, std::string_view path) : kind_(kind), path_(path) {}

  std::vector<std::string> words() const {
    const std::string contents = readAll();
    if (contents.contains('\0')) refuse("It is not UTF-8 text");
    std::string_view text = contents;
    skipPrefix(text, "\xef\xbb\xbf");
    try {
      return splitOptionWords(text, true);
    } catch (const BadOption& error) {
      refuse(error.what());
    }
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw BadOption(fmt::format("Could not read {} file '{}': {}", kind_, path_, cause));
  }

 private:
  std::string readAll() const {
    constexpr size_t kLargestFile = 16 * kMB;
    const int file = openDescriptor(path_.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (file < 0) refuse(std::strerror(errno));
    // A config may be checked several times, and a pipe would have its options only for the first.
    struct stat status{};
    const bool isPipe = fstat(file, &status) == 0 && S_ISFIFO(status.st_mode);
    std::string text;
    std::array<char, 4096> buffer;
    ssize_t size = 0;
    while (!isPipe && text.size() <= kLargestFile && (size = read(file, buffer.data(), buffer.size())) > 0)
      text.append(buffer.data(), size);
    const int error = errno;
    close(file);
    if (isPipe) refuse("It is a pipe");
    if (size < 0) refuse(std::strerror(error));
    if (text.size() > kLargestFile) refuse("It is larger than 16 MB");
    return text;
  }

  std::string_view kind_;
  std::string path_;
};

}  // namespace

std::vector<std::string> splitOptionWords(std::string_view text, bool hasComments) {
  constexpr std::string_view kWhiteSpace = " \t\n\r\f\v";
  std::vector<std::string> found;
  for (size_t at = 0; (at = text.find_first_not_of(kWhiteSpace, at)) != std::string_view::npos;) {
    if (hasComments && text[at] == '#') {
      at = text.find_first_of("\n\r", at);
      continue;
    }
    std::string& word = found.emplace_back();
    for (; at < text.size() && !kWhiteSpace.contains(text[at]); ++at) {
      if (text[at] != '"' && text[at] != '\'') {
        word += text[at];
        continue;
      }
      const size_t end = text.find(text[at], at + 1);
      if (end == std::string_view::npos) throw BadOption(fmt::format("Unmatched quote after {}", word));
      word += text.substr(at + 1, end - at - 1);
      at = end;
    }
  }
  return found;
}

std::vector<std::string> expandOptionFiles(std::span<const std::string> options) {
  std::vector<std::string> expanded;
  for (std::string_view option : options) {
    if (!skipPrefix(option, kOptionsFilePrefix)) {
      expanded.emplace_back(option);
      continue;
    }
    const OptionFile file("options", option);
    for (std::string& word : file.words()) {
      if (word.starts_with(kOptionsFilePrefix)) file.refuse("It may not name another options file");
      expanded.push_back(std::move(word));
    }
  }

  std::vector<std::string> settings;
  std::vector<std::string> others;
  for (std::string_view option : expanded) {
    if (skipPrefix(option, kSettingsFilePrefix)) {
      settings = OptionFile("settings", option).words();
    } else {
      others.emplace_back(option);
    }
  }
  for (std::string& setting : settings) setting.insert(0, "-XX:");
  others.insert(others.begin(), settings.begin(), settings.end());
  return others;
}

}  // namespace demi
