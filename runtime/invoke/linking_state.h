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

  // What linkerStub has made, by name and descriptor. The JDK erases those descriptors, so there are few, and
  // they name no user's class.
  std::unordered_map<std::string, Method*> linkerStubs;
  Mutex linkerStubsMutex;
};

}  // namespace demi
