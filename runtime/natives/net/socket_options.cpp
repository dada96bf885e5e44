// The options of sockets, standard and extended. Java has the system's numbers for the standard ones.
#include <netinet/ip.h>
#include <netinet/tcp.h>

#include <cerrno>

#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/native.h"
#include "runtime/natives/net/socket_calls.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

bool isLingerOption(int32_t level, int32_t name) { return level == SOL_SOCKET && name == SO_LINGER; }

// The kernel's own lingering is a wait inside close that nothing could end. So it is only told of a time of
// 0, which resets the connection. closeFileDescriptor waits for any other.
void setLinger(JavaThread& thread, int socket, int32_t seconds) {
  const linger value{.l_onoff = seconds == 0 ? 1 : 0, .l_linger = 0};
  orSocketException(thread, systemCall(thread, [&] {
                      return setsockopt(socket, SOL_SOCKET, SO_LINGER, &value, sizeof(value));
                    }));
  thread.vm.hostResources().change(socket, [&](OpenFile& file) { file.lingerSeconds = seconds; });
}

// `isPortable` asks for the value as other systems have it, where Linux differs.
int32_t getStandardOption(JavaThread& thread, const Handle& socket, bool isPortable, int32_t level,
                          int32_t name) {
  const HeldDescriptor held(thread, socket);
  if (isLingerOption(level, name)) return thread.vm.hostResources().describe(held.number()).lingerSeconds;
  const int32_t value = socketOption(thread, held.number(), level, name);
  // Linux doubles the size that it was given, to make room for its bookkeeping.
  return isPortable && level == SOL_SOCKET && (name == SO_SNDBUF || name == SO_RCVBUF) ? value / 2 : value;
}

void setStandardOption(JavaThread& thread, const Handle& socket, bool isPortable, int32_t level, int32_t name,
                       int32_t value, bool /*isIpv6*/) {
  const HeldDescriptor held(thread, socket);
  if (isLingerOption(level, name)) {
    setLinger(thread, held.number(), value);
    return;
  }
  if (isPortable && level == IPPROTO_IP && name == IP_TOS) value &= IPTOS_TOS_MASK | IPTOS_PREC_MASK;
  setSocketOption(thread, held.number(), level, name, value);
  // A socket of IPv6 also sends packets of IPv4, which have an option of their own.
  if (level == IPPROTO_IPV6 && name == IPV6_TCLASS)
    setSocketOption(thread, held.number(), IPPROTO_IP, IP_TOS, value);
}

template <class Value, int kLevel, int kName>
Value getExtendedOption(JavaThread& thread, int32_t socket) {
  return static_cast<Value>(socketOption(thread, socket, kLevel, kName));
}

template <class Value, int kName>
void setTcpOption(JavaThread& thread, int32_t socket, Value value) {
  setSocketOption(thread, socket, IPPROTO_TCP, kName, value);
}

bool forbidsFragments(JavaThread& thread, int32_t socket, bool isIpv6) {
  return isIpv6 ? socketOption(thread, socket, IPPROTO_IPV6, IPV6_MTU_DISCOVER) == IPV6_PMTUDISC_DO
                : socketOption(thread, socket, IPPROTO_IP, IP_MTU_DISCOVER) == IP_PMTUDISC_DO;
}

void forbidFragments(JavaThread& thread, int32_t socket, bool forbids, bool isIpv6) {
  if (isIpv6)
    setSocketOption(thread, socket, IPPROTO_IPV6, IPV6_MTU_DISCOVER,
                    forbids ? IPV6_PMTUDISC_DO : IPV6_PMTUDISC_DONT);
  setSocketOption(thread, socket, IPPROTO_IP, IP_MTU_DISCOVER, forbids ? IP_PMTUDISC_DO : IP_PMTUDISC_DONT);
}

// The user is in the high half, and the group in the low.
int64_t peerCredentials(JavaThread& thread, int32_t socket) {
  ucred peer{};
  socklen_t size = sizeof(peer);
  orSocketException(
      thread, systemCall(thread, [&] { return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size); }));
  if (peer.uid == static_cast<uid_t>(-1)) throwNew(thread, errors::kSocket, "{}", errorText(ENOTCONN));
  return static_cast<int64_t>(uint64_t{peer.uid} << 32 | peer.gid);
}

}  // namespace

DEMI_NATIVES(StandardSocketOptions, "sun/nio/ch/Net") = {
    {"isReusePortAvailable0", "()Z", kReturn<true>},
    {"shouldSetBothIPv4AndIPv6Options0", "()Z", kReturn<true>},
    {"canUseIPv6OptionsWithIPv4LocalAddress0", "()Z", kReturn<true>},
    {"getIntOption0", "(Ljava/io/FileDescriptor;ZII)I", kNative<getStandardOption>},
    {"setIntOption0", "(Ljava/io/FileDescriptor;ZIIIZ)V", kNative<setStandardOption>},
};

DEMI_NATIVES(LinuxSocketOptions, "jdk/net/LinuxSocketOptions") = {
    {"quickAckSupported0", "()Z", kReturn<true>},
    {"getQuickAck0", "(I)Z", kNative<getExtendedOption<bool, IPPROTO_TCP, TCP_QUICKACK>>},
    {"setQuickAck0", "(IZ)V", kNative<setTcpOption<bool, TCP_QUICKACK>>},
    {"keepAliveOptionsSupported0", "()Z", kReturn<true>},
    {"getTcpKeepAliveProbes0", "(I)I", kNative<getExtendedOption<int32_t, IPPROTO_TCP, TCP_KEEPCNT>>},
    {"setTcpKeepAliveProbes0", "(II)V", kNative<setTcpOption<int32_t, TCP_KEEPCNT>>},
    {"getTcpKeepAliveTime0", "(I)I", kNative<getExtendedOption<int32_t, IPPROTO_TCP, TCP_KEEPIDLE>>},
    {"setTcpKeepAliveTime0", "(II)V", kNative<setTcpOption<int32_t, TCP_KEEPIDLE>>},
    {"getTcpKeepAliveIntvl0", "(I)I", kNative<getExtendedOption<int32_t, IPPROTO_TCP, TCP_KEEPINTVL>>},
    {"setTcpKeepAliveIntvl0", "(II)V", kNative<setTcpOption<int32_t, TCP_KEEPINTVL>>},
    {"incomingNapiIdSupported0", "()Z", kReturn<true>},
    {"getIncomingNapiId0", "(I)I", kNative<getExtendedOption<int32_t, SOL_SOCKET, SO_INCOMING_NAPI_ID>>},
    {"getSoPeerCred0", "(I)J", kNative<peerCredentials>},
    {"getIpDontFragment0", "(IZ)Z", kNative<forbidsFragments>, jdk::kSince21},
    {"setIpDontFragment0", "(IZZ)V", kNative<forbidFragments>, jdk::kSince21},
};

}  // namespace demi
