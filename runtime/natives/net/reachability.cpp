// InetAddress.isReachable. A process that may send ICMP pings the host. Any other connects to its echo port,
// where even a refusal shows that the host is there.
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/base/clock.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/native.h"
#include "runtime/natives/net/network_policy.h"
#include "runtime/natives/net/socket_calls.h"

namespace demi {
namespace {

constexpr uint16_t kEchoPort = 7;

// The header of a ping and of its answer, in both versions.
struct EchoMessage {
  uint8_t type;
  uint8_t code;
  uint16_t checksum;
  uint16_t id;
  uint16_t sequence;
};

// The kernel works out the checksum for IPv6, but not for IPv4.
EchoMessage pingMessage(bool isIpv4, uint16_t id) {
  if (!isIpv4) return {.type = ICMP6_ECHO_REQUEST, .id = id};
  const uint32_t sum = uint32_t{htons(ICMP_ECHO << 8)} + id;
  return {.type = ICMP_ECHO, .checksum = static_cast<uint16_t>(~(sum + (sum >> 16))), .id = id};
}

// A raw socket gets every ICMP packet from its peer, and in IPv4 each with its IP header.
bool receivesEcho(JavaThread& thread, int socket, bool isIpv4, uint16_t id) {
  std::array<uint8_t, 128> packet{};
  const int64_t size =
      systemCall(thread, [&] { return recv(socket, packet.data(), packet.size(), 0); }).value;
  const int64_t start = isIpv4 ? 4 * (packet[0] & 0xf) : 0;
  const auto message = loadUnaligned<EchoMessage>(&packet.at(start));
  return size >= start + int64_t{sizeof(message)} && message.id == id &&
         message.type == (isIpv4 ? ICMP_ECHOREPLY : ICMP6_ECHO_REPLY);
}

bool answersPing(JavaThread& thread, int socket, bool isIpv4, int64_t deadline) {
  const EchoMessage ping = pingMessage(isIpv4, gettid());
  do {
    if (systemCall(thread, [&] { return send(socket, &ping, sizeof(ping), 0); }).failed()) return false;
    const int64_t nextPing = std::min(deadline, deadlineAfter(kNanosPerSecond));
    while (awaitEvents(thread, socket, POLLIN, millisUntil(nextPing)).value != 0) {
      if (receivesEcho(thread, socket, isIpv4, ping.id)) return true;
      if (millisUntil(nextPing) == 0) break;
    }
  } while (millisUntil(deadline) > 0);
  return false;
}

// `source` holds the bytes of the address to send from, or is null. A `timeToLive` of 0 is the default.
bool isHostReachable(JavaThread& thread, SocketAddress target, int32_t timeoutMillis, const Handle& source,
                     int32_t sourceScope, int32_t timeToLive) {
  target.setPort(kEchoPort);
  requireAddress(thread, AddressRule::Use::Connect, target);
  const int64_t deadline = deadlineAfterMillis(timeoutMillis);
  const bool isIpv4 = target.family() == AF_INET;

  std::optional<NewSocket> made;
  const bool pings =
      made.emplace(thread, target.family(), SOCK_RAW, isIpv4 ? int{IPPROTO_ICMP} : int{IPPROTO_ICMPV6})
          .error() == 0;
  if (!pings && made.emplace(thread, target.family(), SOCK_STREAM).error() == EAFNOSUPPORT) return false;
  const int socket = made->number();
  if (timeToLive > 0) {
    setSocketOption(thread, socket, isIpv4 ? int{IPPROTO_IP} : int{IPPROTO_IPV6},
                    isIpv4 ? IP_TTL : IPV6_UNICAST_HOPS, timeToLive);
  }
  if (source) {
    const SocketAddress from = SocketAddress::ofBytes(source, 0, sourceScope);
    orSocketException(thread, systemCall(thread, [&] { return bind(socket, from.raw(), from.size()); }));
  }

  int error = systemCall(thread, [&] { return connect(socket, target.raw(), target.size()); }).error;
  if (pings) return error == 0 && answersPing(thread, socket, isIpv4, deadline);
  while (error == EINPROGRESS) {
    const CallResult events = awaitEvents(thread, socket, POLLOUT, millisUntil(deadline));
    if (events.error == EINTR) continue;
    error = events.value > 0 ? socketOption(thread, socket, SOL_SOCKET, SO_ERROR) : ETIMEDOUT;
  }
  return error == 0 || error == ECONNREFUSED;
}

bool isIpv4Reachable(JavaThread& thread, const Handle& /*self*/, const Handle& target, int32_t timeoutMillis,
                     const Handle& source, int32_t timeToLive) {
  return isHostReachable(thread, SocketAddress::ofBytes(target), timeoutMillis, source, 0, timeToLive);
}

bool isEitherReachable(JavaThread& thread, const Handle& /*self*/, const Handle& target, int32_t scope,
                       int32_t timeoutMillis, const Handle& source, int32_t timeToLive, int32_t sourceScope) {
  return isHostReachable(thread, SocketAddress::ofBytes(target, 0, scope), timeoutMillis, source, sourceScope,
                         timeToLive);
}

}  // namespace

DEMI_NATIVES(Ipv4Reachability, "java/net/Inet4AddressImpl") = {
    {"isReachable0", "([BI[BI)Z", kNative<isIpv4Reachable>},
};

DEMI_NATIVES(Ipv6Reachability, "java/net/Inet6AddressImpl") = {
    {"isReachable0", "([BII[BII)Z", kNative<isEitherReachable>},
};

}  // namespace demi
