#include "runtime/natives/native.h"

namespace demi {

extern const NativeClass kReflectionNatives;
extern const NativeClass kClassMemberNatives;
extern const NativeClass kClassNestingNatives;
extern const NativeClass kArrayNatives;
extern const NativeClass kMethodAccessorNatives;
extern const NativeClass kConstructorAccessorNatives;
extern const NativeClass kExecutableNatives;
extern const NativeClass kFieldNatives;
extern const NativeClass kConstantPoolNatives;

namespace {

constexpr std::array kReflectClasses{
    &kReflectionNatives, &kClassMemberNatives,    &kClassNestingNatives,
    &kArrayNatives,      &kMethodAccessorNatives, &kConstructorAccessorNatives,
    &kExecutableNatives, &kFieldNatives,          &kConstantPoolNatives};

}  // namespace

constinit const NativeGroup kReflectNatives{.classes = kReflectClasses};

}  // namespace demi
