#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace demi {

// An IPv6 address, or an IPv4 one in its mapped form, ::ffff:a.b.c.d.
using IpAddress = std::array<uint8_t, 16>;

// Some addresses that a host has opened to a VM which lacks the grant for the whole network.
struct AddressRule {
  enum class Use : uint8_t { Connect, Listen };
  enum class Kind : uint8_t { Block, Name, UnixPath };

  // For text as demi_config_allow_connect takes it. Throws a std::runtime_error that says what is wrong.
  static AddressRule parse(Use use, std::string_view text);

  bool coversAddress(const IpAddress& address) const;
  bool coversName(std::string_view hostName) const;
  bool coversPort(uint16_t port) const { return port >= firstPort && port <= lastPort; }

  Use use = Use::Connect;
  Kind kind = Kind::Block;
  // A block is the addresses whose first `prefixBits` bits are those of `prefix`.
  IpAddress prefix{};
  unsigned prefixBits = 0;
  // A path, or a name in lower case. One that begins with a dot stands for all names that end so.
  std::string name;
  uint16_t firstPort = 0;
  uint16_t lastPort = UINT16_MAX;
};

}  // namespace demi
