// From host names to addresses, and back.
#include <algorithm>
#include <vector>

#include "core/classfile/modified_utf8.h"
#include "runtime/natives/native.h"
#include "runtime/natives/net/look_up.h"
#include "runtime/natives/net/network_policy.h"
#include "runtime/natives/nio/local_names.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

// What the property java.net.preferIPv6Addresses has asked for.
enum class AddressOrder : int32_t { Ipv4First, Ipv6First, AsGiven };

Handle addressesOfName(JavaThread& thread, const Handle& host, int family, AddressOrder order) {
  const std::optional<std::string> name = toSystemName(thread, requireNonNull(thread, host));
  if (!name) throwNew(thread, errors::kUnknownHost, "The host name is too long, or has a NUL in it");
  if (!mayLookUp(thread, *name)) return addressesOfLocalName(thread, host, kNetworkNotGranted);
  const auto lookUp = LookUp::ofName(thread, *name, family);
  if (lookUp->failure() != nullptr)
    throwNew(thread, errors::kUnknownHost, "{}", toModifiedUtf8(*name + ": " + lookUp->failure()));

  std::vector<IpAddress> seen;
  std::vector<Handle> preferred;
  std::vector<Handle> others;
  for (const addrinfo* entry = lookUp->addresses(); entry != nullptr; entry = entry->ai_next) {
    const SocketAddress address(entry->ai_addr, entry->ai_addrlen);
    if (std::ranges::count(seen, address.ip()) != 0) continue;
    seen.push_back(address.ip());
    noteLookedUp(thread, *name, address.ip());
    const bool isPreferred =
        order == AddressOrder::AsGiven || address.isIpv4() == (order == AddressOrder::Ipv4First);
    (isPreferred ? preferred : others).push_back(address.toInetAddress(thread, host));
  }
  preferred.insert(preferred.end(), others.begin(), others.end());
  return newObjectArray(thread, loadBootClass(thread, jdk::kInetAddress), preferred);
}

Handle lookUpIpv4Name(JavaThread& thread, const Handle& /*self*/, const Handle& host) {
  return addressesOfName(thread, host, AF_INET, AddressOrder::AsGiven);
}

Handle lookUpName(JavaThread& thread, const Handle& /*self*/, const Handle& host) {
  return addressesOfName(thread, host, AF_UNSPEC,
                         AddressOrder{getStatic(thread, jdk::kInetAddressPreference)});
}

// `policy` has the bits of InetAddressResolver.LookupPolicy.
Handle lookUpNameByPolicy(JavaThread& thread, const Handle& /*self*/, const Handle& host, int32_t policy) {
  constexpr int32_t kIpv4 = 1;
  constexpr int32_t kIpv6 = 2;
  constexpr int32_t kIpv4First = 4;
  constexpr int32_t kIpv6First = 8;
  int family = AF_UNSPEC;
  if ((policy & kIpv6) == 0) family = AF_INET;
  if ((policy & kIpv4) == 0) family = AF_INET6;
  AddressOrder order = AddressOrder::AsGiven;
  if ((policy & kIpv4First) != 0) order = AddressOrder::Ipv4First;
  if ((policy & kIpv6First) != 0) order = AddressOrder::Ipv6First;
  return addressesOfName(thread, host, family, order);
}

Handle lookUpAddress(JavaThread& thread, const Handle& /*self*/, const Handle& bytes) {
  if (!hasWholeNetwork(thread)) return nameOfLocalAddress(thread, bytes, kNetworkNotGranted);
  const auto lookUp = LookUp::ofAddress(thread, SocketAddress::ofBytes(bytes));
  if (lookUp->failure() != nullptr) throwNew(thread, errors::kUnknownHost);
  return newStringFromUtf8(thread, lookUp->hostName());
}

// Java remembers for some seconds that a name was not found. A look-up that was given up says nothing about
// the name, and must not fail other threads' too.
int32_t secondsToCacheFailure(JavaThread& thread) {
  return thread.isInterrupted(false) ? 0 : getStatic(thread, jdk::kSecondsToCacheFailures);
}

// What follows the first dot in the machine's name, or null.
Handle domainOfMachine(JavaThread& thread) {
  const std::string name = toUtf8(thread, machineNameString(thread));
  return name.contains('.') ? newStringFromUtf8(thread, name.substr(name.find('.') + 1)) : Handle();
}

}  // namespace

DEMI_NATIVES(Ipv4Names, "java/net/Inet4AddressImpl") = {
    {"getLocalHostName", "()Ljava/lang/String;", kNative<machineNameString>},
    {"lookupAllHostAddr", "(Ljava/lang/String;)[Ljava/net/InetAddress;", kNative<lookUpIpv4Name>},
    {"getHostByAddr", "([B)Ljava/lang/String;", kNative<lookUpAddress>},
};

DEMI_NATIVES(Ipv6Names, "java/net/Inet6AddressImpl") = {
    {"getLocalHostName", "()Ljava/lang/String;", kNative<machineNameString>},
    {"lookupAllHostAddr", "(Ljava/lang/String;)[Ljava/net/InetAddress;", kNative<lookUpName>, jdk::k17},
    {"lookupAllHostAddr", "(Ljava/lang/String;I)[Ljava/net/InetAddress;", kNative<lookUpNameByPolicy>,
     jdk::kSince21},
    {"getHostByAddr", "([B)Ljava/lang/String;", kNative<lookUpAddress>},
};

DEMI_REPLACEMENTS(AddressCachePolicy, "sun/net/InetAddressCachePolicy") = {
    {"getNegative", "()I", kNative<secondsToCacheFailure>},
};

DEMI_NATIVES(ResolverConfiguration, "sun/net/dns/ResolverConfigurationImpl") = {
    {"fallbackDomain0", "()Ljava/lang/String;", kNative<domainOfMachine>},
};

}  // namespace demi
