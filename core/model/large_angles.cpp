// An angle is first reduced: whole quarter turns are taken off it, which leaves at most pi/4 either way. No
// double comes closer than 2^-61 to a multiple of pi/2, so 128 bits of the remainder always hold 64
// significant ones. Everything is computed in integers, and rounded just once, at the end.
#include "core/model/large_angles.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace demi::math {
namespace {

using Wide = __uint128_t;

// 2/pi in binary, with the point after the first word. It comes from pi = 16 atan(1/5) - 4 atan(1/239).
constexpr auto kTwoOverPi = std::to_array<uint64_t>({
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
});
constexpr uint64_t kHalfPi = 0xc90fdaa22168c235;  // times 2^63

constexpr int kFractionBits = 52;
constexpr int kExponentBias = 1023;

// 2^63 / n!, up to the first that is zero.
constexpr auto kInverseFactorials = [] {
  std::array<uint64_t, 22> terms{uint64_t{1} << 63};
  for (size_t n = 1; n < terms.size(); ++n) terms[n] = terms[n - 1] / n;
  return terms;
}();

uint64_t highProduct(uint64_t a, uint64_t b) { return static_cast<uint64_t>((Wide{a} * b) >> 64); }

// The positive number digits * 2^exponent.
struct Scaled {
  uint64_t digits;
  int exponent;

  double rounded(bool isNegative) const {
    const auto scale =
        std::bit_cast<double>(static_cast<uint64_t>(exponent + kExponentBias) << kFractionBits);
    return static_cast<double>(digits) * (isNegative ? -scale : scale);
  }
};

// Both have one of their top three bits set.
Scaled quotient(Scaled a, Scaled b) {
  return {.digits = static_cast<uint64_t>((Wide{a.digits} << 61) / b.digits),
          .exponent = a.exponent - b.exponent - 61};
}

// The 64 bits of kTwoOverPi that start at that one.
uint64_t bitsOfTwoOverPi(size_t first) {
  const Wide pair = (Wide{kTwoOverPi[first / 64]} << 64) | kTwoOverPi[(first / 64) + 1];
  return static_cast<uint64_t>((pair << (first % 64)) >> 64);
}

// An angle's magnitude, as the nearest number of quarter turns, and a rest that is added or taken away.
class ReducedAngle {
 public:
  explicit ReducedAngle(double x) {
    const auto bits = std::bit_cast<uint64_t>(__builtin_fabs(x));
    const uint64_t digits = (bits & ((uint64_t{1} << kFractionBits) - 1)) | (uint64_t{1} << kFractionBits);
    // The earlier bits of 2/pi would only add whole turns. Multiplying by the next 192 gives quarter turns
    // with two bits before the point, and the later ones are too small to matter.
    const size_t first = (bits >> kFractionBits) - kExponentBias - kFractionBits + 62;
    const Wide low = Wide{digits} * bitsOfTwoOverPi(first + 128);
    const Wide high = (Wide{digits * bitsOfTwoOverPi(first)} << 64) +
                      (Wide{digits} * bitsOfTwoOverPi(first + 64)) + (low >> 64);
    Wide fraction = (high << 2) | (static_cast<uint64_t>(low) >> 62);
    isShort_ = (fraction >> 127) != 0;
    quarterTurns_ = static_cast<uint32_t>(high >> 126) + (isShort_ ? 1 : 0);
    if (isShort_) fraction = -fraction;

    const int zeros = std::countl_zero(static_cast<uint64_t>(fraction >> 64));
    rest_ = {.digits = highProduct(static_cast<uint64_t>((fraction << zeros) >> 64), kHalfPi),
             .exponent = -63 - zeros};
    const int shift = 2 * (zeros - 1);
    square_ = shift < 64 ? highProduct(rest_.digits, rest_.digits) >> shift : 0;
  }

  // Of this angle plus that many quarter turns.
  double sine(uint32_t moreQuarterTurns) const {
    const uint32_t turns = quarterTurns_ + moreQuarterTurns;
    const bool isPastHalfTurn = (turns & 2) != 0;
    return turns % 2 == 0 ? sineOfRest().rounded(isPastHalfTurn != isShort_)
                          : cosineOfRest().rounded(isPastHalfTurn);
  }

  double tangent() const {
    return quarterTurns_ % 2 == 0 ? quotient(sineOfRest(), cosineOfRest()).rounded(isShort_)
                                  : quotient(cosineOfRest(), sineOfRest()).rounded(!isShort_);
  }

 private:
  // 1/n! - square/(n + 2)! + square^2/(n + 4)! - ..., times 2^63.
  uint64_t taylorSeries(size_t n) const {
    uint64_t sum = 0;
    for (size_t term = kInverseFactorials.size() / 2; term-- > 0;)
      sum = kInverseFactorials[n + (2 * term)] - highProduct(square_, sum);
    return sum;
  }
  Scaled sineOfRest() const {
    return {.digits = static_cast<uint64_t>((Wide{rest_.digits} * taylorSeries(1)) >> 63),
            .exponent = rest_.exponent};
  }
  Scaled cosineOfRest() const { return {.digits = taylorSeries(0), .exponent = -63}; }

  uint32_t quarterTurns_;
  bool isShort_;  // of those quarter turns, by the rest
  Scaled rest_{};
  uint64_t square_;  // of the rest, times 2^64
};

}  // namespace

double sinOfLargeAngle(double x) { return ReducedAngle(x).sine(x < 0 ? 2 : 0); }

double cosOfLargeAngle(double x) { return ReducedAngle(x).sine(1); }

double tanOfLargeAngle(double x) {
  const double tangent = ReducedAngle(x).tangent();
  return x < 0 ? -tangent : tangent;
}

}  // namespace demi::math
