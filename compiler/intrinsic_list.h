#pragma once

#include <cstdint>

// An *intrinsic* is IR that the compiler puts in place of a call to one of the JDK's methods. This lists them
// all, each with the function that builds its IR, which is in frontend/number_intrinsics.cpp or the like.
// Which methods they stand for is in runtime/jdk/intrinsic_rows.cpp.
// clang-format off
#define DEMI_NUMBER_INTRINSICS(INTRINSIC) \
  INTRINSIC(Abs,                  absoluteValue) \
  INTRINSIC(Min,                  extreme<Op::Minimum, ConditionCode::Less>) \
  INTRINSIC(Max,                  extreme<Op::Maximum, ConditionCode::Greater>) \
  INTRINSIC(MultiplyExact,        multiplyExact) \
  INTRINSIC(MultiplyHigh,         operation<Op::MultiplyHigh>) \
  INTRINSIC(SquareRoot,           operation<Op::SquareRoot>) \
  INTRINSIC(Floor,                operation<Op::Floor>) \
  INTRINSIC(Ceiling,              operation<Op::Ceiling>) \
  INTRINSIC(RoundToEven,          operation<Op::RoundToEven>) \
  INTRINSIC(MultiplyAdd,          operation<Op::MultiplyAdd>) \
  INTRINSIC(Sin,                  libraryFunction<math::sin>) \
  INTRINSIC(Cos,                  libraryFunction<math::cos>) \
  INTRINSIC(Tan,                  libraryFunction<math::tan>) \
  INTRINSIC(Exp,                  libraryFunction<math::exp>) \
  INTRINSIC(Log,                  libraryFunction<math::log>) \
  INTRINSIC(Log10,                libraryFunction<math::log10>) \
  INTRINSIC(Pow,                  libraryFunction<math::pow>) \
  INTRINSIC(BitCount,             operation<Op::BitCount>) \
  INTRINSIC(LeadingZeros,         operation<Op::LeadingZeros>) \
  INTRINSIC(TrailingZeros,        operation<Op::TrailingZeros>) \
  INTRINSIC(ReverseBytes,         operation<Op::ReverseBytes>) \
  INTRINSIC(RotateLeft,           rotateLeft) \
  INTRINSIC(RotateRight,          operation<Op::RotateRight>) \
  INTRINSIC(Reinterpret,          operation<Op::Reinterpret>)

#define DEMI_BIG_NUMBER_INTRINSICS(INTRINSIC) \
  INTRINSIC(MultiplyToLength,     multiplyToLength) \
  INTRINSIC(SquareToLength,       squareToLength) \
  INTRINSIC(MontgomeryProduct,    montgomeryProduct)

#define DEMI_OBJECT_INTRINSICS(INTRINSIC) \
  INTRINSIC(ConstructObject,      constructObject) \
  INTRINSIC(GetClass,             getClass) \
  INTRINSIC(HashCode,             hashCode) \
  INTRINSIC(IdentityHashCode,     identityHashCode) \
  INTRINSIC(NanoTime,             nanoTime) \
  INTRINSIC(CurrentTimeMillis,    readClock<wallClockMillis>) \
  INTRINSIC(ArrayLength,          arrayLength) \
  INTRINSIC(DoNothing,            doNothing) \
  INTRINSIC(OnlyThread,           onlyThread) \
  INTRINSIC(CurrentThread,        currentThread) \
  INTRINSIC(CurrentCarrier,       currentCarrier) \
  INTRINSIC(SetCurrentThread,     setCurrentThread) \
  INTRINSIC(Pin,                  pinContinuation) \
  INTRINSIC(Unpin,                unpinContinuation) \
  INTRINSIC(ScopedValueCache,     scopedValueCache) \
  INTRINSIC(SetScopedValueCache,  setScopedValueCache) \
  INTRINSIC(ReachabilityFence,    reachabilityFence) \
  INTRINSIC(GetReferent,          getReferent) \
  INTRINSIC(RefersTo,             refersTo) \
  INTRINSIC(IsInstance,           isInstanceOfClass) \
  INTRINSIC(Cast,                 cast) \
  INTRINSIC(IsAssignableFrom,     isAssignableFrom) \
  INTRINSIC(GetSuperclass,        getSuperclass) \
  INTRINSIC(GetModifiers,         getModifiers) \
  INTRINSIC(IsArray,              isArrayClass) \
  INTRINSIC(IsPrimitive,          isPrimitiveClass) \
  INTRINSIC(IsInterface,          isInterfaceClass) \
  INTRINSIC(Box,                  box) \
  INTRINSIC(GetCallerClass,       getCallerClass) \
  INTRINSIC(AllocateInstance,     allocateInstance) \
  INTRINSIC(IsCompileConstant,    isCompileConstant) \
  INTRINSIC(ProfileBoolean,       profileBoolean)

#define DEMI_ARRAY_INTRINSICS(INTRINSIC) \
  INTRINSIC(ArrayCopy,            arrayCopy) \
  INTRINSIC(Clone,                cloneArrayOrInstance) \
  INTRINSIC(NewArray,             newArray) \
  INTRINSIC(CheckIndex,           checkIndex) \
  INTRINSIC(Mismatch,             mismatch) \
  INTRINSIC(HashElements,         checkingHash) \
  INTRINSIC(CountPositiveBytes,   checkingRoutine<countPositiveBytes>) \
  INTRINSIC(HasNegativeBytes,     checkingRoutine<hasNegativeBytes>) \
  INTRINSIC(EncodeLatin1,         checkingRoutine<encodeChars<UINT8_MAX>>) \
  INTRINSIC(EncodeAscii,          checkingRoutine<encodeChars<INT8_MAX>>) \
  INTRINSIC(EqualStrings,         equalStrings) \
  INTRINSIC(CompareLatin1,        readingRoutine<compareStrings<Latin1, Latin1>>) \
  INTRINSIC(CompareLatin1ToUtf16, readingRoutine<compareStrings<Latin1, Utf16>>) \
  INTRINSIC(CompareUtf16,         readingRoutine<compareStrings<Utf16, Utf16>>) \
  INTRINSIC(IndexOfByte,          readingRoutine<indexOfByte>) \
  INTRINSIC(IndexOfByteInRange,   checkingRoutine<indexOfByteInRange>) \
  INTRINSIC(IndexOfChar,          checkingRoutine<indexOfChar>) \
  INTRINSIC(IndexOfLatin1,        checkingRoutine<indexOfString<Latin1, Latin1>>) \
  INTRINSIC(IndexOfUtf16,         checkingRoutine<indexOfString<Utf16, Utf16>>) \
  INTRINSIC(IndexOfLatin1InUtf16, checkingRoutine<indexOfString<Utf16, Latin1>>) \
  INTRINSIC(InflateBytes,         checkingRoutine<inflateBytes>) \
  INTRINSIC(CompressChars,        checkingRoutine<compressChars>) \
  INTRINSIC(CopyChars,            checkingRoutine<copyChars>) \
  INTRINSIC(GetChar,              accessChar<Op::Load>) \
  INTRINSIC(PutChar,              accessChar<Op::Store>)

#define DEMI_UNSAFE_INTRINSICS(INTRINSIC) \
  INTRINSIC(UnsafeAccess,         accessMemory) \
  INTRINSIC(LoadFence,            fence<MemoryOrder::Acquire>) \
  INTRINSIC(StoreFence,           fence<MemoryOrder::Release>) \
  INTRINSIC(FullFence,            fence<MemoryOrder::Volatile>)

#define DEMI_INTRINSICS(INTRINSIC) \
  DEMI_NUMBER_INTRINSICS(INTRINSIC) \
  DEMI_BIG_NUMBER_INTRINSICS(INTRINSIC) \
  DEMI_OBJECT_INTRINSICS(INTRINSIC) \
  DEMI_ARRAY_INTRINSICS(INTRINSIC) \
  DEMI_UNSAFE_INTRINSICS(INTRINSIC)
// clang-format on

namespace demi {

#define DEMI_INTRINSIC_ENUMERATOR(name, ...) name,
enum class Intrinsic : uint8_t { DEMI_INTRINSICS(DEMI_INTRINSIC_ENUMERATOR) Count };
#undef DEMI_INTRINSIC_ENUMERATOR

}  // namespace demi
