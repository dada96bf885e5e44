#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "runtime/jdk/rows.h"

// What the VM adds to the JDK's objects, and what the numbers in their fields mean.
namespace demi::jdk {

// Reflection's handles take up to so many arguments one by one, and more as one array.
inline constexpr size_t kMostSingleArguments = 3;

// An instance of these begins with a *VM pointer*, a word that Java cannot see, at Object::kVmPointerOffset.
// It leads to the Class, the Loader, or the Method or Field that the object stands for.
inline constexpr std::array kWithVmPointer{kClass, kClassLoader, kMemberName, kResolvedMethodName};
constexpr bool hasVmPointer(ClassRow row) { return std::ranges::count(kWithVmPointer, row) != 0; }

// A *mirror* is the java.lang.Class object of a class, and after its declared fields come the static fields
// of that class. Before 25 it declares neither its protection domain nor its signers, so the VM puts these
// two references after the VM pointer. LoadedJdk knows where they are in any version.
inline constexpr uint32_t kHiddenProtectionDomainOffset = 16;
inline constexpr uint32_t kHiddenSignersOffset = 20;

// A Random begins with a hidden boolean: whether it has chosen its seed itself, and been given none since.
inline constexpr uint32_t kIsSelfSeededOffset = 8;

// Those values of VirtualThread.state that the VM reads or sets, as 25 has them. A state that ends in -ing,
// other than Running, lasts until the thread has unmounted, when Java moves it on to the next.
enum class VirtualThreadState : int32_t {
  New = 0,
  Running = 2,
  Parked = 4,
  ParkedOnCarrier = 5,
  TimedParked = 7,
  TimedParkedOnCarrier = 8,
  Blocking = 12,
  Blocked = 13,
  Waiting = 15,
  Wait = 16,
  TimedWaiting = 17,
  TimedWait = 18,
  Terminated = 99,
};
// Added to its state while Java reads an unmounted thread's stack.
inline constexpr int32_t kVirtualThreadSuspended = 1 << 8;

// String.coder: whether String.value has one byte or two for each character.
enum class Coder : int8_t { Latin1, Utf16 };
// StringConcatHelper keeps a length in the low half of a long, and a Coder in the high half.
inline constexpr int32_t kConcatCoderShift = 32;

// MemberName.flags has the member's modifiers in its low 16 bits, and these above them.
namespace member_flags {
inline constexpr int32_t kIsMethod = 0x1'0000;
inline constexpr int32_t kIsConstructor = 0x2'0000;
inline constexpr int32_t kIsField = 0x4'0000;
inline constexpr int32_t kIsCallerSensitive = 0x10'0000;
inline constexpr int32_t kIsTrustedFinal = 0x20'0000;
inline constexpr int32_t kIsHidden = 0x40'0000;  // since 25
// Where its ReferenceKind lies.
inline constexpr int32_t kKindShift = 24;
inline constexpr int32_t kKindMask = 0xf;
}  // namespace member_flags

// The flags argument of LambdaMetafactory.altMetafactory.
namespace lambda_flags {
inline constexpr uint32_t kIsSerializable = 1;
inline constexpr uint32_t kHasMarkers = 2;
inline constexpr uint32_t kHasBridges = 4;
}  // namespace lambda_flags

}  // namespace demi::jdk
