#pragma once

#include "core/model/heap_access.h"

// The C functions that compiled code calls in place of the JDK's loops over arrays. None reaches a safepoint.
namespace demi::ir {

// Nothing has been done, and the Java method must run instead, most likely to throw.
inline constexpr int32_t kRoutineDeclined = -2;

// System.arraycopy, if it can neither throw nor needs to check each element. Returns 1 if it copied.
int32_t tryArrayCopy(const HeapAccess& heap, Ref source, int32_t from, Ref target, int32_t to, int32_t count);

// The index of the first of `count` elements that differs, or else -1. Each range starts at its `origin` plus
// the reference's own distance from the heap's base.
int32_t findMismatch(Ref a, const uint8_t* originOfA, Ref b, const uint8_t* originOfB, int32_t count,
                     int32_t shift);

int32_t areEqualBytes(const HeapAccess& heap, Ref a, Ref b);
int32_t indexOfByte(const HeapAccess& heap, Ref bytes, int32_t value, int32_t from);
int32_t hasNegativeBytes(const HeapAccess& heap, Ref bytes, int32_t from, int32_t count);
// The chars of these two may be in a byte array.
int32_t inflateBytes(const HeapAccess& heap, Ref bytes, int32_t from, Ref chars, int32_t to, int32_t count);
// Declines unless every char fits in a byte, since the JDK's updates differ in what is returned then.
int32_t compressChars(const HeapAccess& heap, Ref chars, int32_t from, Ref bytes, int32_t to, int32_t count);

}  // namespace demi::ir
