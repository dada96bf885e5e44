// Multicast groups. Java gives an IPv4 address as an int, and one of IPv6 as bytes.
#include <bit>

#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/native.h"
#include "runtime/natives/net/network_policy.h"
#include "runtime/natives/net/socket_calls.h"

namespace demi {
namespace {

in_addr ipv4Of(int32_t bits) { return {htonl(bits)}; }

// To join a group is to listen on its address, at the socket's port.
void requireGroup(JavaThread& thread, const Handle& socket, SocketAddress group) {
  if (hasWholeNetwork(thread)) return;
  group.setPort(localAddressOf(thread, HeldDescriptor(thread, socket).number()).port());
  requireAddress(thread, AddressRule::Use::Listen, group);
}

template <class Request>
int32_t setMulticastOption(JavaThread& thread, const Handle& socket, int level, int name,
                           const Request& request) {
  return orSocketException(thread, callOnSocket(thread, socket, [&](int fd) {
                             return setsockopt(fd, level, name, &request, sizeof(request));
                           }));
}

int32_t changeIpv4Source(JavaThread& thread, const Handle& socket, int name, int32_t group, int32_t interface,
                         int32_t source) {
  return setMulticastOption(thread, socket, IPPROTO_IP, name,
                            ip_mreq_source{.imr_multiaddr = ipv4Of(group),
                                           .imr_interface = ipv4Of(interface),
                                           .imr_sourceaddr = ipv4Of(source)});
}

// A source of 0 stands for all.
int32_t joinOrLeaveIpv4(JavaThread& thread, bool joins, const Handle& socket, int32_t group,
                        int32_t interface, int32_t source) {
  const sockaddr_in address{.sin_family = AF_INET, .sin_addr = ipv4Of(group)};
  if (joins) requireGroup(thread, socket, {&address, sizeof(address)});
  if (source != 0) {
    return changeIpv4Source(thread, socket, joins ? IP_ADD_SOURCE_MEMBERSHIP : IP_DROP_SOURCE_MEMBERSHIP,
                            group, interface, source);
  }
  return setMulticastOption(thread, socket, IPPROTO_IP, joins ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP,
                            ip_mreq{.imr_multiaddr = ipv4Of(group), .imr_interface = ipv4Of(interface)});
}

int32_t blockOrUnblockIpv4(JavaThread& thread, bool blocks, const Handle& socket, int32_t group,
                           int32_t interface, int32_t source) {
  return changeIpv4Source(thread, socket, blocks ? IP_BLOCK_SOURCE : IP_UNBLOCK_SOURCE, group, interface,
                          source);
}

int32_t changeIpv6Source(JavaThread& thread, const Handle& socket, int name, const Handle& group,
                         int32_t interface, const Handle& source) {
  return setMulticastOption(thread, socket, IPPROTO_IPV6, name,
                            group_source_req{.gsr_interface = static_cast<uint32_t>(interface),
                                             .gsr_group = SocketAddress::ofBytes(group).storage(),
                                             .gsr_source = SocketAddress::ofBytes(source).storage()});
}

// A source of null stands for all.
int32_t joinOrLeaveIpv6(JavaThread& thread, bool joins, const Handle& socket, const Handle& group,
                        int32_t interface, const Handle& source) {
  const SocketAddress address = SocketAddress::ofBytes(group);
  if (joins) requireGroup(thread, socket, address);
  if (source) {
    return changeIpv6Source(thread, socket, joins ? MCAST_JOIN_SOURCE_GROUP : MCAST_LEAVE_SOURCE_GROUP, group,
                            interface, source);
  }
  return setMulticastOption(thread, socket, IPPROTO_IPV6, joins ? IPV6_ADD_MEMBERSHIP : IPV6_DROP_MEMBERSHIP,
                            ipv6_mreq{.ipv6mr_multiaddr = std::bit_cast<in6_addr>(address.ip()),
                                      .ipv6mr_interface = static_cast<unsigned>(interface)});
}

int32_t blockOrUnblockIpv6(JavaThread& thread, bool blocks, const Handle& socket, const Handle& group,
                           int32_t interface, const Handle& source) {
  return changeIpv6Source(thread, socket, blocks ? MCAST_BLOCK_SOURCE : MCAST_UNBLOCK_SOURCE, group,
                          interface, source);
}

// The interface that a socket sends through is named by an address in IPv4, and by its index in IPv6.

int32_t ipv4SendingInterface(JavaThread& thread, const Handle& socket) {
  return static_cast<int32_t>(
      ntohl(socketOption(thread, HeldDescriptor(thread, socket).number(), IPPROTO_IP, IP_MULTICAST_IF)));
}

void setIpv4SendingInterface(JavaThread& thread, const Handle& socket, int32_t address) {
  setMulticastOption(thread, socket, IPPROTO_IP, IP_MULTICAST_IF, ipv4Of(address));
}

int32_t ipv6SendingInterface(JavaThread& thread, const Handle& socket) {
  return socketOption(thread, HeldDescriptor(thread, socket).number(), IPPROTO_IPV6, IPV6_MULTICAST_IF);
}

void setIpv6SendingInterface(JavaThread& thread, const Handle& socket, int32_t index) {
  setMulticastOption(thread, socket, IPPROTO_IPV6, IPV6_MULTICAST_IF, index);
}

}  // namespace

DEMI_NATIVES(Multicast, "sun/nio/ch/Net") = {
    // A socket of IPv6 can join a group of IPv4, through the options of IPv4.
    {"canIPv6SocketJoinIPv4Group0", "()Z", kReturn<true>},
    {"canJoin6WithIPv4Group0", "()Z", kReturn<false>},
    {"joinOrDrop4", "(ZLjava/io/FileDescriptor;III)I", kNative<joinOrLeaveIpv4>},
    {"blockOrUnblock4", "(ZLjava/io/FileDescriptor;III)I", kNative<blockOrUnblockIpv4>},
    {"joinOrDrop6", "(ZLjava/io/FileDescriptor;[BI[B)I", kNative<joinOrLeaveIpv6>},
    {"blockOrUnblock6", "(ZLjava/io/FileDescriptor;[BI[B)I", kNative<blockOrUnblockIpv6>},
    {"getInterface4", "(Ljava/io/FileDescriptor;)I", kNative<ipv4SendingInterface>},
    {"setInterface4", "(Ljava/io/FileDescriptor;I)V", kNative<setIpv4SendingInterface>},
    {"getInterface6", "(Ljava/io/FileDescriptor;)I", kNative<ipv6SendingInterface>},
    {"setInterface6", "(Ljava/io/FileDescriptor;I)V", kNative<setIpv6SendingInterface>},
};

}  // namespace demi
