#include "runtime/natives/native.h"

namespace demi {

extern const NativeClass kFileDispatcherImplNatives;
extern const NativeClass kFileKeyNatives;
extern const NativeClass kNativeThreadNatives;
extern const NativeClass kFileChannelImplNatives;
extern const NativeClass kMappedMemoryUtilsNatives;
extern const NativeClass kLinuxNativeDispatcherNatives;
extern const NativeClass kUnixStreamsNatives;
extern const NativeClass kInetAddressNatives;
extern const NativeClass kInet4AddressNatives;
extern const NativeClass kInet6AddressNatives;
extern const NativeClass kDatagramPacketNatives;
extern const NativeClass kInetAddressImplFactoryNatives;
extern const NativeClass kInet4AddressImplNatives;
extern const NativeClass kNetworkInterfaceNatives;
extern const NativeClass kDefaultProxySelectorNatives;
extern const NativeClass kLinuxSocketOptionsNatives;
extern const NativeClass kNetNatives;
extern const NativeClass kUnixDomainSocketsNatives;
extern const NativeClass kIoUtilNatives;
extern const NativeClass kEventFdNatives;
extern const NativeClass kEpollNatives;
extern const NativeClass kPollSelectorImplNatives;
extern const NativeClass kNetPollNatives;
extern const NativeClass kUnixAttributesNatives;
extern const NativeClass kUnixFilesNatives;
extern const NativeClass kUnixCopyFileNatives;
extern const NativeClass kLinuxWatchServiceNatives;

namespace {

constexpr std::array kNioClasses{
    &kFileDispatcherImplNatives,
    &kFileKeyNatives,
    &kNativeThreadNatives,
    &kFileChannelImplNatives,
    &kMappedMemoryUtilsNatives,
    &kLinuxNativeDispatcherNatives,
    &kUnixStreamsNatives,
    &kInetAddressNatives,
    &kInet4AddressNatives,
    &kInet6AddressNatives,
    &kDatagramPacketNatives,
    &kInetAddressImplFactoryNatives,
    &kInet4AddressImplNatives,
    &kNetworkInterfaceNatives,
    &kDefaultProxySelectorNatives,
    &kLinuxSocketOptionsNatives,
    &kNetNatives,
    &kUnixDomainSocketsNatives,
    &kIoUtilNatives,
    &kEventFdNatives,
    &kEpollNatives,
    &kPollSelectorImplNatives,
    &kNetPollNatives,
    &kUnixAttributesNatives,
    &kUnixFilesNatives,
    &kUnixCopyFileNatives,
    &kLinuxWatchServiceNatives,
};

}  // namespace

constinit const NativeGroup kNioNatives{.classes = kNioClasses};

}  // namespace demi
