#pragma once

#include <string_view>

#include "runtime/natives/net/socket_address.h"

// Which parts of the network a VM may use. With the grant, that is all of it. Without, it is what the host's
// AddressRules cover. A rule with a name covers the addresses that this VM's look-ups have found for it.
namespace demi {

inline constexpr std::string_view kNetworkNotGranted = "This VM lacks the grant DEMI_GRANT_NETWORK";

bool hasWholeNetwork(JavaThread& thread);
// Whether it has the grant or any rule, and so may make sockets and see the machine's interfaces.
bool hasSomeNetwork(JavaThread& thread);
bool mayUseAddress(JavaThread& thread, AddressRule::Use use, const SocketAddress& address);

// These throw a SocketException that names the grant.
void requireSomeNetwork(JavaThread& thread);
void requireAddress(JavaThread& thread, AddressRule::Use use, const SocketAddress& address);

// A look-up is itself a message to a name server, so it is only for names that a rule covers.
bool mayLookUp(JavaThread& thread, std::string_view name);
void noteLookedUp(JavaThread& thread, std::string_view name, const IpAddress& address);

// The ports from which the system picks one for a socket that has asked for none.
struct PortRange {
  int32_t first;
  int32_t last;

  bool has(int32_t port) const { return port >= first && port <= last; }
};
PortRange ephemeralPorts();

}  // namespace demi
