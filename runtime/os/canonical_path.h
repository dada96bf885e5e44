#pragma once

#include <string>

namespace demi {

struct CanonicalPath {
  std::string text;  // absolute, and without "." or ".."
  int error;         // why only a part of the path could be followed, or 0
  int prefixError;   // the same for the first shorter part that failed for a reason other than being absent
};

// The file need not exist: links are followed in the longest part of the path that does.
CanonicalPath canonicalPathOf(const std::string& path);

}  // namespace demi
