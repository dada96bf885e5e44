#include "runtime/natives/native.h"

namespace demi {

extern const NativeClass kAccessControllerNatives;
extern const NativeClass kAccessControllerReplacements;
extern const NativeClass kAtomicLongNatives;
extern const NativeClass kBacktraceElementNatives;
extern const NativeClass kClassIdentityNatives;
extern const NativeClass kClassLoaderNatives;
extern const NativeClass kDoubleNatives;
extern const NativeClass kEnvironmentNatives;
extern const NativeClass kFloatNatives;
extern const NativeClass kMathReplacements;
extern const NativeClass kModuleNatives;
extern const NativeClass kNullPointerNatives;
extern const NativeClass kObjectNatives;
extern const NativeClass kObjectReplacements;
extern const NativeClass kPhantomReferenceNatives;
extern const NativeClass kProcessHandleNatives;
extern const NativeClass kProcessInfoNatives;
extern const NativeClass kProcessNatives;
extern const NativeClass kReferenceNatives;
extern const NativeClass kRuntimeNatives;
extern const NativeClass kSecurityManagerNatives;
extern const NativeClass kShutdownNatives;
extern const NativeClass kStrictMathNatives;
extern const NativeClass kStringNatives;
extern const NativeClass kStringUtf16Natives;
extern const NativeClass kSystemNatives;
extern const NativeClass kThreadNatives;
extern const NativeClass kThrowableNatives;
extern const NativeClass kTimeZoneNatives;

namespace {

constexpr std::array kLangClasses{
    &kAccessControllerNatives, &kAtomicLongNatives,      &kBacktraceElementNatives, &kClassIdentityNatives,
    &kClassLoaderNatives,      &kDoubleNatives,          &kEnvironmentNatives,      &kFloatNatives,
    &kModuleNatives,           &kNullPointerNatives,     &kObjectNatives,           &kPhantomReferenceNatives,
    &kProcessHandleNatives,    &kProcessInfoNatives,     &kProcessNatives,          &kReferenceNatives,
    &kRuntimeNatives,          &kSecurityManagerNatives, &kShutdownNatives,         &kStrictMathNatives,
    &kStringNatives,           &kStringUtf16Natives,     &kSystemNatives,           &kThreadNatives,
    &kThrowableNatives,        &kTimeZoneNatives,
};
constexpr std::array kLangReplaced{&kAccessControllerReplacements, &kMathReplacements, &kObjectReplacements};

}  // namespace

constinit const NativeGroup kLangNatives{.classes = kLangClasses, .replacements = kLangReplaced};

}  // namespace demi
