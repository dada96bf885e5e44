#pragma once

#include <vector>

#include "core/base/bits.h"

// UNSIGNED5 with zero runs: the compressed stream that all debug info is stored in.
//
// A 32-bit value takes one to five bytes, none of which is 00. Bytes 01-BF end a number, C0-FF continue it,
// and a fifth byte always ends it; the value is the sum of (byte[i] - 1) * 64^i. That leaves 00 free to
// introduce a run: `00 n` stands for n zeros, 3 to 255. Data written without runs reads the same.
namespace demi {

struct Unsigned5 {
  static constexpr uint32_t kMaxLength = 5;
  static constexpr uint32_t kDigitBits = 6;
  static constexpr uint32_t kFinalValues = 191;  // how many a byte that ends a number can stand for
  static constexpr uint8_t kRunMarker = 0;
  static constexpr uint32_t kMinRun = 3;
  static constexpr uint32_t kMaxRun = 255;

  // Numbers near zero stay small, whatever their sign.
  static constexpr uint32_t zigzag(int32_t value) {
    return (static_cast<uint32_t>(value) << 1) ^ static_cast<uint32_t>(value >> 31);
  }
  static constexpr int32_t unzigzag(uint32_t value) {
    return static_cast<int32_t>((value >> 1) ^ (0 - (value & 1)));
  }
};

enum class ZeroRuns : bool { Off, On };

class Unsigned5Writer {
 public:
  explicit Unsigned5Writer(ZeroRuns runs = ZeroRuns::On) : runs_(runs) {}

  void write(uint32_t value);
  void writeSigned(int32_t value) { write(Unsigned5::zigzag(value)); }

  // These two end the current run, so that a reader can start at any position that was taken.
  uint32_t position() { return static_cast<uint32_t>(bytes().size()); }
  Bytes bytes();

  // How long the stream would be without zero runs.
  uint32_t plainSize() const { return plainSize_; }

 private:
  void endRun();

  std::vector<uint8_t> bytes_;
  uint32_t plainSize_ = 0;
  uint32_t pendingZeros_ = 0;
  ZeroRuns runs_;
};

// Reads what a writer of this process wrote, so it checks nothing.
class Unsigned5Reader {
 public:
  explicit Unsigned5Reader(Bytes stream, uint32_t position = 0)
      : next_(stream.data() + position), end_(stream.data() + stream.size()) {}

  bool atEnd() const { return next_ == end_ && zerosLeft_ == 0; }
  // Meaningful where the writer took the position too.
  uint32_t positionIn(Bytes stream) const { return static_cast<uint32_t>(next_ - stream.data()); }

  uint32_t read() {
    if (zerosLeft_ > 0) {
      --zerosLeft_;
      return 0;
    }
    const uint32_t first = *next_++ - 1U;
    return first < Unsigned5::kFinalValues ? first : readRest(first);
  }
  int32_t readSigned() { return Unsigned5::unzigzag(read()); }

 private:
  uint32_t readRest(uint32_t first);

  const uint8_t* next_;
  const uint8_t* end_;
  uint32_t zerosLeft_ = 0;
};

}  // namespace demi
