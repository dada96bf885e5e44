#include "runtime/natives/native.h"

namespace demi {

extern const NativeClass kMethodHandleSupportNatives;
extern const NativeClass kMethodHandleNatives;
extern const NativeClass kStackWalkerNatives;
extern const NativeClass kStackStreamFactoryNatives;

namespace {

constexpr std::array kInvokeClasses{&kMethodHandleSupportNatives, &kMethodHandleNatives, &kStackWalkerNatives,
                                    &kStackStreamFactoryNatives};

}  // namespace

constinit const NativeGroup kInvokeNatives{.classes = kInvokeClasses};

}  // namespace demi
