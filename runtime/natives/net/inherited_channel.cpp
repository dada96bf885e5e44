// System.inheritedChannel: the socket that inetd or systemd has put in the place of standard input.
#include <fcntl.h>
#include <unistd.h>

#include "runtime/natives/native.h"
#include "runtime/natives/net/network_policy.h"
#include "runtime/natives/net/socket_calls.h"
#include "runtime/natives/resources/host_resources.h"
#include "runtime/objects/exceptions.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// The class library's word for a descriptor, a type or a family that is of no use to it.
constexpr int32_t kUnusable = -1;

int32_t duplicateIfSocket(JavaThread& thread, int32_t original) {
  if (fileKindOf(original) != FileKind::Socket) return kUnusable;
  if (!hasWholeNetwork(thread)) throwNew(thread, errors::kSocket, "{}", kNetworkNotGranted);
  // Whoever else has the socket shares its flags. Reads and writes can do without O_NONBLOCK, but accept
  // cannot.
  if (socketOption(thread, original, SOL_SOCKET, SO_ACCEPTCONN) != 0)
    orIoException(thread, setBlocking(thread, original, false));
  const auto copy = static_cast<int32_t>(orIoException(
      thread, makeDescriptor(thread, FileKind::Socket, [&] { return fcntl(original, F_DUPFD_CLOEXEC, 0); })));
  thread.vm.hostResources().change(copy, [](OpenFile& file) { file.isInherited = true; });
  return copy;
}

int32_t typeOfInherited(JavaThread& thread, int32_t socket) {
  static_assert(SOCK_STREAM == 1 && SOCK_DGRAM == 2, "the class library's numbers");
  return socket == kUnusable ? kUnusable : socketOption(thread, socket, SOL_SOCKET, SO_TYPE);
}

int32_t familyOfInherited(JavaThread& thread, int32_t socket) {
  switch (localAddressOf(thread, socket).family()) {
    case AF_INET: return 1;
    case AF_INET6: return 2;
    case AF_UNIX: return 3;
    default: return kUnusable;
  }
}

bool isInheritedConnected(JavaThread& /*thread*/, int32_t socket) {
  return peerAddressOf(socket).has_value();
}

Handle inheritedPeerHost(JavaThread& thread, int32_t socket) {
  const auto peer = peerAddressOf(socket);
  return peer ? peer->toInetAddress(thread) : Handle();
}

int32_t inheritedPeerPort(JavaThread& /*thread*/, int32_t socket) {
  return peerAddressOf(socket).value_or(SocketAddress()).port();
}

Handle inheritedPeerPath(JavaThread& thread, int32_t socket) {
  return peerAddressOf(socket).value_or(SocketAddress()).toPathBytes(thread);
}

void closeInherited(JavaThread& thread, int32_t descriptor) {
  if (descriptor != kUnusable) orIoException(thread, closeFile(thread, descriptor));
}

// The peer sees the channel closed only once the standard streams, which are the same socket, are too. Java
// would open /dev/null and put that in their place. Closing one does just that, if it is not the host's.
void detachStandardStream(JavaThread& thread, int32_t /*nothing*/, int32_t stream) {
  closeInherited(thread, stream);
}

}  // namespace

DEMI_NATIVES(InheritedChannel, "sun/nio/ch/InheritedChannel") = {
    {"initIDs", "()V", kDoNothing},
    {"dup", "(I)I", kNative<duplicateIfSocket>},
    {"soType0", "(I)I", kNative<typeOfInherited>},
    {"addressFamily", "(I)I", kNative<familyOfInherited>},
    {"isConnected", "(I)Z", kNative<isInheritedConnected>},
    {"inetPeerAddress0", "(I)Ljava/net/InetAddress;", kNative<inheritedPeerHost>},
    {"peerPort0", "(I)I", kNative<inheritedPeerPort>},
    {"unixPeerAddress0", "(I)[B", kNative<inheritedPeerPath>},
    {"close0", "(I)V", kNative<closeInherited>},
    {"open0", "(Ljava/lang/String;I)I", kReturn<kUnusable>},
    {"dup2", "(II)V", kNative<detachStandardStream>},
};

}  // namespace demi
