#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Loops over arrays in the heap, 16 bytes at a time, in the vectors that GCC and Clang have for every CPU.
//
// What is left after the last whole vector is read as the end of one more, which overlaps what came before.
// In a short array that is the header, which is as large as a vector. So a short string takes no loop at all.
namespace demi::ir::scan {

inline constexpr ptrdiff_t kVectorSize = 16;

template <class T, ptrdiff_t kCount = kVectorSize / sizeof(T)>
using Vector [[gnu::vector_size(kCount * sizeof(T))]] = T;

template <class T>
inline constexpr ptrdiff_t kLanes = kVectorSize / sizeof(T);

// As many elements as a vector of T has lanes, each made a T.
template <class T, class Element>
Vector<T> load(const Element* elements) {
  Vector<Element, kLanes<T>> vector;
  std::memcpy(&vector, elements, sizeof(vector));
  return __builtin_convertvector(vector, Vector<T>);
}

// A bit for each set bit of the vector, the first lane's lowest.
__uint128_t bitsOf(auto vector) { return std::bit_cast<__uint128_t>(vector); }

bool isAnySet(auto vector) {
  const auto halves = std::bit_cast<Vector<uint64_t>>(vector);
  return (halves[0] | halves[1]) != 0;
}

// The first of `count` places at which `probe` finds something, or else `count`. Given a place, it returns a
// vector of T's size whose lanes are 0 where it finds nothing there and at the places that follow.
template <class T>
[[gnu::always_inline]] inline ptrdiff_t findFirst(ptrdiff_t count, auto probe) {
  constexpr ptrdiff_t kStep = kLanes<T>;
  constexpr int kBits = 8 * sizeof(T);
  const auto firstLaneOf = [](__uint128_t bits) {
    const auto low = static_cast<uint64_t>(bits);
    return (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(bits >> 64))) /
           kBits;
  };
  ptrdiff_t at = 0;
  while (at + (4 * kStep) <= count &&
         !isAnySet(probe(at) | probe(at + kStep) | probe(at + (2 * kStep)) | probe(at + (3 * kStep)))) {
    at += 4 * kStep;
  }
  for (; at + kStep <= count; at += kStep) {
    if (const auto found = probe(at); isAnySet(found)) return at + firstLaneOf(bitsOf(found));
  }
  if (at == count) return count;
  const __uint128_t rest = bitsOf(probe(count - kStep)) >> ((at + kStep - count) * kBits);
  return rest != 0 ? at + firstLaneOf(rest) : count;
}

// B is no wider than A.
template <class A, class B>
[[gnu::always_inline]] inline ptrdiff_t findDifference(const A* a, const B* b, ptrdiff_t count) {
  return findFirst<A>(count, [=](ptrdiff_t at) { return load<A>(a + at) ^ load<A>(b + at); });
}

// The first element that has any of those bits.
template <class T>
ptrdiff_t findBits(const T* elements, ptrdiff_t count, T bits) {
  return findFirst<T>(count, [=](ptrdiff_t at) { return load<T>(elements + at) & bits; });
}

// Between arrays that do not overlap.
template <class To, class From>
void convert(To* to, const From* from, ptrdiff_t count) {
  const auto convertInSteps = [=]<ptrdiff_t kStep>() {
    const auto convertAt = [=](ptrdiff_t at) {
      Vector<From, kStep> in;
      std::memcpy(&in, from + at, sizeof(in));
      const auto out = __builtin_convertvector(in, Vector<To, kStep>);
      std::memcpy(to + at, &out, sizeof(out));
    };
    for (ptrdiff_t at = 0; at + kStep < count; at += kStep) convertAt(at);
    convertAt(count - kStep);
  };
  if (count >= kVectorSize) return convertInSteps.template operator()<kVectorSize>();
  if (count >= 4) return convertInSteps.template operator()<4>();
  for (ptrdiff_t at = 0; at < count; ++at) to[at] = static_cast<To>(from[at]);
}

}  // namespace demi::ir::scan
