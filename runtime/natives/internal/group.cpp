#include "runtime/natives/native.h"

namespace demi {

extern const NativeClass kBootLoaderNatives;
extern const NativeClass kCdsNatives;
extern const NativeClass kImageBufferNatives;
extern const NativeClass kNativeLibrariesNatives;
extern const NativeClass kPerfNatives;
extern const NativeClass kScopedMemoryNatives;
extern const NativeClass kSignalNatives;
extern const NativeClass kSystemPropsNatives;
extern const NativeClass kUnsafeAccessNatives;
extern const NativeClass kUnsafeMemoryNatives;
extern const NativeClass kUnsafeNatives;
extern const NativeClass kVectorSupportNatives;
extern const NativeClass kVmNatives;
extern const NativeClass kVmSupportNatives;

namespace {

constexpr std::array kInternalClasses{
    &kBootLoaderNatives,   &kCdsNatives,          &kImageBufferNatives, &kNativeLibrariesNatives,
    &kPerfNatives,         &kScopedMemoryNatives, &kSignalNatives,      &kSystemPropsNatives,
    &kUnsafeAccessNatives, &kUnsafeMemoryNatives, &kUnsafeNatives,      &kVectorSupportNatives,
    &kVmNatives,           &kVmSupportNatives,
};

}  // namespace

constinit const NativeGroup kInternalNatives{.classes = kInternalClasses};

}  // namespace demi
