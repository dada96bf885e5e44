#pragma once

#include <optional>

#include "codecache/compiled_code.h"

namespace demi {

struct Method;
struct Stubs;

// The wrapper that compiler/foreign_function.h describes, for the convention that `method` is bound with now.
// Nothing if it is not bound to a foreign function, is synchronized, passes references to a host, or needs
// the stack for the arguments of a JNI function.
std::optional<CompiledCode> generateDirectWrapper(Method& method, const Stubs& stubs);

}  // namespace demi
