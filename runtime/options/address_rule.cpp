#include "runtime/options/address_rule.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

#include "core/base/split.h"

namespace demi {
namespace {

constexpr unsigned kAddressBits = 128;
constexpr unsigned kIpv4Bits = 32;

// Names are compared without regard to case, or to the dot that may end them.
std::string canonicalHostName(std::string_view name) {
  std::string result(name.substr(0, name.size() - (name.ends_with('.') ? 1 : 0)));
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

class AddressRuleParser {
 public:
  AddressRuleParser(AddressRule::Use use, std::string_view text) : text_(text), rule_{.use = use} {}

  AddressRule parse() {
    std::string_view rest = text_;
    if (skipPrefix(rest, "unix:")) {
      if (!rest.starts_with('/')) fail("the path must begin with /");
      return {.use = rule_.use, .kind = AddressRule::Kind::UnixPath, .name = std::string(rest)};
    }
    if (rest.contains("://")) fail("write a host and a port, such as example.com:443, and not a URL");
    // An IPv6 address is full of colons, so it needs brackets if a port follows.
    const size_t colon = rest.find(':', rest.starts_with('[') ? rest.find(']') : 0);
    if (colon != std::string_view::npos && colon == rest.rfind(':')) {
      parsePorts(rest.substr(colon + 1));
      rest = rest.substr(0, colon);
    }
    if (rest != "*") parseHost(rest);
    return rule_;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw std::runtime_error(fmt::format("Cannot allow the address '{}': {}", text_, why));
  }

  unsigned number(std::string_view digits, unsigned most, std::string_view what) const {
    unsigned value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end() || value > most)
      fail(fmt::format("{} must be a number from 0 to {}", what, most));
    return value;
  }

  void parsePorts(std::string_view ports) {
    if (ports == "*") return;
    const auto [first, last] = splitOnce(ports, '-');
    rule_.firstPort = number(first, UINT16_MAX, "a port");
    rule_.lastPort = ports.contains('-') ? number(last, UINT16_MAX, "a port") : rule_.firstPort;
    if (rule_.lastPort < rule_.firstPort) fail("the lower port must come first");
  }

  void parseHost(std::string_view host) {
    auto [address, length] = splitOnce(host, '/');
    if (address.starts_with('[') && address.ends_with(']')) address = address.substr(1, address.size() - 2);
    // Without a dot, what follows "::ffff:" would be read as a group of IPv6, and "db" is one.
    const bool isIpv4 = address.contains('.') && !address.contains(':');
    const std::string asIpv6 = fmt::format("{}{}", isIpv4 ? "::ffff:" : "", address);
    if (inet_pton(AF_INET6, asIpv6.c_str(), rule_.prefix.data()) != 1) {
      parseName(host);
      return;
    }
    const unsigned bits = isIpv4 ? kIpv4Bits : kAddressBits;
    rule_.prefixBits = kAddressBits - bits + (host.contains('/') ? number(length, bits, "a prefix") : bits);
    // A server that listens on 0.0.0.0 or :: does so on every address of the machine.
    const bool isWildcard = address.find_first_not_of("0.:") == std::string_view::npos;
    if (isWildcard && rule_.use == AddressRule::Use::Listen && !host.contains('/')) rule_.prefixBits = 0;
  }

  void parseName(std::string_view host) {
    rule_.kind = AddressRule::Kind::Name;
    rule_.name = canonicalHostName(host.substr(host.starts_with("*.") ? 1 : 0));
    const auto consistsOf = [&](const char* allowed) {
      return rule_.name.find_first_not_of(allowed) == std::string::npos;
    };
    if (consistsOf("0123456789-")) fail("write a host before the port, as in 127.0.0.1:8080 or *:8080");
    if (host.starts_with('.') || consistsOf("0123456789.") ||
        !consistsOf("abcdefghijklmnopqrstuvwxyz0123456789.-_"))
      fail("it is no IP address, block of addresses, host name or unix:/path");
  }

  std::string_view text_;
  AddressRule rule_;
};

}  // namespace

AddressRule AddressRule::parse(Use use, std::string_view text) {
  return AddressRuleParser(use, text).parse();
}

bool AddressRule::coversAddress(const IpAddress& address) const {
  if (kind != Kind::Block) return false;
  for (unsigned bit = 0; bit < prefixBits; bit += 8) {
    const unsigned ignoredBits = 8 - std::min(8U, prefixBits - bit);
    if ((address.at(bit / 8) ^ prefix.at(bit / 8)) >> ignoredBits != 0) return false;
  }
  return true;
}

bool AddressRule::coversName(std::string_view hostName) const {
  // Whoever may connect to any address may also learn which one a name has.
  if (kind != Kind::Name) return kind == Kind::Block && prefixBits == 0 && use == Use::Connect;
  const std::string wanted = canonicalHostName(hostName);
  return name.starts_with('.') ? wanted.ends_with(name) : wanted == name;
}

}  // namespace demi
