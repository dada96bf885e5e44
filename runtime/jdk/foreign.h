#pragma once

#include <cstdint>
#include <string_view>

// What java.lang.foreign and the VM have agreed on, beyond the rows in tables/foreign.def.
namespace demi::jdk {

// VMStorage.type, which says what VMStorage.indexOrOffset counts.
enum class StorageType : int8_t {
  General,   // registers, by the CPU's own numbers
  Floating,  // likewise
#ifdef __aarch64__
  Stack = 2,  // bytes from the first argument on the stack
#else
  Stack = 3,
#endif
  Placeholder,  // the function's address, the return buffer and the buffer for errno, in that order
};

// A result in several registers goes through a *return buffer*, where each takes this many bytes.
inline constexpr uint32_t kGeneralResultSize = 8;
inline constexpr uint32_t kFloatingResultSize = 16;

// The bit of errno in a downcall's mask of what to capture.
inline constexpr int32_t kCapturesErrno = 4;

// The library that the default lookup opens. It has no code, and is only linked against those of C.
inline constexpr std::string_view kDefaultLookupLibrary = "syslookup";

inline constexpr std::string_view kSegmentDescriptor = "Ljava/lang/foreign/MemorySegment;";
// The classes behind segments, layouts and the linker.
inline constexpr std::string_view kForeignImplementationPrefix = "jdk/internal/foreign/";

// The names of restricted methods, with spaces between them. The first kind widens a segment at the caller's
// word. The second only passes on the permission to call the others. The third opens a JNI library.
inline constexpr std::string_view kMethodsThatWidenSegments = "reinterpret withTargetLayout";
inline constexpr std::string_view kMethodsThatEnableAccess = "enableNativeAccess";
inline constexpr std::string_view kMethodsThatLoadLibraries = "load loadLibrary";

// Whether a class of the boot loader calls restricted methods for its own ends, and never for its caller.
constexpr bool usesRestrictedMethods(std::string_view className) {
  return className.starts_with(kForeignImplementationPrefix) || className.starts_with("java/lang/foreign/") ||
         className.starts_with("sun/font/");
}

}  // namespace demi::jdk
