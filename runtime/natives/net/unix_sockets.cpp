// Unix-domain sockets, whose addresses are paths. Once connected, they are served like any other stream.
#include <cerrno>

#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/files/waiting.h"
#include "runtime/natives/native.h"
#include "runtime/natives/net/network_policy.h"
#include "runtime/natives/net/socket_calls.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

int32_t newUnixSocket(JavaThread& thread) {
  requireSomeNetwork(thread);
  return NewSocket(thread, AF_UNIX, SOCK_STREAM).handOver();
}

void bindUnixSocket(JavaThread& thread, const Handle& socket, const Handle& path) {
  const SocketAddress address = SocketAddress::ofUnixPath(thread, path);
  requireAddress(thread, AddressRule::Use::Listen, address);
  orSocketException(
      thread, callOnSocket(thread, socket, [&](int fd) { return bind(fd, address.raw(), address.size()); }));
}

// This connects at once or not at all. When the listener's queue is full, poll cannot wait for room in it.
int32_t connectUnixSocket(JavaThread& thread, const Handle& socket, const Handle& path) {
  const SocketAddress address = SocketAddress::ofUnixPath(thread, path);
  requireAddress(thread, AddressRule::Use::Connect, address);
  const HeldDescriptor held(thread, socket);
  for (;;) {
    const CallResult result =
        systemCall(thread, [&] { return connect(held.number(), address.raw(), address.size()); });
    if (result.error != EAGAIN || !thread.vm.hostResources().describe(held.number()).isBlocking) {
      orSocketException(thread, result);
      return 1;
    }
    // Only closing the channel wakes the thread, and Java then reports that.
    orSocketException(thread, awaitAny(thread, {}, kRetryMillis));
  }
}

int32_t acceptUnixConnection(JavaThread& thread, const Handle& listener, const Handle& accepted,
                             const Handle& peerHolder) {
  return acceptConnection(thread, listener, accepted, peerHolder,
                          [&](const SocketAddress& peer) { return peer.toPathBytes(thread); });
}

Handle pathOfUnixSocket(JavaThread& thread, const Handle& socket) {
  return localAddressOf(thread, HeldDescriptor(thread, socket).number()).toPathBytes(thread);
}

}  // namespace

DEMI_NATIVES(UnixDomainSockets, "sun/nio/ch/UnixDomainSockets") = {
    {"init", "()Z", kReturn<true>},
    {"socket0", "()I", kNative<newUnixSocket>},
    {"bind0", "(Ljava/io/FileDescriptor;[B)V", kNative<bindUnixSocket>},
    {"connect0", "(Ljava/io/FileDescriptor;[B)I", kNative<connectUnixSocket>},
    {"accept0", "(Ljava/io/FileDescriptor;Ljava/io/FileDescriptor;[Ljava/lang/Object;)I",
     kNative<acceptUnixConnection>},
    {"localAddress0", "(Ljava/io/FileDescriptor;)[B", kNative<pathOfUnixSocket>},
};

}  // namespace demi
