#include "runtime/natives/net/network_policy.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/classfile/modified_utf8.h"
#include "runtime/natives/files/system_calls.h"
#include "runtime/natives/native.h"
#include "runtime/natives/net/network_state.h"
#include "runtime/objects/exceptions.h"
#include "runtime/options/vm_config.h"
#include "runtime/os/system_info.h"
#include "runtime/parts/vm.h"

namespace demi {
namespace {

// A rule such as *.example.com covers names without end, so the addresses found longest ago are forgotten.
constexpr size_t kMostLearnedAddresses = 4096;

// Java knows the addresses of this name without a look-up.
bool isLocalhost(const AddressRule& rule, const IpAddress& ip) {
  constexpr IpAddress kIpv4Loopback{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 127, 0, 0, 1};
  return rule.coversName("localhost") &&
         (ip == kIpv4Loopback || ip == std::bit_cast<IpAddress>(in6addr_loopback));
}

bool coversHost(JavaThread& thread, const AddressRule& rule, const IpAddress& ip) {
  if (rule.kind != AddressRule::Kind::Name) return rule.coversAddress(ip);
  NetworkState& state = thread.vm.networkState();
  const Lock lock(state.mutex);
  return isLocalhost(rule, ip) || std::ranges::count(state.learned, NetworkState::Learned{&rule, ip}) != 0;
}

bool coversPort(const AddressRule& rule, uint16_t port) {
  return rule.coversPort(port) ||
         (rule.use == AddressRule::Use::Listen && rule.lastPort == 0 && ephemeralPorts().has(port));
}

int32_t firstEphemeralPort(JavaThread& /*thread*/) { return ephemeralPorts().first; }
int32_t lastEphemeralPort(JavaThread& /*thread*/) { return ephemeralPorts().last; }

}  // namespace

bool hasWholeNetwork(JavaThread& thread) { return thread.vm.config().grants.network; }

bool hasSomeNetwork(JavaThread& thread) {
  return hasWholeNetwork(thread) || !thread.vm.config().addressRules.empty();
}

bool mayUseAddress(JavaThread& thread, AddressRule::Use use, const SocketAddress& address) {
  const VmConfig& config = thread.vm.config();
  const bool isPath = address.family() == AF_UNIX;
  // To listen on a path makes a file there.
  const bool makesFile = isPath && use == AddressRule::Use::Listen;
  if (config.grants.network && (!makesFile || config.grants.files)) return true;
  return std::ranges::any_of(config.addressRules, [&](const AddressRule& rule) {
    if (rule.use != use) return false;
    if (isPath) return rule.kind == AddressRule::Kind::UnixPath && rule.name == address.unixPath();
    return coversHost(thread, rule, address.ip()) && coversPort(rule, address.port());
  });
}

void requireSomeNetwork(JavaThread& thread) {
  if (!hasSomeNetwork(thread)) throwNew(thread, errors::kSocket, "{}", kNetworkNotGranted);
}

void requireAddress(JavaThread& thread, AddressRule::Use use, const SocketAddress& address) {
  if (mayUseAddress(thread, use, address)) return;
  throwNew(thread, errors::kSocket, "{}, and its host has not allowed it to {} {}",
           hasWholeNetwork(thread) ? errorText(kFilesNotGranted) : kNetworkNotGranted,
           use == AddressRule::Use::Listen ? "listen on" : "connect to", toModifiedUtf8(address.text()));
}

bool mayLookUp(JavaThread& thread, std::string_view name) {
  return hasWholeNetwork(thread) ||
         std::ranges::any_of(thread.vm.config().addressRules,
                             [&](const auto& rule) { return rule.coversName(name); });
}

void noteLookedUp(JavaThread& thread, std::string_view name, const IpAddress& address) {
  NetworkState& state = thread.vm.networkState();
  const Lock lock(state.mutex);
  for (const AddressRule& rule : thread.vm.config().addressRules) {
    if (rule.kind != AddressRule::Kind::Name || !rule.coversName(name)) continue;
    const NetworkState::Learned entry{.rule = &rule, .address = address};
    std::erase(state.learned, entry);
    if (state.learned.size() == kMostLearnedAddresses) state.learned.erase(state.learned.begin());
    state.learned.push_back(entry);
  }
}

PortRange ephemeralPorts() {
  constexpr PortRange kLinuxDefault{.first = 32768, .last = 60999};
  const std::string text = readSystemFile("/proc/sys/net/ipv4/ip_local_port_range");
  if (text.empty()) return kLinuxDefault;
  char* rest = nullptr;
  const auto first = static_cast<int32_t>(std::strtol(text.c_str(), &rest, 10));
  return {.first = first, .last = static_cast<int32_t>(std::strtol(rest, nullptr, 10))};
}

DEMI_NATIVES(PortConfig, "sun/net/PortConfig") = {
    {"getLower0", "()I", kNative<firstEphemeralPort>},
    {"getUpper0", "()I", kNative<lastEphemeralPort>},
};

}  // namespace demi
