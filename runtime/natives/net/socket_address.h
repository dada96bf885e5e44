#pragma once

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <string>
#include <string_view>

#include "core/model/handle.h"
#include "runtime/options/address_rule.h"

namespace demi {

class JavaThread;

// One end of a connection, as system calls take and give it: an IPv4 or IPv6 address with a port, or the
// path of a Unix-domain socket.
class SocketAddress {
 public:
  // Room for a system call to fill in, through raw() and size().
  SocketAddress() = default;
  SocketAddress(const void* systemAddress, size_t size);
  // From the 4 or 16 bytes of InetAddress.getAddress.
  static SocketAddress ofBytes(const Handle& bytes, int32_t port = 0, int32_t scope = 0);
  // In the address's own family. Throws NullPointerException.
  static SocketAddress ofInetAddress(JavaThread& thread, const Handle& address, int32_t port = 0);
  // Throws SocketException if the path is too long.
  static SocketAddress ofUnixPath(JavaThread& thread, const Handle& bytes);

  // The same, as a socket of IPv6 or of IPv4 takes it. Throws SocketException if that one cannot.
  SocketAddress forSocket(JavaThread& thread, bool isIpv6Socket) const;

  int family() const { return as_.any.sa_family; }
  sockaddr* raw() { return &as_.any; }
  const sockaddr* raw() const { return &as_.any; }
  const sockaddr_storage& storage() const { return as_.room; }
  socklen_t& size() { return size_; }
  socklen_t size() const { return size_; }

  // An IPv6 socket reaches IPv4 through mapped addresses, and those count as IPv4 here.
  bool isIpv4() const;
  IpAddress ip() const;
  uint16_t port() const;
  void setPort(uint16_t port);
  // The index of the interface that a link-local address is on, or 0.
  uint32_t scope() const { return family() == AF_INET6 ? as_.ipv6.sin6_scope_id : 0; }
  void setScope(uint32_t scope) { as_.ipv6.sin6_scope_id = scope; }
  std::string_view unixPath() const;
  // As an AddressRule is written.
  std::string text() const;

  // `hostName` may be null.
  Handle toInetAddress(JavaThread& thread, const Handle& hostName = {}) const;
  Handle toPathBytes(JavaThread& thread) const;

 private:
  SocketAddress(const IpAddress& ip, bool asIpv4, uint16_t port, uint32_t scope);

  union {
    sockaddr_storage room;
    sockaddr any;
    sockaddr_in ipv4;
    sockaddr_in6 ipv6;
    sockaddr_un local;
  } as_{};
  socklen_t size_ = sizeof(sockaddr_storage);
};

}  // namespace demi
