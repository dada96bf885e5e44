#include "runtime/options/address_rule.h"

#include <arpa/inet.h>
#include <doctest/doctest.h>

#include <stdexcept>

namespace demi {
namespace {

AddressRule connectRule(std::string_view text) { return AddressRule::parse(AddressRule::Use::Connect, text); }

IpAddress ipOf(const std::string& text) {
  IpAddress ip{};
  REQUIRE(inet_pton(AF_INET6, (text.contains(':') ? text : "::ffff:" + text).c_str(), ip.data()) == 1);
  return ip;
}

}  // namespace

TEST_CASE("a rule covers one address or a block") {
  for (const auto& [rule, inside, outside] : {std::array{"127.0.0.1", "127.0.0.1", "127.0.0.2"},
                                              {"10.16.0.0/12:80", "10.31.255.255", "10.32.0.0"},
                                              {"0.0.0.0/0", "203.0.113.9", "::1"},
                                              {"0.0.0.0", "0.0.0.0", "127.0.0.1"},
                                              {"::1", "::1", "0.0.0.1"},
                                              {"[::1]:80", "::1", "::2"},
                                              {"fd00::/7", "fc00::9", "fe00::"},
                                              {"[fd00::]/127:80", "fd00::1", "fd00::2"}}) {
    const std::string text = rule;
    CAPTURE(text);
    CHECK(connectRule(rule).coversAddress(ipOf(inside)));
    CHECK_FALSE(connectRule(rule).coversAddress(ipOf(outside)));
    CHECK_FALSE(connectRule(rule).coversName("localhost"));
  }
  CHECK(connectRule("*:443").coversAddress(ipOf("::1")));
  CHECK(connectRule("*:443").coversName("any.test"));
  for (const char* wildcard : {"0.0.0.0:80", "[::]:80"}) {
    const AddressRule rule = AddressRule::parse(AddressRule::Use::Listen, wildcard);
    CHECK(rule.coversAddress(ipOf("::")));
    CHECK(rule.coversAddress(ipOf("127.0.0.1")));
    CHECK_FALSE(rule.coversName("any.test"));
  }
}

TEST_CASE("a rule covers one port, a range or all") {
  const auto ports = [](const char* text) {
    return std::pair<int, int>(connectRule(text).firstPort, connectRule(text).lastPort);
  };
  CHECK(ports("a.test:80") == std::pair(80, 80));
  CHECK(ports("[::1]:8000-8099") == std::pair(8000, 8099));
  for (const char* all : {"a.test", "a.test:*", "::1:80", "[::1]", "*"})
    CHECK(ports(all) == std::pair(0, 65535));
}

TEST_CASE("a rule covers one name, or those below it") {
  CHECK(connectRule("Db.Test.:1").coversName("dB.tesT"));
  CHECK(connectRule("db.test").coversName("db.test."));
  CHECK_FALSE(connectRule("db.test").coversName("adb.test"));
  CHECK_FALSE(connectRule("db.test").coversAddress(ipOf("::")));
  CHECK(connectRule("*.db.test").coversName("a.b.db.test"));
  CHECK_FALSE(connectRule("*.db.test").coversName("db.test"));
}

TEST_CASE("a short name of hexadecimal digits is a name") {
  for (const std::string name : {"db", "db1", "ec2", "cafe", "a"}) {
    CAPTURE(name);
    CHECK(connectRule(name + ":5432").coversName(name));
    CHECK_FALSE(connectRule(name).coversAddress(ipOf("::ffff:" + name)));
    CHECK_THROWS_AS(connectRule(name + "/0"), std::runtime_error);
  }
}

TEST_CASE("a port without a host is refused") {
  for (const char* text : {"8080", ":8080", "8000-8099", "54321", "0"}) {
    CHECK_THROWS_WITH(AddressRule::parse(AddressRule::Use::Listen, text),
                      doctest::Contains("write a host before the port"));
  }
}

TEST_CASE("a malformed rule is refused") {
  for (const char* text : {"",          ":80",           "a.test:",    "a.test:65536",
                           "a.test:-1", "a.test:9-8",    "a.test:1-",  "10.0.0.0/33",
                           "10.0.0.0/", "::/129",        "10.0.0",     "300.0.0.1",
                           "[::1",      "[::1]80",       "a b",        "a.*.test",
                           "*.",        ".test",         "a.test/8",   "https://a.test",
                           "unix:",     "unix:relative", "/run/socket"})
    CHECK_THROWS_AS_MESSAGE(connectRule(text), std::runtime_error, std::string(text));
}

}  // namespace demi
