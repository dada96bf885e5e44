#include "runtime/jdk/intrinsic_rows.h"

#include <algorithm>
#include <array>

#include "core/model/class.h"
#include "core/model/loader.h"
#include "runtime/jdk/rows.h"

namespace demi::jdk {
namespace {

consteval auto makeIntrinsicRows() {
  using enum Intrinsic;
  return std::to_array<IntrinsicRow>({
      {kMath, "multiplyExact", "(JJ)J", kAll, MultiplyExact},
      {kMath, "abs", "(I)I", kAll, Abs},
      {kMath, "abs", "(J)J", kAll, Abs},
      {kMath, "abs", "(F)F", kAll, Abs},
      {kMath, "abs", "(D)D", kAll, Abs},
      {kMath, "min", "(II)I", kAll, Min},
      {kMath, "min", "(JJ)J", kAll, Min},
      {kMath, "min", "(FF)F", kAll, Min},
      {kMath, "min", "(DD)D", kAll, Min},
      {kMath, "max", "(II)I", kAll, Max},
      {kMath, "max", "(JJ)J", kAll, Max},
      {kMath, "max", "(FF)F", kAll, Max},
      {kMath, "max", "(DD)D", kAll, Max},
      {kMath, "multiplyHigh", "(JJ)J", kAll, MultiplyHigh},
      {kMath, "fma", "(FFF)F", kAll, MultiplyAdd},
      {kMath, "fma", "(DDD)D", kAll, MultiplyAdd},
      {kMath, "sqrt", "(D)D", kAll, SquareRoot},
      {kMath, "floor", "(D)D", kAll, Floor},
      {kMath, "ceil", "(D)D", kAll, Ceiling},
      {kMath, "rint", "(D)D", kAll, RoundToEven},
      {kMath, "sin", "(D)D", kAll, Sin},
      {kMath, "cos", "(D)D", kAll, Cos},
      {kMath, "tan", "(D)D", kAll, Tan},
      {kMath, "exp", "(D)D", kAll, Exp},
      {kMath, "log", "(D)D", kAll, Log},
      {kMath, "log10", "(D)D", kAll, Log10},
      {kMath, "pow", "(DD)D", kAll, Pow},
      {kStrictMath, "sqrt", "(D)D", kAll, SquareRoot},
      {kInteger, "bitCount", "(I)I", kAll, BitCount},
      {kInteger, "numberOfLeadingZeros", "(I)I", kAll, LeadingZeros},
      {kInteger, "numberOfTrailingZeros", "(I)I", kAll, TrailingZeros},
      {kInteger, "reverseBytes", "(I)I", kAll, ReverseBytes},
      {kInteger, "rotateLeft", "(II)I", kAll, RotateLeft},
      {kInteger, "rotateRight", "(II)I", kAll, RotateRight},
      {kLong, "bitCount", "(J)I", kAll, BitCount},
      {kLong, "numberOfLeadingZeros", "(J)I", kAll, LeadingZeros},
      {kLong, "numberOfTrailingZeros", "(J)I", kAll, TrailingZeros},
      {kLong, "reverseBytes", "(J)J", kAll, ReverseBytes},
      {kLong, "rotateLeft", "(JI)J", kAll, RotateLeft},
      {kLong, "rotateRight", "(JI)J", kAll, RotateRight},
      {kFloat, "floatToRawIntBits", "(F)I", kAll, Reinterpret},
      {kFloat, "intBitsToFloat", "(I)F", kAll, Reinterpret},
      {kDouble, "doubleToRawLongBits", "(D)J", kAll, Reinterpret},
      {kDouble, "longBitsToDouble", "(J)D", kAll, Reinterpret},
      {kCharacter, "valueOf", "(C)Ljava/lang/Character;", kAll, Box},
      {kShort, "valueOf", "(S)Ljava/lang/Short;", kAll, Box},
      {kInteger, "valueOf", "(I)Ljava/lang/Integer;", kAll, Box},
      {kLong, "valueOf", "(J)Ljava/lang/Long;", kAll, Box},

      {kBigInteger, "implMultiplyToLen", "([II[II[I)[I", kAll, MultiplyToLength},
      {kBigInteger, "implSquareToLen", "([II[II)[I", kAll, SquareToLength},
      {kBigInteger, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", kAll, MontgomeryProduct},
      {kBigInteger, "implMontgomerySquare", "([I[IIJ[I)[I", kAll, MontgomeryProduct},

      {kObject, "<init>", "()V", kAll, ConstructObject},
      {kObject, "getClass", "()Ljava/lang/Class;", kAll, GetClass},
      {kObject, "hashCode", "()I", kAll, HashCode},
      {kObject, "clone", "()Ljava/lang/Object;", kAll, Clone},
      {kSystem, "identityHashCode", "(Ljava/lang/Object;)I", kAll, IdentityHashCode},
      {kSystem, "nanoTime", "()J", kAll, NanoTime},
      {kSystem, "currentTimeMillis", "()J", kAll, CurrentTimeMillis},
      {kSystem, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", kAll, ArrayCopy},
      {kThread, "currentThread", "()Ljava/lang/Thread;", k17, OnlyThread},
      {kThread, "currentThread", "()Ljava/lang/Thread;", kSince21, CurrentThread},
      {kThread, "currentCarrierThread", "()Ljava/lang/Thread;", kSince21, CurrentCarrier},
      {kThread, "setCurrentThread", "(Ljava/lang/Thread;)V", kSince21, SetCurrentThread},
      {kThread, "scopedValueCache", "()[Ljava/lang/Object;", kSince21, ScopedValueCache},
      {kThread, "setScopedValueCache", "([Ljava/lang/Object;)V", kSince21, SetScopedValueCache},
      {kThread, "ensureMaterializedForStackWalk", "(Ljava/lang/Object;)V", kSince21, ReachabilityFence},
      {kContinuation, "pin", "()V", kSince21, Pin},
      {kContinuation, "unpin", "()V", kSince21, Unpin},
      // These only tell a JVMTI agent, and Demi has none.
      {kVirtualThread, "notifyJvmtiMount", "(Z)V", kSince21, DoNothing},
      {kVirtualThread, "notifyJvmtiUnmount", "(Z)V", kSince21, DoNothing},
      {kVirtualThread, "notifyJvmtiDisableSuspend", "(Z)V", k25, DoNothing},
      {kReference, "reachabilityFence", "(Ljava/lang/Object;)V", kAll, ReachabilityFence},
      {kReference, "get0", "()Ljava/lang/Object;", kAll | kOptional, GetReferent},
      {kReference, "refersTo0", "(Ljava/lang/Object;)Z", kAll, RefersTo},
      {kPhantomReference, "refersTo0", "(Ljava/lang/Object;)Z", kAll, RefersTo},
      {kClass, "isInstance", "(Ljava/lang/Object;)Z", kAll, IsInstance},
      {kClass, "cast", "(Ljava/lang/Object;)Ljava/lang/Object;", kAll, Cast},
      {kClass, "isAssignableFrom", "(Ljava/lang/Class;)Z", kAll, IsAssignableFrom},
      {kClass, "getSuperclass", "()Ljava/lang/Class;", kAll, GetSuperclass},
      {kClass, "getModifiers", "()I", kUpTo21, GetModifiers},
      {kClass, "isArray", "()Z", kUpTo21, IsArray},
      {kClass, "isPrimitive", "()Z", kUpTo21, IsPrimitive},
      {kClass, "isInterface", "()Z", kUpTo21, IsInterface},
      {kReflectArray, "getLength", "(Ljava/lang/Object;)I", kAll, ArrayLength},
      {kReflectArray, "newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;", kAll, NewArray},
      {kReflection, "getCallerClass", "()Ljava/lang/Class;", kAll, GetCallerClass},
      {kMethodHandleImpl, "isCompileConstant", "(Ljava/lang/Object;)Z", kAll, IsCompileConstant},
      {kMethodHandleImpl, "profileBoolean", "(Z[I)Z", kAll, ProfileBoolean},
      {kUnsafe, "allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;", kAll, AllocateInstance},
      {kUnsafe, "loadFence", "()V", kAll, LoadFence},
      {kUnsafe, "storeFence", "()V", kAll, StoreFence},
      {kUnsafe, "fullFence", "()V", kAll, FullFence},

      {kPreconditions, "checkIndex", "(IILjava/util/function/BiFunction;)I", kAll, CheckIndex},
      {kPreconditions, "checkIndex", "(JJLjava/util/function/BiFunction;)J", kAll, CheckIndex},
      {kArraysSupport, "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I", kAll, Mismatch},
      {kArraysSupport, "vectorizedHashCode", "(Ljava/lang/Object;IIII)I", kSince21, HashElements},
      {kStringCoding, "countPositives", "([BII)I", kSince21, CountPositiveBytes},
      {kStringCoding, "hasNegatives", "([BII)Z", kAll, HasNegativeBytes},
      {kStringCoding, "implEncodeISOArray", "([BI[BII)I", kAll, EncodeLatin1},
      {kStringCoding, "implEncodeAsciiArray", "([CI[BII)I", kAll, EncodeAscii},
      {kLatin1Encoder, "implEncodeISOArray", "([CI[BII)I", kAll, EncodeLatin1},
      {kStringLatin1, "equals", "([B[B)Z", kAll, EqualStrings},
      {kStringLatin1, "compareTo", "([B[B)I", kAll, CompareLatin1},
      {kStringLatin1, "compareToUTF16", "([B[B)I", kAll, CompareLatin1ToUtf16},
      {kStringLatin1, "indexOf", "([BI[BII)I", kAll, IndexOfLatin1},
      {kStringLatin1, "indexOf", "([BII)I", k17, IndexOfByte},
      {kStringLatin1, "indexOfChar", "([BIII)I", kSince21, IndexOfByteInRange},
      {kStringLatin1, "inflate", "([BI[CII)V", kAll, InflateBytes},
      {kStringLatin1, "inflate", "([BI[BII)V", kAll, InflateBytes},
      {kStringUtf16, "compareTo", "([B[B)I", kAll, CompareUtf16},
      {kStringUtf16, "indexOfCharUnsafe", "([BIII)I", kUpTo21, IndexOfChar},
      {kStringUtf16, "indexOfChar", "([BIII)I", k25, IndexOfChar},
      {kStringUtf16, "indexOfUnsafe", "([BI[BII)I", kAll, IndexOfUtf16},
      {kStringUtf16, "indexOfLatin1Unsafe", "([BI[BII)I", kAll, IndexOfLatin1InUtf16},
      // For a wide character these return 0 in 17 and its index in 25. 21 has changed between its updates.
      {kStringUtf16, "compress", "([CI[BII)I", kUpTo21, CompressChars},
      {kStringUtf16, "compress", "([BI[BII)I", kUpTo21, CompressChars},
      {kStringUtf16, "compress", "([CI[BII)I", k25, EncodeLatin1},
      {kStringUtf16, "compress", "([BI[BII)I", k25, EncodeLatin1},
      {kStringUtf16, "getChars", "([BII[CI)V", kAll, CopyChars},
      {kStringUtf16, "getChar", "([BI)C", kAll, GetChar},
      {kStringUtf16, "putChar", "([BII)V", kAll, PutChar},
  });
}

constexpr std::array kIntrinsicRows = makeIntrinsicRows();

consteval bool isEachIntrinsicUsed() {
  std::array<bool, std::to_underlying(Intrinsic::Count)> isUsed{};
  isUsed[std::to_underlying(Intrinsic::UnsafeAccess)] = true;
  for (const IntrinsicRow& row : kIntrinsicRows) isUsed[std::to_underlying(row.intrinsic)] = true;
  return std::ranges::count(isUsed, false) == 0;
}
static_assert(isEachIntrinsicUsed());

template <class Meaning>
struct UnsafeWord {
  std::string_view text;
  Meaning meaning;
};

using Verb = UnsafeAccessor::Verb;
using ir::MemoryOrder;

// A longer word comes before any that it starts with.
constexpr auto kUnsafeVerbs =
    std::to_array<UnsafeWord<Verb>>({{"getAndAdd", Verb::GetAndAdd},
                                     {"getAndSet", Verb::GetAndSet},
                                     {"compareAndExchange", Verb::CompareAndExchange},
                                     {"compareAndSet", Verb::CompareAndSet},
                                     {"weakCompareAndSet", Verb::CompareAndSet},
                                     {"get", Verb::Get},
                                     {"put", Verb::Put}});
constexpr auto kUnsafeTypes = std::to_array<UnsafeWord<JavaType>>({{"Int", JavaType::Int},
                                                                   {"Long", JavaType::Long},
                                                                   {"Reference", JavaType::Reference},
                                                                   {"Boolean", JavaType::Boolean},
                                                                   {"Byte", JavaType::Byte},
                                                                   {"Char", JavaType::Char},
                                                                   {"Short", JavaType::Short},
                                                                   {"Float", JavaType::Float},
                                                                   {"Double", JavaType::Double}});
constexpr auto kUnsafeOrders = std::to_array<UnsafeWord<MemoryOrder>>({{"Volatile", MemoryOrder::Volatile},
                                                                       {"Acquire", MemoryOrder::Acquire},
                                                                       {"Release", MemoryOrder::Release},
                                                                       {"Opaque", MemoryOrder::Opaque},
                                                                       {"Plain", MemoryOrder::Plain},
                                                                       {"Unaligned", MemoryOrder::Plain}});

// Takes one of the words off the front of `name`, if it starts with any.
template <class Meaning, size_t kCount>
std::optional<Meaning> takeWord(std::string_view& name,
                                const std::array<UnsafeWord<Meaning>, kCount>& words) {
  for (const auto& [text, meaning] : words) {
    if (!name.starts_with(text)) continue;
    name.remove_prefix(text.size());
    return meaning;
  }
  return std::nullopt;
}

uint32_t valuesTakenBy(Verb verb) {
  if (verb == Verb::CompareAndExchange || verb == Verb::CompareAndSet) return 2;
  return verb == Verb::Get ? 0 : 1;
}

std::optional<Intrinsic> findIntrinsicByName(const Method& method, Version version) {
  const std::optional holder =
      method.holder->loader->isBoot() ? classRowNamed(method.holder->name) : std::nullopt;
  if (!holder) return std::nullopt;
  for (const IntrinsicRow& row : kIntrinsicRows) {
    if (row.holder == *holder && row.name == method.name() && row.descriptor == method.descriptor() &&
        row.versions.has(version))
      return row.intrinsic;
  }
  if (*holder == kUnsafe && parseUnsafeAccessor(method.name(), method.descriptor()))
    return Intrinsic::UnsafeAccess;
  return std::nullopt;
}

}  // namespace

std::span<const IntrinsicRow> intrinsicRows() { return kIntrinsicRows; }

std::optional<Intrinsic> findIntrinsic(const Method& method, Version version) {
  const std::optional intrinsic = findIntrinsicByName(method, version);
  // A patch runs its own code. These two have none, and mean something only to the VM.
  const bool isKept = !method.holder->isBootPatch() || intrinsic == Intrinsic::ConstructObject ||
                      intrinsic == Intrinsic::ReachabilityFence;
  return isKept ? intrinsic : std::nullopt;
}

std::optional<UnsafeAccessor> parseUnsafeAccessor(std::string_view name, std::string_view descriptor) {
  const std::optional verb = takeWord(name, kUnsafeVerbs);
  const std::optional type = takeWord(name, kUnsafeTypes);
  const MemoryOrder order = takeWord(name, kUnsafeOrders).value_or(MemoryOrder::Plain);
  if (!verb || !type || !name.empty() || !descriptor.starts_with("(Ljava/lang/Object;J") ||
      MethodDescriptor(descriptor).parameterCount() != 2 + valuesTakenBy(*verb))
    return std::nullopt;
  const bool isAtomic = verb != Verb::Get && verb != Verb::Put;
  // The JDK builds atomic updates of the other types from those of ints, longs and references.
  if (isAtomic && (sizeShiftOf(*type) < 2 || isFloating(*type))) return std::nullopt;
  return UnsafeAccessor{.verb = *verb, .type = *type, .order = isAtomic ? MemoryOrder::Volatile : order};
}

}  // namespace demi::jdk
