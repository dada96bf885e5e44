#pragma once

#include <cstdint>

#include "core/base/function_ref.h"

namespace demi {

struct Method;

// One Java method's activation, be it interpreted, native, compiled, inlined or frozen.
struct JavaFrame {
  Method* method;
  uint32_t bci;  // 0 in a native method
};

// Returns whether to go on. It runs in a NoSafepointScope.
using FrameVisitor = FunctionRef<bool(const JavaFrame&)>;

}  // namespace demi
