// Sending and receiving datagrams. Each call moves one, which may be empty.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "runtime/natives/addresses.h"
#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/native.h"
#include "runtime/natives/net/network_policy.h"
#include "runtime/natives/net/socket_calls.h"
#include "runtime/natives/nio/io_status.h"
#include "runtime/objects/exceptions.h"

namespace demi {
namespace {

// Linux reports that an earlier datagram found no receiver as an error of a later call.
void checkPortReachable(JavaThread& thread, CallResult result) {
  if (result.error == ECONNREFUSED) throwNew(thread, errors::kPortUnreachable);
}

int32_t datagramStatus(JavaThread& thread, CallResult result) {
  checkPortReachable(thread, result);
  return result.error == EAGAIN ? IoStatus::kUnavailable : orSocketException(thread, result);
}

// Anyone can send to a socket that has a port. Java hears them if it may listen there, or could have asked.
bool mayHear(JavaThread& thread, int socket, const SocketAddress& sender) {
  return mayUseAddress(thread, AddressRule::Use::Connect, sender) ||
         mayUseAddress(thread, AddressRule::Use::Listen, localAddressOf(thread, socket));
}

// Drops the datagrams that Java may not hear, before anything of them reaches its buffer. Succeeds if the
// next one may be received.
CallResult dropRefusedDatagrams(JavaThread& thread, int socket) {
  if (hasWholeNetwork(thread)) return {};
  for (;;) {
    SocketAddress sender;
    const auto receiveNothing = [&](int flags) {
      char nothing = 0;
      return systemCall(thread, [&] {
        return recvfrom(socket, &nothing, 0, flags | MSG_DONTWAIT, sender.raw(), &sender.size());
      });
    };
    const CallResult next = receiveNothing(MSG_PEEK);
    if (next.failed() || mayHear(thread, socket, sender)) return next;
    receiveNothing(0);
    // Strangers could keep this loop going, unless the socket has a peer. And then it must go on: having
    // connected, Java discards what came before, up to the first call that finds nothing.
    if (!peerAddressOf(socket)) return {.value = -1, .error = EAGAIN};
  }
}

int32_t receiveDatagram(JavaThread& thread, const Handle& socket, int64_t buffer, int32_t size,
                        int64_t senderAddress, bool isConnected) {
  const HeldDescriptor held(thread, socket);
  SocketAddress sender;
  CallResult result{};
  do {
    result = dropRefusedDatagrams(thread, held.number());
    if (result.failed()) continue;
    result = systemCall(thread, [&] {
      return recvfrom(held.number(), pointerAt(buffer), size, MSG_DONTWAIT, sender.raw(), &sender.size());
    });
  } while (result.error == ECONNREFUSED && !isConnected);
  if (!result.failed()) std::memcpy(pointerAt(senderAddress), sender.raw(), sizeof(sockaddr_in6));
  return datagramStatus(thread, result);
}

int32_t sendDatagram(JavaThread& thread, const Handle& socket, int64_t buffer, int32_t size,
                     int64_t targetAddress, int32_t targetSize) {
  const SocketAddress target(pointerAt(targetAddress), targetSize);
  requireAddress(thread, AddressRule::Use::Connect, target);
  return datagramStatus(thread, callOnSocket(thread, socket, [&](int fd) {
                          return sendto(fd, pointerAt(buffer), size, MSG_DONTWAIT | MSG_NOSIGNAL,
                                        target.raw(), target.size());
                        }));
}

void disconnectDatagrams(JavaThread& thread, const Handle& socket, bool /*isIpv6*/) {
  const SocketAddress nobody;
  orSocketException(
      thread, callOnSocket(thread, socket, [&](int fd) { return connect(fd, nobody.raw(), nobody.size()); }));
}

// The rest is for a socket that is connected.

template <bool kSends>
int64_t moveScatteredDatagram(JavaThread& thread, const Handle& socket, int64_t buffers, int32_t count) {
  msghdr message{.msg_iov = pointerAt<iovec>(buffers), .msg_iovlen = static_cast<size_t>(count)};
  const HeldDescriptor held(thread, socket);
  CallResult result = kSends ? CallResult{} : dropRefusedDatagrams(thread, held.number());
  if (!result.failed()) {
    result = systemCall(thread, [&] {
      return kSends ? sendmsg(held.number(), &message, MSG_DONTWAIT | MSG_NOSIGNAL)
                    : recvmsg(held.number(), &message, MSG_DONTWAIT);
    });
  }
  checkPortReachable(thread, result);
  return kSends ? IoStatus::of(thread, result) : IoStatus::ofRead(thread, result);
}

template <bool kSends>
int32_t moveDatagram(JavaThread& thread, const Handle& socket, int64_t buffer, int32_t size) {
  const iovec only{.iov_base = pointerAt(buffer), .iov_len = static_cast<size_t>(size)};
  return static_cast<int32_t>(moveScatteredDatagram<kSends>(thread, socket, addressOf(&only), 1));
}

// If a disconnected socket cannot get its port back, Java puts a new socket behind the same number.
void replaceSocket(JavaThread& thread, const Handle& fresh, const Handle& old) {
  const HeldDescriptor source(thread, fresh);
  orIoException(thread,
                callOnSocket(thread, old, [&](int fd) { return dup3(source.number(), fd, O_CLOEXEC); }));
}

}  // namespace

DEMI_NATIVES(DatagramChannel, "sun/nio/ch/DatagramChannelImpl") = {
    {"receive0", "(Ljava/io/FileDescriptor;JIJZ)I", kNative<receiveDatagram>},
    {"send0", "(Ljava/io/FileDescriptor;JIJI)I", kNative<sendDatagram>},
    {"disconnect0", "(Ljava/io/FileDescriptor;Z)V", kNative<disconnectDatagrams>},
};

DEMI_NATIVES(DatagramDispatcher, "sun/nio/ch/DatagramDispatcher") = {
    {"read0", "(Ljava/io/FileDescriptor;JI)I", kNative<moveDatagram<false>>},
    {"readv0", "(Ljava/io/FileDescriptor;JI)J", kNative<moveScatteredDatagram<false>>},
    {"write0", "(Ljava/io/FileDescriptor;JI)I", kNative<moveDatagram<true>>},
    {"writev0", "(Ljava/io/FileDescriptor;JI)J", kNative<moveScatteredDatagram<true>>},
    {"dup0", "(Ljava/io/FileDescriptor;Ljava/io/FileDescriptor;)V", kNative<replaceSocket>, jdk::kSince21},
};

DEMI_NATIVES(DatagramRepair, "sun/nio/ch/FileDispatcherImpl") = {
    {"dup0", "(Ljava/io/FileDescriptor;Ljava/io/FileDescriptor;)V", kNative<replaceSocket>, jdk::k17},
};

}  // namespace demi
