#pragma once

#include <atomic>
#include <string>
#include <unordered_map>

#include "core/base/mutex.h"

namespace demi {

struct Method;

// What a VM remembers from linking one call site to the next.
struct LinkingState {
  // The number in the name of the newest lambda's class.
  std::atomic<uint32_t> lastLambdaNumber = 0;

  // A *linker stub* is a generated method that only calls MethodHandle.invokeBasic, or one of its linkTo
  // methods, with one descriptor. These are by name and descriptor. The JDK writes every reference in those
  // descriptors as Object, so there are few, and they name no user's class.
  std::unordered_map<std::string, Method*> linkerStubs;
  Mutex linkerStubsMutex;
};

}  // namespace demi
