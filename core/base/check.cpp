#include "core/base/check.h"

#include <cstdio>
#include <cstdlib>

namespace demi {

void internalError(const char* what, const char* function, const char* file) {
  std::fprintf(stderr, "Internal error in Demi: %s (in %s, %s)\n", what, function, file);
  std::abort();
}

}  // namespace demi
