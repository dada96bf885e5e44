#pragma once

#include <cstdint>
#include <string>

namespace demi {

// One routine in a blob of stubs, for listings and profilers.
struct StubSymbol {
  std::string name;
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t frameSize = 0;  // at its calls, with the return address; 0 if it makes no frame
  // The C caller's registers that it has saved, as bits by their numbers. They lie in that order, from
  // `savedDepth` bytes below the caller's stack pointer.
  uint64_t savedRegisters = 0;
  uint32_t savedDepth = 0;
};

}  // namespace demi
