#pragma once

#include <optional>

#include "core/base/pinned.h"
#include "runtime/natives/files/system_calls.h"
#include "runtime/natives/net/socket_address.h"

// System calls on sockets, and the exceptions that java.net has for their errors.
//
// No call waits in the kernel, where only a signal could end it. One that would have to answers
// IoStatus::kUnavailable, and the class library then waits in Net.poll, where it can be woken.
namespace demi {

[[noreturn]] void throwSocketError(JavaThread& thread, int error);
// The value, or else the exception for the error.
int32_t orSocketException(JavaThread& thread, CallResult result);

// systemCall with the number in a FileDescriptor.
CallResult callOnSocket(JavaThread& thread, const Handle& socket, FunctionRef<int64_t(int)> call);

// Nothing if it is not connected.
std::optional<SocketAddress> peerAddressOf(int socket);

// These throw SocketException.
SocketAddress localAddressOf(JavaThread& thread, int socket);
int32_t socketOption(JavaThread& thread, int socket, int level, int name);
void setSocketOption(JavaThread& thread, int socket, int level, int name, int32_t value);

// A socket that Java does not have yet. It is closed unless it is handed over.
class NewSocket : Pinned {
 public:
  NewSocket(JavaThread& thread, int family, int type, int protocol = 0);
  // The next connection that waits at `listener`, a FileDescriptor.
  NewSocket(JavaThread& thread, const Handle& listener, SocketAddress& peer);
  ~NewSocket();

  // Why there is none, or 0.
  int error() const { return made_.error; }
  // These two throw SocketException if there is none.
  int number() const { return orSocketException(thread_, made_); }
  int handOver();

 private:
  JavaThread& thread_;
  CallResult made_;
  bool isHandedOver_ = false;
};

// Accepts a connection into the FileDescriptor `accepted`, and stores what `describe` makes of its peer in
// the array `peerHolder`. Returns 1, or an IoStatus.
int32_t acceptConnection(JavaThread& thread, const Handle& listener, const Handle& accepted,
                         const Handle& peerHolder, FunctionRef<Handle(const SocketAddress&)> describe);

}  // namespace demi
