#include "runtime/natives/native.h"

namespace demi {

extern const NativeClass kCgroupNatives;
extern const NativeClass kClassLoadingBeanNatives;
extern const NativeClass kCollectorBeanNatives;
extern const NativeClass kDiagnosticBeanNatives;
extern const NativeClass kFlagNatives;
extern const NativeClass kMemoryBeanNatives;
extern const NativeClass kMemoryManagerBeanNatives;
extern const NativeClass kOperatingSystemBeanNatives;
extern const NativeClass kRuntimeBeanNatives;
extern const NativeClass kThreadBeanNatives;
extern const NativeClass kThreadCountNatives;

namespace {

constexpr std::array kManagementClasses{
    &kCgroupNatives,      &kClassLoadingBeanNatives, &kCollectorBeanNatives,     &kDiagnosticBeanNatives,
    &kFlagNatives,        &kMemoryBeanNatives,       &kMemoryManagerBeanNatives, &kOperatingSystemBeanNatives,
    &kRuntimeBeanNatives, &kThreadBeanNatives,       &kThreadCountNatives,
};

}  // namespace

constinit const NativeGroup kManagementNatives{.classes = kManagementClasses};

}  // namespace demi
