#include "compiler/frontend/array_routines.h"

#include <algorithm>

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

template <class T>
T unionOfBits(const T* elements, int32_t count) {
  T bits = 0;
  for (int32_t i = 0; i < count; ++i) bits |= elements[i];
  return bits;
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

int32_t findMismatch(Ref a, const uint8_t* originOfA, Ref b, const uint8_t* originOfB, int32_t count,
                     int32_t shift) {
  const uint8_t* left = originOfA + (static_cast<size_t>(a) << kObjectAlignmentShift);
  const uint8_t* right = originOfB + (static_cast<size_t>(b) << kObjectAlignmentShift);
  const size_t size = static_cast<size_t>(std::max(count, 0)) << shift;
  size_t at = 0;
  while (at + sizeof(uint64_t) <= size &&
         loadUnaligned<uint64_t>(left + at) == loadUnaligned<uint64_t>(right + at)) {
    at += sizeof(uint64_t);
  }
  while (at < size && left[at] == right[at]) ++at;
  return at < size ? static_cast<int32_t>(at >> shift) : -1;
}

int32_t areEqualBytes(const HeapAccess& heap, Ref a, Ref b) {
  Array* left = heap.decodeArray(a);
  Array* right = heap.decodeArray(b);
  return left->length == right->length &&
                 std::memcmp(left->data<uint8_t>(), right->data<uint8_t>(), left->length) == 0
             ? 1
             : 0;
}

int32_t indexOfByte(const HeapAccess& heap, Ref bytes, int32_t value, int32_t from) {
  Array* array = heap.decodeArray(bytes);
  if (value < 0 || value > UINT8_MAX) return -1;
  const std::string_view text(array->data<char>(), array->length);
  return static_cast<int32_t>(text.find(static_cast<char>(value), std::max(from, 0)));
}

int32_t hasNegativeBytes(const HeapAccess& heap, Ref bytes, int32_t from, int32_t count) {
  const auto* in = elementsAt<int8_t>(heap, bytes, from, count);
  if (in == nullptr) return kRoutineDeclined;
  return unionOfBits(in, count) < 0 ? 1 : 0;
}

int32_t inflateBytes(const HeapAccess& heap, Ref bytes, int32_t from, Ref chars, int32_t to, int32_t count) {
  const auto* in = elementsAt<uint8_t>(heap, bytes, from, count);
  auto* out = elementsAt<char16_t>(heap, chars, to, count);
  if (in == nullptr || out == nullptr) return kRoutineDeclined;
  std::copy_n(in, count, out);
  return count;
}

int32_t compressChars(const HeapAccess& heap, Ref chars, int32_t from, Ref bytes, int32_t to, int32_t count) {
  const auto* in = elementsAt<char16_t>(heap, chars, from, count);
  auto* out = elementsAt<uint8_t>(heap, bytes, to, count);
  if (in == nullptr || out == nullptr || unionOfBits(in, count) > UINT8_MAX) return kRoutineDeclined;
  std::copy_n(in, count, out);
  return count;
}

}  // namespace demi::ir
