#include "compiler/frontend/array_routines.h"

#include <algorithm>
#include <utility>

#include "compiler/frontend/array_scan.h"
#include "core/model/class.h"

namespace demi::ir {
namespace {

bool isRangeWithin(int32_t from, int32_t count, int64_t length) {
  return from >= 0 && count >= 0 && int64_t{from} + count <= length;
}

// nullptr unless the range lies within the primitive array, taken as one of T.
template <class T>
T* elementsAt(const HeapAccess& heap, Ref array, int32_t from, int32_t count) {
  if (array == Ref::Null) return nullptr;
  const int64_t size = int64_t{heap.decodeArray(array)->length} << heap.classOf(array).elementShift;
  return isRangeWithin(from, count, size / int64_t{sizeof(T)}) ? heap.decodeArray(array)->data<T>() + from
                                                               : nullptr;
}

static_assert(Array::kDataOffset >= scan::kVectorSize);

template <class T>
std::span<const T> stringIn(const HeapAccess& heap, Ref bytes) {
  Array* array = heap.decodeArray(bytes);
  return {array->data<T>(), array->length / sizeof(T)};
}

int32_t indexOrNone(ptrdiff_t found, ptrdiff_t count, int32_t first = 0) {
  return found < count ? first + static_cast<int32_t>(found) : -1;
}

// Four elements a step, so that only one multiplication in four waits for the one before.
template <class T>
int64_t hashAs(const HeapAccess& heap, Ref array, int32_t from, int32_t count, uint32_t hash) {
  constexpr uint32_t kFactor = 31;
  constexpr uint32_t kSquare = kFactor * kFactor;
  const T* in = elementsAt<T>(heap, array, from, count);
  if (in == nullptr) return kRoutineDeclined;
  const auto at = [=](ptrdiff_t i) { return static_cast<uint32_t>(int32_t{in[i]}); };
  ptrdiff_t i = 0;
  for (; i + 4 <= count; i += 4) {
    hash = (hash * (kSquare * kSquare)) + (((at(i) * kFactor) + at(i + 1)) * kSquare) +
           (at(i + 2) * kFactor) + at(i + 3);
  }
  for (; i < count; ++i) hash = (hash * kFactor) + at(i);
  return hash;
}

}  // namespace

int32_t tryArrayCopy(const HeapAccess& heap, Ref source, int32_t from, Ref target, int32_t to,
                     int32_t count) {
  if (source == Ref::Null || target == Ref::Null) return 0;
  const Class& type = heap.classOf(source);
  const Class& targetType = heap.classOf(target);
  if (!type.isArray() || (&type != &targetType && !(targetType.isArray() && type.isSubtypeOf(targetType))))
    return 0;
  Array* in = heap.decodeArray(source);
  Array* out = heap.decodeArray(target);
  if (!isRangeWithin(from, count, in->length) || !isRangeWithin(to, count, out->length)) return 0;
  if (type.kind == ClassKind::ReferenceArray) {
    heap.copy(out->data<Ref>() + to, in->data<Ref>() + from, count);
  } else {
    const auto scaled = [&](int32_t elements) { return static_cast<size_t>(elements) << type.elementShift; };
    std::memmove(out->data<std::byte>() + scaled(to), in->data<std::byte>() + scaled(from), scaled(count));
  }
  return 1;
}

void copyReferences(const HeapAccess& heap, Ref* to, const Ref* from, size_t count) {
  heap.copy(to, from, count);
}

int32_t findMismatch(Ref a, const uint8_t* originOfA, Ref b, const uint8_t* originOfB, int32_t count,
                     int32_t shift) {
  const uint8_t* left = originOfA + (static_cast<size_t>(a) << kObjectAlignmentShift);
  const uint8_t* right = originOfB + (static_cast<size_t>(b) << kObjectAlignmentShift);
  const ptrdiff_t size = ptrdiff_t{std::max(count, 0)} << shift;
  const bool mayScan = size >= scan::kVectorSize || (a != Ref::Null && b != Ref::Null);
  const ptrdiff_t at = mayScan ? scan::findDifference(left, right, size)
                               : std::mismatch(left, left + size, right).first - left;
  return indexOrNone(at >> shift, count);
}

int32_t areEqualBytes(const HeapAccess& heap, Ref a, Ref b) {
  // The C library has wider vectors, and takes longer to get to them.
  constexpr ptrdiff_t kLongString = 64;
  const std::span left = stringIn<Latin1>(heap, a);
  const Latin1* right = heap.decodeArray(b)->data<Latin1>();
  const ptrdiff_t size = std::ssize(left);
  if (size >= kLongString) return std::memcmp(left.data(), right, size) == 0 ? 1 : 0;
  return scan::findDifference(left.data(), right, size) == size ? 1 : 0;
}

template <class A, class B>
int32_t compareStrings(const HeapAccess& heap, Ref a, Ref b) {
  if constexpr (sizeof(A) < sizeof(B)) {
    return -compareStrings<B, A>(heap, b, a);
  } else {
    const std::span left = stringIn<A>(heap, a);
    const std::span right = stringIn<B>(heap, b);
    const ptrdiff_t common = std::min(std::ssize(left), std::ssize(right));
    const ptrdiff_t at = scan::findDifference(left.data(), right.data(), common);
    return at < common ? left[at] - right[at] : static_cast<int32_t>(std::ssize(left) - std::ssize(right));
  }
}

template int32_t compareStrings<Latin1, Latin1>(const HeapAccess&, Ref, Ref);
template int32_t compareStrings<Latin1, Utf16>(const HeapAccess&, Ref, Ref);
template int32_t compareStrings<Utf16, Utf16>(const HeapAccess&, Ref, Ref);

int32_t indexOfByte(const HeapAccess& heap, Ref bytes, int32_t value, int32_t from) {
  Array* array = heap.decodeArray(bytes);
  if (value < 0 || value > UINT8_MAX) return -1;
  const std::string_view text(array->data<char>(), array->length);
  return static_cast<int32_t>(text.find(static_cast<char>(value), std::max(from, 0)));
}

int32_t indexOfByteInRange(const HeapAccess& heap, Ref bytes, int32_t value, int32_t from, int32_t end) {
  if (from >= end) return -1;
  const auto* in = from >= 0 ? elementsAt<char>(heap, bytes, from, end - from) : nullptr;
  if (in == nullptr) return kRoutineDeclined;
  const size_t found = std::string_view(in, end - from).find(static_cast<char>(value));
  return found != std::string_view::npos ? from + static_cast<int32_t>(found) : -1;
}

int32_t indexOfChar(const HeapAccess& heap, Ref chars, int32_t value, int32_t from, int32_t end) {
  if (from >= end) return -1;
  const auto* in = from >= 0 ? elementsAt<Utf16>(heap, chars, from, end - from) : nullptr;
  if (in == nullptr || !std::in_range<Utf16>(value)) return kRoutineDeclined;
  const auto isMatch = [=](ptrdiff_t at) { return scan::load<Utf16>(in + at) == static_cast<Utf16>(value); };
  return indexOrNone(scan::findFirst<Utf16>(end - from, isMatch), end - from, from);
}

// Only where the pattern's first and last elements both match is the rest of it compared.
template <class Text, class Pattern>
int32_t indexOfString(const HeapAccess& heap, Ref text, int32_t textLength, Ref pattern,
                      int32_t patternLength, int32_t from) {
  constexpr ptrdiff_t kMostComparedInVain = 1 << 22;
  const auto* in = elementsAt<Text>(heap, text, 0, textLength);
  const auto* wanted = elementsAt<Pattern>(heap, pattern, 0, patternLength);
  if (in == nullptr || wanted == nullptr || patternLength == 0 || from < 0) return kRoutineDeclined;
  const ptrdiff_t last = patternLength - 1;
  const Text head = wanted[0];
  const Text tail = wanted[last];
  const ptrdiff_t end = textLength - last;
  for (ptrdiff_t at = from, inVain = 0; at < end; ++at) {
    at += scan::findFirst<Text>(end - at, [=, start = in + at](ptrdiff_t i) {
      return (scan::load<Text>(start + i) == head) & (scan::load<Text>(start + i + last) == tail);
    });
    if (at == end) break;
    const ptrdiff_t matched = scan::findDifference(in + at, wanted, last);
    if (matched == last) return static_cast<int32_t>(at);
    inVain += matched;
    if (inVain > kMostComparedInVain) return kRoutineDeclined;
  }
  return -1;
}

template int32_t indexOfString<Latin1, Latin1>(const HeapAccess&, Ref, int32_t, Ref, int32_t, int32_t);
template int32_t indexOfString<Utf16, Latin1>(const HeapAccess&, Ref, int32_t, Ref, int32_t, int32_t);
template int32_t indexOfString<Utf16, Utf16>(const HeapAccess&, Ref, int32_t, Ref, int32_t, int32_t);

int64_t hashElements(const HeapAccess& heap, Ref array, int32_t from, int32_t count, int32_t hash,
                     int32_t type) {
  if (array == Ref::Null || heap.classOf(array).kind != ClassKind::PrimitiveArray) return kRoutineDeclined;
  const JavaType actual = heap.classOf(array).elementType;
  const auto is = [&](JavaType wanted, JavaType stored) {
    return type == std::to_underlying(wanted) && actual == stored;
  };
  using enum JavaType;
  if (is(Boolean, Byte)) return hashAs<Latin1>(heap, array, from, count, hash);
  if (is(Char, Byte) || is(Char, Char)) return hashAs<Utf16>(heap, array, from, count, hash);
  if (is(Byte, Byte)) return hashAs<int8_t>(heap, array, from, count, hash);
  if (is(Short, Short)) return hashAs<int16_t>(heap, array, from, count, hash);
  return is(Int, Int) ? hashAs<int32_t>(heap, array, from, count, hash) : kRoutineDeclined;
}

int32_t countPositiveBytes(const HeapAccess& heap, Ref bytes, int32_t from, int32_t count) {
  const auto* in = elementsAt<Latin1>(heap, bytes, from, count);
  if (in == nullptr) return kRoutineDeclined;
  return static_cast<int32_t>(scan::findBits<Latin1>(in, count, UINT8_MAX - INT8_MAX));
}

int32_t hasNegativeBytes(const HeapAccess& heap, Ref bytes, int32_t from, int32_t count) {
  const int32_t positives = countPositiveBytes(heap, bytes, from, count);
  if (positives == kRoutineDeclined) return kRoutineDeclined;
  return positives < count ? 1 : 0;
}

int32_t copyChars(const HeapAccess& heap, Ref source, int32_t begin, int32_t end, Ref target, int32_t to) {
  if (begin < 0 || end < begin) return kRoutineDeclined;
  const auto* in = elementsAt<Utf16>(heap, source, begin, end - begin);
  auto* out = elementsAt<Utf16>(heap, target, to, end - begin);
  if (in == nullptr || out == nullptr) return kRoutineDeclined;
  std::copy_n(in, end - begin, out);
  return end - begin;
}

int32_t inflateBytes(const HeapAccess& heap, Ref bytes, int32_t from, Ref chars, int32_t to, int32_t count) {
  const auto* in = elementsAt<Latin1>(heap, bytes, from, count);
  auto* out = elementsAt<Utf16>(heap, chars, to, count);
  if (in == nullptr || out == nullptr) return kRoutineDeclined;
  scan::convert(out, in, count);
  return count;
}

int32_t compressChars(const HeapAccess& heap, Ref chars, int32_t from, Ref bytes, int32_t to, int32_t count) {
  // The Java method would write the same bytes first.
  return encodeChars<UINT8_MAX>(heap, chars, from, bytes, to, count) == count ? count : kRoutineDeclined;
}

template <Utf16 kHighest>
int32_t encodeChars(const HeapAccess& heap, Ref chars, int32_t from, Ref bytes, int32_t to, int32_t count) {
  const auto* in = elementsAt<Utf16>(heap, chars, from, count);
  auto* out = elementsAt<Latin1>(heap, bytes, to, count);
  if (in == nullptr || out == nullptr) return kRoutineDeclined;
  const ptrdiff_t fitting = scan::findBits<Utf16>(in, count, UINT16_MAX - kHighest);
  scan::convert(out, in, fitting);
  return static_cast<int32_t>(fitting);
}

template int32_t encodeChars<INT8_MAX>(const HeapAccess&, Ref, int32_t, Ref, int32_t, int32_t);
template int32_t encodeChars<UINT8_MAX>(const HeapAccess&, Ref, int32_t, Ref, int32_t, int32_t);

}  // namespace demi::ir
