// Making, binding and connecting the sockets of IPv4 and IPv6, and reading from streams. Java writes to a
// socket and closes it as it does a pipe, in runtime/natives/nio/.
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

#include "runtime/natives/addresses.h"
#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/files/transfers.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/native.h"
#include "runtime/natives/net/network_policy.h"
#include "runtime/natives/net/socket_calls.h"
#include "runtime/natives/nio/io_status.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/strings.h"
#include "runtime/os/system_info.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// Java takes an inherited datagram socket to be of the version that it uses for its own.
bool inheritsIpv4Datagrams(JavaThread& thread) {
  SocketAddress address;
  return getsockname(STDIN_FILENO, address.raw(), &address.size()) == 0 && address.family() == AF_INET &&
         socketOption(thread, STDIN_FILENO, SOL_SOCKET, SO_TYPE) == SOCK_DGRAM;
}

// If so, Java makes all its sockets of that version, and reaches IPv4 through them too.
bool usesIpv6(JavaThread& thread) {
  return hasSomeNetwork(thread) && !inheritsIpv4Datagrams(thread) &&
         !call(thread, jdk::kIsPropertyTrue, newString(thread, "java.net.preferIPv4Stack")) &&
         !readSystemFile("/proc/net/if_inet6").empty() &&
         NewSocket(thread, AF_INET6, SOCK_STREAM).error() == 0;
}

// Linux would otherwise give a socket the datagrams of every group that anyone on the machine has joined.
void hearOnlyOwnGroups(JavaThread& thread, int socket, bool isIpv6) {
  const int off = 0;
  // Old kernels and emulators lack these options.
  systemCall(thread, [&] {
    if (isIpv6) setsockopt(socket, IPPROTO_IPV6, IPV6_MULTICAST_ALL, &off, sizeof(off));
    return setsockopt(socket, IPPROTO_IP, IP_MULTICAST_ALL, &off, sizeof(off));
  });
}

int32_t newIpSocket(JavaThread& thread, bool isIpv6, bool isStream, bool reusesAddress,
                    bool /*fastLoopback*/) {
  requireSomeNetwork(thread);
  NewSocket made(thread, isIpv6 ? AF_INET6 : AF_INET, isStream ? SOCK_STREAM : SOCK_DGRAM);
  const int socket = made.number();
  if (isIpv6) setSocketOption(thread, socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (reusesAddress) setSocketOption(thread, socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (!isStream) hearOnlyOwnGroups(thread, socket, isIpv6);
  return made.handOver();
}

// Clients bind too, to whatever port is free, and after a disconnect to the same one again. That lets nobody
// reach them: listening is checked as well, and so is each datagram that arrives.
void bindIpSocket(JavaThread& thread, const Handle& socket, bool isIpv6, bool /*isExclusive*/,
                  const Handle& host, int32_t port) {
  const SocketAddress given = SocketAddress::ofInetAddress(thread, host, port);
  const SocketAddress address = given.forSocket(thread, isIpv6);
  if (!hasWholeNetwork(thread) && port != 0) {
    const bool isDatagram =
        socketOption(thread, HeldDescriptor(thread, socket).number(), SOL_SOCKET, SO_TYPE) == SOCK_DGRAM;
    if (!isDatagram || !ephemeralPorts().has(port)) requireAddress(thread, AddressRule::Use::Listen, address);
  }
  orSocketException(
      thread, callOnSocket(thread, socket, [&](int fd) { return bind(fd, address.raw(), address.size()); }));
}

void listenOnSocket(JavaThread& thread, const Handle& socket, int32_t backlog) {
  requireAddress(thread, AddressRule::Use::Listen,
                 localAddressOf(thread, HeldDescriptor(thread, socket).number()));
  orSocketException(thread, callOnSocket(thread, socket, [&](int fd) { return listen(fd, backlog); }));
}

int32_t acceptIpConnection(JavaThread& thread, const Handle& listener, const Handle& accepted,
                           const Handle& peerHolder) {
  return acceptConnection(thread, listener, accepted, peerHolder, [&](const SocketAddress& peer) {
    return construct(thread, jdk::kNewInetSocketAddress, peer.toInetAddress(thread), int32_t{peer.port()});
  });
}

int32_t beginConnecting(JavaThread& thread, bool isIpv6, const Handle& socket, const Handle& host,
                        int32_t port) {
  const SocketAddress address = SocketAddress::ofInetAddress(thread, host, port).forSocket(thread, isIpv6);
  requireAddress(thread, AddressRule::Use::Connect, address);
  const CallResult result =
      callOnSocket(thread, socket, [&](int fd) { return connect(fd, address.raw(), address.size()); });
  if (result.error == EINPROGRESS) return IoStatus::kUnavailable;
  orSocketException(thread, result);
  return 1;
}

void checkConnected(JavaThread& thread, int32_t socket) {
  if (const int error = socketOption(thread, socket, SOL_SOCKET, SO_ERROR)) throwSocketError(thread, error);
}

bool awaitConnected(JavaThread& thread, const Handle& socket, int64_t timeoutMillis) {
  const HeldDescriptor held(thread, socket);
  const CallResult events = awaitEvents(thread, held.number(), POLLOUT, timeoutMillis);
  if (events.error == EINTR || orSocketException(thread, events) == 0) return false;
  checkConnected(thread, held.number());
  if ((events.value & POLLHUP) != 0) throwSocketError(thread, ENOTCONN);
  return true;
}

// Java's numbers for the directions are the system's.
void shutDownSocket(JavaThread& thread, const Handle& socket, int32_t directions) {
  const CallResult result = callOnSocket(thread, socket, [&](int fd) { return shutdown(fd, directions); });
  if (result.error != ENOTCONN) orSocketException(thread, result);
}

template <auto getAddress>
SocketAddress endOfSocket(JavaThread& thread, const Handle& socket) {
  SocketAddress address;
  orSocketException(thread, callOnSocket(thread, socket, [&](int fd) {
                      return getAddress(fd, address.raw(), &address.size());
                    }));
  return address;
}

template <auto getAddress>
Handle hostOfEnd(JavaThread& thread, const Handle& socket) {
  return endOfSocket<getAddress>(thread, socket).toInetAddress(thread);
}

template <auto getAddress>
int32_t portOfEnd(JavaThread& thread, const Handle& socket) {
  return endOfSocket<getAddress>(thread, socket).port();
}

int32_t bytesWaiting(JavaThread& thread, const Handle& socket) {
  int count = 0;
  orSocketException(thread,
                    callOnSocket(thread, socket, [&](int fd) { return ioctl(fd, FIONREAD, &count); }));
  return count;
}

int32_t sendUrgentByte(JavaThread& thread, const Handle& socket, int8_t byte) {
  const HeldDescriptor held(thread, socket);
  for (;;) {
    const CallResult result = systemCall(
        thread, [&] { return send(held.number(), &byte, 1, MSG_OOB | MSG_DONTWAIT | MSG_NOSIGNAL); });
    // Here alone, the class library does not wait for a blocking socket itself.
    if (result.error != EAGAIN || !thread.vm.hostResources().describe(held.number()).isBlocking)
      return IoStatus::of(thread, result);
    if (const CallResult events = awaitEvents(thread, held.number(), POLLOUT, -1); events.failed())
      return IoStatus::of(thread, events);
  }
}

// A socket holds at most one.
bool discardUrgentByte(JavaThread& thread, const Handle& socket) {
  char byte = 0;
  return callOnSocket(thread, socket, [&](int fd) {
           return recv(fd, &byte, 1, MSG_OOB | MSG_DONTWAIT);
         }).value > 0;
}

int64_t readFromStream(JavaThread& thread, const Handle& socket, std::span<iovec> buffers) {
  const CallResult result = readSome(thread, HeldDescriptor(thread, socket).number(), buffers);
  if (result.error == ECONNRESET) throwNew(thread, errors::kConnectionReset, "Connection reset");
  return IoStatus::ofRead<int64_t>(thread, result);
}

int32_t readSocket(JavaThread& thread, const Handle& socket, int64_t buffer, int32_t size) {
  iovec only{.iov_base = pointerAt(buffer), .iov_len = static_cast<size_t>(size)};
  return static_cast<int32_t>(readFromStream(thread, socket, {&only, 1}));
}

int64_t readSocketScattered(JavaThread& thread, const Handle& socket, int64_t buffers, int32_t count) {
  return readFromStream(thread, socket, std::span(pointerAt<iovec>(buffers), count));
}

}  // namespace

DEMI_NATIVES(InetAddressImplFactory, "java/net/InetAddressImplFactory") = {
    {"isIPv6Supported", "()Z", kNative<usesIpv6>, jdk::k17},
};

DEMI_NATIVES(IpVersions, "java/net/InetAddress") = {
    {"isIPv4Available", "()Z", kReturn<true>, jdk::kSince21},
    {"isIPv6Supported", "()Z", kNative<usesIpv6>, jdk::kSince21},
};

DEMI_NATIVES(Connections, "sun/nio/ch/Net") = {
    {"isIPv6Available0", "()Z", kNative<usesIpv6>},
    {"socket0", "(ZZZZ)I", kNative<newIpSocket>},
    {"bind0", "(Ljava/io/FileDescriptor;ZZLjava/net/InetAddress;I)V", kNative<bindIpSocket>},
    {"listen", "(Ljava/io/FileDescriptor;I)V", kNative<listenOnSocket>},
    {"accept", "(Ljava/io/FileDescriptor;Ljava/io/FileDescriptor;[Ljava/net/InetSocketAddress;)I",
     kNative<acceptIpConnection>},
    {"connect0", "(ZLjava/io/FileDescriptor;Ljava/net/InetAddress;I)I", kNative<beginConnecting>},
    {"pollConnect", "(Ljava/io/FileDescriptor;J)Z", kNative<awaitConnected>},
    {"shutdown", "(Ljava/io/FileDescriptor;I)V", kNative<shutDownSocket>},
    {"localInetAddress", "(Ljava/io/FileDescriptor;)Ljava/net/InetAddress;", kNative<hostOfEnd<getsockname>>},
    {"localPort", "(Ljava/io/FileDescriptor;)I", kNative<portOfEnd<getsockname>>},
    {"remoteInetAddress", "(Ljava/io/FileDescriptor;)Ljava/net/InetAddress;",
     kNative<hostOfEnd<getpeername>>},
    {"remotePort", "(Ljava/io/FileDescriptor;)I", kNative<portOfEnd<getpeername>>},
    {"available", "(Ljava/io/FileDescriptor;)I", kNative<bytesWaiting>},
    {"sendOOB", "(Ljava/io/FileDescriptor;B)I", kNative<sendUrgentByte>},
    {"discardOOB", "(Ljava/io/FileDescriptor;)Z", kNative<discardUrgentByte>},
};

DEMI_NATIVES(SocketDispatcher, "sun/nio/ch/SocketDispatcher") = {
    {"read0", "(Ljava/io/FileDescriptor;JI)I", kNative<readSocket>},
    {"readv0", "(Ljava/io/FileDescriptor;JI)J", kNative<readSocketScattered>},
};

DEMI_NATIVES(AsynchronousSocket, "sun/nio/ch/UnixAsynchronousSocketChannelImpl") = {
    {"checkConnect", "(I)V", kNative<checkConnected>},
};

}  // namespace demi
