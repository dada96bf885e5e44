#include "core/base/unsigned5.h"

namespace demi {

void Unsigned5Writer::write(uint32_t value) {
  if (value == 0 && runs_ == ZeroRuns::On) {
    ++plainSize_;
    if (++pendingZeros_ == Unsigned5::kMaxRun) endRun();
    return;
  }
  endRun();
  uint32_t length = 1;
  for (; value >= Unsigned5::kFinalValues && length < Unsigned5::kMaxLength; ++length) {
    value -= Unsigned5::kFinalValues;
    bytes_.push_back(
        static_cast<uint8_t>(1 + Unsigned5::kFinalValues + (value % (1U << Unsigned5::kDigitBits))));
    value >>= Unsigned5::kDigitBits;
  }
  bytes_.push_back(static_cast<uint8_t>(1 + value));
  plainSize_ += length;
}

Bytes Unsigned5Writer::bytes() {
  endRun();
  return bytes_;
}

void Unsigned5Writer::endRun() {
  if (pendingZeros_ >= Unsigned5::kMinRun) {
    bytes_.push_back(Unsigned5::kRunMarker);
    bytes_.push_back(static_cast<uint8_t>(pendingZeros_));
    pendingZeros_ = 0;
  }
  for (; pendingZeros_ > 0; --pendingZeros_) bytes_.push_back(1);
}

uint32_t Unsigned5Reader::readRest(uint32_t first) {
  if (first + 1 == Unsigned5::kRunMarker) {
    zerosLeft_ = *next_++ - 1U;
    return 0;
  }
  uint32_t value = first;
  for (uint32_t i = 1; i < Unsigned5::kMaxLength; ++i) {
    const uint32_t digit = *next_++ - 1U;
    value += digit << (i * Unsigned5::kDigitBits);
    if (digit < Unsigned5::kFinalValues) break;
  }
  return value;
}

}  // namespace demi
