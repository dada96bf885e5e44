#include "runtime/natives/net/socket_address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "runtime/natives/native.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"

namespace demi {
namespace {

// Where the four bytes of an IPv4 address lie in its mapped form.
constexpr size_t kIpv4Offset = 12;

IpAddress mappedFormOf(in_addr ipv4) {
  IpAddress ip{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  std::memcpy(&ip[kIpv4Offset], &ipv4, sizeof(ipv4));
  return ip;
}

}  // namespace

SocketAddress::SocketAddress(const void* systemAddress, size_t size) : size_(std::min(size, sizeof(as_))) {
  std::memcpy(&as_, systemAddress, size_);
}

SocketAddress::SocketAddress(const IpAddress& ip, bool asIpv4, uint16_t port, uint32_t scope)
    : size_(asIpv4 ? sizeof(sockaddr_in) : sizeof(sockaddr_in6)) {
  if (asIpv4) {
    as_.ipv4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    std::memcpy(&as_.ipv4.sin_addr, &ip[kIpv4Offset], sizeof(in_addr));
  } else {
    as_.ipv6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_scope_id = scope};
    std::memcpy(&as_.ipv6.sin6_addr, ip.data(), ip.size());
  }
}

SocketAddress SocketAddress::ofBytes(const Handle& bytes, int32_t port, int32_t scope) {
  IpAddress ip = mappedFormOf({});
  const auto given = bytes.elements<uint8_t>();
  DEMI_ASSERT(given.size() == sizeof(in_addr) || given.size() == ip.size());
  std::copy(given.begin(), given.end(), ip.end() - given.size());
  return {ip, given.size() != ip.size(), static_cast<uint16_t>(port),
          static_cast<uint32_t>(std::max(scope, 0))};
}

SocketAddress SocketAddress::ofInetAddress(JavaThread& thread, const Handle& address, int32_t port) {
  if (isInstanceOf(requireNonNull(thread, address), jdk::kInet6Address)) {
    const Handle state = getField(address, jdk::kInet6AddressState);
    return ofBytes(getField(state, jdk::kInet6Bytes), port, getField(state, jdk::kInet6Scope));
  }
  const int32_t bits = getField(getField(address, jdk::kInetAddressState), jdk::kInet4Bits);
  return {mappedFormOf({htonl(bits)}), true, static_cast<uint16_t>(port), 0};
}

SocketAddress SocketAddress::ofUnixPath(JavaThread& thread, const Handle& bytes) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (bytes.length() + size_t{1} >= sizeof(address.sun_path))
    throwNew(thread, errors::kSocket, "Unix domain path too long");
  const auto path = bytes.elements<uint8_t>();
  std::copy(path.begin(), path.end(), std::begin(address.sun_path));
  return {&address, sizeof(address)};
}

SocketAddress SocketAddress::forSocket(JavaThread& thread, bool isIpv6Socket) const {
  if (!isIpv6Socket && family() != AF_INET) throwNew(thread, errors::kSocket, "Protocol family unavailable");
  // Bound to :: in place of 0.0.0.0, a socket serves both versions.
  const bool isWildcard = isIpv6Socket && ip() == mappedFormOf({});
  return {isWildcard ? IpAddress{} : ip(), !isIpv6Socket, port(), scope()};
}

bool SocketAddress::isIpv4() const {
  return family() == AF_INET || (family() == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&as_.ipv6.sin6_addr));
}

IpAddress SocketAddress::ip() const {
  return family() == AF_INET ? mappedFormOf(as_.ipv4.sin_addr) : std::bit_cast<IpAddress>(as_.ipv6.sin6_addr);
}

static_assert(offsetof(sockaddr_in, sin_port) == offsetof(sockaddr_in6, sin6_port));
uint16_t SocketAddress::port() const { return ntohs(as_.ipv4.sin_port); }
void SocketAddress::setPort(uint16_t port) { as_.ipv4.sin_port = htons(port); }

std::string_view SocketAddress::unixPath() const {
  const char* path = std::begin(as_.local.sun_path);
  return {path, strnlen(path, sizeof(as_.local.sun_path))};
}

std::string SocketAddress::text() const {
  if (family() == AF_UNIX) return fmt::format("unix:{}", unixPath());
  const IpAddress bytes = ip();
  std::array<char, INET6_ADDRSTRLEN> host{};
  inet_ntop(isIpv4() ? AF_INET : AF_INET6, &bytes.at(isIpv4() ? kIpv4Offset : 0), host.data(), host.size());
  return isIpv4() ? fmt::format("{}:{}", host.data(), port()) : fmt::format("[{}]:{}", host.data(), port());
}

Handle SocketAddress::toInetAddress(JavaThread& thread, const Handle& hostName) const {
  const IpAddress all = ip();
  const Handle bytes = newByteArray(thread, std::span(all).subspan(isIpv4() ? kIpv4Offset : 0));
  if (isIpv4()) return construct(thread, jdk::kNewInet4Address, hostName, bytes);
  constexpr int32_t kNoScope = -1;
  return construct(thread, jdk::kNewInet6Address, hostName, bytes,
                   scope() != 0 ? static_cast<int32_t>(scope()) : kNoScope);
}

Handle SocketAddress::toPathBytes(JavaThread& thread) const {
  const std::string_view path = unixPath();
  return newByteArray(thread, {reinterpret_cast<const uint8_t*>(path.data()), path.size()});
}

// For datagrams, Java reads and writes the system's addresses itself.
DEMI_NATIVES(NativeSocketAddress, "sun/nio/ch/NativeSocketAddress") = {
    {"AFINET", "()I", kReturn<int32_t{AF_INET}>},
    {"AFINET6", "()I", kReturn<int32_t{AF_INET6}>},
    {"sizeofSockAddr4", "()I", kReturn<int32_t{sizeof(sockaddr_in)}>},
    {"sizeofSockAddr6", "()I", kReturn<int32_t{sizeof(sockaddr_in6)}>},
    {"sizeofFamily", "()I", kReturn<int32_t{sizeof(sa_family_t)}>},
    {"offsetFamily", "()I", kReturn<int32_t{offsetof(sockaddr, sa_family)}>},
    {"offsetSin4Port", "()I", kReturn<int32_t{offsetof(sockaddr_in, sin_port)}>},
    {"offsetSin4Addr", "()I", kReturn<int32_t{offsetof(sockaddr_in, sin_addr)}>},
    {"offsetSin6Port", "()I", kReturn<int32_t{offsetof(sockaddr_in6, sin6_port)}>},
    {"offsetSin6Addr", "()I", kReturn<int32_t{offsetof(sockaddr_in6, sin6_addr)}>},
    {"offsetSin6ScopeId", "()I", kReturn<int32_t{offsetof(sockaddr_in6, sin6_scope_id)}>},
    {"offsetSin6FlowInfo", "()I", kReturn<int32_t{offsetof(sockaddr_in6, sin6_flowinfo)}>},
};

}  // namespace demi
