#include "runtime/natives/native.h"

namespace demi {

extern const NativeClass kCrc32Natives;
extern const NativeClass kAdler32Natives;
extern const NativeClass kDeflaterNatives;
extern const NativeClass kInflaterNatives;

namespace {

constexpr std::array kZipClasses{
    &kCrc32Natives,
    &kAdler32Natives,
    &kDeflaterNatives,
    &kInflaterNatives,
};

}  // namespace

constinit const NativeGroup kZipNatives{.classes = kZipClasses};

}  // namespace demi
