#pragma once

#include <vector>

namespace demi {

struct Code;
struct ExceptionHandler;
struct Method;

// For each bci of a method, whether it is in a handler, or in the copy of a `finally` that runs when nothing
// was thrown.
std::vector<bool> findCleanUpCode(Method& method);

// Whether each way through the handler ends by throwing what it has caught, as those of `finally`,
// `synchronized` and resources do.
bool onlyPassesOn(const Code& code, const ExceptionHandler& handler);

}  // namespace demi
