#include "runtime/natives/net/socket_calls.h"

#include <cerrno>

#include "core/classfile/modified_utf8.h"
#include "runtime/natives/files/held_descriptor.h"
#include "runtime/natives/nio/io_status.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

constexpr int kNewSocketFlags = SOCK_CLOEXEC | SOCK_NONBLOCK;

jdk::ErrorRow exceptionForSocketError(int error) {
  switch (error) {
    case ECONNREFUSED:
    case ETIMEDOUT:
    case ENOTCONN: return errors::kConnect;
    case EADDRINUSE:
    case EADDRNOTAVAIL:
    case EACCES: return errors::kBind;
    case EHOSTUNREACH: return errors::kNoRouteToHost;
    case EPROTO: return errors::kProtocol;
    default: return errors::kSocket;
  }
}

}  // namespace

void throwSocketError(JavaThread& thread, int error) {
  throwNew(thread, exceptionForSocketError(error), "{}", toModifiedUtf8(errorText(error)));
}

int32_t orSocketException(JavaThread& thread, CallResult result) {
  if (result.failed()) throwSocketError(thread, result.error);
  return static_cast<int32_t>(result.value);
}

CallResult callOnSocket(JavaThread& thread, const Handle& socket, FunctionRef<int64_t(int)> call) {
  const HeldDescriptor held(thread, socket);
  return systemCall(thread, [&] { return call(held.number()); });
}

SocketAddress localAddressOf(JavaThread& thread, int socket) {
  SocketAddress address;
  orSocketException(thread,
                    systemCall(thread, [&] { return getsockname(socket, address.raw(), &address.size()); }));
  return address;
}

std::optional<SocketAddress> peerAddressOf(int socket) {
  SocketAddress peer;
  return getpeername(socket, peer.raw(), &peer.size()) == 0 ? std::optional(peer) : std::nullopt;
}

int32_t socketOption(JavaThread& thread, int socket, int level, int name) {
  int32_t value = 0;
  socklen_t size = sizeof(value);
  orSocketException(thread,
                    systemCall(thread, [&] { return getsockopt(socket, level, name, &value, &size); }));
  return value;
}

void setSocketOption(JavaThread& thread, int socket, int level, int name, int32_t value) {
  orSocketException(
      thread, systemCall(thread, [&] { return setsockopt(socket, level, name, &value, sizeof(value)); }));
}

NewSocket::NewSocket(JavaThread& thread, int family, int type, int protocol)
    : thread_(thread), made_(makeDescriptor(thread, FileKind::Socket, [&] {
        return socket(family, type | kNewSocketFlags, protocol);
      })) {}

NewSocket::NewSocket(JavaThread& thread, const Handle& listener, SocketAddress& peer)
    : thread_(thread), made_([&] {
        const HeldDescriptor held(thread, listener);
        return makeDescriptor(thread, FileKind::Socket, [&] {
          return accept4(held.number(), peer.raw(), &peer.size(), kNewSocketFlags);
        });
      }()) {}

NewSocket::~NewSocket() {
  if (!made_.failed() && !isHandedOver_) closeFile(thread_, static_cast<int>(made_.value));
}

int NewSocket::handOver() {
  isHandedOver_ = true;
  return number();
}

int32_t acceptConnection(JavaThread& thread, const Handle& listener, const Handle& accepted,
                         const Handle& peerHolder, FunctionRef<Handle(const SocketAddress&)> describe) {
  SocketAddress peer;
  NewSocket socket(thread, listener, peer);
  // A connection that was lost while it waited is no fault of the listener's.
  if (socket.error() == ECONNABORTED || socket.error() == EPROTO) return IoStatus::kUnavailable;
  if (socket.error() != 0) return IoStatus::of(thread, {.value = -1, .error = socket.error()});
  const Handle description = describe(peer);
  peerHolder.setElement(0, description);
  setField(accepted, jdk::kFileDescriptorNumber, socket.handOver());
  return 1;
}

}  // namespace demi
