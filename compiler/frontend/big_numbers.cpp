#include "compiler/frontend/big_numbers.h"

#include <algorithm>
#include <array>
#include <utility>

namespace demi::ir {
namespace {

using Limb = uint64_t;
__extension__ using WideLimb = unsigned __int128;

// Keeps the stack small, and the time to a safepoint short.
constexpr int32_t kMostInts = 512;
constexpr size_t kMostLimbs = kMostInts / 2;

bool holdsInts(const Array* array, int32_t count) {
  return count > 0 && count <= kMostInts && count <= array->length;
}

// Least significant first. Returns how many there are.
size_t readLimbs(Array* array, int32_t count, Limb* limbs) {
  const uint32_t* next = array->data<uint32_t>() + count;
  for (int32_t i = 0; i < count / 2; ++i, next -= 2) limbs[i] = Limb{next[-2]} << 32 | next[-1];
  if (count % 2 != 0) limbs[count / 2] = next[-1];
  return static_cast<size_t>(count + 1) / 2;
}

void writeLimbs(const Limb* limbs, int32_t count, Array* array) {
  uint32_t* ints = array->data<uint32_t>();
  for (int32_t i = 0; i < count; ++i)
    ints[count - 1 - i] = static_cast<uint32_t>(limbs[i / 2] >> (i % 2 * 32));
}

// Long multiplication goes a column at a time, so that the sum stays in three registers.
class Column {
 public:
  // Of up[i] * down[-i].
  void addProducts(const Limb* up, const Limb* down, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i)
      high_ += __builtin_add_overflow(low_, WideLimb{up[i]} * *(down - i), &low_);
  }
  Limb digit() const { return static_cast<Limb>(low_); }
  // Leaves the carry into the next column.
  Limb takeDigit() {
    const Limb result = digit();
    low_ = low_ >> 64 | WideLimb{std::exchange(high_, 0)} << 64;
    return result;
  }

 private:
  WideLimb low_ = 0;
  Limb high_ = 0;
};

// Returns the borrow.
bool subtractLimbs(const Limb* a, const Limb* b, size_t count, Limb* difference) {
  bool borrows = false;
  for (size_t i = 0; i < count; ++i) {
    const WideLimb wide = WideLimb{a[i]} - b[i] - Limb{borrows};
    difference[i] = static_cast<Limb>(wide);
    borrows = (wide >> 64) != 0;
  }
  return borrows;
}

}  // namespace

int32_t multiplyMagnitudes(Array* x, int32_t xLength, Array* y, int32_t yLength, Array* product) {
  if (!holdsInts(x, xLength) || !holdsInts(y, yLength) || product->length < xLength + yLength) return 0;
  std::array<Limb, kMostLimbs> a;
  std::array<Limb, kMostLimbs> b;
  std::array<Limb, 2 * kMostLimbs> result;
  const size_t aCount = readLimbs(x, xLength, a.data());
  const size_t bCount = readLimbs(y, yLength, b.data());
  Column column;
  for (size_t place = 0; place + 1 < aCount + bCount; ++place) {
    const size_t first = place < bCount ? 0 : place + 1 - bCount;
    column.addProducts(&a[first], &b[place - first], std::min(place + 1, aCount) - first);
    result[place] = column.takeDigit();
  }
  result[aCount + bCount - 1] = column.digit();
  writeLimbs(result.data(), xLength + yLength, product);
  return 1;
}

// Adds to a * b the multiple of n that clears its low half, which is found a digit at a time.
int32_t multiplyMontgomery(Array* a, Array* b, Array* n, int32_t length, uint64_t inverse, Array* product) {
  if (length % 2 != 0 || !std::ranges::all_of(std::array{a, b, n, product},
                                              [=](const Array* array) { return holdsInts(array, length); }))
    return 0;
  std::array<Limb, kMostLimbs> x;
  std::array<Limb, kMostLimbs> y;
  std::array<Limb, kMostLimbs> modulus;
  std::array<Limb, kMostLimbs> factor;  // its digits give way to the result's
  readLimbs(a, length, x.data());
  readLimbs(b, length, y.data());
  const size_t count = readLimbs(n, length, modulus.data());
  Column column;
  for (size_t place = 0; place < count; ++place) {
    column.addProducts(x.data(), &y[place], place + 1);
    column.addProducts(factor.data(), &modulus[place], place);
    factor[place] = column.digit() * inverse;
    column.addProducts(&factor[place], modulus.data(), 1);
    column.takeDigit();
  }
  for (size_t first = 1; first <= count; ++first) {
    column.addProducts(x.data() + first, &y[count - 1], count - first);
    column.addProducts(factor.data() + first, &modulus[count - 1], count - first);
    factor[first - 1] = column.takeDigit();
  }
  const bool isReduced = subtractLimbs(factor.data(), modulus.data(), count, x.data()) && column.digit() == 0;
  writeLimbs(isReduced ? factor.data() : x.data(), length, product);
  return 1;
}

}  // namespace demi::ir
