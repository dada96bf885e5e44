#include "runtime/natives/native.h"

namespace demi {

extern const NativeClass kConsoleNatives;
extern const NativeClass kFileDescriptorNatives;
extern const NativeClass kFileCleanableNatives;
extern const NativeClass kFileInputStreamNatives;
extern const NativeClass kFileOutputStreamNatives;
extern const NativeClass kRandomAccessFileNatives;
extern const NativeClass kObjectStreamClassNatives;
extern const NativeClass kFileSystemPreferencesNatives;
extern const NativeClass kUnixFileSystemNatives;

namespace {

constexpr std::array kIoClasses{
    &kConsoleNatives,           &kFileDescriptorNatives,        &kFileCleanableNatives,
    &kFileInputStreamNatives,   &kFileOutputStreamNatives,      &kRandomAccessFileNatives,
    &kObjectStreamClassNatives, &kFileSystemPreferencesNatives, &kUnixFileSystemNatives,
};

}  // namespace

constinit const NativeGroup kIoNatives{.classes = kIoClasses};

}  // namespace demi
