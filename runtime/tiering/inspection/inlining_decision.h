#pragma once

#include <cstdint>
#include <string>

namespace demi {

// What the compiler decided about one call.
struct InliningDecision {
  uint32_t depth;  // 1 for a call in the method that is being compiled
  uint32_t bci;
  std::string callee;
  bool isInlined;
  const char* reason;
};

}  // namespace demi
