#pragma once

#include <cstddef>
#include <cstdint>

namespace demi {

// The same numbers on every machine.
class SeededRandom {
 public:
  explicit SeededRandom(uint64_t seed) : state_(seed) {}

  uint32_t below(size_t limit) {
    state_ = (state_ * 6364136223846793005U) + 1442695040888963407U;
    return static_cast<uint32_t>((state_ >> 33) % limit);
  }

 private:
  uint64_t state_;
};

}  // namespace demi
