// The machine's network interfaces. Java sees those that have an address. Linux can also label some of an
// interface's addresses, as in eth0:1, and Java takes each label for a virtual interface below the real one.
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

#include "core/base/descriptors.h"
#include "core/base/split.h"
#include "runtime/natives/native.h"
#include "runtime/natives/net/network_policy.h"
#include "runtime/natives/net/socket_calls.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/exceptions.h"
#include "runtime/objects/fields.h"
#include "runtime/objects/strings.h"

namespace demi {
namespace {

// An address of an interface.
struct InterfaceBinding {
  std::string label;
  SocketAddress address;
  int16_t prefixLength = 0;
  std::optional<SocketAddress> broadcast;

  std::string_view device() const { return splitOnce(label, ':').first; }
};
using InterfaceBindings = std::vector<InterfaceBinding>;

int16_t prefixLengthOf(const SocketAddress& mask) {
  const IpAddress bytes = mask.ip();
  int length = 0;
  for (const uint8_t byte : std::span(bytes).last(mask.family() == AF_INET ? sizeof(in_addr) : bytes.size()))
    length += std::popcount(byte);
  return static_cast<int16_t>(length);
}

// In the system's order. There are none for a VM that has no network.
InterfaceBindings listBindings(JavaThread& thread) {
  if (!hasSomeNetwork(thread)) return {};
  ifaddrs* first = nullptr;
  orSocketException(thread, systemCall(thread, [&] {
                      const StandardNumbersGuard guard;
                      return getifaddrs(&first);
                    }));
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
  InterfaceBindings bindings;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    if (family != AF_INET && family != AF_INET6) continue;
    const size_t size = family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
    InterfaceBinding binding{.label = entry->ifa_name,
                             .address = {entry->ifa_addr, size},
                             .prefixLength = prefixLengthOf({entry->ifa_netmask, size})};
    if (family == AF_INET && (entry->ifa_flags & IFF_BROADCAST) != 0 && entry->ifa_broadaddr != nullptr) {
      // Where none has been set, the C library repeats the address itself, and Java expects 0.0.0.0.
      constexpr sockaddr_in kUnset{.sin_family = AF_INET};
      const SocketAddress given(entry->ifa_broadaddr, size);
      binding.broadcast = given.ip() != binding.address.ip() ? given : SocketAddress(&kUnset, size);
    }
    bindings.push_back(std::move(binding));
  }
  return bindings;
}

// Like every list that Java gets here, this one is in the reverse of the system's order. Programs that take
// the first of something are used to that.
void addOnce(std::vector<std::string_view>& names, std::string_view name) {
  if (std::ranges::count(names, name) == 0) names.insert(names.begin(), name);
}

Handle describeBinding(JavaThread& thread, const InterfaceBinding& binding, const Handle& address) {
  const Handle result = newInstance(thread, loadBootClass(thread, jdk::kInterfaceAddress));
  setField(result, jdk::kBindingAddress, address);
  setField(result, jdk::kBindingPrefixLength, binding.prefixLength);
  if (binding.broadcast) setField(result, jdk::kBindingBroadcast, binding.broadcast->toInetAddress(thread));
  return result;
}

// A real interface, whose `parent` is null, has the addresses of its virtual ones too.
Handle describeInterface(JavaThread& thread, const InterfaceBindings& all, std::string_view name,
                         int32_t index, const Handle& parent) {
  const Handle javaName = newStringFromUtf8(thread, name);
  const Handle result = construct(thread, jdk::kNewNetworkInterface, javaName, index, Handle());
  std::vector<Handle> addresses;
  std::vector<Handle> bindings;
  std::vector<std::string_view> labels;
  for (InterfaceBinding binding : all) {
    if (binding.label != name && binding.device() != name) continue;
    if (binding.address.family() == AF_INET6) binding.address.setScope(index);
    const Handle address = binding.address.toInetAddress(thread);
    if (!binding.address.isIpv4()) {
      const Handle state = getField(address, jdk::kInet6AddressState);
      setField(state, jdk::kInet6Interface, result);
      setField(state, jdk::kInet6HasInterface, true);
    }
    addresses.insert(addresses.begin(), address);
    bindings.insert(bindings.begin(), describeBinding(thread, binding, address));
  }
  for (const InterfaceBinding& binding : all) {
    if (binding.device() == name && binding.label != name) addOnce(labels, binding.label);
  }
  std::vector<Handle> children;
  children.reserve(labels.size());
  for (const std::string_view label : labels)
    children.push_back(describeInterface(thread, all, label, index, result));

  const auto setArray = [&](auto field, jdk::ClassRow element, std::span<const Handle> values) {
    setField(result, field, newObjectArray(thread, loadBootClass(thread, element), values));
  };
  setArray(jdk::kInterfaceAddresses, jdk::kInetAddress, addresses);
  setArray(jdk::kInterfaceBindings, jdk::kInterfaceAddress, bindings);
  setArray(jdk::kInterfaceChildren, jdk::kNetworkInterface, children);
  setField(result, jdk::kInterfaceDisplayName, javaName);
  setField(result, jdk::kInterfaceParent, parent);
  setField(result, jdk::kInterfaceIsVirtual, static_cast<bool>(parent));
  return result;
}

// 0 if there is no such device.
int32_t indexOfDevice(JavaThread& thread, std::string_view device) {
  const std::string name(device);
  return static_cast<int32_t>(systemCall(thread, [&] {
                                const StandardNumbersGuard guard;
                                return if_nametoindex(name.c_str());
                              }).value);
}

Handle describeDevice(JavaThread& thread, const InterfaceBindings& all, std::string_view device) {
  return describeInterface(thread, all, device, indexOfDevice(thread, device), Handle());
}

Handle allInterfaces(JavaThread& thread) {
  requireSomeNetwork(thread);
  const InterfaceBindings all = listBindings(thread);
  std::vector<std::string_view> devices;
  for (const InterfaceBinding& binding : all) addOnce(devices, binding.device());
  std::vector<Handle> interfaces;
  interfaces.reserve(devices.size());
  for (const std::string_view device : devices) interfaces.push_back(describeDevice(thread, all, device));
  return newObjectArray(thread, loadBootClass(thread, jdk::kNetworkInterface), interfaces);
}

// The real interface with the first binding that `matches`, or null.
Handle findInterface(JavaThread& thread, FunctionRef<bool(const InterfaceBinding&)> matches) {
  const InterfaceBindings all = listBindings(thread);
  const auto found = std::ranges::find_if(all, matches);
  return found != all.end() ? describeDevice(thread, all, found->device()) : Handle();
}

Handle interfaceByName(JavaThread& thread, const Handle& javaName) {
  const std::string name = toSystemName(thread, javaName).value_or("");
  const Handle real = findInterface(thread, [&](const InterfaceBinding& binding) {
    return binding.label == name || binding.device() == name;
  });
  if (!real || !name.contains(':')) return real;
  return describeInterface(thread, listBindings(thread), name, indexOfDevice(thread, name), real);
}

Handle interfaceByIndex(JavaThread& thread, int32_t index) {
  return findInterface(
      thread, [&](const InterfaceBinding& binding) { return indexOfDevice(thread, binding.label) == index; });
}

Handle interfaceByAddress(JavaThread& thread, const Handle& address) {
  const IpAddress ip = SocketAddress::ofInetAddress(thread, address).ip();
  return findInterface(thread, [&](const InterfaceBinding& binding) { return binding.address.ip() == ip; });
}

bool isAddressOfInterface(JavaThread& thread, const Handle& address) {
  return static_cast<bool>(interfaceByAddress(thread, address));
}

// Any socket will do to ask the kernel through.
ifreq askAboutInterface(JavaThread& thread, const Handle& name, unsigned long question) {
  requireSomeNetwork(thread);
  ifreq request{};
  toSystemName(thread, requireNonNull(thread, name))
      .value_or("")
      .copy(std::begin(request.ifr_name), IFNAMSIZ - 1);
  const NewSocket made(thread, AF_INET, SOCK_DGRAM);
  const int socket = made.number();
  orSocketException(thread, systemCall(thread, [&] { return ioctl(socket, question, &request); }));
  return request;
}

template <int kFlags>
bool interfaceHasFlags(JavaThread& thread, const Handle& name, int32_t /*index*/) {
  return (askAboutInterface(thread, name, SIOCGIFFLAGS).ifr_flags & kFlags) == kFlags;
}

int32_t largestPacketOf(JavaThread& thread, const Handle& name, int32_t /*index*/) {
  return askAboutInterface(thread, name, SIOCGIFMTU).ifr_mtu;
}

// Null for an interface that has none, such as the loopback.
Handle hardwareAddressOf(JavaThread& thread, const Handle& /*address*/, const Handle& name,
                         int32_t /*index*/) {
  const ifreq answer = askAboutInterface(thread, name, SIOCGIFHWADDR);
  const auto bytes = loadUnaligned<std::array<uint8_t, IFHWADDRLEN>>(&answer.ifr_hwaddr.sa_data);
  return bytes != decltype(bytes){} ? newByteArray(thread, bytes) : Handle();
}

}  // namespace

DEMI_NATIVES(NetworkInterface, "java/net/NetworkInterface") = {
    {"getAll", "()[Ljava/net/NetworkInterface;", kNative<allInterfaces>},
    {"getByName0", "(Ljava/lang/String;)Ljava/net/NetworkInterface;", kNative<interfaceByName>},
    {"getByIndex0", "(I)Ljava/net/NetworkInterface;", kNative<interfaceByIndex>},
    {"getByInetAddress0", "(Ljava/net/InetAddress;)Ljava/net/NetworkInterface;", kNative<interfaceByAddress>},
    {"boundInetAddress0", "(Ljava/net/InetAddress;)Z", kNative<isAddressOfInterface>},
    {"isUp0", "(Ljava/lang/String;I)Z", kNative<interfaceHasFlags<IFF_UP | IFF_RUNNING>>},
    {"isLoopback0", "(Ljava/lang/String;I)Z", kNative<interfaceHasFlags<IFF_LOOPBACK>>},
    {"isP2P0", "(Ljava/lang/String;I)Z", kNative<interfaceHasFlags<IFF_POINTOPOINT>>},
    {"supportsMulticast0", "(Ljava/lang/String;I)Z", kNative<interfaceHasFlags<IFF_MULTICAST>>},
    {"getMTU0", "(Ljava/lang/String;I)I", kNative<largestPacketOf>},
    {"getMacAddr0", "([BLjava/lang/String;I)[B", kNative<hardwareAddressOf>},
};

}  // namespace demi
