#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>

#include "core/base/descriptors.h"

namespace demi {

struct FileCloser {
  void operator()(FILE* file) const { std::fclose(file); }
};
using OutputFile = std::unique_ptr<FILE, FileCloser>;

// Throws std::system_error, whose message names the file.
inline OutputFile openOutputFile(const std::string& path, const char* mode) {
  OutputFile file(openStdioFile(path.c_str(), mode));
  if (!file) throw std::system_error(errno, std::generic_category(), "Cannot write " + path);
  return file;
}

}  // namespace demi
