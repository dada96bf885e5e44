// Stands in for runtime/natives/net/ in a build that leaves that out. It presents a machine without a
// network: making a socket throws, there are no interfaces, and only the machine's own names resolve.
#include "runtime/natives/native.h"
#include "runtime/natives/nio/local_names.h"
#include "runtime/objects/exceptions.h"

namespace demi {
namespace {

constexpr std::string_view kNoSockets = "This build of Demi has no sockets: DEMI_SOCKETS is off";

template <class Result>
Result refuseSocket(JavaThread& thread) {
  throwNew(thread, errors::kSocket, "{}", kNoSockets);
}

Handle addressesOfHost(JavaThread& thread, const Handle& /*self*/, const Handle& host) {
  return addressesOfLocalName(thread, host, kNoSockets);
}

Handle hostOfAddress(JavaThread& thread, const Handle& /*self*/, const Handle& address) {
  return nameOfLocalAddress(thread, address, kNoSockets);
}

}  // namespace

DEMI_NATIVES(NoIpv6, "java/net/InetAddressImplFactory") = {
    {"isIPv6Supported", "()Z", kReturn<false>, jdk::k17},
};

DEMI_NATIVES(IpVersions, "java/net/InetAddress") = {
    {"isIPv4Available", "()Z", kReturn<true>, jdk::kSince21},
    {"isIPv6Supported", "()Z", kReturn<false>, jdk::kSince21},
};

DEMI_NATIVES(NoLookUp, "java/net/Inet4AddressImpl") = {
    {"getLocalHostName", "()Ljava/lang/String;", kNative<machineNameString>},
    {"lookupAllHostAddr", "(Ljava/lang/String;)[Ljava/net/InetAddress;", kNative<addressesOfHost>},
    {"getHostByAddr", "([B)Ljava/lang/String;", kNative<hostOfAddress>},
    {"isReachable0", "([BI[BI)Z", kNative<refuseSocket<bool>>},
};

DEMI_NATIVES(NoInterfaces, "java/net/NetworkInterface") = {
    {"getAll", "()[Ljava/net/NetworkInterface;", kReturnNull},
    {"getByName0", "(Ljava/lang/String;)Ljava/net/NetworkInterface;", kReturnNull},
    {"getByIndex0", "(I)Ljava/net/NetworkInterface;", kReturnNull},
    {"getByInetAddress0", "(Ljava/net/InetAddress;)Ljava/net/NetworkInterface;", kReturnNull},
    {"boundInetAddress0", "(Ljava/net/InetAddress;)Z", kReturn<false>},
};

// For SocketPermission, which then takes the usual range.
DEMI_NATIVES(NoPorts, "sun/net/PortConfig") = {
    {"getLower0", "()I", kReturn<-1>},
    {"getUpper0", "()I", kReturn<-1>},
};

DEMI_NATIVES(NoDomain, "sun/net/dns/ResolverConfigurationImpl") = {
    {"fallbackDomain0", "()Ljava/lang/String;", kReturnNull},
};

DEMI_NATIVES(NoSocketOptions, "jdk/net/LinuxSocketOptions") = {
    {"keepAliveOptionsSupported0", "()Z", kReturn<false>},
    {"quickAckSupported0", "()Z", kReturn<false>},
    {"incomingNapiIdSupported0", "()Z", kReturn<false>},
};

DEMI_NATIVES(NoSockets, "sun/nio/ch/Net") = {
    {"isIPv6Available0", "()Z", kReturn<false>},
    {"isReusePortAvailable0", "()Z", kReturn<false>},
    {"socket0", "(ZZZZ)I", kNative<refuseSocket<int32_t>>},
};

DEMI_NATIVES(NoUnixSockets, "sun/nio/ch/UnixDomainSockets") = {
    {"init", "()Z", kReturn<true>},
    {"socket0", "()I", kNative<refuseSocket<int32_t>>},
};

// -1 for a copy of standard input, and for its type, says that it is no socket.
DEMI_NATIVES(NoInheritedChannel, "sun/nio/ch/InheritedChannel") = {
    {"initIDs", "()V", kDoNothing}, {"open0", "(Ljava/lang/String;I)I", kReturn<-1>},
    {"dup", "(I)I", kReturn<-1>},   {"soType0", "(I)I", kReturn<-1>},
    {"close0", "(I)V", kDoNothing},
};

}  // namespace demi
