#pragma once

#include "core/model/heap_access.h"

// The C functions that compiled code calls in place of the JDK's loops over arrays. None reaches a safepoint.
namespace demi::ir {

// Nothing has been done, and the Java method must run instead, most likely to throw.
inline constexpr int32_t kRoutineDeclined = INT32_MIN;

// System.arraycopy, if it can neither throw nor needs to check each element. Returns 1 if it copied.
int32_t tryArrayCopy(const HeapAccess& heap, Ref source, int32_t from, Ref target, int32_t to, int32_t count);
void copyReferences(const HeapAccess& heap, Ref* to, const Ref* from, size_t count);

// The index of the first of `count` elements that differs, or else -1. Each range starts at its `origin` plus
// the reference's own distance from the heap's base.
int32_t findMismatch(Ref a, const uint8_t* originOfA, Ref b, const uint8_t* originOfB, int32_t count,
                     int32_t shift);

// A string's elements are bytes or chars, and either kind may be in a byte array.
using Latin1 = uint8_t;
using Utf16 = uint16_t;

// Of two byte arrays of one length.
int32_t areEqualBytes(const HeapAccess& heap, Ref a, Ref b);
// String.compareTo.
template <class A, class B>
int32_t compareStrings(const HeapAccess& heap, Ref a, Ref b);

int32_t indexOfByte(const HeapAccess& heap, Ref bytes, int32_t value, int32_t from);
int32_t indexOfByteInRange(const HeapAccess& heap, Ref bytes, int32_t value, int32_t from, int32_t end);
int32_t indexOfChar(const HeapAccess& heap, Ref chars, int32_t value, int32_t from, int32_t end);
// Also declines if near misses would keep it from a safepoint for long.
template <class Text, class Pattern>
int32_t indexOfString(const HeapAccess& heap, Ref text, int32_t textLength, Ref pattern,
                      int32_t patternLength, int32_t from);

// Goes on from `hash` as Arrays.hashCode does, and returns the result's bits. `type` is a JavaType, where
// Boolean stands for bytes without a sign, and chars may be in a byte array.
int64_t hashElements(const HeapAccess& heap, Ref array, int32_t from, int32_t count, int32_t hash,
                     int32_t type);

// How many bytes come before the first negative one.
int32_t countPositiveBytes(const HeapAccess& heap, Ref bytes, int32_t from, int32_t count);
int32_t hasNegativeBytes(const HeapAccess& heap, Ref bytes, int32_t from, int32_t count);
int32_t copyChars(const HeapAccess& heap, Ref source, int32_t begin, int32_t end, Ref target, int32_t to);
int32_t inflateBytes(const HeapAccess& heap, Ref bytes, int32_t from, Ref chars, int32_t to, int32_t count);
// Declines unless every char fits in a byte, since the JDK's updates differ in what is returned then.
int32_t compressChars(const HeapAccess& heap, Ref chars, int32_t from, Ref bytes, int32_t to, int32_t count);
// Copies the chars before the first that is above kHighest, and returns how many they are.
template <Utf16 kHighest>
int32_t encodeChars(const HeapAccess& heap, Ref chars, int32_t from, Ref bytes, int32_t to, int32_t count);

}  // namespace demi::ir
