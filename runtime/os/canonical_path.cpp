#include "runtime/os/canonical_path.h"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "core/base/split.h"

namespace demi {
namespace {

// Appends the names in `rest` to the absolute path `base`, resolving "." and ".." by their spelling alone.
std::string appendNames(std::string base, std::string_view rest) {
  if (base == "/") base.clear();
  for (const std::string_view name : splitAll(rest, '/')) {
    if (name == "..") {
      if (!base.empty()) base.resize(base.rfind('/'));
    } else if (!name.empty() && name != ".") {
      base.append("/").append(name);
    }
  }
  return base.empty() ? "/" : base;
}

}  // namespace

CanonicalPath canonicalPathOf(const std::string& path) {
  const std::string full = path.starts_with('/') ? path : "./" + path;
  std::array<char, PATH_MAX> resolved{};
  CanonicalPath result{};
  // The system takes no longer path, and trying each of its parts would be quadratic.
  size_t end = full.size() < PATH_MAX ? full.size() : full.rfind('/', PATH_MAX - 1);
  if (end != full.size()) result.error = ENAMETOOLONG;
  for (; end != 0 && end != std::string::npos; end = full.rfind('/', end - 1)) {
    if (realpath(full.substr(0, end).c_str(), resolved.data()) != nullptr) {
      result.text = appendNames(resolved.data(), std::string_view(full).substr(end));
      return result;
    }
    const bool isAbsent = errno == ENOENT || errno == ENOTDIR || errno == EACCES;
    if (result.error == 0) {
      result.error = errno;
    } else if (result.prefixError == 0 && !isAbsent) {
      result.prefixError = errno;
    }
  }
  // A relative path gets here only if the working directory is gone.
  if (!path.starts_with('/')) result.error = ESTALE;
  result.text = appendNames("/", full);
  return result;
}

}  // namespace demi
