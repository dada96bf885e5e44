// Demi has no sockets, and presents a machine without a network: making a socket throws, there are no
// interfaces, and the only name that resolves is the machine's own, which libraries ask for in passing.
#include <strings.h>
#include <unistd.h>

#include <climits>

#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

constexpr std::array<uint8_t, 4> kLoopbackAddress{127, 0, 0, 1};

template <class Result>
Result refuseSocket(JavaThread& thread) {
  throwNew(thread, errors::kSocket, "Demi does not support sockets");
}

std::string machineName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return gethostname(name.data(), HOST_NAME_MAX) == 0 ? name.data() : "localhost";
}

Handle localHostName(JavaThread& thread) { return newStringFromUtf8(thread, machineName()); }

Handle addressesOfHost(JavaThread& thread, const Handle& /*self*/, const Handle& host) {
  const std::string name = toSystemName(thread, requireNonNull(thread, host)).value_or("(not a name)");
  if (strcasecmp(name.c_str(), "localhost") != 0 && strcasecmp(name.c_str(), machineName().c_str()) != 0) {
    throwNew(thread, errors::kUnknownHost, "{}: Demi does not support name resolution", name);
  }
  const Handle address =
      construct(thread, jdk::kNewInet4Address, host, newByteArray(thread, kLoopbackAddress));
  return newObjectArray(thread, loadBootClass(thread, jdk::kInetAddress), std::span(&address, 1));
}

Handle hostOfAddress(JavaThread& thread, const Handle& /*self*/, const Handle& address) {
  const auto bytes = address.elements<uint8_t>();
  if (!std::equal(bytes.begin(), bytes.end(), kLoopbackAddress.begin(), kLoopbackAddress.end())) {
    throwNew(thread, errors::kUnknownHost, "Demi does not support name resolution");
  }
  return newString(thread, "localhost");
}

}  // namespace

DEMI_NATIVES(InetAddress, "java/net/InetAddress") = {
    {"init", "()V", kDoNothing},
};

DEMI_NATIVES(Inet4Address, "java/net/Inet4Address") = {
    {"init", "()V", kDoNothing},
};

DEMI_NATIVES(Inet6Address, "java/net/Inet6Address") = {
    {"init", "()V", kDoNothing},
};

DEMI_NATIVES(DatagramPacket, "java/net/DatagramPacket") = {
    {"init", "()V", kDoNothing},
};

DEMI_NATIVES(InetAddressImplFactory, "java/net/InetAddressImplFactory") = {
    {"isIPv6Supported", "()Z", kReturn<false>},
};

DEMI_NATIVES(Inet4AddressImpl, "java/net/Inet4AddressImpl") = {
    {"getLocalHostName", "()Ljava/lang/String;", kNative<localHostName>},
    {"lookupAllHostAddr", "(Ljava/lang/String;)[Ljava/net/InetAddress;", kNative<addressesOfHost>},
    {"getHostByAddr", "([B)Ljava/lang/String;", kNative<hostOfAddress>},
    {"isReachable0", "([BI[BI)Z", kNative<refuseSocket<bool>>},
};

DEMI_NATIVES(NetworkInterface, "java/net/NetworkInterface") = {
    {"init", "()V", kDoNothing},
    {"getAll", "()[Ljava/net/NetworkInterface;", kReturnNull},
    {"getByName0", "(Ljava/lang/String;)Ljava/net/NetworkInterface;", kReturnNull},
    {"getByIndex0", "(I)Ljava/net/NetworkInterface;", kReturnNull},
    {"getByInetAddress0", "(Ljava/net/InetAddress;)Ljava/net/NetworkInterface;", kReturnNull},
    {"boundInetAddress0", "(Ljava/net/InetAddress;)Z", kReturn<false>},
};

DEMI_NATIVES(DefaultProxySelector, "sun/net/spi/DefaultProxySelector") = {
    {"init", "()Z", kReturn<false>},
};

DEMI_NATIVES(LinuxSocketOptions, "jdk/net/LinuxSocketOptions") = {
    {"keepAliveOptionsSupported0", "()Z", kReturn<false>},
    {"quickAckSupported0", "()Z", kReturn<false>},
    {"incomingNapiIdSupported0", "()Z", kReturn<false>},
};

DEMI_NATIVES(Net, "sun/nio/ch/Net") = {
    {"initIDs", "()V", kDoNothing},
    {"isIPv6Available0", "()Z", kReturn<false>},
    {"isReusePortAvailable0", "()Z", kReturn<false>},
    {"shouldShutdownWriteBeforeClose0", "()Z", kReturn<false>, jdk::kAll | jdk::kOptional},
    {"isExclusiveBindAvailable", "()I", kReturn<-1>},
    {"socket0", "(ZZZZ)I", kNative<refuseSocket<int32_t>>},
};

DEMI_NATIVES(UnixDomainSockets, "sun/nio/ch/UnixDomainSockets") = {
    {"init", "()Z", kReturn<true>},
    {"socket0", "()I", kNative<refuseSocket<int32_t>>},
};

}  // namespace demi
