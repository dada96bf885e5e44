#include "core/base/check.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

namespace demi {

void internalError(const char* what, const char* function, const char* file) {
  fmt::print(stderr, "Internal error in Demi: {} (in {}, {})\n", what, function, file);
  std::abort();
}

}  // namespace demi
