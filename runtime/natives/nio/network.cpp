// Demi has no sockets, and presents a machine without a network: making a socket throws, there are no
// interfaces, and the only name that resolves is the machine's own, which libraries ask for in passing.
#include <strings.h>
#include <unistd.h>

#include <climits>

#include "runtime/loader/class_loading.h"
#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

constexpr std::string_view kUnknownHost = "java/net/UnknownHostException";
constexpr std::array<uint8_t, 4> kLoopbackAddress{127, 0, 0, 1};

void refuseSocket(JavaThread& thread) {
  throwNew(thread, "java/net/SocketException", "Demi does not support sockets");
}

std::string machineName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return gethostname(name.data(), HOST_NAME_MAX) == 0 ? name.data() : "localhost";
}

Handle localHostName(JavaThread& thread) { return newStringFromUtf8(thread, machineName()); }

Handle addressesOfHost(JavaThread& thread, const Handle& /*self*/, const Handle& host) {
  const std::string name = toSystemName(thread, requireNonNull(thread, host)).value_or("(not a name)");
  if (strcasecmp(name.c_str(), "localhost") != 0 && strcasecmp(name.c_str(), machineName().c_str()) != 0) {
    throwNew(thread, kUnknownHost, "{}: Demi does not support name resolution", name);
  }
  const Handle address = construct(thread, "java/net/Inet4Address", "(Ljava/lang/String;[B)V", host,
                                   newByteArray(thread, kLoopbackAddress));
  return newObjectArray(thread, loadBootClass(thread, "java/net/InetAddress"), std::span(&address, 1));
}

Handle hostOfAddress(JavaThread& thread, const Handle& /*self*/, const Handle& address) {
  const auto bytes = address.elements<uint8_t>();
  if (!std::equal(bytes.begin(), bytes.end(), kLoopbackAddress.begin(), kLoopbackAddress.end())) {
    throwNew(thread, kUnknownHost, "Demi does not support name resolution");
  }
  return newString(thread, "localhost");
}

constexpr auto kOnlyInit = std::to_array<NativeMethod>({{"init", "()V", doNothing}});

constexpr auto kInetAddressImplFactoryMethods = std::to_array<NativeMethod>({
    {"isIPv6Supported", "()Z", doNothing},
});

constexpr auto kInet4AddressImplMethods = std::to_array<NativeMethod>({
    {"getLocalHostName", "()Ljava/lang/String;", kNative<localHostName>},
    {"lookupAllHostAddr", "(Ljava/lang/String;)[Ljava/net/InetAddress;", kNative<addressesOfHost>},
    {"getHostByAddr", "([B)Ljava/lang/String;", kNative<hostOfAddress>},
    {"isReachable0", "([BI[BI)Z", kNative<refuseSocket>},
});

constexpr auto kNetworkInterfaceMethods = std::to_array<NativeMethod>({
    {"init", "()V", doNothing},
    {"getAll", "()[Ljava/net/NetworkInterface;", doNothing},
    {"getByName0", "(Ljava/lang/String;)Ljava/net/NetworkInterface;", doNothing},
    {"getByIndex0", "(I)Ljava/net/NetworkInterface;", doNothing},
    {"getByInetAddress0", "(Ljava/net/InetAddress;)Ljava/net/NetworkInterface;", doNothing},
    {"boundInetAddress0", "(Ljava/net/InetAddress;)Z", doNothing},
});

constexpr auto kDefaultProxySelectorMethods = std::to_array<NativeMethod>({{"init", "()Z", doNothing}});

constexpr auto kNetMethods = std::to_array<NativeMethod>({
    {"initIDs", "()V", doNothing},
    {"isIPv6Available0", "()Z", doNothing},
    {"isReusePortAvailable0", "()Z", doNothing},
    {"shouldShutdownWriteBeforeClose0", "()Z", doNothing},
    {"isExclusiveBindAvailable", "()I", returnConstant<-1>},
    {"socket0", "(ZZZZ)I", kNative<refuseSocket>},
});

constexpr auto kLinuxSocketOptionsMethods = std::to_array<NativeMethod>({
    {"keepAliveOptionsSupported0", "()Z", doNothing},
    {"quickAckSupported0", "()Z", doNothing},
    {"incomingNapiIdSupported0", "()Z", doNothing},
});

constexpr auto kUnixDomainSocketsMethods = std::to_array<NativeMethod>({
    {"init", "()Z", returnConstant<true>},
    {"socket0", "()I", kNative<refuseSocket>},
});

}  // namespace

extern constinit const NativeClass kInetAddressNatives{"java/net/InetAddress", kOnlyInit};
extern constinit const NativeClass kInet4AddressNatives{"java/net/Inet4Address", kOnlyInit};
extern constinit const NativeClass kInet6AddressNatives{"java/net/Inet6Address", kOnlyInit};
extern constinit const NativeClass kDatagramPacketNatives{"java/net/DatagramPacket", kOnlyInit};
extern constinit const NativeClass kInetAddressImplFactoryNatives{"java/net/InetAddressImplFactory",
                                                                  kInetAddressImplFactoryMethods};
extern constinit const NativeClass kInet4AddressImplNatives{"java/net/Inet4AddressImpl",
                                                            kInet4AddressImplMethods};
extern constinit const NativeClass kNetworkInterfaceNatives{"java/net/NetworkInterface",
                                                            kNetworkInterfaceMethods};
extern constinit const NativeClass kDefaultProxySelectorNatives{"sun/net/spi/DefaultProxySelector",
                                                                kDefaultProxySelectorMethods};
extern constinit const NativeClass kLinuxSocketOptionsNatives{"jdk/net/LinuxSocketOptions",
                                                              kLinuxSocketOptionsMethods};
extern constinit const NativeClass kNetNatives{"sun/nio/ch/Net", kNetMethods};
extern constinit const NativeClass kUnixDomainSocketsNatives{"sun/nio/ch/UnixDomainSockets",
                                                             kUnixDomainSocketsMethods};

}  // namespace demi
