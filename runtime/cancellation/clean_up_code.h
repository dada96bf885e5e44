#pragma once

#include <vector>

namespace demi {

struct Method;

// For each bci of a method, whether it is in a handler, or in the copy of a `finally` that runs when nothing
// was thrown.
std::vector<bool> findCleanUpCode(Method& method);

}  // namespace demi
